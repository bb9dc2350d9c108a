/* Arrays that are divided among ranks, as the first rank reads them to write a file. It asks for a
 * piece at a time, so it never holds a whole one. */
#ifndef FORMATS_FRAME_GATHER_H
#define FORMATS_FRAME_GATHER_H

#include "formats/frames.h"

static inline myo_ranks *frame_ranks(const frame_grid *points)
{
    return points->part ? points->part->ranks : NULL;
}

/* It reads the arrays one after another, and makes no collective call. */
typedef myo_status frame_writer(void *context, const frame_array *arrays, int count,
                                myo_error *error);

/* Collective. Calls `write` on the first rank, with arrays that have the entries of all. */
myo_status frame_gather(const frame_grid *points, const frame_array *arrays, int count,
                        frame_writer *write, void *context, myo_error *error);

#endif
