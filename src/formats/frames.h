/* Values on a regular grid, as files for ParaView and PyVista: VTK images (.vti), alone or as
 * frames in time with an index (.pvd) or in one VTKHDF file. Values are stored in single precision.
 */
#ifndef FORMATS_FRAMES_H
#define FORMATS_FRAMES_H

#include <stdint.h>

#include "base/error.h"
#include "grid/partition.h"

typedef struct {
    int64_t size[3];
    double origin[3], spacing[3]; /* of the points that hold the values */

    /* If there is a body, arrays have an entry for each of its nodes, and the other points are NaN.
     * Unless it is a box, the file is compressed. Both are borrowed, and may be NULL. */
    const body *nodes;
    const uint8_t *is_blank; /* for each node: if not 0, it is NaN too */
    bool is_vtkhdf;          /* a series is the one file FOLDER/NAME.vtkhdf */

    /* Borrowed, or NULL. With it, frame_write and frames_add are collective, and read a rank's
     * arrays only at its own nodes (or points, if there is no body). The first rank writes, and on
     * the others the remaining calls do nothing. */
    const partition *part;
} frame_grid;

/* An entry for each point, x fastest. Give one of `floats`, `doubles` and `compute`. */
typedef struct {
    const char *name; /* with its unit: "V_mV" */
    const float *floats;
    const double *doubles;
    void (*compute)(const void *context, int64_t node, float *entry);
    const void *context;
    bool is_vector; /* an entry is three values */
    bool is_whole;  /* it has blank nodes' entries too, and 0 in place of NaN outside the body */

    /* For frame_gather.c, in place of those three: many entries at once, with blanks as NaN. */
    void (*fetch)(const void *context, int64_t first, int64_t count, float *entries);
} frame_array;

/* Writes one image that has no time, such as a map. The file's folder must exist. */
myo_status frame_write(const char *path, const frame_grid *points, const frame_array *arrays,
                       int array_count, myo_error *error);

/* About how much one frame takes on disk. A vector counts as three arrays. */
double frame_bytes(const frame_grid *points, int array_count);

typedef struct frames frames;

/* Begins FOLDER/NAME.pvd, whose frames are FOLDER/NAME/000000.vti and so on, and makes the
 * folders. On failure *out is NULL. */
myo_status frames_open(const char *folder, const char *name, const frame_grid *points, frames **out,
                       myo_error *error);

/* In place of frames_open, to continue a series. Call frames_recall for each frame that is to stay,
 * in order; it fails if that is gone. Neither changes a file. frames_cut, which accepts NULL, then
 * drops all later frames. */
myo_status frames_reopen(const char *folder, const char *name, const frame_grid *points,
                         frames **out, myo_error *error);
myo_status frames_recall(frames *series, double time_ms, myo_error *error);
myo_status frames_cut(frames *series, myo_error *error);

/* Writes a frame. The index is replaced whole, and only ever names complete frames. It is renewed
 * after every frame unless that would cost more than the frames themselves. */
myo_status frames_add(frames *series, double time_ms, const frame_array *arrays, int array_count,
                      myo_error *error);

/* Brings the index up to date. Call it after the last frame. Accepts NULL. */
myo_status frames_flush(frames *series, myo_error *error);

/* Writes nothing. Accepts NULL. */
void frames_close(frames *series);

#endif
