/* NIfTI-1 and NIfTI-2. Where the standard leaves a choice, it is made as nibabel makes it. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "formats/volume_formats.h"

enum { NIFTI1_BYTES = 348, NIFTI2_BYTES = 540, EXTENSION_FLAG_BYTES = 4, LAST_FORM_CODE = 5 };

/* Extensions lie between the header and the data. */
static const double largest_offset = 1 << 28;

typedef struct {
    int offset;
    sample_type type;
} header_field;

typedef struct {
    int bytes, magic_offset;
    const char *single_magic, *pair_magic;
    header_field dim, datatype, pixdim, vox_offset, scaling, units, form_codes, quaternion, rows;
} header_plan;

#define WHOLE(offset, bytes)                                                                       \
    {                                                                                              \
        offset,                                                                                    \
        {                                                                                          \
            SAMPLE_SIGNED, bytes                                                                   \
        }                                                                                          \
    }
#define REAL(offset, bytes)                                                                        \
    {                                                                                              \
        offset,                                                                                    \
        {                                                                                          \
            SAMPLE_REAL, bytes                                                                     \
        }                                                                                          \
    }

static const header_plan plans[] = {
    {NIFTI1_BYTES, 344, "n+1", "ni1", .dim = WHOLE(40, 2), .datatype = WHOLE(70, 2),
     .pixdim = REAL(76, 4), .vox_offset = REAL(108, 4), .scaling = REAL(112, 4),
     .units = WHOLE(123, 1), .form_codes = WHOLE(252, 2), .quaternion = REAL(256, 4),
     .rows = REAL(280, 4)},
    {NIFTI2_BYTES, 4, "n+2", "ni2", .dim = WHOLE(16, 8), .datatype = WHOLE(12, 2),
     .pixdim = REAL(104, 8), .vox_offset = WHOLE(168, 8), .scaling = REAL(176, 8),
     .units = WHOLE(500, 4), .form_codes = WHOLE(344, 4), .quaternion = REAL(352, 8),
     .rows = REAL(400, 8)},
};

typedef struct {
    const header_plan *plan;
    bool big_endian;
    uint8_t bytes[NIFTI2_BYTES];
} nifti_header;

/* The header begins with its own length, which so tells the version and the byte order. */
static const header_plan *plan_of(const uint8_t *head, bool *big_endian)
{
    for (int i = 0; i < 2 * COUNT_OF(plans); i++) {
        *big_endian = i % 2;
        if (sample_bits(head, 4, *big_endian) == (uint64_t)plans[i / 2].bytes)
            return &plans[i / 2];
    }
    return NULL;
}

bool volume_is_nifti(const uint8_t *head)
{
    bool big_endian;
    return plan_of(head, &big_endian) != NULL;
}

static double item(const nifti_header *header, header_field field, int index)
{
    const int offset = field.offset + index * field.type.bytes;
    return sample_value(header->bytes + offset, field.type, header->big_endian);
}

static myo_status read_shape(input *in, const nifti_header *header, volume *out,
                             int64_t *components)
{
    const double rank = item(header, header->plan->dim, 0);
    if (rank < 1 || rank > 7)
        return INPUT_FAIL(in, "the header says %.0f dimensions; NIfTI has from 1 to 7", rank);
    int64_t size[3] = {1, 1, 1};
    *components = 1;
    for (int axis = 1; axis <= rank; axis++) {
        const double count = item(header, header->plan->dim, axis);
        if (count < 1 || count > VOLUME_MOST_VOXELS)
            return INPUT_FAIL(in, "the header gives dimension %d a size of %.0f", axis, count);
        if (axis <= 3)
            size[axis - 1] = (int64_t)count;
        else if (count > 1 && *components > 1)
            return INPUT_FAIL(in, "is a series of vector images; save one of them");
        else if (count > 1)
            *components = (int64_t)count;
    }
    return volume_set_size(in, out, size);
}

static myo_status read_layout(input *in, const nifti_header *header, sample_layout *out)
{
    static const struct {
        int code;
        sample_type type;
    } types[] = {{2, {SAMPLE_UNSIGNED, 1}},   {4, {SAMPLE_SIGNED, 2}},
                 {8, {SAMPLE_SIGNED, 4}},     {16, {SAMPLE_REAL, 4}},
                 {64, {SAMPLE_REAL, 8}},      {256, {SAMPLE_SIGNED, 1}},
                 {512, {SAMPLE_UNSIGNED, 2}}, {768, {SAMPLE_UNSIGNED, 4}},
                 {1024, {SAMPLE_SIGNED, 8}},  {1280, {SAMPLE_UNSIGNED, 8}}};
    *out = (sample_layout){.big_endian = header->big_endian, .by_component = true};
    const double code = item(header, header->plan->datatype, 0);
    for (int i = 0; i < COUNT_OF(types); i++)
        if (types[i].code == code)
            out->type = types[i].type;
    if (out->type.bytes == 0)
        return INPUT_FAIL(in,
                          "has the data type %.0f; save it with integers or reals of up to 64 "
                          "bits, not colours or complex numbers",
                          code);
    const double slope = item(header, header->plan->scaling, 0);
    const double intercept = item(header, header->plan->scaling, 1);
    if (slope == 0 || !isfinite(slope) || (slope == 1 && intercept == 0))
        return MYO_OK;
    if (!isfinite(intercept))
        return INPUT_FAIL(in, "scl_inter is %g; it must be finite", intercept);
    out->slope = slope;
    out->intercept = intercept;
    return MYO_OK;
}

static bool has_form(const nifti_header *header, int which)
{
    const double code = item(header, header->plan->form_codes, which);
    return code >= 1 && code <= LAST_FORM_CODE;
}

static void place_by_rows(const nifti_header *header, volume *out)
{
    for (int row = 0; row < 3; row++) {
        for (int axis = 0; axis < 3; axis++)
            out->steps[axis][row] = item(header, header->plan->rows, 4 * row + axis);
        out->origin[row] = item(header, header->plan->rows, 4 * row + 3);
    }
}

static myo_status place_by_quaternion(input *in, const nifti_header *header,
                                      const double spacing[3], volume *out)
{
    double v[3], square = 0;
    for (int i = 0; i < 3; i++) {
        v[i] = item(header, header->plan->quaternion, i);
        out->origin[i] = item(header, header->plan->quaternion, 3 + i);
        square += v[i] * v[i];
    }
    if (!(square < 1 + 1e-5))
        return INPUT_FAIL(in, "the quaternion of the qform is not a rotation");
    /* The root would make a visible tilt of the rounding in a half turn. */
    const double rounding = 3 * (header->plan->bytes == NIFTI1_BYTES ? FLT_EPSILON : DBL_EPSILON);
    const double w = 1 - square < rounding ? 0 : sqrt(1 - square), norm = w * w + square;
    const double handedness = item(header, header->plan->pixdim, 0) == -1 ? -1 : 1;
    for (int axis = 0; axis < 3; axis++) {
        const int next = (axis + 1) % 3, last = (axis + 2) % 3;
        const double length = spacing[axis] * (axis == 2 ? handedness : 1) / norm;
        out->steps[axis][axis] = length * (w * w - square + 2 * v[axis] * v[axis]);
        out->steps[axis][next] = length * 2 * (v[axis] * v[next] + w * v[last]);
        out->steps[axis][last] = length * 2 * (v[axis] * v[last] - w * v[next]);
    }
    return MYO_OK;
}

/* As in Analyze, the image is centred and its first axis runs to the left. */
static void place_by_default(const double spacing[3], volume *out)
{
    for (int axis = 0; axis < 3; axis++) {
        out->steps[axis][axis] = axis == 0 ? -spacing[axis] : spacing[axis];
        out->origin[axis] = -0.5 * (double)(out->size[axis] - 1) * out->steps[axis][axis];
    }
}

static myo_status read_geometry(input *in, const nifti_header *header, volume *out)
{
    static const double mm_per_unit[8] = {0, 1000, 1, 0.001};
    out->mm_per_unit = mm_per_unit[(uint32_t)(int64_t)item(header, header->plan->units, 0) % 8];
    const bool has_qform = has_form(header, 0), has_sform = has_form(header, 1);
    out->space = has_qform || has_sform ? SPACE_RAS : SPACE_UNNAMED;
    out->has_spacing = true;
    if (has_sform) {
        place_by_rows(header, out);
        return MYO_OK;
    }
    double spacing[3];
    for (int axis = 0; axis < 3; axis++) {
        spacing[axis] = fabs(item(header, header->plan->pixdim, axis + 1));
        if (spacing[axis] == 0 && out->size[axis] > 1)
            out->has_spacing = false;
    }
    if (!out->has_spacing)
        spacing[0] = spacing[1] = spacing[2] = 1;
    if (has_qform)
        return place_by_quaternion(in, header, spacing, out);
    place_by_default(spacing, out);
    return MYO_OK;
}

static myo_status read_data(input *in, double offset, int64_t components,
                            const sample_layout *layout, volume *out)
{
    if (!input_skip(in, (uint64_t)offset - input_position(in)))
        return INPUT_FAIL(in, "is truncated: it ends before its data begin, at byte %.0f", offset);
    TRY(volume_read_array(in, out, "", components, layout));
    /* Some writers pad. Reading to the end also tests gzip's checksum. */
    if (input_skip(in, INPUT_WINDOW))
        return INPUT_FAIL(in, "holds far more data than its header describes");
    return in->status;
}

static myo_status read_paired_data(input *in, double offset, int64_t components,
                                   const sample_layout *layout, volume *out)
{
    const int stem = input_stem_length(in->path.text, ".hdr");
    if (stem < 0)
        return INPUT_FAIL(in, "is the header of a pair of files, so its name must end in .hdr");
    file_path path;
    if (!input_find_sibling(in->path.text, stem, ".img", &path))
        return INPUT_FAIL(in, "is only a header, and the .img file with its data is not beside it");
    input data;
    const bool gzipped = strlen(path.text) > (size_t)stem + strlen(".img");
    myo_status status = (gzipped ? input_open : input_open_verbatim)(&data, path.text, in->error);
    if (status == MYO_OK)
        status = read_data(&data, offset, components, layout, out);
    input_close(&data);
    return status;
}

myo_status volume_read_nifti(input *in, volume *out)
{
    const uint8_t *head;
    const size_t length = input_peek(in, NIFTI2_BYTES, &head);
    nifti_header header;
    const header_plan *plan = header.plan = plan_of(head, &header.big_endian);
    if (!plan || length < (size_t)plan->bytes)
        return INPUT_FAIL(in, "is truncated: it ends within its NIfTI header");
    memcpy(header.bytes, head, (size_t)plan->bytes);
    const uint8_t *magic = header.bytes + plan->magic_offset;
    const bool is_pair = memcmp(magic, plan->pair_magic, 4) == 0;
    if (!is_pair && memcmp(magic, plan->single_magic, 4) != 0)
        return INPUT_FAIL(in, "lacks NIfTI's signature; if it is an Analyze image, which tells "
                              "neither left from right nor its unit, save it as NIfTI");
    int64_t components;
    sample_layout layout;
    TRY(read_shape(in, &header, out, &components));
    TRY(read_layout(in, &header, &layout));
    TRY(read_geometry(in, &header, out));
    const double earliest = is_pair ? 0 : plan->bytes + EXTENSION_FLAG_BYTES;
    double offset = item(&header, plan->vox_offset, 0);
    if (offset == 0)
        offset = earliest;
    if (!(offset >= earliest && offset <= largest_offset))
        return INPUT_FAIL(in, "vox_offset is %g; it must be from %.0f to %.0f", offset, earliest,
                          largest_offset);
    return (is_pair ? read_paired_data : read_data)(in, offset, components, &layout, out);
}
