/* Counter-based random numbers: Philox4x32-7 (Salmon, Moraes, Dror and Shaw 2011).
 *
 * Every item of a stream has one uniform number, a pure function of the stream and the item's
 * index. It comes in two parts. The coarse part is its first 16 bits, which one call of Philox
 * gives to eight items. The fine part is the rest, and is made only where the first cannot
 * decide a draw. */
#ifndef LANE_RANDOM_H
#define LANE_RANDOM_H

#include <stdint.h>

#include "lane/isa.h"

enum {
    PHILOX_ROUNDS = 7,  /* the fewest that pass BigCrush */
    RANDOM_BLOCK = 128, /* coarse parts are made for this many items at once */
    RANDOM_BLOCK_CALLS = 16
};

#define PHILOX_MULTIPLIER_0 0xd2511f53u
#define PHILOX_MULTIPLIER_1 0xcd9e8d57u
#define PHILOX_KEY_STEP_0 0x9e3779b9u
#define PHILOX_KEY_STEP_1 0xbb67ae85u

typedef struct {
    uint64_t seed;
    uint64_t owner; /* such as a cell's global index; below 2^55 */
    uint32_t step;
    uint8_t draw; /* which of the owner's draws in that step */
} random_stream;

typedef struct {
    uint32_t word[4];
} philox_words;

static inline philox_words philox(philox_words x, uint64_t key)
{
    uint32_t key_0 = (uint32_t)key, key_1 = (uint32_t)(key >> 32);
    for (int round = 0; round < PHILOX_ROUNDS; round++) {
        const uint64_t product_0 = (uint64_t)x.word[0] * PHILOX_MULTIPLIER_0;
        const uint64_t product_1 = (uint64_t)x.word[2] * PHILOX_MULTIPLIER_1;
        x = (philox_words){{(uint32_t)(product_1 >> 32) ^ x.word[1] ^ key_0, (uint32_t)product_1,
                            (uint32_t)(product_0 >> 32) ^ x.word[3] ^ key_1, (uint32_t)product_0}};
        key_0 += PHILOX_KEY_STEP_0;
        key_1 += PHILOX_KEY_STEP_1;
    }
    return x;
}

typedef enum { RANDOM_COARSE, RANDOM_FINE } random_part;

/* No two calls in a run share a counter. */
static inline philox_words random_counter(const random_stream *stream, random_part part,
                                          uint32_t call)
{
    const uint32_t owner_high = (uint32_t)(stream->owner >> 32);
    return (philox_words){{call, stream->step, (uint32_t)stream->owner,
                           owner_high << 9 | (uint32_t)part << 8 | stream->draw}};
}

/* A block takes 16 calls. Their words 0 and 1 fill its first half, and words 2 and 3 its second:
 * the order in which vectors of any width store them without a transposition. An item has the low
 * or the high half of a word, as it is even or odd. */
static inline uint32_t random_call_of(uint32_t item)
{
    return item / RANDOM_BLOCK * RANDOM_BLOCK_CALLS + item % 64 / 4;
}

static inline uint32_t random_word_of(uint32_t item)
{
    return item % RANDOM_BLOCK / 64 * 2 + 1 - item % 4 / 2;
}

/* The 64 bits that follow an item's coarse part. */
static inline uint64_t random_fine(const random_stream *stream, uint32_t item)
{
    const philox_words words = philox(random_counter(stream, RANDOM_FINE, item), stream->seed);
    return (uint64_t)words.word[0] << 32 | words.word[1];
}

#ifndef LANE_GPU
/* One item's coarse part, for code that is not vectorised. */
uint16_t random_coarse(const random_stream *stream, uint32_t item);

/* Writes the coarse parts of `count` items from `first`, a multiple of RANDOM_BLOCK, and on to
 * the end of the last block. Returns the least that it wrote. */
typedef uint16_t random_filler(const random_stream *stream, uint32_t first, int count,
                               uint16_t *out);
ISA_DECLARE(random_filler, random_fill);
#endif

#endif
