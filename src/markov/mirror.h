/* Passes on a device, which has copies of the host's vectors and keeps them between passes. */
#ifndef MARKOV_MIRROR_H
#define MARKOV_MIRROR_H

#include "device/device.h"
#include "markov/flows.h"
#include "markov/pass.h"

typedef struct mirror mirror;

/* Refuses a device that is too small, before any work. */
myo_status mirror_check_room(const device *target, const flow_matrix *flows, int vector_count,
                             myo_error *error);

/* Copies the vectors, each of `count` values, which outlive it. One that is NULL is not used. A
 * mirror that is not NULL needs mirror_close, also after a failure. */
myo_status mirror_open(device *target, double *const *vectors, int vector_count, int64_t count,
                       mirror **out, myo_error *error);
void mirror_close(mirror *self);

myo_status mirror_set_flows(mirror *self, const flow_matrix *flows, myo_error *error);
void mirror_clear(mirror *self, int vector);
myo_status mirror_take(mirror *self, product_pass *pass, myo_error *error);

/* Brings the host's vectors up to date. Accepts NULL. */
myo_status mirror_fetch(mirror *self, myo_error *error);

#endif
