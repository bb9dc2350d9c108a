/* What input.c and its decoders share. */
#ifndef FORMATS_INPUT_LAYER_H
#define FORMATS_INPUT_LAYER_H

#include <zlib.h>

#include "formats/input.h"

/* Decoders write up to three bytes at a time, and so may pass the window's end. */
enum { INPUT_OVERRUN = 3 };

struct input_layer {
    input_coding coding;
    input_layer *below;
    uint64_t extent;   /* what is left of it; for a file, its bytes not yet fetched */
    uint64_t position; /* of bytes[first] */
    int descriptor;
    bool big_endian; /* of UTF-16 */
    bool in_member;  /* a compressed stream has begun and not ended */
    z_stream inflater;
    size_t first, end;
    uint8_t bytes[INPUT_WINDOW + INPUT_OVERRUN];
};

/* Tries to have `wanted` bytes in the window, and returns how many are there. */
size_t input_layer_fill(input *in, input_layer *layer, size_t wanted);

static inline void input_layer_consume(input_layer *layer, size_t count)
{
    layer->first += count;
    layer->position += count;
}

#endif
