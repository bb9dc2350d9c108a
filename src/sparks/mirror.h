/* A rank's fields on a device, where they lie as on the host.  */
#ifndef SPARKS_MIRROR_H
#define SPARKS_MIRROR_H

#include "device/device.h"
#include "sparks/fields.h"

typedef struct spark_mirror spark_mirror;

myo_status spark_mirror_check_room(const device *on, const spark_fields *fields, myo_error *error);

/* Sends the started fields. `ryrs` are those of its layers. It needs spark_mirror_close also after
 * a failure. */
myo_status spark_mirror_open(device *on, const spark_fields *fields, team_range ryrs,
                             spark_mirror **out, myo_error *error);

/* Accepts NULL. */
void spark_mirror_close(spark_mirror *self);

/* Takes a round of steps, and gives the fields their amounts. Unless `cleft_sums` is NULL, it
 * receives the sum of the calcium before each RyR. */
myo_status spark_mirror_take(spark_mirror *self, team_range steps, double *cleft_sums,
                             myo_error *error);

/* Brings the host's fields up to date. Accepts NULL. */
myo_status spark_mirror_fetch(spark_mirror *self, myo_error *error);

#endif
