/* One array of a VTK image as appended data, streamed a block at a time. */
#ifndef FORMATS_FRAME_ARRAY_H
#define FORMATS_FRAME_ARRAY_H

#include <stdio.h>

#include "formats/frames.h"

static inline bool frame_is_compressed(const frame_grid *points)
{
    return points->nodes && !body_is_box(points->nodes);
}

/* Sets out[0], ... to the entries of nodes that this process holds. */
void frame_take_nodes(const frame_grid *points, const frame_array *array, int64_t first,
                      int64_t count, float *out);

static inline size_t frame_entry_bytes(const frame_array *array)
{
    return (array->is_vector ? 3 : 1) * sizeof(float);
}

/* Begins at the first point if the counters are 0. */
typedef struct {
    const frame_grid *points;
    const frame_array *array;
    int64_t next_point, next_run;
    float *block;
} frame_reader;

/* Fills the block with up to `count` more points, and returns their bytes: 0 at the end. */
size_t frame_read(frame_reader *self, int64_t count);

/* Before compression. */
uint64_t frame_array_bytes(const frame_grid *points, const frame_array *array);

/* It fails only for lack of memory: the stream remembers a failed write. */
myo_status frame_array_write(FILE *stream, const frame_grid *points, const frame_array *array,
                             myo_error *error);

#endif
