/* One array of a VTK image as appended data, streamed a block at a time. */
#ifndef FORMATS_FRAME_ARRAY_H
#define FORMATS_FRAME_ARRAY_H

#include <stdio.h>

#include "formats/frames.h"

static inline bool frame_is_compressed(const frame_grid *points)
{
    return points->nodes && !body_is_box(points->nodes);
}

/* Before compression. */
uint64_t frame_array_bytes(const frame_grid *points, const frame_array *array);

/* It fails only for lack of memory: the stream remembers a failed write. */
myo_status frame_array_write(FILE *stream, const frame_grid *points, const frame_array *array,
                             myo_error *error);

#endif
