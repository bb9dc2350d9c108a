#include "formats/mesh.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/number.h"
#include "formats/input_text.h"

typedef myo_status part_reader(input *in, mesh *out);

/* Reads the first line, which has one number alone. */
static myo_status read_heading(input *in, const char *what, int64_t most, int64_t *value)
{
    input_row row;
    if (!input_next_row(in, &row))
        return INPUT_FAIL(in, "is empty; it must begin with %s", what);
    if (row.count != 1)
        return INPUT_FAIL(in, "the first line must hold only %s", what);
    return input_whole(in, row.fields[0], what, 1, most, value);
}

/* The lines that follow a heading, one for each node or element. */
typedef struct {
    input *in;
    const char *items;
    int64_t count;
    input_row row;
} listing;

static void *allocate_items(listing *list, int least_fields, size_t item_bytes)
{
    if (2.0 * least_fields * (double)list->count - 1 <= input_most_bytes(list->in))
        return input_allocate(list->in, list->count, item_bytes);
    input_blame(list->in, MYO_BAD_INPUT,
                "is truncated, or a count is wrong: it is too short for %s %s",
                number_grouped(list->count).text, list->items);
    return NULL;
}

static myo_status next_item(listing *list, int64_t done)
{
    if (input_next_row(list->in, &list->row))
        return MYO_OK;
    return INPUT_FAIL(list->in, "is truncated, or a count is wrong: it ends after %s of %s %s",
                      number_grouped(done).text, number_grouped(list->count).text, list->items);
}

static myo_status expect_end(listing *list)
{
    if (!input_next_row(list->in, &list->row))
        return list->in->status;
    return INPUT_FAIL(list->in, "there are more lines than the %s %s",
                      number_grouped(list->count).text, list->items);
}

static myo_status read_points(input *in, mesh *out)
{
    listing list = {in, "nodes that the first line counts"};
    TRY(read_heading(in, "the number of nodes", INT32_MAX, &list.count));
    out->points = allocate_items(&list, 3, sizeof *out->points);
    if (!out->points)
        return in->status;
    out->point_count = list.count;
    for (int64_t i = 0; i < list.count; i++) {
        TRY(next_item(&list, i));
        if (list.row.count != 3)
            return INPUT_FAIL(in, "a node needs 3 coordinates, and the line has %d",
                              list.row.count);
        for (int axis = 0; axis < 3; axis++)
            TRY(input_finite(in, list.row.fields[axis], "a coordinate", &out->points[i][axis]));
    }
    return expect_end(&list);
}

static myo_status parse_element(input *in, const input_row *row, int64_t point_count,
                                mesh_element *out)
{
    static const struct {
        const char *code;
        int points;
    } types[] = {[ELEMENT_LINE] = {"Ln", 2},          [ELEMENT_TRIANGLE] = {"Tr", 3},
                 [ELEMENT_QUADRILATERAL] = {"Qd", 4}, [ELEMENT_TETRAHEDRON] = {"Tt", 4},
                 [ELEMENT_PYRAMID] = {"Py", 5},       [ELEMENT_PRISM] = {"Pr", 6},
                 [ELEMENT_HEXAHEDRON] = {"Hx", 8}};
    int type = 0;
    while (type < COUNT_OF(types) && strcasecmp(row->fields[0], types[type].code) != 0)
        type++;
    if (type == COUNT_OF(types))
        return INPUT_FAIL(in,
                          "'%s' is not a type of element; they are Ln, Tr, Qd, Tt, Py, Pr and Hx",
                          input_quote(row->fields[0]).text);
    const int points = types[type].points, numbers = row->count - 1;
    if (numbers != points && numbers != points + 1)
        return INPUT_FAIL(in, "%s needs %d nodes and perhaps a tag, and the line has %d number%s",
                          types[type].code, points, numbers, numbers == 1 ? "" : "s");
    out->type = (element_type)type;
    int64_t value;
    for (int i = 0; i < points; i++) {
        TRY(input_whole(in, row->fields[1 + i], "a node", 0, INT32_MAX, &value));
        if (value >= point_count)
            return INPUT_FAIL(in,
                              "the element names node %" PRId64 ", which is missing: the .pts file "
                              "has nodes 0 to %" PRId64 "%s",
                              value, point_count - 1,
                              value == point_count ? "; are these numbered from 1?" : "");
        out->points[i] = (int32_t)value;
    }
    if (numbers == points)
        return MYO_OK;
    TRY(input_whole(in, row->fields[numbers], "the tag", -MESH_LARGEST_TAG, MESH_LARGEST_TAG,
                    &value));
    out->tag = (int32_t)value;
    return MYO_OK;
}

static myo_status read_elements(input *in, mesh *out)
{
    listing list = {in, "elements that the first line counts"};
    TRY(read_heading(in, "the number of elements", INT32_MAX, &list.count));
    out->elements = allocate_items(&list, 3, sizeof *out->elements);
    if (!out->elements)
        return in->status;
    out->element_count = list.count;
    for (int64_t i = 0; i < list.count; i++) {
        TRY(next_item(&list, i));
        TRY(parse_element(in, &list.row, out->point_count, &out->elements[i]));
    }
    return expect_end(&list);
}

static myo_status read_directions(input *in, mesh *out)
{
    listing list = {in, "elements of the mesh", out->element_count};
    TRY(next_item(&list, 0));
    /* Older files have no heading. */
    const bool has_heading = list.row.count == 1;
    int64_t directions = list.row.count == 6 ? 2 : 1;
    if (has_heading)
        TRY(input_whole(in, list.row.fields[0], "the number of directions for each element", 1, 2,
                        &directions));
    out->fibres = input_allocate(in, list.count, sizeof *out->fibres);
    if (directions == 2)
        out->sheets = input_allocate(in, list.count, sizeof *out->sheets);
    TRY(in->status);
    for (int64_t i = 0; i < list.count; i++) {
        if (has_heading || i > 0)
            TRY(next_item(&list, i));
        if (list.row.count != 3 * directions)
            return INPUT_FAIL(in, "%s, and the line has %d",
                              directions == 2 ? "a fibre and a sheet need 6 numbers"
                                              : "a fibre needs 3 numbers",
                              list.row.count);
        TRY(input_direction(in, list.row.fields, out->fibres[i]));
        if (directions == 2)
            TRY(input_direction(in, list.row.fields + 3, out->sheets[i]));
    }
    return expect_end(&list);
}

static const struct {
    const char *ending;
    part_reader *read;
    bool optional;
} parts[] = {{".pts", read_points}, {".elem", read_elements}, {".lon", read_directions, true}};

/* The part that a path names, or -1 if it is the base. */
static int part_named(const char *path, int *stem_length)
{
    for (int part = 0; part < COUNT_OF(parts); part++) {
        *stem_length = input_stem_length(path, parts[part].ending);
        if (*stem_length >= 0)
            return part;
    }
    *stem_length = (int)strnlen(path, FILE_PATH_SIZE);
    /* A shell completes the base as far as the dot. */
    *stem_length -= *stem_length > 0 && path[*stem_length - 1] == '.';
    return -1;
}

bool mesh_is_named_by(const char *path)
{
    int stem;
    if (part_named(path, &stem) >= 0)
        return true;
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISDIR(facts.st_mode))
        return false;
    file_path found;
    return input_find_sibling(path, stem, ".pts", &found) ||
           input_find_sibling(path, stem, ".elem", &found);
}

static myo_status read_part(const char *path, part_reader *read, mesh *out, myo_error *error)
{
    input in;
    myo_status status = input_open(&in, path, error);
    if (status == MYO_OK)
        status = input_begin_text(&in);
    if (status == MYO_OK)
        status = read(&in, out);
    input_close(&in);
    return status;
}

myo_status mesh_read(const char *path, mesh *out, myo_error *error)
{
    *out = (mesh){0};
    int stem;
    const int named = part_named(path, &stem);
    for (int part = 0; part < COUNT_OF(parts); part++) {
        file_path sibling;
        const bool found = input_find_sibling(path, stem, parts[part].ending, &sibling);
        if (part == named || found || !parts[part].optional)
            TRY(read_part(part == named ? path : sibling.text, parts[part].read, out, error));
    }
    return MYO_OK;
}

void mesh_free(mesh *self)
{
    free(self->points);
    free(self->elements);
    free(self->fibres);
    free(self->sheets);
    *self = (mesh){0};
}
