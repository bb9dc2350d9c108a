#include "formats/frames.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/number.h"
#include "formats/xml.h"

#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define VTK_BYTE_ORDER "BigEndian"
#else
#define VTK_BYTE_ORDER "LittleEndian"
#endif

#define VTK_FILE(type)                                                                             \
    "<?xml version=\"1.0\"?>\n<VTKFile type=\"" type                                               \
    "\" version=\"1.0\" byte_order=\"" VTK_BYTE_ORDER "\" header_type=\"UInt64\">\n"

/* Any file takes at least a block of the disk, and about as long to write as this many bytes. */
static const double smallest_file_bytes = 4096;

struct frames {
    frame_grid grid;
    file_path index_path, folder;
    text name;  /* escaped */
    text index; /* but for its closing tags */
    int64_t count;
    double unlisted_bytes; /* in the frames that the index on disk lacks */
};

static int64_t point_count(const frame_grid *grid)
{
    return grid->size[0] * grid->size[1] * grid->size[2];
}

static void add_extent(text *out, const char *attribute, const frame_grid *grid)
{
    text_printf(out, " %s=\"0 %" PRId64 " 0 %" PRId64 " 0 %" PRId64 "\"", attribute,
                grid->size[0] - 1, grid->size[1] - 1, grid->size[2] - 1);
}

static void add_vector(text *out, const char *attribute, const double vector[3])
{
    text_printf(out, " %s=\"%s %s %s\"", attribute, number_exact(vector[0]).text,
                number_exact(vector[1]).text, number_exact(vector[2]).text);
}

static void add_point_data(text *out, const frame_grid *grid, const frame_array *arrays, int count)
{
    const uint64_t block_bytes = sizeof(uint64_t) + (uint64_t)point_count(grid) * sizeof(float);
    text_add(out, "      <PointData Scalars=\"");
    xml_add(out, count > 0 ? arrays[0].name : "");
    text_add(out, "\">\n");
    for (int i = 0; i < count; i++) {
        text_add(out, "        <DataArray type=\"Float32\" Name=\"");
        xml_add(out, arrays[i].name);
        text_printf(out, "\" format=\"appended\" offset=\"%" PRIu64 "\"/>\n",
                    (uint64_t)i * block_bytes);
    }
    text_add(out, "      </PointData>\n");
}

static void add_header(text *out, const frame_grid *grid, const double *time_ms,
                       const frame_array *arrays, int count)
{
    text_add(out, VTK_FILE("ImageData") "  <ImageData");
    add_extent(out, "WholeExtent", grid);
    add_vector(out, "Origin", grid->origin);
    add_vector(out, "Spacing", grid->spacing);
    text_add(out, ">\n");
    if (time_ms)
        text_printf(out,
                    "    <FieldData>\n      <DataArray type=\"Float64\" Name=\"TimeValue\" "
                    "NumberOfTuples=\"1\" format=\"ascii\">%s</DataArray>\n    </FieldData>\n",
                    number_exact(*time_ms).text);
    text_add(out, "    <Piece");
    add_extent(out, "Extent", grid);
    text_add(out, ">\n");
    add_point_data(out, grid, arrays, count);
    text_add(out, "    </Piece>\n  </ImageData>\n  <AppendedData encoding=\"raw\">\n_");
}

static void write_values(FILE *stream, const frame_array *array, int64_t count)
{
    const uint64_t bytes = (uint64_t)count * sizeof(float);
    (void)fwrite(&bytes, sizeof bytes, 1, stream);
    if (array->floats) {
        (void)fwrite(array->floats, sizeof(float), (size_t)count, stream);
        return;
    }
    float block[4096];
    for (int64_t done = 0; done < count;) {
        int filled = 0;
        while (filled < COUNT_OF(block) && done < count)
            block[filled++] = (float)array->doubles[done++];
        (void)fwrite(block, sizeof(float), (size_t)filled, stream);
    }
}

/* Writes a text, then the arrays as raw blocks, then a closing text. */
static myo_status write_file(const char *path, const text *head, const frame_array *arrays,
                             int array_count, int64_t points, const char *tail, myo_error *error)
{
    TRY(text_status(head, error));
    file_draft draft;
    TRY(file_begin(&draft, path, error));
    (void)fputs(text_string(head), draft.stream);
    for (int i = 0; i < array_count; i++)
        write_values(draft.stream, &arrays[i], points);
    (void)fputs(tail, draft.stream);
    return file_commit(&draft, error);
}

static myo_status write_image(const char *path, const frame_grid *grid, const double *time_ms,
                              const frame_array *arrays, int array_count, myo_error *error)
{
    text header = {0};
    add_header(&header, grid, time_ms, arrays, array_count);
    const myo_status status = write_file(path, &header, arrays, array_count, point_count(grid),
                                         "\n  </AppendedData>\n</VTKFile>\n", error);
    text_free(&header);
    return status;
}

myo_status frame_write(const char *path, const frame_grid *grid, const frame_array *arrays,
                       int array_count, myo_error *error)
{
    return write_image(path, grid, NULL, arrays, array_count, error);
}

double frame_bytes(const frame_grid *grid, int array_count)
{
    const double points = (double)grid->size[0] * (double)grid->size[1] * (double)grid->size[2];
    const double markup = 600, markup_per_array = 100;
    return markup + array_count * (markup_per_array + points * sizeof(float));
}

static myo_status begin_series(frames *series, const char *folder, const char *name,
                               myo_error *error)
{
    TRY(file_path_printf(&series->index_path, error, "%s/%s.pvd", folder, name));
    TRY(file_path_printf(&series->folder, error, "%s/%s", folder, name));
    xml_add(&series->name, name);
    TRY(text_status(&series->name, error));
    text_add(&series->index, VTK_FILE("Collection") "  <Collection>\n");
    return file_make_folder(series->folder.text, error);
}

myo_status frames_open(const char *folder, const char *name, const frame_grid *grid, frames **out,
                       myo_error *error)
{
    *out = NULL;
    frames *series = calloc(1, sizeof *series);
    if (!series)
        return FAIL_NO_MEMORY(error);
    series->grid = *grid;
    const myo_status status = begin_series(series, folder, name, error);
    if (status == MYO_OK)
        *out = series;
    else
        frames_close(series);
    return status;
}

myo_status frames_add(frames *series, double time_ms, const frame_array *arrays, int array_count,
                      myo_error *error)
{
    file_path path;
    TRY(file_path_printf(&path, error, "%s/%06" PRId64 ".vti", series->folder.text, series->count));
    TRY(write_image(path.text, &series->grid, &time_ms, arrays, array_count, error));
    text_printf(&series->index, "    <DataSet timestep=\"%s\" file=\"%s/%06" PRId64 ".vti\"/>\n",
                number_exact(time_ms).text, text_string(&series->name), series->count);
    series->count++;

    /* Rewriting a long index for each small frame would take quadratic time. */
    series->unlisted_bytes += smallest_file_bytes + frame_bytes(&series->grid, array_count);
    if (series->unlisted_bytes < (double)series->index.length)
        return MYO_OK;
    return frames_flush(series, error);
}

myo_status frames_flush(frames *series, myo_error *error)
{
    if (!series || series->unlisted_bytes == 0)
        return MYO_OK;
    TRY(write_file(series->index_path.text, &series->index, NULL, 0, 0,
                   "  </Collection>\n</VTKFile>\n", error));
    series->unlisted_bytes = 0;
    return MYO_OK;
}

void frames_close(frames *series)
{
    if (!series)
        return;
    text_free(&series->name);
    text_free(&series->index);
    free(series);
}
