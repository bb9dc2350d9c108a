/* The reader of each format of volume, and what they share. */
#ifndef FORMATS_VOLUME_FORMATS_H
#define FORMATS_VOLUME_FORMATS_H

#include "formats/input.h"
#include "formats/volume.h"

enum {
    VOLUME_MOST_VOXELS = INT32_MAX,
    VOLUME_MOST_COMPONENTS = 1024,
    VOLUME_MOST_ARRAYS = 256,
    VOLUME_LARGEST_LABEL = 1 << 24 /* a float holds every whole number up to here */
};

/* Each begins with unit steps along the axes, and may leave at 0 the step of an axis that has one
 * voxel. */
myo_status volume_read_nifti(input *in, volume *out);
myo_status volume_read_nrrd(input *in, volume *out);
myo_status volume_read_vti(input *in, volume *out);
myo_status volume_read_bbg(input *in, volume *out);

/* Whether these first four bytes begin a NIfTI header. */
bool volume_is_nifti(const uint8_t *head);

typedef enum { SAMPLE_SIGNED, SAMPLE_UNSIGNED, SAMPLE_REAL } sample_kind;

typedef struct {
    sample_kind kind;
    int bytes;
} sample_type;

/* How an array lies in a file. */
typedef struct {
    sample_type type;
    bool big_endian;
    bool as_text;
    bool by_component;       /* all of one component, then the next */
    double slope, intercept; /* a slope of 0 leaves the values as they are */
} sample_layout;

uint64_t sample_bits(const uint8_t *bytes, int count, bool big_endian);
double sample_value(const uint8_t *bytes, sample_type type, bool big_endian);

/* Sets the size if it is within the limits. */
myo_status volume_set_size(input *in, volume *self, const int64_t size[3]);

static inline int64_t volume_voxel_total(const volume *self)
{
    return self->size[0] * self->size[1] * self->size[2];
}

/* Adds an array of zeros. */
myo_status volume_add_array(input *in, volume *self, const char *name, int64_t components);

/* Adds an array with the values that come next in the input. */
myo_status volume_read_array(input *in, volume *self, const char *name, int64_t components,
                             const sample_layout *layout);

#endif
