/* From the numbers in a file to arrays of floats. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/bounds.h"
#include "base/number.h"
#include "formats/input_text.h"
#include "formats/volume_formats.h"

uint64_t sample_bits(const uint8_t *bytes, int count, bool big_endian)
{
    uint64_t bits = 0;
    for (int i = 0; i < count; i++)
        bits = bits << 8 | bytes[big_endian ? i : count - 1 - i];
    return bits;
}

double sample_value(const uint8_t *bytes, sample_type type, bool big_endian)
{
    const uint64_t bits = sample_bits(bytes, type.bytes, big_endian);
    if (type.kind == SAMPLE_UNSIGNED)
        return (double)bits;
    if (type.kind == SAMPLE_SIGNED) {
        const uint64_t sign = (uint64_t)1 << (8 * type.bytes - 1);
        return (double)(int64_t)((bits ^ sign) - sign);
    }
    if (type.bytes == sizeof(float)) {
        const uint32_t low = (uint32_t)bits;
        float value;
        memcpy(&value, &low, sizeof value);
        return value;
    }
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

myo_status volume_set_size(input *in, volume *self, const int64_t size[3])
{
    const bool has_voxels = size[0] > 0 && size[1] > 0 && size[2] > 0;
    if (!has_voxels || (double)size[0] * (double)size[1] * (double)size[2] > VOLUME_MOST_VOXELS)
        return INPUT_FAIL(in,
                          "the image has %" PRId64 " x %" PRId64 " x %" PRId64
                          " voxels; it must have from 1 to %s",
                          size[0], size[1], size[2], number_grouped(VOLUME_MOST_VOXELS).text);
    memcpy(self->size, size, sizeof self->size);
    return MYO_OK;
}

static myo_status check_components(input *in, int64_t components)
{
    if (components >= 1 && components <= VOLUME_MOST_COMPONENTS)
        return MYO_OK;
    return INPUT_FAIL(in, "a voxel has %" PRId64 " components; it must have from 1 to %d",
                      components, VOLUME_MOST_COMPONENTS);
}

myo_status volume_add_array(input *in, volume *self, const char *name, int64_t components)
{
    TRY(check_components(in, components));
    volume_array *arrays = input_enlarge(in, self->arrays, self->array_count + 1, sizeof *arrays);
    if (!arrays)
        return MYO_NO_MEMORY;
    self->arrays = arrays;
    volume_array *added = &arrays[self->array_count++];
    *added = (volume_array){.components = (int)components};
    portable_snprintf(added->name, sizeof added->name, "%s", name);
    added->values = input_allocate(in, volume_voxel_total(self) * components, sizeof(float));
    return added->values ? MYO_OK : MYO_NO_MEMORY;
}

/* Puts values, as they come, in their places. */
typedef struct {
    input *in;
    const sample_layout *layout;
    volume_array *array;
    int64_t count, done, place, stride;
} array_filler;

/* Rounding may make two labels one, whereas a field loses only digits. Labels are often saved as
 * reals, so a real counts as one if it is whole and within 32 bits. */
static myo_status check_large(const array_filler *self, double value)
{
    const char *name = self->array->name, *of = *name ? " of " : "";
    if (self->layout->type.kind == SAMPLE_REAL || self->layout->slope != 0) {
        if (isfinite(value) && fabs(value) > FLT_MAX)
            return INPUT_FAIL(self->in, "the value %g%s%s is too large; the limit is %g", value, of,
                              input_quote(name).text, FLT_MAX);
        if (value != floor(value) || fabs(value) > UINT32_MAX || (float)value == value ||
            self->layout->type.bytes < (int)sizeof(double))
            return MYO_OK;
    }
    return INPUT_FAIL(self->in, "the label %.17g%s%s is too large; number the labels up to %s",
                      value, of, input_quote(name).text, number_grouped(VOLUME_LARGEST_LABEL).text);
}

static inline myo_status put(array_filler *self, double value)
{
    if (self->layout->slope != 0)
        value = value * self->layout->slope + self->layout->intercept;
    if (fabs(value) > VOLUME_LARGEST_LABEL)
        TRY(check_large(self, value));
    self->array->values[self->place] = (float)value;
    self->done++;
    self->place += self->stride;
    if (self->place >= self->count)
        self->place -= self->count - 1;
    return MYO_OK;
}

static myo_status fill_from_bytes(array_filler *self)
{
    const sample_type type = self->layout->type;
    while (self->done < self->count) {
        const uint8_t *next;
        const int64_t available = (int64_t)input_peek(self->in, (size_t)type.bytes, &next);
        const int64_t batch = lesser(available / type.bytes, self->count - self->done);
        if (batch == 0)
            break;
        for (int64_t i = 0; i < batch; i++)
            TRY(put(self, sample_value(next + i * type.bytes, type, self->layout->big_endian)));
        (void)input_skip(self->in, (uint64_t)(batch * type.bytes));
    }
    return MYO_OK;
}

static myo_status fill_from_text(array_filler *self)
{
    char word[INPUT_WORD_SIZE];
    while (self->done < self->count && input_word(self->in, word)) {
        double value;
        if (!input_is_number(word, &value))
            return INPUT_FAIL(self->in, "'%s' is not a number", input_quote(word).text);
        if (self->layout->type.kind != SAMPLE_REAL && (value != floor(value) || isinf(value)))
            return INPUT_FAIL(self->in, "'%s' is not a whole number, as the type says it is",
                              input_quote(word).text);
        TRY(put(self, value));
    }
    return MYO_OK;
}

myo_status volume_read_array(input *in, volume *self, const char *name, int64_t components,
                             const sample_layout *layout)
{
    TRY(check_components(in, components));
    const int64_t count = volume_voxel_total(self) * components;
    const int64_t least_bytes = layout->as_text ? 2 * count - 1 : count * layout->type.bytes;
    if ((double)least_bytes > input_most_bytes(in))
        return INPUT_FAIL(in,
                          "is truncated, or its header is wrong: %s values need %s bytes, and no "
                          "more than %s can follow",
                          number_grouped(count).text, number_grouped(least_bytes).text,
                          number_grouped((int64_t)input_most_bytes(in)).text);
    TRY(volume_add_array(in, self, name, components));
    array_filler filler = {in, layout, &self->arrays[self->array_count - 1], count,
                           .stride = layout->by_component ? components : 1};
    TRY(layout->as_text ? fill_from_text(&filler) : fill_from_bytes(&filler));
    if (filler.done < count)
        return INPUT_FAIL(in, "is truncated, or its header is wrong: it has %s of %s values%s%s",
                          number_grouped(filler.done).text, number_grouped(count).text,
                          *name ? " of " : "", input_quote(name).text);
    return in->status;
}
