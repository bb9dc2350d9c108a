/* Values on a regular grid, as files for ParaView and PyVista: VTK images (.vti), alone or as
 * frames in time with an index (.pvd). Values are stored in single precision. */
#ifndef FORMATS_FRAMES_H
#define FORMATS_FRAMES_H

#include <stdint.h>

#include "base/error.h"

typedef struct {
    int64_t size[3];
    double origin[3], spacing[3]; /* of the points that hold the values */
} frame_grid;

/* One value for each point, x fastest. Give `floats` or `doubles`, and leave the other NULL. */
typedef struct {
    const char *name; /* with its unit: "V_mV" */
    const float *floats;
    const double *doubles;
} frame_array;

/* Writes one image that has no time, such as a map. The file's folder must exist. */
myo_status frame_write(const char *path, const frame_grid *grid, const frame_array *arrays,
                       int array_count, myo_error *error);

/* About how much one frame takes on disk. */
double frame_bytes(const frame_grid *grid, int array_count);

typedef struct frames frames;

/* Begins FOLDER/NAME.pvd, whose frames are FOLDER/NAME/000000.vti and so on, and makes the
 * folders. On failure *out is NULL. */
myo_status frames_open(const char *folder, const char *name, const frame_grid *grid, frames **out,
                       myo_error *error);

/* Writes a frame. The index is replaced whole, and only ever names complete frames. It is renewed
 * after every frame unless that would cost more than the frames themselves. */
myo_status frames_add(frames *series, double time_ms, const frame_array *arrays, int array_count,
                      myo_error *error);

/* Brings the index up to date. Call it after the last frame. Accepts NULL. */
myo_status frames_flush(frames *series, myo_error *error);

/* Writes nothing. Accepts NULL. */
void frames_close(frames *series);

#endif
