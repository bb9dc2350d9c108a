#include "device/device_set.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/ranks.h"
#include "device/driver.h"

enum { NAMED_CPU = DEVICE_KINDS, NAMED_GPU, NAMED_KINDS, ANY_INDEX = -1 };

typedef struct {
    int kind, index;
    double factor; /* 0 if none is given */
} device_name;

typedef struct {
    device_name list[DEVICE_MAX_WORKERS];
    int count;
} device_names;

/* Such as "cuda" or "opencl:1". Returns where it ends, or NULL if it is no name. */
static const char *parse_name(const char *name, device_name *out)
{
    static const char *const words[NAMED_KINDS] = {[DEVICE_CUDA] = "cuda",
                                                   [DEVICE_OPENCL] = "opencl",
                                                   [NAMED_CPU] = "cpu",
                                                   [NAMED_GPU] = "gpu"};
    const size_t length = strcspn(name, ":=+");
    *out = (device_name){0, ANY_INDEX};
    while (out->kind < NAMED_KINDS &&
           (strlen(words[out->kind]) != length || strncasecmp(name, words[out->kind], length) != 0))
        out->kind++;
    if (out->kind == NAMED_KINDS || name[length] != ':')
        return out->kind == NAMED_KINDS ? NULL : name + length;
    const char *number = name + length + 1;
    const size_t digits = strspn(number, "0123456789");
    if (out->kind >= NAMED_CPU || digits == 0 || digits > 4 || !strchr("=+", number[digits]))
        return NULL;
    out->index = (int)strtol(number, NULL, 10);
    return number + digits;
}

/* Such as "=2.5", which may follow a name. Returns where it ends, or NULL if it is wrong. */
static const char *parse_factor(const char *at, double *factor)
{
    if (*at != '=')
        return at;
    char *end;
    *factor = portable_strtod(at + 1, &end);
    return *factor >= 1e-6 && *factor <= 1e6 && strchr("+", *end) ? end : NULL;
}

static myo_status parse_names(const char *names, device_names *out, myo_error *error)
{
    out->count = 0;
    for (const char *at = names;; at++) {
        if (out->count == DEVICE_MAX_WORKERS)
            return FAIL(error, MYO_BAD_INPUT, "too many devices are named; a rank has at most %d",
                        DEVICE_MAX_WORKERS);
        if (!(at = parse_name(at, &out->list[out->count++])))
            return FAIL(error, MYO_BAD_INPUT,
                        "the device %.80s is unknown; use cpu, gpu, cuda, opencl, or one that "
                        "`myoscale info` lists, such as opencl:0",
                        names);
        if (!(at = parse_factor(at, &out->list[out->count - 1].factor)))
            return FAIL(error, MYO_BAD_INPUT,
                        "the devices %.80s have a speed that is no number from 0.000001 to "
                        "1000000; write such as cpu+gpu=2.5",
                        names);
        if (!*at)
            return MYO_OK;
    }
}

myo_status device_set_check_names(const char *names, myo_error *error)
{
    device_names parsed;
    return parse_names(names, &parsed, error);
}

/* The GPUs of a kind; or all its devices if it has none, and others will do. */
static int list_candidates(device_kind kind, bool needs_gpu, int *indices, int room,
                           myo_error *reason)
{
    int count, found = 0;
    device_facts facts;
    if (device_count(kind, &count, reason) != MYO_OK)
        return 0;
    for (int index = 0; index < count && found < room; index++)
        if (device_describe(kind, index, &facts, NULL) == MYO_OK && facts.is_gpu)
            indices[found++] = index;
    if (found == 0)
        error_write(reason, "none of its devices is a GPU");
    for (const bool takes_any = found == 0 && !needs_gpu;
         takes_any && found < count && found < room; found++)
        indices[found] = found;
    return found;
}

/* `turn` counts the devices that this host has dealt out before. */
static myo_status open_named(device_name name, int turn, device **out, myo_error *error)
{
    if (name.index != ANY_INDEX)
        return device_open((device_kind)name.kind, name.index, out, error);
    myo_error reasons[DEVICE_KINDS];
    for (int kind = 0; kind < DEVICE_KINDS; kind++) {
        int indices[64];
        const int count = name.kind == kind || name.kind == NAMED_GPU
                              ? list_candidates((device_kind)kind, name.kind == NAMED_GPU, indices,
                                                COUNT_OF(indices), &reasons[kind])
                              : 0;
        if (count > 0)
            return device_open((device_kind)kind, indices[turn % count], out, error);
    }
    if (name.kind != NAMED_GPU)
        return device_open((device_kind)name.kind, 0, out, error);
    return FAIL(error, MYO_UNAVAILABLE, "there is no GPU. CUDA: %.200s. OpenCL: %.200s",
                reasons[DEVICE_CUDA].message, reasons[DEVICE_OPENCL].message);
}

myo_status device_set_open(const char *names, const myo_ranks *ranks, device_set **out,
                           myo_error *error)
{
    *out = NULL;
    device_names parsed;
    TRY(parse_names(names, &parsed, error));
    int devices = 0;
    for (int i = 0; i < parsed.count; i++)
        devices += parsed.list[i].kind != NAMED_CPU;
    if (devices == 0)
        return MYO_OK;
    device_set *self = calloc(1, sizeof *self);
    if (!self)
        return FAIL_NO_MEMORY(error);
    self->count = devices < parsed.count;
    myo_status status = MYO_OK;
    for (int i = 0, turn = ranks_host_index(ranks) * devices; status == MYO_OK && i < parsed.count;
         i++) {
        const device_name name = parsed.list[i];
        device_worker *worker = &self->workers[name.kind == NAMED_CPU ? 0 : self->count++];
        worker->factor = name.factor > 0 ? name.factor : 1;
        self->has_factors |= name.factor > 0;
        if (name.kind != NAMED_CPU)
            status = open_named(name, turn++, &worker->device, error);
    }
    for (int i = 0; i < self->count; i++)
        text_printf(&self->label, "%s%s", i > 0 ? "+" : "", device_worker_label(&self->workers[i]));
    if (status == MYO_OK)
        status = text_status(&self->label, error);
    if (status == MYO_OK)
        *out = self;
    else
        device_set_close(self);
    return status;
}

void device_set_close(device_set *self)
{
    for (int i = 0; self && i < self->count; i++)
        device_close(self->workers[i].device);
    if (self)
        text_free(&self->label);
    free(self);
}

myo_status device_set_wait(const device_set *self, myo_error *error)
{
    myo_status first = MYO_OK;
    for (int i = device_set_has_cpu(self); i < self->count; i++) {
        const myo_status status =
            device_wait_all(self->workers[i].device, first == MYO_OK ? error : NULL);
        first = first == MYO_OK ? status : first;
    }
    return first;
}

double device_set_free_bytes(const device_set *self, int worker, double host_bytes)
{
    const device *on = self->workers[worker].device;
    if (!on)
        return 0;
    int on_device = 0, on_host = 0;
    for (int i = device_set_has_cpu(self); i < self->count; i++) {
        const device_facts *other = device_facts_of(self->workers[i].device);
        on_device += strcmp(other->label, device_facts_of(on)->label) == 0;
        on_host += other->shares_host_memory;
    }
    const double bytes = (double)device_free_bytes(on) / on_device;
    return device_facts_of(on)->shares_host_memory
               ? fmin(bytes, fmax(0, (double)memory_available_bytes() - host_bytes) / on_host)
               : bytes;
}

myo_status device_set_accept_one(device_set *self, const char *what, device **out, myo_error *error)
{
    *out = NULL;
    if (!self)
        return MYO_OK;
    if (self->count > 1)
        return FAIL(error, MYO_UNAVAILABLE,
                    "%s runs on one device, and cannot be shared; name just one", what);
    self->is_accepted = true;
    *out = self->workers[0].device;
    return MYO_OK;
}

void device_set_describe_all(text *out)
{
    for (int kind = 0; kind < DEVICE_KINDS; kind++) {
        int count;
        myo_error reason;
        if (device_count((device_kind)kind, &count, &reason) != MYO_OK)
            text_printf(out, "%s: none; %s\n", driver_of((device_kind)kind)->label, reason.message);
        for (int index = 0; index < count; index++) {
            device_facts facts;
            if (device_describe((device_kind)kind, index, &facts, &reason) != MYO_OK)
                text_printf(out, "%s:%d: unusable; %s\n", driver_of((device_kind)kind)->label,
                            index, reason.message);
            else
                text_printf(out, "%s: %s, %s, %s%s%s\n", facts.label, facts.name,
                            number_bytes((double)facts.memory_bytes).text, facts.driver,
                            facts.is_gpu ? "" : "; no GPU",
                            !facts.has_double ? "; unusable, as it lacks double precision"
                            : !facts.rounds_correctly
                                ? "; unusable, as it lacks correctly rounded division"
                                : "");
        }
    }
}
