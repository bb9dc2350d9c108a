/* The data of a NRRD, after its header or in the file that the header names. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "formats/nrrd_header.h"

enum { MOST_SKIPPED_BYTES = 1 << 28, MOST_SKIPPED_LINES = 1 << 20, DATA_ARE_LAST = -1 };

typedef struct {
    sample_layout layout;
    input_coding coding; /* INPUT_FILE for raw and text */
    int64_t line_skip, byte_skip;
    nrrd_vectors vectors;
    myo_status (*open)(input *in, const char *path, myo_error *error);
} data_plan;

static myo_status read_type(nrrd_header *header, sample_type *out)
{
    static const struct {
        const char *names;
        sample_type type;
    } types[] = {
        {"int8|int8_t|signed char", {SAMPLE_SIGNED, 1}},
        {"uint8|uint8_t|uchar|unsigned char", {SAMPLE_UNSIGNED, 1}},
        {"int16|int16_t|short|short int|signed short|signed short int", {SAMPLE_SIGNED, 2}},
        {"uint16|uint16_t|ushort|unsigned short|unsigned short int", {SAMPLE_UNSIGNED, 2}},
        {"int32|int32_t|int|signed int", {SAMPLE_SIGNED, 4}},
        {"uint32|uint32_t|uint|unsigned int", {SAMPLE_UNSIGNED, 4}},
        {"int64|int64_t|long long|long long int|signed long long|signed long long int",
         {SAMPLE_SIGNED, 8}},
        {"uint64|uint64_t|ulonglong|unsigned long long|unsigned long long int",
         {SAMPLE_UNSIGNED, 8}},
        {"float|float32", {SAMPLE_REAL, 4}},
        {"double|float64", {SAMPLE_REAL, 8}},
    };
    const char *name = nrrd_value(header, NRRD_TYPE);
    for (int i = 0; i < COUNT_OF(types); i++) {
        *out = types[i].type;
        if (nrrd_is_one_of(name, types[i].names))
            return MYO_OK;
    }
    return INPUT_FAIL(header->in, "the type is '%s'; it must be a number's, such as uint8 or float",
                      input_quote(name).text);
}

static myo_status read_encoding(nrrd_header *header, data_plan *out)
{
    input *in = header->in;
    const char *name = nrrd_value(header, NRRD_ENCODING);
    out->layout.as_text = nrrd_is_one_of(name, "text|txt|ascii");
    out->coding = nrrd_is_one_of(name, "gzip|gz") ? INPUT_GZIP
                  : nrrd_is_one_of(name, "hex")   ? INPUT_HEX
                                                  : INPUT_FILE;
    if (out->coding == INPUT_FILE && !out->layout.as_text && !nrrd_is_one_of(name, "raw"))
        return INPUT_FAIL(in, "the encoding is '%s'; save the file with gzip, raw, text or hex",
                          input_quote(name).text);
    if (out->layout.as_text || out->layout.type.bytes == 1)
        return MYO_OK;
    const char *endian = nrrd_value(header, NRRD_ENDIAN);
    if (!endian || !nrrd_is_one_of(endian, "little|big"))
        return INPUT_FAIL(in, "this type needs 'endian: little' or 'endian: big'");
    out->layout.big_endian = nrrd_is_one_of(endian, "big");
    return MYO_OK;
}

static myo_status read_skips(nrrd_header *header, data_plan *out)
{
    const char *lines = nrrd_value(header, NRRD_LINE_SKIP);
    if (lines)
        TRY(input_whole(header->in, lines, "line skip", 0, MOST_SKIPPED_LINES, &out->line_skip));
    const char *bytes = nrrd_value(header, NRRD_BYTE_SKIP);
    const int64_t least = out->layout.as_text || out->coding == INPUT_HEX ? 0 : DATA_ARE_LAST;
    if (bytes)
        TRY(input_whole(header->in, bytes, "byte skip", least, MOST_SKIPPED_BYTES,
                        &out->byte_skip));
    return MYO_OK;
}

/* Before binary data, what is skipped need not be text, and only LF ends a line. */
static bool skip_lines(input *in, int64_t count, bool is_text)
{
    const uint64_t start = input_position(in);
    while (count > 0) {
        const uint8_t *next;
        const size_t available = input_peek(in, 1, &next);
        if (available == 0 || input_position(in) - start > MOST_SKIPPED_BYTES)
            return false;
        if (is_text) {
            char line[INPUT_LINE_SIZE];
            bool cut;
            count -= input_line(in, line, &cut);
        } else {
            const uint8_t *end = memchr(next, '\n', available);
            count -= end != NULL;
            (void)input_skip(in, end ? (uint64_t)(end - next) + 1 : available);
        }
    }
    return true;
}

/* Finds what precedes data that end the file, by reading it a second time. */
static myo_status measure_skip(const input *in, const data_plan *plan, uint64_t data_bytes,
                               int64_t *skip)
{
    input again;
    if (plan->open(&again, in->path.text, in->error) == MYO_OK &&
        input_skip(&again, input_position(in)) &&
        (plan->coding != INPUT_GZIP || input_push(&again, INPUT_GZIP, 0) == MYO_OK)) {
        const uint64_t start = input_position(&again);
        (void)input_skip(&again, data_bytes + MOST_SKIPPED_BYTES);
        const uint64_t length = input_position(&again) - start;
        *skip = length > data_bytes ? (int64_t)(length - data_bytes) : 0;
    }
    input_close(&again);
    return again.status;
}

static void turn_into_space(const double frame[3][3], float *vectors, int64_t count)
{
    for (float *v = vectors; v < vectors + 3 * count; v += 3) {
        const double given[3] = {v[0], v[1], v[2]};
        for (int i = 0; i < 3; i++)
            v[i] =
                (float)(given[0] * frame[0][i] + given[1] * frame[1][i] + given[2] * frame[2][i]);
    }
}

static myo_status read_data(input *in, const data_plan *plan, volume *out)
{
    const bool is_text = plan->layout.as_text || plan->coding == INPUT_HEX;
    if (is_text)
        TRY(input_begin_text(in));
    if (!skip_lines(in, plan->line_skip, is_text))
        return INPUT_FAIL(in, "is truncated: it has fewer lines than 'line skip' skips");
    in->line = is_text ? in->line + 1 : 0;
    int64_t skip = plan->byte_skip;
    const int64_t components = plan->vectors.components;
    if (skip == DATA_ARE_LAST && components <= VOLUME_MOST_COMPONENTS)
        TRY(measure_skip(in, plan,
                         (uint64_t)(volume_voxel_total(out) * components * plan->layout.type.bytes),
                         &skip));
    /* Bytes are skipped after decompression, but before other decoding. */
    if (plan->coding == INPUT_GZIP)
        TRY(input_push(in, INPUT_GZIP, 0));
    if (skip > 0 && !input_skip(in, (uint64_t)skip))
        return INPUT_FAIL(in, "is truncated: it has fewer bytes than 'byte skip' skips");
    if (plan->coding == INPUT_HEX)
        TRY(input_push(in, INPUT_HEX, 0));
    TRY(volume_read_array(in, out, "", components, &plan->layout));
    char word[INPUT_WORD_SIZE];
    if (plan->layout.as_text ? input_word(in, word) : input_skip_blanks(in) >= 0)
        return INPUT_FAIL(in, "holds more data than the header's sizes and type describe");
    if (plan->vectors.has_frame)
        turn_into_space(plan->vectors.frame, out->arrays[0].values, volume_voxel_total(out));
    return in->status;
}

static myo_status read_detached_data(input *in, const char *name, const data_plan *plan,
                                     volume *out)
{
    const char *slash = strrchr(in->path.text, '/');
    const int folder_length = slash && *name != '/' ? (int)(slash + 1 - in->path.text) : 0;
    file_path path;
    TRY(file_path_printf(&path, in->error, "%.*s%s", folder_length, in->path.text, name));
    const bool is_there = access(path.text, F_OK) == 0;
    if (!is_there && strchr(name, '%'))
        return INPUT_FAIL(in, "the data are in a series of files; save them in one");
    if (!is_there)
        return INPUT_FAIL(in, "the data file '%.200s' is not there", name);
    input data;
    myo_status status = plan->open(&data, path.text, in->error);
    if (status == MYO_OK)
        status = read_data(&data, plan, out);
    input_close(&data);
    return status;
}

static myo_status read_with(nrrd_header *header, volume *out)
{
    input *in = header->in;
    TRY(nrrd_read_header(header));
    const int64_t last_line = in->line;
    data_plan plan = {0};
    TRY(read_type(header, &plan.layout.type));
    TRY(read_encoding(header, &plan));
    TRY(read_skips(header, &plan));
    TRY(nrrd_read_axes(header, out, &plan.vectors));
    plan.layout.by_component = plan.vectors.by_component;
    const char *name = nrrd_value(header, NRRD_DATA_FILE);
    plan.open = name ? input_open_verbatim : input_open;
    if (name)
        return read_detached_data(in, name, &plan, out);
    in->line = last_line;
    return read_data(in, &plan, out);
}

myo_status volume_read_nrrd(input *in, volume *out)
{
    nrrd_header *header = input_allocate(in, 1, sizeof *header);
    if (!header)
        return MYO_NO_MEMORY;
    header->in = in;
    const myo_status status = read_with(header, out);
    free(header);
    return status;
}
