#include "kernel/native.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/cache.h"
#include "base/stops.h"
#include "kernel/toolchain.h"

typedef struct {
    toolchain tools;
    text source;
    digest key;
    char symbol[DIGEST_DIGITS + 32];
    sigset_t stops;
} order;

static bool adopt(const order *wanted, void *library, native_kernel *out)
{
    out->library = library;
    out->function = library ? (kernel_function *)dlsym(library, wanted->symbol) : NULL;
    if (!out->function)
        native_close(out);
    return out->function != NULL;
}

static myo_status build_in(const order *wanted, const char *parent, bool is_cache,
                           native_kernel *out, myo_error *error)
{
    file_path workplace, library;
    if (stops_are_pending(&wanted->stops))
        return FAIL(error, MYO_UNAVAILABLE, "compiling was interrupted");
    TRY(cache_make_workplace(parent, &workplace, error));
    myo_status status =
        file_path_printf(&library, error, "%s/%s.so", workplace.text, wanted->key.hex);
    if (status == MYO_OK)
        status = toolchain_compile(&wanted->tools, text_string(&wanted->source), workplace.text,
                                   library.text, &wanted->stops, error);
    if (status == MYO_OK && !adopt(wanted, dlopen(library.text, RTLD_NOW | RTLD_LOCAL), out))
        status = FAIL(error, MYO_UNAVAILABLE, "what the C compiler '%.200s' made cannot be loaded",
                      wanted->tools.words[0]);
    if (status == MYO_OK && is_cache)
        cache_keep(parent, &wanted->key, library.text);
    cache_remove_workplace(workplace.text);
    return status;
}

static myo_status open_through_cache(const order *wanted, native_kernel *out, myo_error *error)
{
    file_path folder;
    if (!cache_find(&folder))
        return FAIL(error, MYO_IO, "there is no private folder to compile in and run from");
    const int lock = cache_lock(folder.text, &wanted->key, &wanted->stops);
    out->was_cached = adopt(wanted, cache_load(folder.text, &wanted->key), out);
    const myo_status status =
        out->was_cached ? MYO_OK : build_in(wanted, folder.text, true, out, error);
    if (lock >= 0)
        close(lock);
    return status;
}

/* A full disk looks like any other failure of the compiler, so each is tried again elsewhere. */
static myo_status open_anywhere(const order *wanted, native_kernel *out, myo_error *error)
{
    myo_status status = open_through_cache(wanted, out, error);
    const char *const parents[] = {getenv("TMPDIR"), "/tmp"};
    for (int i = 0; status != MYO_OK && i < COUNT_OF(parents); i++) {
        file_path parent;
        if (!parents[i] || !cache_can_trust(parents[i], &parent))
            continue;
        status = build_in(wanted, parent.text, false, out, error);
        if (status != MYO_IO)
            break;
    }
    return status;
}

myo_status native_open(const program *code, lane_isa isa, native_kernel *out, myo_error *error)
{
    *out = (native_kernel){0};
    if (code->count > NATIVE_MAX_INSTRUCTIONS)
        return FAIL(error, MYO_UNAVAILABLE, "more than 50,000 operations are too many to compile");
    order wanted = {0};
    TRY(toolchain_find(isa, &wanted.tools, error));
    myo_status status = emit_kernel(code, &wanted.source, error);
    if (status == MYO_OK) {
        (void)snprintf(wanted.symbol, sizeof wanted.symbol, "kernel_%s_%s",
                       program_digest(code).hex, isa_name(isa));
        digester sum;
        digest_begin(&sum);
        digest_add_string(&sum, text_string(&wanted.source));
        toolchain_identify(&wanted.tools, &sum);
        wanted.key = digest_end(&sum);

        wanted.stops = stops_hold();
        status = open_anywhere(&wanted, out, error);
        stops_release(&wanted.stops);
    }
    text_free(&wanted.source);
    return status;
}

void native_close(native_kernel *self)
{
    if (self->library)
        dlclose(self->library);
    *self = (native_kernel){0};
}
