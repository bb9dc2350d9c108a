/* Several steps in one pass over the fields, so that a cell is used many times while it is in the
 * cache.
 *
 * A front moves along z, and each step trails the one before it by a tier. Threads take tiles of
 * rows, which narrow by a row at each step, and then the wedges that are left between them. Long
 * rows are cut too, into pieces that lean backwards. The tiers beside another rank come first, a
 * step at a time, and their halos travel while all but the outermost are computed. */
#ifndef SPARKS_TILES_H
#define SPARKS_TILES_H

#include "sparks/fields.h"

enum { PASS_MOST_STEPS = 8 };

/* Ranks may differ in all of these. */
typedef struct {
    const spark_fields *fields;
    layer_kernel *kernel;
    int threads;
    int64_t depth, row_tiles, piece_columns;
    double exchange_seconds;
} spark_tiles;

spark_tiles spark_tiles_choose(const spark_fields *fields, const machine *use);

/* The whole team takes up to ROUND_STEPS steps. It ends with a barrier. */
void spark_tiles_take(spark_tiles *self, const team_member *member, team_range steps);

/* Begins the exchange of the layers that the step's diffusion reads; ranks_wait ends it. */
void spark_post_halos(const spark_fields *fields, const step_work *work);

#endif
