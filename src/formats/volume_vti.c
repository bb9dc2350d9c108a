/* VTK's XML image data. Expat gets the tags one at a time, and the data between them are read
 * straight from the input: raw data are not XML, and none need be held twice. */
#include <expat.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "formats/input_text.h"
#include "formats/vti_array.h"

enum { MOST_TAGS = 100000, MOST_IGNORED_BYTES = 1 << 28 };
enum { ON_POINTS, ON_CELLS };

typedef struct {
    volume image;
    char scalars[sizeof((volume_array *)0)->name]; /* the name of the active array */
    int array_count;
} array_set;

typedef struct {
    input *in;
    XML_Parser parser;
    int depth, pieces;
    bool has_ended;
    vti_contents contents;
    double extent[6], origin[3], spacing[3], direction[9];
    array_set sets[2], *open_set;
    const vti_array *awaited; /* its tag is open, and its data have not come */
    int awaited_depth;
} vti_reader;

/* Leaves `values` as they are if the attribute is absent. */
static myo_status read_numbers(input *in, const char **attributes, const char *name, int count,
                               double *values)
{
    const char *given = vti_attribute(attributes, name, NULL), *at = given;
    for (int i = 0; at && i < count; i++) {
        char *end;
        values[i] = portable_strtod(at, &end);
        at = end > at && (*end == ' ' || *end == '\0') ? end + strspn(end, " ") : NULL;
    }
    if (given && (!at || *at))
        return INPUT_FAIL(in, "%s is '%s'; it must be %d numbers", name, input_quote(given).text,
                          count);
    return MYO_OK;
}

static myo_status begin_file(vti_reader *self, const char *tag, const char **attributes)
{
    if (strcmp(tag, "VTKFile") != 0)
        return INPUT_FAIL(self->in, "is XML that begins <%s>, not a .vti file",
                          input_quote(tag).text);
    const char *type = vti_attribute(attributes, "type", "");
    if (strcmp(type, "ImageData") != 0)
        return INPUT_FAIL(self->in,
                          "holds VTK's '%s'; resample it to ImageData and save it as .vti",
                          input_quote(type).text);
    return vti_read_encoding(self->in, attributes, &self->contents.encoding);
}

static myo_status begin_image(vti_reader *self, const char **attributes)
{
    TRY(read_numbers(self->in, attributes, "WholeExtent", 6, self->extent));
    TRY(read_numbers(self->in, attributes, "Origin", 3, self->origin));
    TRY(read_numbers(self->in, attributes, "Spacing", 3, self->spacing));
    self->sets[ON_POINTS].image.has_spacing = self->sets[ON_CELLS].image.has_spacing =
        vti_attribute(attributes, "Spacing", NULL) != NULL;
    return read_numbers(self->in, attributes, "Direction", 9, self->direction);
}

static myo_status place(vti_reader *self, int set)
{
    volume *image = &self->sets[set].image;
    memcpy(image->origin, self->origin, sizeof image->origin);
    int64_t size[3];
    for (int axis = 0, at = 0; axis < 3; axis++, at += 2) {
        const double low = self->extent[at], high = self->extent[at + 1];
        if (!(low >= INT32_MIN && low <= high && high <= INT32_MAX) || low != (int32_t)low ||
            high != (int32_t)high)
            return INPUT_FAIL(self->in, "the extent must be 3 ranges of whole numbers, none empty");
        const bool between_points = set == ON_CELLS && high > low;
        size[axis] = (int64_t)(high - low) + !between_points;
        for (int i = 0; i < 3; i++) {
            image->steps[axis][i] = self->direction[3 * i + axis] * self->spacing[axis];
            image->origin[i] += (low + 0.5 * between_points) * image->steps[axis][i];
        }
    }
    return volume_set_size(self->in, image, size);
}

static myo_status begin_piece(vti_reader *self, const char **attributes)
{
    if (self->pieces++ > 0)
        return INPUT_FAIL(self->in, "the image is in several pieces; save it as one");
    TRY(read_numbers(self->in, attributes, "Extent", 6, self->extent));
    TRY(place(self, ON_POINTS));
    return place(self, ON_CELLS);
}

static myo_status begin_array(vti_reader *self, const char **attributes)
{
    /* Neither words nor VTK's marks of hidden cells are values of the image. */
    if (strcmp(vti_attribute(attributes, "type", ""), "String") == 0 ||
        strcmp(vti_attribute(attributes, "Name", ""), "vtkGhostType") == 0)
        return MYO_OK;
    if (self->contents.array_count == VOLUME_MOST_ARRAYS)
        return INPUT_FAIL(self->in, "has more than %d arrays", VOLUME_MOST_ARRAYS);
    vti_array *array = &self->contents.arrays[self->contents.array_count++];
    TRY(vti_describe_array(self->in, attributes, array));
    array->owner = &self->open_set->image;
    self->open_set->array_count++;
    if (array->format != VTI_APPENDED) {
        self->awaited = array;
        self->awaited_depth = self->depth;
    }
    return MYO_OK;
}

/* Failures stay in the input. */
static void XMLCALL on_start(void *context, const char *tag, const char **attributes)
{
    vti_reader *self = context;
    const int depth = ++self->depth;
    const bool on_cells = strcmp(tag, "CellData") == 0;
    double offset;
    if (input_is_number(vti_attribute(attributes, "offset", ""), &offset))
        self->contents.last_offset = fmax(self->contents.last_offset, offset);
    if (depth == 1) {
        (void)begin_file(self, tag, attributes);
    } else if (depth == 2 && strcmp(tag, "ImageData") == 0) {
        (void)begin_image(self, attributes);
    } else if (depth == 2 && strcmp(tag, "AppendedData") == 0) {
        self->contents.appended_is_next = true;
        self->contents.appended_is_base64 =
            strcmp(vti_attribute(attributes, "encoding", ""), "raw") != 0;
    } else if (depth == 3 && strcmp(tag, "Piece") == 0) {
        (void)begin_piece(self, attributes);
    } else if (depth == 4 && self->pieces > 0 && (on_cells || strcmp(tag, "PointData") == 0)) {
        self->open_set = &self->sets[on_cells ? ON_CELLS : ON_POINTS];
        portable_snprintf(self->open_set->scalars, sizeof self->open_set->scalars, "%s",
                          vti_attribute(attributes, "Scalars", ""));
    } else if (depth == 5 && self->open_set && strcmp(tag, "DataArray") == 0) {
        (void)begin_array(self, attributes);
    }
}

static void XMLCALL on_end(void *context, const char *tag)
{
    (void)tag;
    vti_reader *self = context;
    if (self->awaited && self->depth == self->awaited_depth)
        input_blame(self->in, MYO_BAD_INPUT, "the array '%s' has no values",
                    input_quote(self->awaited->name).text);
    if (--self->depth < 4)
        self->open_set = NULL;
    self->has_ended = self->depth == 0;
}

/* The length of the tag or comment that begins here, or 0 if it does not end. */
static size_t tag_length(const uint8_t *next, size_t available)
{
    if (available >= 4 && memcmp(next, "<!--", 4) == 0) {
        const uint8_t *end = memmem(next + 4, available - 4, "-->", 3);
        return end ? (size_t)(end - next) + 3 : 0;
    }
    uint8_t quote = 0;
    for (size_t i = 1; i < available; i++) {
        if (next[i] == '>' && !quote)
            return i + 1;
        if (quote ? next[i] == quote : next[i] == '"' || next[i] == '\'')
            quote = quote ? 0 : next[i];
    }
    return 0;
}

static void pass_over(input *in, const uint8_t *next, size_t count)
{
    for (size_t i = 0; i < count; i++)
        in->line += next[i] == '\n';
    (void)input_skip(in, count);
}

static myo_status parse_tag(vti_reader *self)
{
    input *in = self->in;
    const uint8_t *next;
    const size_t available = input_peek(in, INPUT_WINDOW / 2, &next);
    const size_t length = tag_length(next, available);
    if (length == 0)
        return INPUT_FAIL(in, "is truncated, or a tag or a quotation is not closed");
    if (next[1] == '!' && next[2] != '-')
        return INPUT_FAIL(in, "has a DOCTYPE or CDATA, which VTK does not write");
    if (XML_Parse(self->parser, (const char *)next, (int)length, false) != XML_STATUS_OK)
        return INPUT_FAIL(in, "is not valid XML: %s",
                          XML_ErrorString(XML_GetErrorCode(self->parser)));
    pass_over(in, next, length);
    return in->status;
}

static myo_status parse_markup(vti_reader *self)
{
    input *in = self->in;
    in->line = 1;
    uint64_t ignored = 0;
    for (int tags = 0; !self->has_ended && !self->contents.appended_is_next;) {
        const uint64_t start = input_position(in);
        const int first = input_skip_blanks(in);
        if (first < 0)
            return INPUT_FAIL(in, "is truncated: it ends before </VTKFile>");
        if (tags > MOST_TAGS || ignored > MOST_IGNORED_BYTES)
            return INPUT_FAIL(in,
                              "has over %s tags, or over %d MiB that are not the image's values",
                              number_grouped(MOST_TAGS).text, MOST_IGNORED_BYTES >> 20);
        if (first == '<') {
            tags++;
            TRY(parse_tag(self));
        } else if (self->awaited && self->depth == self->awaited_depth) {
            TRY(vti_read_array(in, &self->contents.encoding, self->awaited, UINT64_MAX));
            self->awaited = NULL;
            continue;
        } else {
            const uint8_t *next;
            const size_t available = input_peek(in, 1, &next);
            const uint8_t *tag = memchr(next, '<', available);
            pass_over(in, next, tag ? (size_t)(tag - next) : available);
        }
        ignored += input_position(in) - start;
    }
    return MYO_OK;
}

/* A voxel is a cell. Points are taken if only they have arrays, or only they have active ones. */
static array_set *chosen_set(vti_reader *self)
{
    array_set *points = &self->sets[ON_POINTS], *cells = &self->sets[ON_CELLS];
    if (points->array_count == 0 || cells->array_count == 0)
        return cells->array_count > 0 ? cells : points;
    return *points->scalars && !*cells->scalars ? points : cells;
}

static myo_status read_with(vti_reader *self, volume *out)
{
    TRY(parse_markup(self));
    array_set *set = chosen_set(self);
    volume *image = &set->image;
    if (set->array_count == 0)
        return INPUT_FAIL(self->in, "has no array of numbers in its PointData or CellData");
    TRY(vti_read_appended(self->in, &self->contents, image));
    if (image->array_count != set->array_count)
        return INPUT_FAIL(self->in, "two arrays have the same offset");
    /* Reading on to the end tests the checksum of a gzipped file. */
    (void)input_skip(self->in, MOST_IGNORED_BYTES);
    for (int i = 0; i < image->array_count && *set->scalars; i++)
        image->arrays[i].is_active = strcmp(image->arrays[i].name, set->scalars) == 0;
    image->has_other_set = set->array_count < self->contents.array_count;
    *out = *image;
    out->is_vti = true;
    *image = (volume){0};
    return self->in->status;
}

myo_status volume_read_vti(input *in, volume *out)
{
    vti_reader *self = input_allocate(in, 1, sizeof *self);
    if (!self)
        return MYO_NO_MEMORY;
    self->in = in;
    for (int axis = 0; axis < 3; axis++)
        self->spacing[axis] = self->direction[3 * axis + axis] = 1;
    /* UTF-16 has been decoded, whatever the declaration says. */
    self->parser = XML_ParserCreate("UTF-8");
    myo_status status = self->parser ? MYO_OK : FAIL_NO_MEMORY(in->error);
    if (status == MYO_OK) {
        XML_SetUserData(self->parser, self);
        XML_SetElementHandler(self->parser, on_start, on_end);
        status = read_with(self, out);
    }
    XML_ParserFree(self->parser);
    volume_free(&self->sets[ON_POINTS].image);
    volume_free(&self->sets[ON_CELLS].image);
    free(self);
    return status;
}
