#include "lane/random.h"

uint16_t random_coarse(const random_stream *stream, uint32_t item)
{
    const philox_words words =
        philox(random_counter(stream, RANDOM_COARSE, random_call_of(item)), stream->seed);
    return (uint16_t)(words.word[random_word_of(item)] >> (item % 2 * 16));
}
