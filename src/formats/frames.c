#include "formats/frames.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/number.h"
#include "formats/frame_array.h"
#include "formats/frame_gather.h"
#include "formats/vtkhdf.h"
#include "formats/xml.h"

#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define VTK_BYTE_ORDER "BigEndian"
#else
#define VTK_BYTE_ORDER "LittleEndian"
#endif

#define VTK_FILE(type)                                                                             \
    "<?xml version=\"1.0\"?>\n<VTKFile type=\"" type                                               \
    "\" version=\"1.0\" byte_order=\"" VTK_BYTE_ORDER "\" header_type=\"UInt64\""

enum { OFFSET_ROOM = 22 };

/* Any file takes at least a block of the disk, and about as long to write as this many bytes. */
static const double smallest_file_bytes = 4096;

struct frames {
    vtkhdf *one_file; /* which then does all the work; or NULL */
    frame_grid points;
    file_path index_path, folder;
    text name;  /* escaped */
    text index; /* but for its closing tags */
    int64_t count;
    double unlisted_bytes; /* in the frames that the index on disk lacks */
};

static void add_extent(text *out, const char *attribute, const frame_grid *points)
{
    text_printf(out, " %s=\"0 %" PRId64 " 0 %" PRId64 " 0 %" PRId64 "\"", attribute,
                points->size[0] - 1, points->size[1] - 1, points->size[2] - 1);
}

static void add_vector(text *out, const char *attribute, const double vector[3])
{
    text_printf(out, " %s=\"%s %s %s\"", attribute, number_exact(vector[0]).text,
                number_exact(vector[1]).text, number_exact(vector[2]).text);
}

/* What an image file holds. */
typedef struct {
    const frame_grid *points;
    const double *time_ms; /* or NULL */
    const frame_array *arrays;
    int count;
    uint64_t *offsets; /* of each array in the appended data */
} image_file;

static void add_point_data(text *out, const image_file *file)
{
    text_add(out, "      <PointData Scalars=\"");
    xml_add(out, file->count > 0 ? file->arrays[0].name : "");
    text_add(out, "\">\n");
    for (int i = 0; i < file->count; i++) {
        char offset[32];
        portable_snprintf(offset, sizeof offset, "\"%" PRIu64 "\"", file->offsets[i]);
        text_add(out, "        <DataArray type=\"Float32\" Name=\"");
        xml_add(out, file->arrays[i].name);
        text_printf(out, "\"%s format=\"appended\" offset=%-*s/>\n",
                    file->arrays[i].is_vector ? " NumberOfComponents=\"3\"" : "",
                    frame_is_compressed(file->points) ? OFFSET_ROOM : 0, offset);
    }
    text_add(out, "      </PointData>\n");
}

static void add_header(text *out, const image_file *file)
{
    const frame_grid *points = file->points;
    const double *time_ms = file->time_ms;
    text_printf(out, VTK_FILE("ImageData") "%s>\n  <ImageData",
                frame_is_compressed(points) ? " compressor=\"vtkZLibDataCompressor\"" : "");
    add_extent(out, "WholeExtent", points);
    add_vector(out, "Origin", points->origin);
    add_vector(out, "Spacing", points->spacing);
    text_add(out, ">\n");
    if (time_ms)
        text_printf(out,
                    "    <FieldData>\n      <DataArray type=\"Float64\" Name=\"TimeValue\" "
                    "NumberOfTuples=\"1\" format=\"ascii\">%s</DataArray>\n    </FieldData>\n",
                    number_exact(*time_ms).text);
    text_add(out, "    <Piece");
    add_extent(out, "Extent", points);
    text_add(out, ">\n");
    add_point_data(out, file);
    text_add(out, "    </Piece>\n  </ImageData>\n  <AppendedData encoding=\"raw\">\n_");
}

static myo_status write_header(FILE *stream, const image_file *file, myo_error *error)
{
    text header = {0};
    add_header(&header, file);
    (void)fputs(text_string(&header), stream);
    const myo_status status = text_status(&header, error);
    text_free(&header);
    return status;
}

/* Where compressed arrays begin is known only afterwards, so their header is written twice. */
static myo_status write_content(FILE *stream, const image_file *file, myo_error *error)
{
    for (int i = 1; i < file->count; i++)
        file->offsets[i] = file->offsets[i - 1] + sizeof(uint64_t) +
                           frame_array_bytes(file->points, &file->arrays[i - 1]);
    TRY(write_header(stream, file, error));
    const off_t first = ftello(stream);
    for (int i = 0; i < file->count; i++) {
        file->offsets[i] = (uint64_t)(ftello(stream) - first);
        TRY(frame_array_write(stream, file->points, &file->arrays[i], error));
    }
    (void)fputs("\n  </AppendedData>\n</VTKFile>\n", stream);
    /* A seek fails only if the flush within it does, which the stream remembers. */
    if (frame_is_compressed(file->points) && fseeko(stream, 0, SEEK_SET) == 0)
        return write_header(stream, file, error);
    return MYO_OK;
}

static myo_status write_draft(const char *path, const image_file *file, myo_error *error)
{
    file_draft draft;
    TRY(file_begin(&draft, path, error));
    const myo_status status = write_content(draft.stream, file, error);
    if (status == MYO_OK)
        return file_commit(&draft, error);
    (void)fclose(draft.stream);
    (void)remove(draft.temporary.text);
    return status;
}

static myo_status write_image(const char *path, const frame_grid *points, const double *time_ms,
                              const frame_array *arrays, int array_count, myo_error *error)
{
    const image_file file = {points, time_ms, arrays, array_count,
                             calloc((size_t)array_count + 1, sizeof(uint64_t))};
    const myo_status status =
        file.offsets ? write_draft(path, &file, error) : FAIL_NO_MEMORY(error);
    free(file.offsets);
    return status;
}

typedef struct {
    const char *path;
    const frame_grid *points;
} lone_image;

static myo_status write_lone_image(void *context, const frame_array *arrays, int array_count,
                                   myo_error *error)
{
    const lone_image *image = context;
    return write_image(image->path, image->points, NULL, arrays, array_count, error);
}

myo_status frame_write(const char *path, const frame_grid *points, const frame_array *arrays,
                       int array_count, myo_error *error)
{
    return frame_gather(points, arrays, array_count, write_lone_image, &(lone_image){path, points},
                        error);
}

double frame_bytes(const frame_grid *points, int array_count)
{
    const double total =
        (double)points->size[0] * (double)points->size[1] * (double)points->size[2];
    const double markup = 600, markup_per_array = 100;
    /* Values hardly shrink, and the empty space around them does to about this share. */
    const double empty_share = 0.01;
    const double values = points->nodes ? (double)points->nodes->count : total;
    return markup + array_count * (markup_per_array +
                                   (values + empty_share * (total - values)) * sizeof(float));
}

static bool is_writer(const frames *series)
{
    return ranks_is_first(frame_ranks(&series->points));
}

static myo_status begin_series(frames *series, const char *folder, const char *name, bool is_new,
                               myo_error *error)
{
    if (series->points.is_vtkhdf) {
        file_path path;
        TRY(file_path_printf(&path, error, "%s/%s.vtkhdf", folder, name));
        return (is_new ? vtkhdf_create : vtkhdf_reopen)(path.text, &series->points,
                                                        &series->one_file, error);
    }
    TRY(file_path_printf(&series->index_path, error, "%s/%s.pvd", folder, name));
    TRY(file_path_printf(&series->folder, error, "%s/%s", folder, name));
    xml_add(&series->name, name);
    TRY(text_status(&series->name, error));
    text_add(&series->index, VTK_FILE("Collection") ">\n  <Collection>\n");
    return is_new ? file_make_folder(series->folder.text, error) : MYO_OK;
}

static myo_status make_series(const char *folder, const char *name, const frame_grid *points,
                              bool is_new, frames **out, myo_error *error)
{
    *out = NULL;
    frames *series = calloc(1, sizeof *series);
    if (!series)
        return FAIL_NO_MEMORY(error);
    series->points = *points;
    const myo_status status =
        is_writer(series) ? begin_series(series, folder, name, is_new, error) : MYO_OK;
    if (status == MYO_OK)
        *out = series;
    else
        frames_close(series);
    return status;
}

myo_status frames_open(const char *folder, const char *name, const frame_grid *points, frames **out,
                       myo_error *error)
{
    return make_series(folder, name, points, true, out, error);
}

myo_status frames_reopen(const char *folder, const char *name, const frame_grid *points,
                         frames **out, myo_error *error)
{
    return make_series(folder, name, points, false, out, error);
}

static myo_status frame_path(const frames *series, int64_t frame, file_path *out, myo_error *error)
{
    return file_path_printf(out, error, "%s/%06" PRId64 ".vti", series->folder.text, frame);
}

static void list_frame(frames *series, double time_ms)
{
    text_printf(&series->index, "    <DataSet timestep=\"%s\" file=\"%s/%06" PRId64 ".vti\"/>\n",
                number_exact(time_ms).text, text_string(&series->name), series->count);
    series->count++;
}

myo_status frames_recall(frames *series, double time_ms, myo_error *error)
{
    if (!is_writer(series))
        return MYO_OK;
    if (series->one_file)
        return vtkhdf_recall(series->one_file, time_ms, error);
    file_path path;
    struct stat found;
    TRY(frame_path(series, series->count, &path, error));
    if (stat(path.text, &found) != 0 || found.st_size == 0)
        return FAIL(error, MYO_BAD_INPUT,
                    "%.300s is missing or empty, so the frames cannot be continued", path.text);
    list_frame(series, time_ms);
    series->unlisted_bytes += smallest_file_bytes;
    return MYO_OK;
}

/* The index goes first, and then the last frame, so that a kill leaves no gap. */
myo_status frames_cut(frames *series, myo_error *error)
{
    if (!series || !is_writer(series))
        return MYO_OK;
    if (series->one_file)
        return vtkhdf_cut(series->one_file, error);
    TRY(frames_flush(series, error));
    file_path path, draft;
    struct stat found;
    int64_t end = series->count - 1;
    do
        TRY(frame_path(series, ++end, &path, error));
    while (stat(path.text, &found) == 0);
    TRY(file_path_printf(&draft, error, "%s" FILE_DRAFT_ENDING, path.text));
    (void)remove(draft.text);
    while (end > series->count) {
        TRY(frame_path(series, --end, &path, error));
        if (remove(path.text) != 0)
            return FAIL(error, MYO_IO, "%s: cannot remove: %s", path.text, strerror(errno));
    }
    return MYO_OK;
}

typedef struct {
    frames *series;
    double time_ms;
} new_frame;

static myo_status add_frame(void *context, const frame_array *arrays, int array_count,
                            myo_error *error)
{
    frames *series = ((new_frame *)context)->series;
    const double time_ms = ((new_frame *)context)->time_ms;
    if (series->one_file)
        return vtkhdf_add(series->one_file, time_ms, arrays, array_count, error);
    file_path path;
    TRY(frame_path(series, series->count, &path, error));
    TRY(write_image(path.text, &series->points, &time_ms, arrays, array_count, error));
    list_frame(series, time_ms);

    /* Rewriting a long index for each small frame would take quadratic time. */
    series->unlisted_bytes += smallest_file_bytes + frame_bytes(&series->points, array_count);
    if (series->unlisted_bytes < (double)series->index.length)
        return MYO_OK;
    return frames_flush(series, error);
}

myo_status frames_add(frames *series, double time_ms, const frame_array *arrays, int array_count,
                      myo_error *error)
{
    return frame_gather(&series->points, arrays, array_count, add_frame,
                        &(new_frame){series, time_ms}, error);
}

myo_status frames_flush(frames *series, myo_error *error)
{
    if (series && series->one_file)
        return vtkhdf_flush(series->one_file, error);
    if (!series || series->unlisted_bytes == 0)
        return MYO_OK;
    TRY(text_status(&series->index, error));
    file_draft draft;
    TRY(file_begin(&draft, series->index_path.text, error));
    (void)fputs(text_string(&series->index), draft.stream);
    (void)fputs("  </Collection>\n</VTKFile>\n", draft.stream);
    TRY(file_commit(&draft, error));
    series->unlisted_bytes = 0;
    return MYO_OK;
}

void frames_close(frames *series)
{
    if (!series)
        return;
    vtkhdf_close(series->one_file);
    text_free(&series->name);
    text_free(&series->index);
    free(series);
}
