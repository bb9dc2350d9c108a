/* Frames in time as one compressed VTKHDF file, which ParaView, PyVista and h5py read. The calls
 * are those of frames.h, for arrays that are not vectors. After a kill or on a full disk the file
 * holds the frames up to the last flush, at least. */
#ifndef FORMATS_VTKHDF_H
#define FORMATS_VTKHDF_H

#include "formats/frames.h"

typedef struct vtkhdf vtkhdf;

/* The file appears with its first frame. On failure *out is NULL. */
myo_status vtkhdf_create(const char *path, const frame_grid *points, vtkhdf **out,
                         myo_error *error);

myo_status vtkhdf_reopen(const char *path, const frame_grid *points, vtkhdf **out,
                         myo_error *error);
myo_status vtkhdf_recall(vtkhdf *self, double time_ms, myo_error *error);
myo_status vtkhdf_cut(vtkhdf *self, myo_error *error);

/* Every frame has the same arrays. It flushes too, as often as that costs little. */
myo_status vtkhdf_add(vtkhdf *self, double time_ms, const frame_array *arrays, int array_count,
                      myo_error *error);

myo_status vtkhdf_flush(vtkhdf *self, myo_error *error);

/* Drops what was not flushed. Accepts NULL. */
void vtkhdf_close(vtkhdf *self);

#endif
