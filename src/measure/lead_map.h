/* A lead field's integrals at many points. The sources of several frames are held, so that each
 * 1 / r is found once for them all, and the rest is a matrix product. */
#ifndef MEASURE_LEAD_MAP_H
#define MEASURE_LEAD_MAP_H

#include "measure/lead_field.h"

enum { LEAD_MAP_FRAMES = 32 };

/* Writes 1 / distance for each of the block's nodes, from a place in its own terms. */
typedef void lead_weigher(const lead_block *block, const float place[3], float *weights);
ISA_DECLARE(lead_weigher, lead_weigher);

/* Zero is the empty one. */
typedef struct {
    const lead_field *field;
    const lead_point *points;
    int count, threads;
    float *sources;         /* by the rank's block, frame and node */
    float *rooms;           /* for each thread */
    struct fixed_sum *sums; /* by thread, point and frame */
    double *integrals;      /* by frame and point, in mV mm^2/ms; NaN once voltages have diverged */
} lead_map;

/* Whatever the nodes, and for each of the rank's. */
double lead_map_bytes(int count, int threads);
static inline double lead_map_node_bytes(void)
{
    return sizeof(float) * LEAD_MAP_FRAMES;
}

/* The field and the points outlive it. */
myo_status lead_map_start(lead_map *self, const lead_field *field, const lead_point *points,
                          int count, int threads, myo_error *error);

/* The whole team calls it, straight after lead_field_integrate for the same turn. */
void lead_map_hold(lead_map *self, const team_member *member, int64_t turn, int frame);

/* Collective. The whole team calls it, after a barrier. Its member 0 receives the status, and fills
 * `integrals` for the first so many frames. A frame's bits do not depend on the others. */
myo_status lead_map_integrate(lead_map *self, const team_member *member, int frames,
                              myo_error *error);

void lead_map_free(lead_map *self);

#endif
