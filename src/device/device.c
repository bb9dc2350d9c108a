/* Opening a device, and its programs and memory. */
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/cache.h"
#include "base/memory.h"
#include "base/number.h"
#include "device/device_state.h"
#include "device/texts.h"

myo_status device_count(device_kind kind, int *count, myo_error *error)
{
    *count = 0;
    return driver_of(kind)->count(count, error);
}

myo_status device_describe(device_kind kind, int index, device_facts *out, myo_error *error)
{
    const char *label = driver_of(kind)->label;
    myo_error cause;
    int count;
    if (device_count(kind, &count, &cause) != MYO_OK)
        return FAIL(error, MYO_UNAVAILABLE, "there is no %s device: %.400s", label, cause.message);
    if (index >= count)
        return FAIL(error, MYO_UNAVAILABLE, "there is no device %s:%d; the last is %s:%d", label,
                    index, label, count - 1);
    *out = (device_facts){kind, index};
    portable_snprintf(out->label, sizeof out->label, "%s:%d", label, index);
    return driver_of(kind)->describe(index, out, error);
}

static myo_status open_session(device *self, device_kind kind, int index, myo_error *error)
{
    const device_facts *facts = &self->facts;
    self->driver = driver_of(kind);
    TRY(device_describe(kind, index, &self->facts, error));
    if (!facts->has_double || !facts->rounds_correctly)
        return FAIL(error, MYO_UNAVAILABLE, "the device %s (%s) lacks %s, which myoscale needs",
                    facts->label, facts->name,
                    facts->has_double ? "correctly rounded division" : "double precision");
    myo_error cause;
    uint64_t taken_bytes = 0;
    const myo_status status = self->driver->open(index, &self->session, &taken_bytes, &cause);
    /* Of the host's memory, a driver would count the cache of files as taken. */
    self->used_bytes = facts->shares_host_memory ? 0 : taken_bytes;
    return device_blame(self, status, &cause, error);
}

myo_status device_open(device_kind kind, int index, device **out, myo_error *error)
{
    if (!(*out = calloc(1, sizeof **out)))
        return FAIL_NO_MEMORY(error);
    (*out)->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    const myo_status status = open_session(*out, kind, index, error);
    if (status != MYO_OK) {
        device_close(*out);
        *out = NULL;
    }
    return status;
}

static void release(device *self, device_buffer **link)
{
    device_buffer *gone = *link;
    *link = gone->next;
    self->driver->release(self->session, gone->handle, gone->host);
    self->used_bytes -= gone->host ? 0 : gone->bytes;
    free(gone);
}

void device_close(device *self)
{
    if (!self)
        return;
    (void)device_wait_all(self, NULL);
    while (self->buffers)
        release(self, &self->buffers);
    for (device_kernel *each = self->kernels, *next; each; each = next) {
        next = each->next;
        self->driver->forget(self->session, each->handle);
        free(each);
    }
    for (device_program *each = self->programs, *next; each; each = next) {
        next = each->next;
        self->driver->unload(self->session, each->handle);
        free(each);
    }
    if (self->session)
        self->driver->close(self->session);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

const device_facts *device_facts_of(const device *self)
{
    return &self->facts;
}

/* ---- Kernels ---- */

static myo_status load_or_compile(device *self, const char *source, device_program *program,
                                  myo_error *error)
{
    file_path folder;
    text binary = {0};
    const bool has_cache = cache_find(&folder);
    const bool was_kept =
        has_cache && cache_read(folder.text, &program->key, &binary) &&
        self->driver->load(self->session, &binary, &program->handle, NULL) == MYO_OK;
    text_free(&binary);
    if (was_kept)
        return MYO_OK;
    myo_status status = self->driver->compile(self->session, source, &binary, error);
    if (status == MYO_OK)
        status = self->driver->load(self->session, &binary, &program->handle, error);
    if (status == MYO_OK && has_cache)
        cache_write(folder.text, &program->key, &binary);
    text_free(&binary);
    return status;
}

static myo_status find_program(device *self, const char *source, device_program **out,
                               myo_error *error)
{
    digester sum;
    digest_begin(&sum);
    digest_add_string(&sum, self->facts.name);
    digest_add_string(&sum, self->facts.driver);
    digest_add_string(&sum, source);
    device_program made = {self->programs, self, digest_end(&sum)};
    for (*out = self->programs; *out; *out = (*out)->next)
        if (strcmp((*out)->key.hex, made.key.hex) == 0)
            return MYO_OK;
    TRY(load_or_compile(self, source, &made, error));
    if (!(*out = malloc(sizeof made))) {
        self->driver->unload(self->session, made.handle);
        return FAIL_NO_MEMORY(error);
    }
    **out = made;
    self->programs = *out;
    return MYO_OK;
}

myo_status device_compile(device *self, const char *name, const char *source, device_program **out,
                          myo_error *error)
{
    text whole = {0};
    myo_error cause;
    device_texts_expand(source, &whole);
    myo_status status = text_status(&whole, &cause);
    if (status == MYO_OK)
        status = find_program(self, text_string(&whole), out, &cause);
    text_free(&whole);
    if (status != MYO_OK)
        return FAIL(error, status, "the device %s cannot have the %.40s kernels: %.400s",
                    self->facts.label, name, cause.message);
    return MYO_OK;
}

myo_status device_find_kernel(device_program *program, const char *name, device_activity activity,
                              device_kernel **out, myo_error *error)
{
    device *self = program->owner;
    for (*out = self->kernels; *out; *out = (*out)->next)
        if ((*out)->program == program && strcmp((*out)->name, name) == 0)
            return MYO_OK;
    device_kernel *found = malloc(sizeof *found);
    if (!found)
        return FAIL_NO_MEMORY(error);
    *found = (device_kernel){self->kernels, program, name, .activity = activity};
    myo_error cause;
    const myo_status status = self->driver->find(self->session, program->handle, name,
                                                 &found->handle, &found->max_group_size, &cause);
    if (status == MYO_OK)
        *out = self->kernels = found;
    else
        free(found);
    return device_blame(self, status, &cause, error);
}

int device_kernel_max_group_size(const device_kernel *kernel)
{
    return kernel->max_group_size;
}

/* ---- Memory ---- */

uint64_t device_free_bytes(const device *self)
{
    /* The driver keeps some for itself, and for the kernels' stacks. */
    const uint64_t usable = self->facts.memory_bytes - self->facts.memory_bytes / 16;
    const uint64_t left = usable - lesser_unsigned(self->used_bytes, usable);
    return self->facts.shares_host_memory ? lesser_unsigned(left, memory_available_bytes()) : left;
}

myo_status device_require_memory(const device *self, const char *what, double bytes,
                                 double largest_buffer_bytes, myo_error *error)
{
    const double left = (double)device_free_bytes(self),
                 most = (double)self->facts.max_buffer_bytes;
    if (bytes <= left && largest_buffer_bytes <= most)
        return MYO_OK;
    return FAIL(error, MYO_UNAVAILABLE, "%s needs %s%s, and the device %s (%s) has %s", what,
                number_bytes(bytes > left ? bytes : largest_buffer_bytes).text,
                bytes > left ? " of memory" : " in one piece", self->facts.label, self->facts.name,
                number_bytes(bytes > left ? left : most).text);
}

static myo_status allocate(device *self, size_t bytes, bool is_on_host, myo_error *error)
{
    device_buffer *made = malloc(sizeof *made);
    if (!made)
        return FAIL_NO_MEMORY(error);
    *made = (device_buffer){self->buffers, .bytes = bytes};
    myo_error cause;
    const myo_status status = self->driver->allocate(
        self->session, bytes ? bytes : 1, &made->handle, is_on_host ? &made->host : NULL, &cause);
    if (status == MYO_OK) {
        self->buffers = made;
        self->used_bytes += is_on_host ? 0 : bytes;
    } else {
        free(made);
    }
    return device_blame(self, status, &cause, error);
}

myo_status device_allocate(device *self, size_t bytes, device_buffer **out, myo_error *error)
{
    TRY(allocate(self, bytes, false, error));
    *out = self->buffers;
    return MYO_OK;
}

myo_status device_allocate_copy(device *self, const void *from, size_t bytes, device_buffer **out,
                                myo_error *error)
{
    TRY(device_allocate(self, bytes, out, error));
    device_upload(self, DEVICE_MAIN, *out, 0, from, bytes);
    return device_wait(self, DEVICE_MAIN, error);
}

myo_status device_allocate_host(device *self, size_t bytes, void **out, myo_error *error)
{
    TRY(allocate(self, bytes, true, error));
    *out = self->buffers->host;
    return MYO_OK;
}

static void free_either(device *self, const void *buffer_or_host)
{
    if (!buffer_or_host)
        return;
    (void)device_wait_all(self, NULL);
    device_buffer **link = &self->buffers;
    while (*link && *link != buffer_or_host && (*link)->host != buffer_or_host)
        link = &(*link)->next;
    if (*link)
        release(self, link);
}

void device_free(device *self, device_buffer *buffer)
{
    free_either(self, buffer);
}

void device_free_host(device *self, void *memory)
{
    free_either(self, memory);
}
