#include "device/nvrtc.h"

#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "device/driver.h"

static struct {
    int (*version)(int *major, int *minor);
    const char *(*explain)(int code);
    int (*create)(void **program, const char *source, const char *name, int header_count,
                  const char *const *headers, const char *const *header_names);
    int (*destroy)(void **program);
    int (*compile)(void *program, int count, const char *const *options);
    int (*log_size)(void *program, size_t *size), (*log)(void *program, char *bytes);
    int (*cubin_size)(void *program, size_t *size), (*cubin)(void *program, char *bytes);
    bool prefers_older;
    myo_status status;
    myo_error reason;
} rtc;

void nvrtc_prefer_older(void)
{
    rtc.prefers_older = true;
}

static void load_once(void)
{
    const char *newer = "libnvrtc.so.13", *older = "libnvrtc.so.12";
    const char *const files[] = {rtc.prefers_older ? older : newer,
                                 rtc.prefers_older ? newer : older,
                                 "/usr/local/cuda/lib64/libnvrtc.so", NULL};
    const library_symbol symbols[] = {{"nvrtcVersion", (void *)&rtc.version},
                                      {"nvrtcGetErrorString", (void *)&rtc.explain},
                                      {"nvrtcCreateProgram", (void *)&rtc.create},
                                      {"nvrtcDestroyProgram", (void *)&rtc.destroy},
                                      {"nvrtcCompileProgram", (void *)&rtc.compile},
                                      {"nvrtcGetProgramLogSize", (void *)&rtc.log_size},
                                      {"nvrtcGetProgramLog", (void *)&rtc.log},
                                      {"nvrtcGetCUBINSize", (void *)&rtc.cubin_size},
                                      {"nvrtcGetCUBIN", (void *)&rtc.cubin}};
    rtc.status = library_load(files, symbols, COUNT_OF(symbols), &rtc.reason);
}

static myo_status checked(int code, myo_error *error)
{
    return code == 0 ? MYO_OK : FAIL(error, MYO_UNAVAILABLE, "NVRTC failed: %s", rtc.explain(code));
}

myo_status nvrtc_load(int *version, myo_error *error)
{
    static pthread_once_t loaded = PTHREAD_ONCE_INIT;
    (void)pthread_once(&loaded, load_once);
    if (rtc.status != MYO_OK)
        return FAIL(error, MYO_UNAVAILABLE,
                    "%.200s; put NVRTC 12 or 13, from the CUDA toolkit, on LD_LIBRARY_PATH",
                    rtc.reason.message);
    int major, minor;
    TRY(checked(rtc.version(&major, &minor), error));
    *version = 10 * major + minor;
    return MYO_OK;
}

static myo_status take(void *program, int (*size_of)(void *, size_t *), int (*get)(void *, char *),
                       text *out, myo_error *error)
{
    size_t size;
    TRY(checked(size_of(program, &size), error));
    *out = (text){calloc(size + 1, 1), size, size + 1};
    return out->bytes ? checked(get(program, out->bytes), error) : FAIL_NO_MEMORY(error);
}

static myo_status build(void *program, int capability, bool is_verbose, text *cubin, text *log,
                        myo_error *error)
{
    char target[48];
    portable_snprintf(target, sizeof target, "--gpu-architecture=sm_%d", capability);
    /* The same rounding as on the processor. */
    const char *options[10] = {target,
                               "--std=c++20",
                               "--device-as-default-execution-space",
                               "--fmad=false",
                               "--ftz=true",
                               "--prec-div=true",
                               "--prec-sqrt=true",
                               "--disable-warnings"};
    int count = 8, version;
    TRY(nvrtc_load(&version, error));
    if (version >= 129) /* it would keep a second cache, through the driver */
        options[count++] = "--no-cache";
    if (is_verbose)
        options[count++] = "--ptxas-options=--verbose";
    const int code = rtc.compile(program, count, options);
    TRY(take(program, rtc.log_size, rtc.log, log, error));
    if (code != 0)
        return *log->bytes ? driver_blame_log("NVRTC", log->bytes, error) : checked(code, error);
    return take(program, rtc.cubin_size, rtc.cubin, cubin, error);
}

/* C writes a value of a type as (type){...}, and C++ as type{...}. */
static void unwrap_literals(char *source)
{
    for (char *close = source; (close = strstr(close, "){")); close++) {
        char *open = close;
        while (open > source && (isalnum((unsigned char)open[-1]) || open[-1] == '_'))
            open--;
        if (open > source && open < close && open[-1] == '(')
            open[-1] = *close = ' ';
    }
}

myo_status nvrtc_compile(const char *source, int capability, text *cubin, text *log,
                         myo_error *error)
{
    int version;
    void *program;
    text unwanted = {0};
    TRY(nvrtc_load(&version, error));
    char *in_cuda = strdup(source);
    if (!in_cuda)
        return FAIL_NO_MEMORY(error);
    unwrap_literals(in_cuda);
    const int code = rtc.create(&program, in_cuda, "kernels.cu", 0, NULL, NULL);
    free(in_cuda);
    TRY(checked(code, error));
    const myo_status status =
        build(program, capability, log != NULL, cubin, log ? log : &unwanted, error);
    (void)rtc.destroy(&program);
    text_free(&unwanted);
    return status;
}
