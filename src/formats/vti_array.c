#include "formats/vti_array.h"

#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "formats/input_text.h"

const char *vti_attribute(const char **attributes, const char *name, const char *otherwise)
{
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return otherwise;
}

/* Reads an attribute that is one of two words, and the first if absent. */
static myo_status read_either(input *in, const char **attributes, const char *name,
                              const char *first, const char *second, bool *is_second)
{
    const char *value = vti_attribute(attributes, name, first);
    *is_second = strcasecmp(value, second) == 0;
    if (*is_second || strcasecmp(value, first) == 0)
        return MYO_OK;
    return INPUT_FAIL(in, "%s is '%s'; it must be %s or %s", name, input_quote(value).text, first,
                      second);
}

myo_status vti_read_encoding(input *in, const char **attributes, vti_encoding *out)
{
    bool wide;
    TRY(read_either(in, attributes, "byte_order", "LittleEndian", "BigEndian", &out->big_endian));
    TRY(read_either(in, attributes, "header_type", "UInt32", "UInt64", &wide));
    out->header_bytes = wide ? 8 : 4;
    portable_snprintf(out->compressor, sizeof out->compressor, "%s",
                      vti_attribute(attributes, "compressor", ""));
    return MYO_OK;
}

myo_status vti_describe_array(input *in, const char **attributes, vti_array *out)
{
    static const struct {
        const char *name;
        sample_type type;
    } types[] = {{"Int8", {SAMPLE_SIGNED, 1}},  {"UInt8", {SAMPLE_UNSIGNED, 1}},
                 {"Int16", {SAMPLE_SIGNED, 2}}, {"UInt16", {SAMPLE_UNSIGNED, 2}},
                 {"Int32", {SAMPLE_SIGNED, 4}}, {"UInt32", {SAMPLE_UNSIGNED, 4}},
                 {"Int64", {SAMPLE_SIGNED, 8}}, {"UInt64", {SAMPLE_UNSIGNED, 8}},
                 {"Float32", {SAMPLE_REAL, 4}}, {"Float64", {SAMPLE_REAL, 8}}};
    static const char *const formats[] = {"ascii", "binary", "appended"};
    *out = (vti_array){0};
    const char *name = vti_attribute(attributes, "Name", "");
    if (strlen(name) >= sizeof out->name)
        return INPUT_FAIL(in, "the name '%s' is longer than %zu bytes", input_quote(name).text,
                          sizeof out->name - 1);
    memcpy(out->name, name, strlen(name) + 1);
    const char *type = vti_attribute(attributes, "type", "");
    for (int i = 0; i < COUNT_OF(types); i++)
        if (strcasecmp(type, types[i].name) == 0)
            out->type = types[i].type;
    if (out->type.bytes == 0)
        return INPUT_FAIL(in,
                          "the array '%s' has the type '%s'; save it as UInt8, Float32 or the like",
                          input_quote(name).text, input_quote(type).text);
    const char *format = vti_attribute(attributes, "format", "");
    while (strcasecmp(format, formats[out->format]) != 0)
        if (out->format++ == VTI_APPENDED)
            return INPUT_FAIL(in, "format is '%s'; it must be ascii, binary or appended",
                              input_quote(format).text);
    if (out->format == VTI_APPENDED)
        TRY(input_whole(in, vti_attribute(attributes, "offset", ""), "offset", 0, (int64_t)1 << 48,
                        &out->offset));
    return input_whole(in, vti_attribute(attributes, "NumberOfComponents", "1"),
                       "NumberOfComponents", 1, VOLUME_MOST_COMPONENTS, &out->components);
}

static myo_status refuse_end(input *in, const vti_array *array)
{
    return INPUT_FAIL(in, "is truncated: it ends before the values of '%s'",
                      input_quote(array->name).text);
}

static myo_status read_counts(input *in, const vti_encoding *encoding, const vti_array *array,
                              int count, double *out)
{
    const size_t width = (size_t)encoding->header_bytes;
    for (int i = 0; i < count; i++) {
        const uint8_t *next;
        if (input_peek(in, width, &next) < width)
            return refuse_end(in, array);
        out[i] = (double)sample_bits(next, encoding->header_bytes, encoding->big_endian);
        (void)input_skip(in, width);
    }
    return MYO_OK;
}

/* Plain data follow their length in bytes. Compressed data follow the number of blocks, the length
 * of a whole block, that of the last if it is shorter, and the compressed length of each. */
static myo_status read_binary(input *in, const vti_encoding *encoding, const vti_array *array)
{
    const bool compressed = *encoding->compressor;
    if (compressed && strcmp(encoding->compressor, "vtkZLibDataCompressor") != 0)
        return INPUT_FAIL(in, "is compressed by %s; save it with zlib or without compression",
                          input_quote(encoding->compressor).text);
    double counts[3] = {0};
    TRY(read_counts(in, encoding, array, compressed ? 3 : 1, counts));
    const double blocks = counts[0], last = counts[2] > 0 ? counts[2] : counts[1];
    const double bytes = compressed ? (blocks - 1) * counts[1] + last : counts[0];
    const int64_t expected =
        volume_voxel_total(array->owner) * array->components * array->type.bytes;
    if (bytes != (double)expected || (compressed && (blocks < 1 || blocks > bytes)))
        return INPUT_FAIL(in, "the array '%s' has %.0f bytes, and the extent calls for %.0f",
                          input_quote(array->name).text, bytes, (double)expected);
    if (compressed && !input_skip(in, (uint64_t)blocks * (uint64_t)encoding->header_bytes))
        return refuse_end(in, array);
    if (compressed)
        TRY(input_push(in, INPUT_ZLIB_BLOCKS, (uint64_t)blocks));
    const sample_layout layout = {array->type, encoding->big_endian};
    TRY(volume_read_array(in, array->owner, array->name, array->components, &layout));
    if (!compressed)
        return MYO_OK;
    /* This also has the last block's checksum tested. */
    if (input_skip(in, 1))
        return INPUT_FAIL(in, "the blocks of '%s' hold more than their header says",
                          input_quote(array->name).text);
    input_pop(in);
    return in->status;
}

myo_status vti_read_array(input *in, const vti_encoding *encoding, const vti_array *array,
                          uint64_t base64_length)
{
    if (array->format == VTI_ASCII) {
        const sample_layout layout = {array->type, .as_text = true};
        TRY(volume_read_array(in, array->owner, array->name, array->components, &layout));
        char word[INPUT_WORD_SIZE];
        if (input_word(in, word))
            return INPUT_FAIL(in, "the array '%s' has more values than the extent calls for",
                              input_quote(array->name).text);
        return in->status;
    }
    if (base64_length == 0)
        return read_binary(in, encoding, array);
    TRY(input_push(in, INPUT_BASE64, base64_length));
    TRY(read_binary(in, encoding, array));
    input_pop(in);
    return MYO_OK;
}

/* The appended array with the least offset above `offset`, or NULL. */
static const vti_array *array_after(const vti_contents *self, int64_t offset)
{
    const vti_array *best = NULL;
    for (const vti_array *array = self->arrays; array < self->arrays + self->array_count; array++)
        if (array->format == VTI_APPENDED && array->offset > offset &&
            (!best || array->offset < best->offset))
            best = array;
    return best;
}

myo_status vti_read_appended(input *in, const vti_contents *self, const volume *wanted)
{
    const vti_array *array = array_after(self, -1);
    if (array && (!self->appended_is_next || input_skip_blanks(in) < 0 || !input_take(in, "_")))
        return INPUT_FAIL(in, "is truncated, or lacks its AppendedData, which begin with '_'");
    in->line = 0;
    const uint64_t start = input_position(in);
    for (const vti_array *next; array; array = next) {
        next = array_after(self, array->offset);
        if (array->owner != wanted)
            continue;
        const uint64_t offset = (uint64_t)array->offset, reached = input_position(in) - start;
        if (offset < reached)
            return INPUT_FAIL(in, "the offset of '%s' lies within another array",
                              input_quote(array->name).text);
        if (!input_skip(in, offset - reached))
            return INPUT_FAIL(in, "is truncated: it ends before the offset of '%s'",
                              input_quote(array->name).text);
        const uint64_t room = next ? (uint64_t)next->offset - offset : UINT64_MAX;
        TRY(vti_read_array(in, &self->encoding, array, self->appended_is_base64 ? room : 0));
        /* Raw data have no checksum, and grow if their line endings are converted. */
        if ((double)offset == self->last_offset &&
            (input_skip_blanks(in) < 0 || !input_take(in, "</AppendedData")))
            return INPUT_FAIL(in,
                              "is truncated or damaged: </AppendedData> does not follow the data");
    }
    return MYO_OK;
}
