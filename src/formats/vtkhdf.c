#include "formats/vtkhdf.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/number.h"
#include "formats/frame_array.h"
#include "formats/hdf_journal.h"

#define STEPS "/VTKHDF/Steps"
#define TIMES STEPS "/Values"
#define OFFSETS STEPS "/PointDataOffsets"
#define ARRAYS "/VTKHDF/PointData"

enum { CHUNK_POINTS = 1 << 16, CHUNK_STEPS = 256, MOST_RANK = 4 };

/* A flush waits for the disk, so frames ask for one only after this many times its length. */
static const double flush_patience = 20;

struct vtkhdf {
    file_path path, draft; /* the draft is "" once the file has its name */
    hdf_file file;
    frame_grid points;
    int64_t count, flushed_count;
    double next_flush_at; /* by clock_seconds */
    bool has_failed;
};

static myo_status outcome(vtkhdf *self, bool succeeded, myo_error *error)
{
    self->has_failed |= !succeeded || self->file.cause;
    if (!self->has_failed)
        return MYO_OK;
    return FAIL(error, MYO_IO, "%.300s: cannot write: %s", self->path.text,
                self->file.cause ? strerror(self->file.cause) : "HDF5 failed");
}

/* ---- Datasets whose first dimension is time ---- */

typedef struct {
    int rank;
    hsize_t size[MOST_RANK], chunk[MOST_RANK];
} series_shape;

static const series_shape one_per_step = {1, {0}, {CHUNK_STEPS}};

/* VTK reads an image that is flat in y only if it is flat in z too. So that one is stored with its
 * z as y, and turned back by its direction. The order of the points is the same. */
static bool is_turned(const frame_grid *points)
{
    return points->size[1] == 1 && points->size[2] > 1;
}

static int stored_axis(const frame_grid *points, int axis)
{
    return axis > 0 && is_turned(points) ? 3 - axis : axis;
}

/* Time, z, y, x, without a flat z or y, as VTK expects. A chunk is a stretch of consecutive points:
 * whole planes, or rows, or a part of a row. */
static series_shape shape_of(const frame_grid *points)
{
    series_shape shape = {2 + (points->size[1] > 1) + (points->size[2] > 1), {0}, {1}};
    int64_t room = CHUNK_POINTS;
    for (int axis = 0; axis < shape.rank - 1; axis++) {
        const int64_t size = points->size[stored_axis(points, axis)];
        shape.size[shape.rank - 1 - axis] = (hsize_t)size;
        shape.chunk[shape.rank - 1 - axis] = (hsize_t)greater(lesser(size, room), 1);
        room /= size;
    }
    return shape;
}

static hid_t make_series(hid_t group, const char *name, hid_t type, series_shape shape)
{
    const hsize_t limit[MOST_RANK] = {H5S_UNLIMITED, shape.size[1], shape.size[2], shape.size[3]};
    const hid_t space = H5Screate_simple(shape.rank, shape.size, limit);
    const hid_t creation = hdf_timeless(H5P_DATASET_CREATE);
    const bool is_set =
        H5Pset_chunk(creation, shape.rank, shape.chunk) >= 0 &&
        (shape.rank == 1 || (H5Pset_shuffle(creation) >= 0 && H5Pset_deflate(creation, 1) >= 0));
    const hid_t series =
        is_set ? H5Dcreate2(group, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT) : -1;
    (void)H5Pclose(creation);
    (void)H5Sclose(space);
    return series;
}

static bool set_steps(hid_t series, int64_t count)
{
    hsize_t size[H5S_MAX_RANK];
    const hid_t space = H5Dget_space(series);
    const bool is_known = H5Sget_simple_extent_dims(space, size, NULL) > 0;
    (void)H5Sclose(space);
    size[0] = (hsize_t)count;
    return is_known && H5Dset_extent(series, size) >= 0;
}

/* Opens or makes the series, with room for one more frame; negative on failure. */
static hid_t lengthened(const vtkhdf *self, const char *group_path, const char *name, hid_t type,
                        series_shape shape)
{
    const hid_t group = H5Gopen2(self->file.id, group_path, H5P_DEFAULT);
    const hid_t series = self->count == 0 ? make_series(group, name, type, shape)
                                          : H5Dopen2(group, name, H5P_DEFAULT);
    (void)H5Gclose(group);
    if (set_steps(series, self->count + 1))
        return series;
    (void)H5Dclose(series);
    return H5I_INVALID_HID;
}

static bool add_value(const vtkhdf *self, const char *group_path, const char *name, hid_t type,
                      void *value)
{
    const hid_t series = lengthened(self, group_path, name, type, one_per_step);
    const hdf_slab last = {1, {(hsize_t)self->count}, {1}};
    const bool written = hdf_move_slab(series, type, &last, false, value);
    return H5Dclose(series) >= 0 && written;
}

/* Moves to the next chunk of a frame, in the order of the points. Returns false after the last. */
static bool next_chunk(const series_shape *shape, hdf_slab *slab)
{
    for (int axis = shape->rank - 1; axis > 0; axis--) {
        slab->first[axis] += shape->chunk[axis];
        if (slab->first[axis] < shape->size[axis])
            return true;
        slab->first[axis] = 0;
    }
    return false;
}

static bool add_array(const vtkhdf *self, const frame_array *array, float *block)
{
    const series_shape shape = shape_of(&self->points);
    const hid_t series = lengthened(self, ARRAYS, array->name, H5T_NATIVE_FLOAT, shape);
    frame_reader reader = {&self->points, array, .block = block};
    hdf_slab slab = {shape.rank, {(hsize_t)self->count}, {1}};
    bool written;
    do {
        int64_t count = 1;
        for (int axis = 1; axis < shape.rank; axis++) {
            const hsize_t left = shape.size[axis] - slab.first[axis];
            slab.size[axis] = left < shape.chunk[axis] ? left : shape.chunk[axis];
            count *= (int64_t)slab.size[axis];
        }
        (void)frame_read(&reader, count);
        written = hdf_move_slab(series, H5T_NATIVE_FLOAT, &slab, false, block);
    } while (written && !self->file.cause && next_chunk(&shape, &slab));
    int64_t offset = self->count;
    return H5Dclose(series) >= 0 && written &&
           add_value(self, OFFSETS, array->name, H5T_NATIVE_INT64, &offset);
}

/* ---- The file ---- */

static hid_t make_group(const vtkhdf *self, const char *path)
{
    const hid_t creation = hdf_timeless(H5P_GROUP_CREATE);
    const hid_t group = H5Gcreate2(self->file.id, path, H5P_DEFAULT, creation, H5P_DEFAULT);
    (void)H5Pclose(creation);
    return group;
}

static bool lay_out(const vtkhdf *self, const char *scalars)
{
    const frame_grid *points = &self->points;
    const int64_t version[] = {2, 0}, none = 0;
    const double straight[] = {1, 0, 0, 0, 1, 0, 0, 0, 1}, turned[] = {1, 0, 0, 0, 0, -1, 0, 1, 0};
    const double *direction = is_turned(points) ? turned : straight;
    int64_t extent[3][2] = {{0}};
    double spacing[3];
    for (int axis = 0; axis < 3; axis++) {
        extent[axis][1] = points->size[stored_axis(points, axis)] - 1;
        spacing[axis] = points->spacing[stored_axis(points, axis)];
    }
    const hid_t root = make_group(self, "/VTKHDF"), arrays = make_group(self, ARRAYS);
    const hid_t steps = make_group(self, STEPS);
    const bool written =
        hdf_write_attribute(root, "Version", H5T_NATIVE_INT64, 2, version) &&
        hdf_write_text_attribute(root, "Type", "ImageData") &&
        hdf_write_attribute(root, "WholeExtent", H5T_NATIVE_INT64, 6, extent) &&
        hdf_write_attribute(root, "Origin", H5T_NATIVE_DOUBLE, 3, points->origin) &&
        hdf_write_attribute(root, "Spacing", H5T_NATIVE_DOUBLE, 3, spacing) &&
        hdf_write_attribute(root, "Direction", H5T_NATIVE_DOUBLE, 9, direction) &&
        hdf_write_text_attribute(arrays, "Scalars", scalars) &&
        hdf_write_attribute(steps, "NSteps", H5T_NATIVE_INT64, 0, &none) &&
        H5Gclose(make_group(self, OFFSETS)) >= 0;
    (void)H5Gclose(steps);
    (void)H5Gclose(arrays);
    (void)H5Gclose(root);
    return written;
}

/* Readers go by the count, so it changes after all that it counts. */
static bool publish_count(vtkhdf *self)
{
    const hid_t steps = H5Gopen2(self->file.id, STEPS, H5P_DEFAULT);
    const hid_t count = H5Aopen(steps, "NSteps", H5P_DEFAULT);
    const bool written = H5Fflush(self->file.id, H5F_SCOPE_LOCAL) >= 0 &&
                         H5Awrite(count, H5T_NATIVE_INT64, &self->count) >= 0;
    (void)H5Aclose(count);
    (void)H5Gclose(steps);
    return written && H5Fflush(self->file.id, H5F_SCOPE_LOCAL) >= 0;
}

static myo_status commit(vtkhdf *self, myo_error *error)
{
    const double began = clock_seconds();
    hdf_enter();
    const bool is_ready = !self->has_failed && publish_count(self);
    hdf_leave();
    TRY(outcome(self, (is_ready || self->file.cause) && hdf_journal_commit(&self->file), error));
    if (*self->draft.text && rename(self->draft.text, self->path.text) != 0)
        self->file.cause = errno;
    TRY(outcome(self, true, error));
    *self->draft.text = '\0';
    self->flushed_count = self->count;
    const double ended = clock_seconds();
    self->next_flush_at = ended + flush_patience * (ended - began);
    return MYO_OK;
}

myo_status vtkhdf_flush(vtkhdf *self, myo_error *error)
{
    return self->count == self->flushed_count && !self->has_failed ? MYO_OK : commit(self, error);
}

myo_status vtkhdf_add(vtkhdf *self, double time_ms, const frame_array *arrays, int array_count,
                      myo_error *error)
{
    TRY(outcome(self, true, error));
    float *block = malloc(CHUNK_POINTS * sizeof(float));
    if (!block)
        return FAIL_NO_MEMORY(error);
    hdf_enter();
    bool written = self->count > 0 || lay_out(self, arrays[0].name);
    for (int i = 0; written && i < array_count; i++)
        written = add_array(self, &arrays[i], block);
    written = written && add_value(self, STEPS, "Values", H5T_NATIVE_DOUBLE, &time_ms);
    hdf_leave();
    free(block);
    TRY(outcome(self, written, error));
    self->count++;
    return clock_seconds() < self->next_flush_at ? MYO_OK : commit(self, error);
}

void vtkhdf_close(vtkhdf *self)
{
    if (!self)
        return;
    self->file.settled = INT64_MAX;
    hdf_enter();
    (void)hdf_close(&self->file);
    hdf_leave();
    if (self->file.descriptor >= 0)
        (void)close(self->file.descriptor);
    if (*self->draft.text)
        (void)remove(self->draft.text);
    free(self);
}

static myo_status open_file(vtkhdf *self, hdf_mode mode, myo_error *error)
{
    hdf_file *file = &self->file;
    const bool is_new = mode == HDF_CREATE;
    if (is_new)
        TRY(file_path_printf(&self->draft, error, "%s" FILE_DRAFT_ENDING, self->path.text));
    file->descriptor = is_new ? open(self->draft.text, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)
                              : open(self->path.text, O_RDWR | O_CLOEXEC);
    file->cause = file->descriptor < 0 ? errno : 0;
    if (!file->cause)
        hdf_journal_read(file->descriptor, &file->held);
    TRY(text_status(&file->held, error));
    hdf_enter();
    const bool is_open = !file->cause && hdf_open(file, mode);
    hdf_leave();
    if (is_open || is_new)
        return outcome(self, is_open, error);
    return FAIL(error, MYO_BAD_INPUT, "%.300s: the frames cannot be continued: %s", self->path.text,
                file->cause ? strerror(file->cause) : "the file is damaged or cut short");
}

static myo_status begin(const char *path, const frame_grid *points, hdf_mode mode, vtkhdf **out,
                        myo_error *error)
{
    vtkhdf *self = *out = calloc(1, sizeof *self);
    if (!self)
        return FAIL_NO_MEMORY(error);
    self->file = (hdf_file){.id = H5I_INVALID_HID, .descriptor = -1};
    self->points = *points;
    myo_status status = file_path_printf(&self->path, error, "%s", path);
    if (status == MYO_OK)
        status = open_file(self, mode, error);
    if (status != MYO_OK) {
        vtkhdf_close(self);
        *out = NULL;
    }
    return status;
}

myo_status vtkhdf_create(const char *path, const frame_grid *points, vtkhdf **out, myo_error *error)
{
    return begin(path, points, HDF_CREATE, out, error);
}

/* ---- Continuing ---- */

myo_status vtkhdf_reopen(const char *path, const frame_grid *points, vtkhdf **out, myo_error *error)
{
    return begin(path, points, HDF_UPDATE, out, error);
}

myo_status vtkhdf_recall(vtkhdf *self, double time_ms, myo_error *error)
{
    double found_ms = NAN;
    hdf_enter();
    const hid_t times = H5Dopen2(self->file.id, TIMES, H5P_DEFAULT);
    const hdf_slab next = {1, {(hsize_t)self->count}, {1}};
    const bool was_read = hdf_move_slab(times, H5T_NATIVE_DOUBLE, &next, true, &found_ms);
    (void)H5Dclose(times);
    hdf_leave();
    if (!was_read || found_ms != time_ms)
        return FAIL(error, MYO_BAD_INPUT,
                    "%.300s lacks the frame at %s ms, so the frames cannot be continued",
                    self->path.text, number_exact(time_ms).text);
    self->flushed_count = ++self->count;
    return MYO_OK;
}

static herr_t shorten(hid_t group, const char *name, const H5L_info_t *link, void *count)
{
    (void)link;
    const hid_t member = H5Oopen(group, name, H5P_DEFAULT);
    const bool is_done =
        H5Iget_type(member) == H5I_GROUP
            ? H5Literate(member, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, shorten, count) == 0
            : set_steps(member, *(const int64_t *)count);
    return H5Oclose(member) >= 0 && is_done ? 0 : 1;
}

/* The count falls first, so that no reader looks for a frame that is gone. */
myo_status vtkhdf_cut(vtkhdf *self, myo_error *error)
{
    TRY(commit(self, error));
    hdf_enter();
    const bool is_cut = shorten(self->file.id, "VTKHDF", NULL, &self->count) == 0;
    hdf_leave();
    TRY(outcome(self, is_cut, error));
    return commit(self, error);
}
