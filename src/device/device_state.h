/* What lies behind a device. */
#ifndef DEVICE_DEVICE_STATE_H
#define DEVICE_DEVICE_STATE_H

#include <pthread.h>

#include "base/digest.h"
#include "device/driver.h"

struct device_program {
    device_program *next;
    device *owner;
    digest key;
    void *handle;
};

struct device_kernel {
    device_kernel *next;
    const device_program *program;
    const char *name;
    void *handle;
    device_activity activity;
    int max_group_size;
};

struct device_buffer {
    device_buffer *next;
    void *handle, *host; /* the second only for memory of the host */
    size_t bytes;
};

enum { DEVICE_MOST_MARKS = 2048 }; /* a queue that holds so much is waited for */

typedef struct {
    void *mark;
    device_activity activity;
} device_mark;

struct device {
    const device_driver *driver;
    driver_session *session;
    device_facts facts;
    device_program *programs;
    device_kernel *kernels;
    device_buffer *buffers;
    uint64_t used_bytes; /* by its buffers, and by others when it was opened */
    device_mark marks[DEVICE_QUEUES][DEVICE_MOST_MARKS];
    int mark_counts[DEVICE_QUEUES];
    double seconds[DEVICE_ACTIVITIES];
    pthread_mutex_t lock; /* of the queues */
    myo_status failure;
    myo_error cause;
};

/* Passes a driver's status on, with the device's name before its message. */
static inline myo_status device_blame(const device *self, myo_status status, const myo_error *cause,
                                      myo_error *error)
{
    return status == MYO_OK
               ? MYO_OK
               : FAIL(error, status, "the device %s: %.450s", self->facts.label, cause->message);
}

#endif
