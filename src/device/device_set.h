/* The workers that share one rank's part of a run, as `--device cpu+opencl` names them. */
#ifndef DEVICE_DEVICE_SET_H
#define DEVICE_DEVICE_SET_H

#include "base/text.h"
#include "device/device.h"
#include "device/machine.h"

enum { DEVICE_MAX_WORKERS = 17 };

typedef struct {
    device *device; /* NULL for the processor */
    double factor;  /* its speed beside the others, as the user gives it */
} device_worker;

/* The run owns it. It is open before the solver is, and is closed after it. */
struct device_set {
    device_worker workers[DEVICE_MAX_WORKERS]; /* the processor is the first, if it takes part */
    int count;                                 /* at least one of them is a device */
    bool has_factors;                          /* otherwise speeds are measured */
    text label;                                /* such as "cpu+opencl:0" */

    /* A solver's `open` sets this if the study will really run on the workers. Otherwise the run
     * is refused, so that nothing falls back to the processor in silence. */
    bool is_accepted;
};

static inline bool device_set_has_cpu(const device_set *self)
{
    return !self->workers[0].device;
}

static inline const char *device_worker_label(const device_worker *self)
{
    return self->device ? device_facts_of(self->device)->label : "cpu";
}

/* The first failure that a device of the set remembers, once all have finished their work. */
myo_status device_set_wait(const device_set *self, myo_error *error);

/* What a worker may take of its device's memory, once the host has taken `host_bytes` more of its
 * own. Workers that draw on the same memory have equal parts. It is 0 for the processor. */
double device_set_free_bytes(const device_set *self, int worker, double host_bytes);

/* Checks only the form of the names. */
myo_status device_set_check_names(const char *names, myo_error *error);

/* *out is NULL for "cpu". Devices without a number are dealt round the ranks of a host. */
myo_status device_set_open(const char *names, const myo_ranks *ranks, device_set **out,
                           myo_error *error);

/* Accepts NULL. */
void device_set_close(device_set *self);

/* For a solver that cannot share its work: accepts a set of one device, and refuses a sum. `what`
 * begins a sentence: "a Markov chain". With no set, *out is NULL. */
myo_status device_set_accept_one(device_set *self, const char *what, device **out,
                                 myo_error *error);

/* A line for each device, and for each kind that has none a line that says why. */
void device_set_describe_all(text *out);

#endif
