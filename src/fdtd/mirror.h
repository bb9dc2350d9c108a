/* A rank's fields on a device. The host's are behind until they are fetched. */
#ifndef FDTD_MIRROR_H
#define FDTD_MIRROR_H

#include "device/device.h"
#include "fdtd/passes.h"

typedef struct yee_mirror yee_mirror;

/* It needs yee_mirror_close also after a failure. */
myo_status yee_mirror_open(device *on, const yee_fields *fields, yee_mirror **out,
                           myo_error *error);

/* Takes a pass, whose signals and whose samples each lie one after another, and exchanges the
 * borders. */
myo_status yee_mirror_take(yee_mirror *self, const yee_step *steps, int64_t count,
                           myo_error *error);

/* These accept NULL. */
myo_status yee_mirror_fetch(yee_mirror *self, bool with_sums, myo_error *error);
void yee_mirror_close(yee_mirror *self);

#endif
