/* How the tuned kernels and devices keep a cell's dyads: 36 bytes each in single precision. */
#ifndef DYAD_GROUP_H
#define DYAD_GROUP_H

#include "lane/real.h"

/* A cell is an array of these, so memory is read as one stream. Places past the last dyad hold
 * no calcium and no channels, and so add nothing to a sum. */
typedef struct {
    real c_i[LANE_GROUP], c_ss[LANE_GROUP], c_ds[LANE_GROUP], c_jsr[LANE_GROUP], c_nsr[LANE_GROUP];
    real trap[LANE_GROUP], nca[LANE_GROUP];
    int32_t ryr[LANE_GROUP]; /* a byte for each ryr_state */
    int32_t fired_step[LANE_GROUP];
} dyad_group;

#endif
