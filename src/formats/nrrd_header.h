/* The fields of a NRRD header, and the axes that they describe. */
#ifndef FORMATS_NRRD_HEADER_H
#define FORMATS_NRRD_HEADER_H

#include "formats/input_text.h"
#include "formats/volume_formats.h"

typedef enum {
    NRRD_TYPE,
    NRRD_DIMENSION,
    NRRD_SIZES,
    NRRD_ENCODING, /* the last that is required */
    NRRD_ENDIAN,
    NRRD_KINDS,
    NRRD_SPACINGS,
    NRRD_AXIS_MINS,
    NRRD_CENTERINGS,
    NRRD_UNITS,
    NRRD_SPACE,
    NRRD_SPACE_DIRECTIONS,
    NRRD_SPACE_ORIGIN,
    NRRD_SPACE_UNITS,
    NRRD_MEASUREMENT_FRAME,
    NRRD_DATA_FILE,
    NRRD_LINE_SKIP,
    NRRD_BYTE_SKIP,
    NRRD_FIELDS
} nrrd_field;

typedef struct {
    input *in;
    int64_t lines[NRRD_FIELDS]; /* 0 for a field that is absent */
    char values[NRRD_FIELDS][INPUT_LINE_SIZE];
} nrrd_header;

/* Leaves the input where attached data begin. */
myo_status nrrd_read_header(nrrd_header *self);

/* A field's text, or NULL. Failures that follow name its line. */
const char *nrrd_value(nrrd_header *self, nrrd_field field);

/* Whether a word is one of some that '|' separates, but for case, spaces, '-' and '_'. */
bool nrrd_is_one_of(const char *word, const char *choices);

enum { NRRD_MOST_AXES = 4 };

/* Words, "quoted strings" or (vectors), without their quotes and brackets. */
typedef struct {
    int count;
    char items[NRRD_MOST_AXES][256];
} nrrd_list;

/* An absent field has no items. */
myo_status nrrd_split(nrrd_header *self, nrrd_field field, nrrd_list *out);

typedef struct {
    int64_t components;
    bool by_component;
    bool has_frame;
    double frame[3][3]; /* the axes of a vector's components, in space */
} nrrd_vectors;

/* Sets all of a volume but its arrays. */
myo_status nrrd_read_axes(nrrd_header *self, volume *out, nrrd_vectors *vectors);

#endif
