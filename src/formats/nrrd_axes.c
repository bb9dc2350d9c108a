/* Which axes of a NRRD lie in space, and where they lie. */
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "base/units.h"
#include "formats/nrrd_header.h"

typedef struct {
    nrrd_header *header;
    input *in;
    int count;
    int64_t sizes[NRRD_MOST_AXES];
    int vector_axis; /* or -1 */
    int space_count;
} nrrd_axes;

/* Up to three numbers between commas. */
static myo_status parse_vector(input *in, char *item, double vector[3])
{
    vector[0] = vector[1] = vector[2] = 0;
    int count = 0;
    for (char *at = item; at; count++) {
        if (count == 3)
            return INPUT_FAIL(in, "a vector has more than 3 components");
        char *word = at + strspn(at, " \t"), *comma = strchr(word, ',');
        size_t length = comma ? (size_t)(comma - word) : strlen(word);
        while (length > 0 && strchr(" \t", word[length - 1]))
            length--;
        word[length] = '\0';
        TRY(input_finite(in, word, "a component of a vector", &vector[count]));
        at = comma ? comma + 1 : NULL;
    }
    return MYO_OK;
}

/* Teem writes none and nan where a value is missing, and pynrrd once wrote vectors of nan. */
static bool is_missing(const char *item)
{
    return nrrd_is_one_of(item, "none|nan|nan,nan,nan|nan,nan|???|");
}

static myo_status read_sizes(nrrd_axes *self)
{
    int64_t dimension;
    TRY(input_whole(self->in, nrrd_value(self->header, NRRD_DIMENSION), "dimension", 1,
                    NRRD_MOST_AXES, &dimension));
    nrrd_list sizes;
    TRY(nrrd_split(self->header, NRRD_SIZES, &sizes));
    if (sizes.count != dimension)
        return INPUT_FAIL(self->in, "there are %d sizes, and dimension is %d", sizes.count,
                          (int)dimension);
    self->count = sizes.count;
    for (int axis = 0; axis < self->count; axis++)
        TRY(input_whole(self->in, sizes.items[axis], "a size", 1, VOLUME_MOST_VOXELS,
                        &self->sizes[axis]));
    return MYO_OK;
}

/* A bit for each axis that a field shows not to lie in space. */
static myo_status axes_outside_space(nrrd_axes *self, nrrd_field field, unsigned *bits)
{
    nrrd_list list;
    TRY(nrrd_split(self->header, field, &list));
    for (int axis = 0; axis < list.count && list.count == self->count; axis++) {
        const char *item = list.items[axis];
        if (field == NRRD_KINDS ? !nrrd_is_one_of(item, "domain|space|none|???") : is_missing(item))
            *bits |= 1u << axis;
    }
    return MYO_OK;
}

static myo_status find_vector_axis(nrrd_axes *self)
{
    const int last = self->count - 1;
    const bool must_have_one = self->count > 3;
    unsigned bits = 0;
    TRY(axes_outside_space(self, NRRD_SPACE_DIRECTIONS, &bits));
    if (!bits)
        TRY(axes_outside_space(self, NRRD_KINDS, &bits));
    if (!bits && must_have_one)
        TRY(axes_outside_space(self, NRRD_SPACINGS, &bits));
    if (!bits && must_have_one)
        for (int size = 1; size <= 3 && !bits; size += 2)
            bits = (unsigned)(self->sizes[0] == size) | (unsigned)(self->sizes[last] == size)
                                                            << last;
    self->vector_axis = bits == 1 ? 0 : bits == 1u << last ? last : -1;
    self->space_count = self->count - (self->vector_axis >= 0);
    if (self->vector_axis >= 0 || (!bits && !must_have_one))
        return MYO_OK;
    self->in->line = 0;
    return INPUT_FAIL(self->in,
                      "only one axis, the first or the last, may hold a vector's "
                      "components; say which, as in 'kinds: vector domain domain domain'");
}

/* Splits a field with an item for each axis, and keeps those of the axes in space. */
static myo_status split_by_axis(nrrd_axes *self, nrrd_field field, nrrd_list *out)
{
    TRY(nrrd_split(self->header, field, out));
    if (out->count == 0 || out->count == self->space_count)
        return MYO_OK;
    if (out->count != self->count)
        return INPUT_FAIL(self->in, "the field has %d item%s, and dimension is %d", out->count,
                          out->count == 1 ? "" : "s", self->count);
    out->count--;
    if (self->vector_axis == 0)
        memmove(out->items, out->items + 1, (size_t)out->count * sizeof *out->items);
    return MYO_OK;
}

static myo_status read_steps(nrrd_axes *self, volume *out)
{
    const bool has_directions = nrrd_value(self->header, NRRD_SPACE_DIRECTIONS) != NULL;
    nrrd_list list;
    TRY(split_by_axis(self, has_directions ? NRRD_SPACE_DIRECTIONS : NRRD_SPACINGS, &list));
    out->has_spacing = list.count > 0;
    for (int axis = 0; axis < 3 && list.count > 0; axis++) {
        if (axis >= list.count || is_missing(list.items[axis])) {
            out->steps[axis][axis] = out->size[axis] > 1;
            out->has_spacing &= out->size[axis] == 1;
        } else if (has_directions) {
            TRY(parse_vector(self->in, list.items[axis], out->steps[axis]));
        } else {
            TRY(input_finite(self->in, list.items[axis], "a spacing", &out->steps[axis][axis]));
        }
    }
    return MYO_OK;
}

static myo_status read_origin(nrrd_axes *self, volume *out)
{
    nrrd_list list, centerings;
    TRY(nrrd_split(self->header, NRRD_SPACE_ORIGIN, &list));
    if (list.count > 1)
        return INPUT_FAIL(self->in, "the origin must be one vector, such as (0,0,0)");
    if (list.count == 1)
        return is_missing(list.items[0]) ? MYO_OK
                                         : parse_vector(self->in, list.items[0], out->origin);
    TRY(split_by_axis(self, NRRD_CENTERINGS, &centerings));
    TRY(split_by_axis(self, NRRD_AXIS_MINS, &list));
    for (int axis = 0; axis < list.count; axis++) {
        if (is_missing(list.items[axis]))
            continue;
        TRY(input_finite(self->in, list.items[axis], "an axis min", &out->origin[axis]));
        if (!nrrd_is_one_of(centerings.items[axis], "node"))
            out->origin[axis] += out->steps[axis][axis] / 2;
    }
    return MYO_OK;
}

/* 0 for what is not a known length. */
static double mm_in(const char *unit)
{
    static const struct {
        const char *names;
        double mm;
    } words[] = {
        {"mm|millimeter|millimeters|millimetre|millimetres", 1},
        {"micron|microns|micrometer|micrometers|micrometre|micrometres", 0.001},
        {"cm|centimeter|centimeters|centimetre|centimetres", 10},
        {"meter|meters|metre|metres", 1000},
    };
    for (int i = 0; i < COUNT_OF(words); i++)
        if (nrrd_is_one_of(unit, words[i].names))
            return words[i].mm;
    char quantity[300];
    portable_snprintf(quantity, sizeof quantity, "1 %s", unit);
    double mm;
    return units_read(quantity, "mm", &mm, NULL) == MYO_OK ? mm : 0;
}

static myo_status read_units(nrrd_axes *self, volume *out)
{
    const char *space = nrrd_value(self->header, NRRD_SPACE);
    out->space = !space                                                 ? SPACE_UNNAMED
                 : nrrd_is_one_of(space, "RAS|right-anterior-superior") ? SPACE_RAS
                 : nrrd_is_one_of(space, "LAS|left-anterior-superior")  ? SPACE_LAS
                 : nrrd_is_one_of(space, "LPS|left-posterior-superior") ? SPACE_LPS
                                                                        : SPACE_UNNAMED;
    nrrd_list units;
    TRY(nrrd_split(self->header, NRRD_SPACE_UNITS, &units));
    const bool of_space = units.count > 0;
    if (!of_space)
        TRY(split_by_axis(self, NRRD_UNITS, &units));
    /* Patients are measured in mm, and 3D Slicer and ITK do not say so. */
    out->mm_per_unit = out->space != SPACE_UNNAMED;
    bool named = false;
    for (int i = 0; i < units.count && i < 3; i++) {
        if (is_missing(units.items[i]))
            continue;
        const double mm = mm_in(units.items[i]);
        if (!named || mm == 0)
            out->mm_per_unit = mm;
        named = true;
        if (mm == 0) {
            portable_snprintf(out->odd_unit, sizeof out->odd_unit, "%.30s",
                              input_quote(units.items[i]).text);
            break;
        }
        const double ratio = mm / out->mm_per_unit;
        out->origin[i] *= ratio;
        for (int j = 0; j < 3; j++)
            *(of_space ? &out->steps[j][i] : &out->steps[i][j]) *= ratio;
    }
    return MYO_OK;
}

static myo_status read_frame(nrrd_axes *self, nrrd_vectors *out)
{
    nrrd_list list;
    TRY(nrrd_split(self->header, NRRD_MEASUREMENT_FRAME, &list));
    out->has_frame = out->components == 3 && list.count > 0;
    if (out->has_frame && list.count != 3)
        return INPUT_FAIL(self->in, "the measurement frame must have 3 vectors");
    for (int i = 0; i < 3 && out->has_frame; i++)
        TRY(parse_vector(self->in, list.items[i], out->frame[i]));
    return MYO_OK;
}

myo_status nrrd_read_axes(nrrd_header *self, volume *out, nrrd_vectors *vectors)
{
    nrrd_axes axes = {self, self->in};
    TRY(read_sizes(&axes));
    TRY(find_vector_axis(&axes));
    vectors->components = axes.vector_axis >= 0 ? axes.sizes[axes.vector_axis] : 1;
    vectors->by_component = axes.vector_axis > 0;
    int64_t size[3] = {1, 1, 1};
    for (int axis = 0; axis < axes.space_count; axis++)
        size[axis] = axes.sizes[axis + (axes.vector_axis == 0)];
    self->in->line = self->lines[NRRD_SIZES];
    TRY(volume_set_size(self->in, out, size));
    TRY(read_steps(&axes, out));
    TRY(read_origin(&axes, out));
    TRY(read_units(&axes, out));
    return read_frame(&axes, vectors);
}
