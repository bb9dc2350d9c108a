#include "formats/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/memory.h"
#include "base/number.h"
#include "formats/input_layer.h"

/* Deflate spends at least two bits on a match, which has at most 258 bytes (RFC 1951). */
static const double most_inflation = 1032;

/* Asking how much memory there is costs more than a small block. */
static const double unchecked_bytes = 1 << 20;

void input_blame(input *in, myo_status status, const char *format, ...)
{
    if (in->status != MYO_OK)
        return;
    in->status = status;
    char cause[sizeof(myo_error)], line[24] = "";
    va_list values;
    va_start(values, format);
    portable_vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    if (in->line > 0)
        portable_snprintf(line, sizeof line, ":%" PRId64, in->line);
    /* Of a long path keep the end, which has the name, and leave room for the cause. */
    const int64_t excess = greater((int64_t)strlen(in->path.text) - 240, 0);
    error_write(in->error, "%s%s%s: %s", excess ? "..." : "", in->path.text + excess, line, cause);
}

myo_status input_push(input *in, input_coding coding, uint64_t extent)
{
    input_layer *layer = input_allocate(in, 1, sizeof *layer);
    if (!layer)
        return MYO_NO_MEMORY;
    layer->coding = coding;
    layer->below = in->top;
    layer->extent = coding == INPUT_HEX ? UINT64_MAX : extent;
    layer->descriptor = -1;
    if (coding == INPUT_UTF16)
        layer->big_endian = !input_take(in, "\xff\xfe") && input_take(in, "\xfe\xff");
    in->top = layer;
    const int either_header = MAX_WBITS + 32;
    if ((coding == INPUT_GZIP || coding == INPUT_ZLIB_BLOCKS) &&
        inflateInit2(&layer->inflater, either_header) != Z_OK)
        input_blame(in, MYO_NO_MEMORY, "out of memory");
    layer->in_member = coding == INPUT_GZIP;
    return in->status;
}

void input_pop(input *in)
{
    input_layer *layer = in->top;
    in->top = layer->below;
    if (layer->inflater.state)
        (void)inflateEnd(&layer->inflater);
    if (layer->descriptor >= 0)
        (void)close(layer->descriptor);
    free(layer);
}

myo_status input_open_verbatim(input *in, const char *path, myo_error *error)
{
    *in = (input){.error = error};
    in->status = file_path_printf(&in->path, error, "%s", path);
    TRY(in->status);
    TRY(input_push(in, INPUT_FILE, 0));
    /* Without O_NONBLOCK, opening a pipe waits for a writer. */
    in->top->descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat facts;
    if (in->top->descriptor < 0 || fstat(in->top->descriptor, &facts) != 0)
        return INPUT_FAIL(in, "cannot read: %s", strerror(errno));
    if (S_ISDIR(facts.st_mode))
        return INPUT_FAIL(in, "is a folder, not a file");
    if (!S_ISREG(facts.st_mode))
        return INPUT_FAIL(in, "is a pipe or a device; save the data to a file");
    in->top->extent = (uint64_t)facts.st_size;
    return facts.st_size > 0 ? MYO_OK : INPUT_FAIL(in, "is empty");
}

myo_status input_open(input *in, const char *path, myo_error *error)
{
    TRY(input_open_verbatim(in, path, error));
    const uint8_t *head;
    if (input_peek(in, 2, &head) >= 2 && memcmp(head, "\x1f\x8b", 2) == 0)
        return input_push(in, INPUT_GZIP, 0);
    return in->status;
}

void input_close(input *in)
{
    while (in->top)
        input_pop(in);
}

size_t input_peek(input *in, size_t wanted, const uint8_t **bytes)
{
    const size_t count = input_layer_fill(in, in->top, wanted);
    *bytes = in->top->bytes + in->top->first;
    return count;
}

bool input_skip(input *in, uint64_t count)
{
    while (count > 0) {
        const size_t step = lesser_unsigned(count, input_layer_fill(in, in->top, 1));
        if (step == 0)
            return false;
        input_layer_consume(in->top, step);
        count -= step;
    }
    return true;
}

bool input_take(input *in, const char *expected)
{
    const size_t length = strlen(expected);
    const uint8_t *next;
    return input_peek(in, length, &next) >= length && memcmp(next, expected, length) == 0 &&
           input_skip(in, length);
}

uint64_t input_position(const input *in)
{
    return in->top->position;
}

static double most_bytes(const input_layer *layer)
{
    const double held = (double)(layer->end - layer->first);
    if (layer->coding == INPUT_FILE)
        return held + (double)layer->extent;
    if (layer->coding != INPUT_GZIP && layer->coding != INPUT_ZLIB_BLOCKS)
        return held + most_bytes(layer->below);
    const double inside_zlib = 16;
    return held + most_inflation * (most_bytes(layer->below) + inside_zlib);
}

double input_most_bytes(const input *in)
{
    return most_bytes(in->top);
}

static bool has_room(input *in, double bytes)
{
    if (bytes <= unchecked_bytes)
        return true;
    const double available = (double)memory_available_bytes();
    if (bytes < available)
        return true;
    input_blame(in, MYO_NO_MEMORY, "reading it needs %s of memory, and %s is available",
                number_bytes(bytes).text, number_bytes(available).text);
    return false;
}

static void *checked(input *in, void *block)
{
    if (!block)
        input_blame(in, MYO_NO_MEMORY, "out of memory");
    return block;
}

void *input_allocate(input *in, int64_t count, size_t item_bytes)
{
    const bool fits = has_room(in, (double)count * (double)item_bytes);
    return checked(in, fits ? calloc((size_t)count, item_bytes) : NULL);
}

void *input_enlarge(input *in, void *block, int64_t count, size_t item_bytes)
{
    const bool fits = has_room(in, (double)count * (double)item_bytes);
    return checked(in, fits ? realloc(block, (size_t)count * item_bytes) : NULL);
}

static bool ends_with(const char *path, size_t length, const char *ending)
{
    const size_t count = strlen(ending);
    return length >= count && strncasecmp(path + length - count, ending, count) == 0;
}

int input_stem_length(const char *path, const char *ending)
{
    size_t length = strnlen(path, FILE_PATH_SIZE);
    if (ends_with(path, length, ".gz"))
        length -= strlen(".gz");
    return ends_with(path, length, ending) ? (int)(length - strlen(ending)) : -1;
}

bool input_find_sibling(const char *path, int stem_length, const char *ending, file_path *out)
{
    static const char *const packings[] = {"", ".gz", ".GZ"};
    char spellings[3][8] = {{0}}; /* .pts, .PTS and .Pts */
    for (size_t i = 0; ending[i] && i + 1 < sizeof *spellings; i++) {
        const char capital = (char)(ending[i] >= 'a' ? ending[i] - 'a' + 'A' : ending[i]);
        spellings[0][i] = spellings[2][i] = ending[i];
        spellings[1][i] = capital;
    }
    spellings[2][1] = spellings[1][1];
    for (int packing = 0; packing < COUNT_OF(packings); packing++)
        for (int spelling = 0; spelling < COUNT_OF(spellings); spelling++)
            if (file_path_printf(out, NULL, "%.*s%s%s", stem_length, path, spellings[spelling],
                                 packings[packing]) == MYO_OK &&
                access(out->text, F_OK) == 0)
                return true;
    portable_snprintf(out->text, sizeof out->text, "%.*s%s", stem_length, path, ending);
    return false;
}
