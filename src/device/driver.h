/* What device.c needs of OpenCL and of CUDA. Each checks every call, and says what failed. */
#ifndef DEVICE_DRIVER_H
#define DEVICE_DRIVER_H

#include "base/library.h"
#include "base/text.h"
#include "device/device.h"

typedef struct driver_session driver_session;

typedef enum { WORK_UPLOAD, WORK_DOWNLOAD, WORK_COPY, WORK_ZERO, WORK_LAUNCH } work_kind;

/* Buffers and kernels are the driver's own handles. */
typedef struct {
    work_kind kind;
    void *to, *from, *host;
    size_t to_offset, from_offset, bytes;

    void *kernel;
    device_grid grid; /* with no size of 0 */
    int argument_count;
    const void *arguments[DEVICE_MAX_ARGUMENTS]; /* for a buffer, a pointer to its handle */
    size_t argument_bytes[DEVICE_MAX_ARGUMENTS];
} driver_work;

typedef struct {
    const char *name, *label; /* "OpenCL" and "opencl" */

    /* Loads the library once. MYO_UNAVAILABLE, with the reason, if there is no device. */
    myo_status (*count)(int *count, myo_error *error);
    myo_status (*describe)(int index, device_facts *out, myo_error *error);

    /* A session that is not NULL needs `close`, also after a failure. `taken_bytes` is the memory
     * that is in use already, or 0 if the driver cannot tell. */
    myo_status (*open)(int index, driver_session **out, uint64_t *taken_bytes, myo_error *error);
    void (*close)(driver_session *self);

    myo_status (*compile)(driver_session *self, const char *source, text *binary, myo_error *error);
    myo_status (*load)(driver_session *self, const text *binary, void **program, myo_error *error);
    void (*unload)(driver_session *self, void *program);
    myo_status (*find)(driver_session *self, void *program, const char *name, void **kernel,
                       int *max_group_size, myo_error *error);
    void (*forget)(driver_session *self, void *kernel);

    /* With `host`, it is pinned memory of the host, whose address that receives. */
    myo_status (*allocate)(driver_session *self, size_t bytes, void **handle, void **host,
                           myo_error *error);
    void (*release)(driver_session *self, void *handle, void *host);

    /* `collect` gives the time of work that has ended, and releases its mark. */
    myo_status (*enqueue)(driver_session *self, device_queue queue, const driver_work *work,
                          void **mark, myo_error *error);
    myo_status (*collect)(driver_session *self, void *mark, double *seconds, myo_error *error);
    myo_status (*follow)(driver_session *self, device_queue later, device_queue earlier,
                         myo_error *error);
    myo_status (*finish)(driver_session *self, device_queue queue, myo_error *error);
} device_driver;

extern const device_driver cuda_driver, opencl_driver;

static inline const device_driver *driver_of(device_kind kind)
{
    return kind == DEVICE_CUDA ? &cuda_driver : &opencl_driver;
}

/* Fails with the first error in a compiler's log. */
myo_status driver_blame_log(const char *compiler, const char *log, myo_error *error);

#endif
