/* A DataArray of a .vti file: how its tag describes it, and its data. */
#ifndef FORMATS_VTI_ARRAY_H
#define FORMATS_VTI_ARRAY_H

#include "formats/volume_formats.h"

/* What the VTKFile tag says of all binary data. */
typedef struct {
    bool big_endian;
    int header_bytes;
    char compressor[64];
} vti_encoding;

typedef enum { VTI_ASCII, VTI_BINARY, VTI_APPENDED } vti_format;

typedef struct {
    char name[sizeof((volume_array *)0)->name];
    sample_type type;
    vti_format format;
    int64_t components, offset;
    volume *owner;
} vti_array;

/* What the tags have told of the data. */
typedef struct {
    vti_encoding encoding;
    vti_array arrays[VOLUME_MOST_ARRAYS];
    int array_count;
    double last_offset; /* of any array, also one that is not among these */
    bool appended_is_next, appended_is_base64;
} vti_contents;

/* Among Expat's pairs of name and value. */
const char *vti_attribute(const char **attributes, const char *name, const char *otherwise);

myo_status vti_read_encoding(input *in, const char **attributes, vti_encoding *out);
myo_status vti_describe_array(input *in, const char **attributes, vti_array *out);

/* Adds the array to its owner. If the data are in base64, `base64_length` is the most characters
 * that they can have; otherwise it is 0. */
myo_status vti_read_array(input *in, const vti_encoding *encoding, const vti_array *array,
                          uint64_t base64_length);

/* Reads the appended arrays that `wanted` owns, from the end of the AppendedData tag. */
myo_status vti_read_appended(input *in, const vti_contents *self, const volume *wanted);

#endif
