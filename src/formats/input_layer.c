#include "formats/input_layer.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/bounds.h"

enum { END = -1, MOST_BLANKS = 1 << 16 };

static bool fetch(input *in, input_layer *layer)
{
    const size_t room = lesser_unsigned(INPUT_WINDOW - layer->end, layer->extent);
    ssize_t count;
    do
        count = read(layer->descriptor, layer->bytes + layer->end, room);
    while (count < 0 && errno == EINTR);
    if (count < 0)
        input_blame(in, MYO_BAD_INPUT, "cannot read: %s", strerror(errno));
    if (count <= 0)
        return false;
    layer->end += (size_t)count;
    layer->extent -= (uint64_t)count;
    return true;
}

/* A gzip file may be several joined, as bgzip writes it, and may be padded. */
static bool begin_member(input *in, input_layer *layer)
{
    input_layer *below = layer->below;
    if (layer->coding == INPUT_ZLIB_BLOCKS) {
        if (layer->extent == 0)
            return false;
        layer->extent--;
    } else if (input_layer_fill(in, below, 2) < 2 ||
               memcmp(below->bytes + below->first, "\x1f\x8b", 2) != 0) {
        return false;
    }
    layer->in_member = true;
    return inflateReset(&layer->inflater) == Z_OK;
}

static bool decompress(input *in, input_layer *layer)
{
    if (!layer->in_member && !begin_member(in, layer))
        return false;
    input_layer *below = layer->below;
    z_stream *stream = &layer->inflater;
    const size_t available = input_layer_fill(in, below, 1);
    stream->next_in = below->bytes + below->first;
    stream->avail_in = (uInt)available;
    stream->next_out = layer->bytes + layer->end;
    stream->avail_out = (uInt)(INPUT_WINDOW - layer->end);
    const int result = inflate(stream, Z_NO_FLUSH);
    input_layer_consume(below, available - stream->avail_in);
    layer->end = INPUT_WINDOW - stream->avail_out;
    layer->in_member = result != Z_STREAM_END;
    if (result == Z_MEM_ERROR)
        input_blame(in, MYO_NO_MEMORY, "out of memory");
    else if (result == Z_BUF_ERROR)
        input_blame(in, MYO_BAD_INPUT, "is truncated: the compressed data end early");
    else if (result != Z_OK && result != Z_STREAM_END)
        input_blame(in, MYO_BAD_INPUT, "the compressed data are damaged (%s)",
                    stream->msg ? stream->msg : "unknown cause");
    return in->status == MYO_OK;
}

/* The next character of encoded text that is not a blank. */
static int next_symbol(input *in, input_layer *layer)
{
    input_layer *below = layer->below;
    for (int blanks = 0; blanks <= MOST_BLANKS; blanks++) {
        if (layer->extent == 0 || (below->first == below->end && !input_layer_fill(in, below, 1)))
            return END;
        const int symbol = below->bytes[below->first];
        if (symbol == '<' && layer->coding == INPUT_BASE64)
            return END;
        input_layer_consume(below, 1);
        layer->extent--;
        if (symbol != ' ' && (symbol < '\t' || symbol > '\r'))
            return symbol;
        in->line += in->line > 0 && symbol == '\n';
    }
    input_blame(in, MYO_BAD_INPUT, "has more than %d blanks in a row", MOST_BLANKS);
    return END;
}

static int base64_digit(int symbol)
{
    if (symbol >= 'A' && symbol <= 'Z')
        return symbol - 'A';
    if (symbol >= 'a' && symbol <= 'z')
        return symbol - 'a' + 26;
    if (symbol >= '0' && symbol <= '9')
        return symbol - '0' + 52;
    return symbol == '+' ? 62 : symbol == '/' ? 63 : -1;
}

/* Any group may be padded, since VTK encodes a header and its data apart. */
static bool decode_base64_group(input *in, input_layer *layer)
{
    uint32_t bits = 0;
    int digits = 0;
    for (int i = 0; i < 4; i++) {
        const int symbol = next_symbol(in, layer), digit = base64_digit(symbol);
        if (digit >= 0 && digits == i) {
            bits |= (uint32_t)digit << (18 - 6 * digits++);
        } else if (symbol != END && (symbol != '=' || digits < 2)) {
            input_blame(in, MYO_BAD_INPUT, "the data are not valid base64");
            return false;
        }
    }
    for (int i = 0; i < digits - 1; i++)
        layer->bytes[layer->end++] = (uint8_t)(bits >> (16 - 8 * i));
    return digits > 1;
}

static bool decode_hex_pair(input *in, input_layer *layer)
{
    int value = 0;
    for (int i = 0; i < 2; i++) {
        const int symbol = next_symbol(in, layer), letter = (symbol | 0x20) - 'a';
        if (symbol == END)
            return false;
        if (symbol >= '0' && symbol <= '9') {
            value = 16 * value + symbol - '0';
        } else if (letter >= 0 && letter < 6) {
            value = 16 * value + 10 + letter;
        } else {
            input_blame(in, MYO_BAD_INPUT, "the data are not hexadecimal digits");
            return false;
        }
    }
    layer->bytes[layer->end++] = (uint8_t)value;
    return true;
}

static bool decode_utf16_unit(input *in, input_layer *layer)
{
    input_layer *below = layer->below;
    if (input_layer_fill(in, below, 2) < 2)
        return false;
    const uint8_t *unit = below->bytes + below->first;
    const uint8_t low = unit[layer->big_endian], high = unit[!layer->big_endian];
    layer->bytes[layer->end++] = high == 0 && low < 0x80 ? low : '?';
    input_layer_consume(below, 2);
    return true;
}

static bool decode_text(input *in, input_layer *layer, bool (*step)(input *, input_layer *))
{
    while (layer->end < INPUT_WINDOW)
        if (!step(in, layer))
            return false;
    return true;
}

/* Adds to a window that is not full. Returns false at the end or on failure. */
static bool decode(input *in, input_layer *layer)
{
    switch (layer->coding) {
    case INPUT_FILE:
        return fetch(in, layer);
    case INPUT_BASE64:
        return decode_text(in, layer, decode_base64_group);
    case INPUT_HEX:
        return decode_text(in, layer, decode_hex_pair);
    case INPUT_UTF16:
        return decode_text(in, layer, decode_utf16_unit);
    default:
        return decompress(in, layer);
    }
}

size_t input_layer_fill(input *in, input_layer *layer, size_t wanted)
{
    if (layer->end - layer->first < wanted && in->status == MYO_OK) {
        layer->end -= layer->first;
        memmove(layer->bytes, layer->bytes + layer->first, layer->end);
        layer->first = 0;
        for (bool more = true; more && layer->end < lesser_unsigned(wanted, INPUT_WINDOW);)
            more = decode(in, layer);
    }
    return in->status == MYO_OK ? layer->end - layer->first : 0;
}
