/* The part of CUDA's driver API that is used, so that the build needs no toolkit. Handles and
 * addresses on the device are pointers, and each call returns 0 or the number of an error. */
#ifndef DEVICE_CUDA_CALLS_H
#define DEVICE_CUDA_CALLS_H

#include <stddef.h>

enum {
    CUDA_OUT_OF_MEMORY = 2,
    CUDA_STREAM_NON_BLOCKING = 1,
    CUDA_EVENT_WITHOUT_TIMING = 2,
    CUDA_KERNEL_MAX_THREADS = 0
};

typedef enum {
    CUDA_MAX_THREADS = 1,
    CUDA_SHARED_BYTES = 8,
    CUDA_MULTIPROCESSORS = 16,
    CUDA_IS_INTEGRATED = 18,
    CUDA_MAJOR = 75,
    CUDA_MINOR = 76
} cuda_attribute;

/* clang-format off */
#define CUDA_CALLS(each)                                                                           \
    each(cuInit, unsigned flags)                                                                   \
    each(cuDriverGetVersion, int *version)                                                         \
    each(cuGetErrorString, int code, const char **words)                                           \
    each(cuDeviceGetCount, int *count)                                                             \
    each(cuDeviceGet, int *id, int index)                                                          \
    each(cuDeviceGetName, char *name, int size, int id)                                            \
    each(cuDeviceGetAttribute, int *value, cuda_attribute which, int id)                           \
    each(cuDeviceTotalMem_v2, size_t *bytes, int id)                                               \
    each(cuDevicePrimaryCtxRetain, void **context, int id)                                         \
    each(cuDevicePrimaryCtxRelease_v2, int id)                                                     \
    each(cuCtxSetCurrent, void *context)                                                           \
    each(cuStreamCreate, void **stream, unsigned flags)                                            \
    each(cuStreamDestroy_v2, void *stream)                                                         \
    each(cuStreamSynchronize, void *stream)                                                        \
    each(cuStreamWaitEvent, void *stream, void *event, unsigned flags)                             \
    each(cuEventCreate, void **event, unsigned flags)                                              \
    each(cuEventDestroy_v2, void *event)                                                           \
    each(cuEventRecord, void *event, void *stream)                                                 \
    each(cuEventElapsedTime, float *ms, void *from, void *to)                                      \
    each(cuModuleLoadData, void **module, const void *image)                                       \
    each(cuModuleUnload, void *module)                                                             \
    each(cuModuleGetFunction, void **kernel, void *module, const char *name)                       \
    each(cuFuncGetAttribute, int *value, int which, void *kernel)                                  \
    each(cuMemGetInfo_v2, size_t *free_bytes, size_t *all_bytes)                                   \
    each(cuMemAlloc_v2, void **address, size_t bytes)                                              \
    each(cuMemFree_v2, void *address)                                                              \
    each(cuMemAllocHost_v2, void **host, size_t bytes)                                             \
    each(cuMemFreeHost, void *host)                                                                \
    each(cuMemcpyHtoDAsync_v2, void *to, const void *from, size_t bytes, void *stream)             \
    each(cuMemcpyDtoHAsync_v2, void *to, const void *from, size_t bytes, void *stream)             \
    each(cuMemcpyDtoDAsync_v2, void *to, const void *from, size_t bytes, void *stream)             \
    each(cuMemsetD8Async, void *to, unsigned char value, size_t bytes, void *stream)               \
    each(cuLaunchKernel, void *kernel, unsigned groups_x, unsigned groups_y, unsigned groups_z,    \
         unsigned size_x, unsigned size_y, unsigned size_z, unsigned shared_bytes, void *stream,   \
         void **arguments, void **extra)
/* clang-format on */

#endif
