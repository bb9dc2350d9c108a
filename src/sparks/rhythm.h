/* The step, and how often each process acts. In the scheme `uniform` all act in every step; in
 * `fast` each waits as long as its own rates allow. */
#ifndef SPARKS_RHYTHM_H
#define SPARKS_RHYTHM_H

#include "solver/timeline.h"
#include "sparks/geometry.h"

/* In steps; each is a power of two. */
typedef struct {
    int64_t diffusion[MOBILE_SPECIES], fast, slow, store;
} spark_rhythm;

/* Reads the root's `dt`, which is 0 unless it is given. */
myo_status rhythm_choose_step(doc_node *root, double dt_ms, const spark_parameters *p,
                              double voxel_nm, timeline *out, myo_error *error);

spark_rhythm rhythm_choose(const spark_parameters *p, double voxel_nm, double dt_ms, bool is_fast);

/* All but the source. */
spark_constants rhythm_constants(const spark_rhythm *self, const spark_parameters *p,
                                 const spark_geometry *box, double dt_ms);

/* A process acts in the middle of its period, so it is never more than half of that behind. */
static inline bool rhythm_is_due(int64_t period, int64_t step)
{
    return (step & (period - 1)) == period / 2;
}

static inline step_work rhythm_work(const spark_rhythm *self, int64_t step)
{
    step_work work = {.has_fast = rhythm_is_due(self->fast, step),
                      rhythm_is_due(self->slow, step),
                      rhythm_is_due(self->store, step)};
    for (int of = 0; of < MOBILE_SPECIES; of++) {
        const int64_t period = self->diffusion[of];
        work.diffuses[of] = rhythm_is_due(period, step);
        work.from[of] = ((step + period - 1 - period / 2) & period) != 0;
    }
    return work;
}

#endif
