#include "lane/random.h"

/* A block takes 16 calls. Their words 0 and 1 fill its first half, and words 2 and 3 its second:
 * the order in which vectors of any width store them without a transposition. */
uint16_t random_coarse(const random_stream *stream, uint32_t item)
{
    const uint32_t place = item % RANDOM_BLOCK;
    const uint32_t call = item / RANDOM_BLOCK * 16 + place % 64 / 4;
    const philox_words words = philox(random_counter(stream, RANDOM_COARSE, call), stream->seed);
    const uint32_t pair = place / 64 * 2, word = pair + 1 - place % 4 / 2;
    return (uint16_t)(words.word[word] >> (place % 2 * 16));
}

uint64_t random_fine(const random_stream *stream, uint32_t item)
{
    const philox_words words = philox(random_counter(stream, RANDOM_FINE, item), stream->seed);
    return (uint64_t)words.word[0] << 32 | words.word[1];
}
