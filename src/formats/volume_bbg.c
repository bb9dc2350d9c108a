/* BeatBox geometry: a line "i j k type", perhaps with "fx fy fz", for each voxel. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "formats/input_text.h"
#include "formats/volume_formats.h"

enum { PLAIN_COLUMNS = 4, FIBRE_COLUMNS = 7, LARGEST_INDEX = 1000000 };

/* A large box that is emptier than this comes from a mistyped index. */
static const double large_box = 1 << 24, least_filling = 1e-3;

typedef struct {
    int64_t line;
    int32_t index[3];
    float label, fibre[3];
} listed_voxel;

typedef struct {
    listed_voxel *voxels;
    int64_t count, capacity;
    int columns;             /* of the first voxel of tissue */
    int64_t low[3], size[3]; /* of the box around them all */
    int64_t widest_line;     /* the line that enlarged the box by the greatest factor */
    double widest_factor;
} voxel_list;

static double box_voxels(const voxel_list *list)
{
    return (double)list->size[0] * (double)list->size[1] * (double)list->size[2];
}

static void enclose(voxel_list *list, const listed_voxel *voxel)
{
    const double before = box_voxels(list);
    for (int axis = 0; axis < 3; axis++) {
        const int64_t index = voxel->index[axis];
        if (list->count == 0 || index < list->low[axis]) {
            list->size[axis] += list->count == 0 ? 1 : list->low[axis] - index;
            list->low[axis] = index;
        } else if (index >= list->low[axis] + list->size[axis]) {
            list->size[axis] = index - list->low[axis] + 1;
        }
    }
    if (list->count > 0 && box_voxels(list) > list->widest_factor * before) {
        list->widest_factor = box_voxels(list) / before;
        list->widest_line = voxel->line;
    }
}

static myo_status parse_voxel(input *in, const input_row *row, voxel_list *list, listed_voxel *out)
{
    if (row->count != PLAIN_COLUMNS && row->count != FIBRE_COLUMNS)
        return INPUT_FAIL(in,
                          "the line has %d field%s; a voxel is i, j, k and type, and perhaps the "
                          "3 components of its fibre",
                          row->count, row->count == 1 ? "" : "s");
    *out = (listed_voxel){.line = in->line};
    int64_t value;
    for (int axis = 0; axis < 3; axis++) {
        TRY(input_whole(in, row->fields[axis], "an index", 0, LARGEST_INDEX, &value));
        out->index[axis] = (int32_t)value;
    }
    TRY(input_whole(in, row->fields[3], "the type", 0, VOLUME_LARGEST_LABEL, &value));
    out->label = (float)value;
    if (value == 0)
        return MYO_OK;
    if (list->columns == 0)
        list->columns = row->count;
    if (row->count != list->columns)
        return INPUT_FAIL(in, "the line has %d fields, and those before it have %d", row->count,
                          list->columns);
    return row->count == FIBRE_COLUMNS ? input_direction(in, row->fields + 4, out->fibre) : MYO_OK;
}

static bool names_columns(const input_row *row)
{
    double value;
    for (int i = 0; i < row->count && i < ROW_MOST_FIELDS; i++)
        if (input_is_number(row->fields[i], &value))
            return false;
    return row->count == PLAIN_COLUMNS || row->count == FIBRE_COLUMNS;
}

static myo_status list_voxels(input *in, voxel_list *list)
{
    input_row row;
    /* With more lines than voxels one is there twice, and the rest need not be read. */
    for (bool first = true; (double)list->count <= box_voxels(list) && input_next_row(in, &row);
         first = false) {
        if (first && names_columns(&row))
            continue;
        if (list->count == list->capacity) {
            list->capacity = 2 * list->capacity + 1024;
            listed_voxel *more = input_enlarge(in, list->voxels, list->capacity, sizeof *more);
            if (!more)
                return MYO_NO_MEMORY;
            list->voxels = more;
        }
        TRY(parse_voxel(in, &row, list, &list->voxels[list->count]));
        enclose(list, &list->voxels[list->count]);
        list->count++;
    }
    in->line = 0;
    return list->count > 0 ? in->status : INPUT_FAIL(in, "lists no voxels");
}

static myo_status refuse_duplicate(input *in, const voxel_list *list, const listed_voxel *voxel)
{
    const listed_voxel *first = list->voxels;
    while (memcmp(first->index, voxel->index, sizeof voxel->index) != 0)
        first++;
    in->line = voxel->line;
    return INPUT_FAIL(in, "the voxel (%d, %d, %d) is already on line %" PRId64, voxel->index[0],
                      voxel->index[1], voxel->index[2], first->line);
}

static int64_t place_of(const voxel_list *list, const listed_voxel *voxel)
{
    int64_t place = 0;
    for (int axis = 2; axis >= 0; axis--)
        place = place * list->size[axis] + voxel->index[axis] - list->low[axis];
    return place;
}

static myo_status fill_box(input *in, const voxel_list *list, volume *out)
{
    if (box_voxels(list) > large_box && (double)list->count < least_filling * box_voxels(list)) {
        in->line = list->widest_line;
        return INPUT_FAIL(in,
                          "an index here is far from the others: %s voxels would lie in a box of "
                          "%" PRId64 " x %" PRId64 " x %" PRId64,
                          number_grouped(list->count).text, list->size[0], list->size[1],
                          list->size[2]);
    }
    TRY(volume_set_size(in, out, list->size));
    for (int axis = 0; axis < 3; axis++) {
        out->first_index[axis] = list->low[axis];
        out->origin[axis] = (double)list->low[axis];
    }
    TRY(volume_add_array(in, out, "labels", 1));
    float *labels = out->arrays[0].values;
    for (int64_t i = 0; i < list->count; i++)
        if (labels[place_of(list, &list->voxels[i])]++ > 0)
            return refuse_duplicate(in, list, &list->voxels[i]);
    if (list->columns == FIBRE_COLUMNS)
        TRY(volume_add_array(in, out, "fibres", 3));
    for (int64_t i = 0; i < list->count; i++) {
        const listed_voxel *voxel = &list->voxels[i];
        const int64_t place = place_of(list, voxel);
        labels[place] = voxel->label;
        if (list->columns == FIBRE_COLUMNS)
            memcpy(out->arrays[1].values + 3 * place, voxel->fibre, sizeof voxel->fibre);
    }
    return MYO_OK;
}

myo_status volume_read_bbg(input *in, volume *out)
{
    voxel_list list = {0};
    myo_status status = list_voxels(in, &list);
    if (status == MYO_OK)
        status = fill_box(in, &list, out);
    free(list.voxels);
    return status;
}
