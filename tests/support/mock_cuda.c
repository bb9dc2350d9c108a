/* A MOCK of NVIDIA's driver, with no GPU behind it. It tests the host's side alone: plain C stands
 * for the Markov kernels, and the others do nothing. MOCK_CUDA_FAIL names a call that is to fail,
 * and MOCK_CUDA_FAIL_AFTER how many of it succeed first. MOCK_CUDA_MAJOR is the GPU's generation,
 * MOCK_CUDA_MIB its memory, MOCK_CUDA_TAKEN_MIB what other programs hold of that, and
 * MOCK_CUDA_INTEGRATED whether it is the host's. MOCK_CUDA_VERSION is the driver's. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/cuda_calls.h"
#include "markov/product_gpu.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,clang-diagnostic-unused-parameter) */

#define DECLARE(name, ...) __attribute__((visibility("default"))) int name(__VA_ARGS__);
CUDA_CALLS(DECLARE)

static long setting(const char *name, long usual)
{
    const char *given = getenv(name);
    return given ? strtol(given, NULL, 10) : usual;
}

static int outcome(const char *call)
{
    static long calls;
    const char *failing = getenv("MOCK_CUDA_FAIL");
    return failing && strcmp(failing, call) == 0 && calls++ >= setting("MOCK_CUDA_FAIL_AFTER", 0)
               ? 999
               : 0;
}

static size_t memory_bytes(void)
{
    return (size_t)setting("MOCK_CUDA_MIB", 16) << 20;
}

static size_t taken_bytes(void)
{
    return (size_t)setting("MOCK_CUDA_TAKEN_MIB", 0) << 20;
}

static char handle;

#define MOCK(name, work, ...)                                                                      \
    int name(__VA_ARGS__)                                                                          \
    {                                                                                              \
        work;                                                                                      \
        return outcome(#name);                                                                     \
    }

MOCK(cuInit, , unsigned flags)
MOCK(cuDriverGetVersion, *version = (int)setting("MOCK_CUDA_VERSION", 13000), int *version)
MOCK(cuGetErrorString, *words = "as the mock was told", int code, const char **words)
MOCK(cuDeviceGetCount, *count = 1, int *count)
MOCK(cuDeviceGet, *id = index, int *id, int index)
MOCK(cuDeviceGetName, (void)snprintf(name, (size_t)size, "a mock"), char *name, int size, int id)
MOCK(cuDeviceGetAttribute,
     *value = which == CUDA_MAJOR           ? (int)setting("MOCK_CUDA_MAJOR", 8)
              : which == CUDA_IS_INTEGRATED ? (int)setting("MOCK_CUDA_INTEGRATED", 0)
              : which == CUDA_MINOR         ? 0
                                            : 1024,
     int *value, cuda_attribute which, int id)
MOCK(cuDeviceTotalMem_v2, *bytes = memory_bytes(), size_t *bytes, int id)
MOCK(cuMemGetInfo_v2, *free_bytes = (*all_bytes = memory_bytes()) - taken_bytes(),
     size_t *free_bytes, size_t *all_bytes)
MOCK(cuDevicePrimaryCtxRetain, *context = &handle, void **context, int id)
MOCK(cuDevicePrimaryCtxRelease_v2, , int id)
MOCK(cuCtxSetCurrent, , void *context)
MOCK(cuStreamCreate, *stream = &handle, void **stream, unsigned flags)
MOCK(cuStreamDestroy_v2, , void *stream)
MOCK(cuStreamSynchronize, , void *stream)
MOCK(cuStreamWaitEvent, , void *stream, void *event, unsigned flags)
MOCK(cuEventCreate, *event = &handle, void **event, unsigned flags)
MOCK(cuEventDestroy_v2, , void *event)
MOCK(cuEventRecord, , void *event, void *stream)
MOCK(cuEventElapsedTime, *ms = 0, float *ms, void *from, void *to)
MOCK(cuModuleLoadData, *module = &handle, void **module, const void *image)
MOCK(cuModuleUnload, , void *module)
MOCK(cuModuleGetFunction, *kernel = (void *)name, void **kernel, void *module, const char *name)
MOCK(cuFuncGetAttribute, *value = 1024, int *value, int which, void *kernel)
MOCK(cuMemAlloc_v2, *address = calloc(bytes, 1), void **address, size_t bytes)
MOCK(cuMemFree_v2, free(address), void *address)
MOCK(cuMemAllocHost_v2, *host = malloc(bytes), void **host, size_t bytes)
MOCK(cuMemFreeHost, free(host), void *host)
MOCK(cuMemcpyHtoDAsync_v2, memcpy(to, from, bytes), void *to, const void *from, size_t bytes,
     void *stream)
MOCK(cuMemcpyDtoHAsync_v2, memcpy(to, from, bytes), void *to, const void *from, size_t bytes,
     void *stream)
MOCK(cuMemcpyDtoDAsync_v2, memcpy(to, from, bytes), void *to, const void *from, size_t bytes,
     void *stream)
MOCK(cuMemsetD8Async, memset(to, value, bytes), void *to, unsigned char value, size_t bytes,
     void *stream)

#define VALUE(type, index) (*(type *)arguments[index])

static void multiply(int64_t row, void **arguments)
{
    const int64_t *slice = VALUE(int64_t *, 1) + row / MIRROR_SLICE_ROWS;
    const double *from = VALUE(double *, 5);
    double sum = -VALUE(double *, 4)[row] * from[row];
    for (int64_t i = slice[0] + row % MIRROR_SLICE_ROWS; i < slice[1]; i += MIRROR_SLICE_ROWS)
        sum += VALUE(double *, 3)[i] * from[VALUE(int32_t *, 2)[i]];
    VALUE(double *, 8)[row] = VALUE(double *, 6)[row] + VALUE(double, 7) * sum;
}

int cuLaunchKernel(void *kernel, unsigned groups_x, unsigned groups_y, unsigned groups_z,
                   unsigned size_x, unsigned size_y, unsigned size_z, unsigned shared_bytes,
                   void *stream, void **arguments, void **extra)
{
    const int64_t items = (int64_t)groups_x * size_x;
    if (items == 0 || size_x > 1024 || groups_y == 0 || groups_y > 65535 ||
        groups_z * size_y * size_z != 1)
        return 1;
    if (!strstr("multiply add_weighted dot_parts", kernel))
        return outcome("cuLaunchKernel");
    const int64_t count = VALUE(int64_t, 0);
    if (strcmp(kernel, "dot_parts") == 0) {
        double *parts = memset(VALUE(double *, 3) + VALUE(int32_t, 4), 0, groups_x * sizeof *parts);
        for (int64_t row = 0; row < count; row++)
            parts[row % items / size_x] += VALUE(double *, 1)[row] * VALUE(double *, 2)[row];
    }
    for (int64_t row = 0; row < count && row < items; row++)
        if (strcmp(kernel, "multiply") == 0)
            multiply(row, arguments);
        else if (strcmp(kernel, "add_weighted") == 0)
            VALUE(double *, 3)[row] += VALUE(double, 2) * VALUE(double *, 1)[row];
    return outcome("cuLaunchKernel");
}
/* NOLINTEND(misc-unused-parameters,clang-diagnostic-unused-parameter) */
