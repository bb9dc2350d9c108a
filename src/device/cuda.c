/* Devices through CUDA's driver, which is found at run time. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/number.h"
#include "device/cuda_calls.h"
#include "device/driver.h"
#include "device/nvrtc.h"

#define AS_POINTER(name, ...) int (*(name))(__VA_ARGS__);
#define AS_SYMBOL(name, ...) {#name, (void *)&cu.name},

static struct {
    CUDA_CALLS(AS_POINTER)
    myo_status status;
    myo_error reason;
    int count, driver_version, compiler_version;
} cu;

/* The events before and after some work. They are used again, as to make them is slow. */
typedef struct timer {
    void *events[2];
    struct timer *next;
} timer;

struct driver_session {
    int id, capability;
    void *context, *streams[DEVICE_QUEUES], *reached;
    timer *idle;
};

static myo_status checked(int code, const char *call, myo_error *error)
{
    const char *words = NULL;
    if (code == 0)
        return MYO_OK;
    (void)cu.cuGetErrorString(code, &words);
    return FAIL(error, code == CUDA_OUT_OF_MEMORY ? MYO_NO_MEMORY : MYO_IO,
                "%s failed with CUDA error %d: %.200s", call, code, words ? words : "unknown");
}

#define CALL(name, ...) checked(cu.name(__VA_ARGS__), #name, error)

/* Any thread may use a device, and several devices. */
static myo_status enter(const driver_session *self, myo_error *error)
{
    return CALL(cuCtxSetCurrent, self->context);
}

static myo_status find_capability(int id, int *capability, myo_error *error)
{
    int major, minor;
    TRY(CALL(cuDeviceGetAttribute, &major, CUDA_MAJOR, id));
    TRY(CALL(cuDeviceGetAttribute, &minor, CUDA_MINOR, id));
    *capability = 10 * major + minor;
    return MYO_OK;
}

/* CUDA 13 needs a driver of its own, and has dropped the GPUs before sm_75. */
static myo_status load_compiler(myo_error *error)
{
    TRY(CALL(cuDriverGetVersion, &cu.driver_version));
    for (int index = 0, id, capability; index < cu.count; index++) {
        TRY(CALL(cuDeviceGet, &id, index));
        TRY(find_capability(id, &capability, error));
        if (cu.driver_version < 13000 || capability < 75)
            nvrtc_prefer_older();
    }
    return nvrtc_load(&cu.compiler_version, error);
}

static myo_status list_devices(myo_error *error)
{
    const library_symbol symbols[] = {CUDA_CALLS(AS_SYMBOL)};
    myo_error cause;
    if (library_load((const char *[]){"libcuda.so.1", NULL}, symbols, COUNT_OF(symbols), &cause) !=
        MYO_OK)
        return FAIL(error, MYO_UNAVAILABLE, "NVIDIA's driver %.200s", cause.message);
    TRY(CALL(cuInit, 0));
    TRY(CALL(cuDeviceGetCount, &cu.count));
    if (cu.count == 0)
        return FAIL(error, MYO_UNAVAILABLE, "NVIDIA's driver finds no GPU");
    return load_compiler(error);
}

static void load_once(void)
{
    cu.status = list_devices(&cu.reason);
}

static myo_status count_devices(int *count, myo_error *error)
{
    static pthread_once_t loaded = PTHREAD_ONCE_INIT;
    (void)pthread_once(&loaded, load_once);
    *count = cu.status == MYO_OK ? cu.count : 0;
    return cu.status == MYO_OK ? MYO_OK : FAIL(error, MYO_UNAVAILABLE, "%s", cu.reason.message);
}

static myo_status describe(int index, device_facts *out, myo_error *error)
{
    const int version = cu.driver_version;
    int id, is_integrated, shared_bytes;
    size_t bytes;
    TRY(CALL(cuDeviceGet, &id, index));
    TRY(CALL(cuDeviceGetName, out->name, sizeof out->name - 1, id));
    TRY(CALL(cuDeviceTotalMem_v2, &bytes, id));
    TRY(CALL(cuDeviceGetAttribute, &out->units, CUDA_MULTIPROCESSORS, id));
    TRY(CALL(cuDeviceGetAttribute, &out->max_group_size, CUDA_MAX_THREADS, id));
    TRY(CALL(cuDeviceGetAttribute, &shared_bytes, CUDA_SHARED_BYTES, id));
    TRY(CALL(cuDeviceGetAttribute, &is_integrated, CUDA_IS_INTEGRATED, id));
    portable_snprintf(out->driver, sizeof out->driver, "CUDA %d.%d, NVRTC %d.%d", version / 1000,
                      version % 1000 / 10, cu.compiler_version / 10, cu.compiler_version % 10);
    out->is_gpu = out->has_double = out->rounds_correctly = true;
    out->shares_host_memory = is_integrated;
    out->memory_bytes = out->max_buffer_bytes = bytes;
    out->local_bytes = (uint64_t)shared_bytes;
    return MYO_OK;
}

static myo_status open_session(int index, driver_session **out, uint64_t *taken_bytes,
                               myo_error *error)
{
    driver_session *self = *out = calloc(1, sizeof *self);
    if (!self)
        return FAIL_NO_MEMORY(error);
    TRY(CALL(cuDeviceGet, &self->id, index));
    TRY(find_capability(self->id, &self->capability, error));
    TRY(CALL(cuDevicePrimaryCtxRetain, &self->context, self->id));
    TRY(enter(self, error));
    size_t free_bytes, all_bytes;
    TRY(CALL(cuMemGetInfo_v2, &free_bytes, &all_bytes));
    *taken_bytes = all_bytes - free_bytes;
    for (int i = 0; i < DEVICE_QUEUES; i++)
        TRY(CALL(cuStreamCreate, &self->streams[i], CUDA_STREAM_NON_BLOCKING));
    return CALL(cuEventCreate, &self->reached, CUDA_EVENT_WITHOUT_TIMING);
}

static void drop_timer(timer *gone)
{
    for (int i = 0; i < 2 && gone->events[i]; i++)
        (void)cu.cuEventDestroy_v2(gone->events[i]);
    free(gone);
}

static void close_session(driver_session *self)
{
    if (self->context)
        (void)enter(self, NULL);
    for (timer *each = self->idle, *next; each; each = next) {
        next = each->next;
        drop_timer(each);
    }
    if (self->reached)
        (void)cu.cuEventDestroy_v2(self->reached);
    for (int i = 0; i < DEVICE_QUEUES && self->streams[i]; i++)
        (void)cu.cuStreamDestroy_v2(self->streams[i]);
    if (self->context)
        (void)cu.cuDevicePrimaryCtxRelease_v2(self->id);
    free(self);
}

static myo_status compile(driver_session *self, const char *source, text *binary, myo_error *error)
{
    const char *path = getenv("MYOSCALE_CUDA_LOG");
    if (!path)
        return nvrtc_compile(source, self->capability, binary, NULL, error);
    text log = {0};
    const myo_status status = nvrtc_compile(source, self->capability, binary, &log, error);
    FILE *file = fopen(path, "a");
    const bool is_written = file && fputs(text_string(&log), file) >= 0;
    text_free(&log);
    if ((file && fclose(file) != 0) || !is_written)
        return FAIL(error, MYO_IO, "cannot write %.300s, which MYOSCALE_CUDA_LOG names", path);
    return status;
}

static myo_status load(driver_session *self, const text *binary, void **program, myo_error *error)
{
    TRY(enter(self, error));
    myo_error cause;
    const myo_status status =
        checked(cu.cuModuleLoadData(program, binary->bytes), "cuModuleLoadData", &cause);
    if (status == MYO_OK)
        return MYO_OK;
    return FAIL(error, status, "%.300s%s", cause.message,
                cu.compiler_version / 10 > cu.driver_version / 1000
                    ? "; NVRTC is newer than the driver, so use an older one or update the driver"
                    : "");
}

static void unload(driver_session *self, void *program)
{
    (void)enter(self, NULL);
    (void)cu.cuModuleUnload(program);
}

static myo_status find(driver_session *self, void *program, const char *name, void **kernel,
                       int *max_group_size, myo_error *error)
{
    TRY(enter(self, error));
    TRY(CALL(cuModuleGetFunction, kernel, program, name));
    return CALL(cuFuncGetAttribute, max_group_size, CUDA_KERNEL_MAX_THREADS, *kernel);
}

/* A kernel goes with its module. */
static void forget(driver_session *self, void *kernel)
{
    (void)self, (void)kernel;
}

static myo_status allocate(driver_session *self, size_t bytes, void **handle, void **host,
                           myo_error *error)
{
    TRY(enter(self, error));
    return host ? CALL(cuMemAllocHost_v2, host, bytes) : CALL(cuMemAlloc_v2, handle, bytes);
}

static void release(driver_session *self, void *handle, void *host)
{
    (void)enter(self, NULL);
    (void)(host ? cu.cuMemFreeHost(host) : cu.cuMemFree_v2(handle));
}

static myo_status submit(void *stream, const driver_work *work, myo_error *error)
{
    const size_t *groups = work->grid.groups, *size = work->grid.group_size;
    switch (work->kind) {
    case WORK_UPLOAD:
        return CALL(cuMemcpyHtoDAsync_v2, (char *)work->to + work->to_offset, work->host,
                    work->bytes, stream);
    case WORK_DOWNLOAD:
        return CALL(cuMemcpyDtoHAsync_v2, work->host, (char *)work->from + work->from_offset,
                    work->bytes, stream);
    case WORK_COPY:
        return CALL(cuMemcpyDtoDAsync_v2, (char *)work->to + work->to_offset,
                    (char *)work->from + work->from_offset, work->bytes, stream);
    case WORK_ZERO:
        return CALL(cuMemsetD8Async, (char *)work->to + work->to_offset, 0, work->bytes, stream);
    default:
        return CALL(cuLaunchKernel, work->kernel, (unsigned)groups[0], (unsigned)groups[1],
                    (unsigned)groups[2], (unsigned)size[0], (unsigned)size[1], (unsigned)size[2], 0,
                    stream, (void **)work->arguments, NULL);
    }
}

static myo_status need_timer(driver_session *self, myo_error *error)
{
    if (self->idle)
        return MYO_OK;
    timer *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_NO_MEMORY(error);
    myo_status status = MYO_OK;
    for (int i = 0; status == MYO_OK && i < 2; i++)
        status = CALL(cuEventCreate, &made->events[i], 0);
    if (status == MYO_OK)
        self->idle = made;
    else
        drop_timer(made);
    return status;
}

static myo_status enqueue(driver_session *self, device_queue queue, const driver_work *work,
                          void **mark, myo_error *error)
{
    TRY(enter(self, error));
    TRY(need_timer(self, error));
    timer *taken = self->idle;
    TRY(CALL(cuEventRecord, taken->events[0], self->streams[queue]));
    TRY(submit(self->streams[queue], work, error));
    self->idle = taken->next;
    *mark = taken;
    return CALL(cuEventRecord, taken->events[1], self->streams[queue]);
}

static myo_status collect(driver_session *self, void *mark, double *seconds, myo_error *error)
{
    timer *done = mark;
    done->next = self->idle;
    self->idle = done;
    float ms;
    TRY(CALL(cuEventElapsedTime, &ms, done->events[0], done->events[1]));
    *seconds = 1e-3 * ms;
    return MYO_OK;
}

static myo_status follow(driver_session *self, device_queue later, device_queue earlier,
                         myo_error *error)
{
    TRY(enter(self, error));
    TRY(CALL(cuEventRecord, self->reached, self->streams[earlier]));
    return CALL(cuStreamWaitEvent, self->streams[later], self->reached, 0);
}

static myo_status finish(driver_session *self, device_queue queue, myo_error *error)
{
    TRY(enter(self, error));
    return CALL(cuStreamSynchronize, self->streams[queue]);
}

const device_driver cuda_driver = {
    "CUDA", "cuda", count_devices, describe, open_session, close_session, compile, load,  unload,
    find,   forget, allocate,      release,  enqueue,      collect,       follow,  finish};
