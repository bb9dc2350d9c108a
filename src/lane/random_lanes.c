/* Philox in vectors. Each 32-bit word sits in the low half of a 64-bit lane, where the widening
 * multiply wants it; the high halves hold rubbish that nothing reads. */
#include <string.h>

#include "lane/lane.h"
#include "lane/random.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "lanes are stored as 16-bit items");

enum {
    CALLS_PER_BLOCK = RANDOM_BLOCK / 8,
    /* Independent calls in flight, to hide the latency of the multiplications. */
    CHAINS = CALLS_PER_BLOCK / LANE_DOUBLES < 4 ? CALLS_PER_BLOCK / LANE_DOUBLES : 4
};

typedef struct {
    vwide word[4];
} philox_lanes;

LANE_INLINE vwide wide(uint64_t value)
{
    return (vwide){0} + value;
}

LANE_INLINE philox_lanes philox_round(philox_lanes x, const vwide key[2])
{
    const vwide product_0 = v_multiply_wide(x.word[0], wide(PHILOX_MULTIPLIER_0));
    const vwide product_1 = v_multiply_wide(x.word[2], wide(PHILOX_MULTIPLIER_1));
    return (philox_lanes){{v_high_half(product_1) ^ (x.word[1] ^ key[0]), product_1,
                           v_high_half(product_0) ^ (x.word[3] ^ key[1]), product_0}};
}

/* The last round, which leaves each pair of words side by side in one lane. Returns the least of
 * each two items that share a place. */
LANE_INLINE vwide store_last_round(philox_lanes x, const vwide key[2], uint16_t *out)
{
    const vwide words_0_1 =
        v_multiply_wide(x.word[2], wide(PHILOX_MULTIPLIER_1)) ^ (x.word[1] ^ key[0]) << 32;
    const vwide words_2_3 =
        v_multiply_wide(x.word[0], wide(PHILOX_MULTIPLIER_0)) ^ (x.word[3] ^ key[1]) << 32;
    memcpy(out, &words_0_1, sizeof words_0_1);
    memcpy(out + RANDOM_BLOCK / 2, &words_2_3, sizeof words_2_3);
    return v_min_uint16(words_0_1, words_2_3);
}

uint16_t LANE_NAME(random_fill)(const random_stream *stream, uint32_t first, int count,
                                uint16_t *out)
{
    vwide keys[PHILOX_ROUNDS][2];
    for (unsigned round = 0; round < PHILOX_ROUNDS; round++) {
        keys[round][0] = wide(stream->seed) + wide(round * PHILOX_KEY_STEP_0);
        keys[round][1] = wide(stream->seed >> 32) + wide(round * PHILOX_KEY_STEP_1);
    }
    const philox_words counter = random_counter(stream, RANDOM_COARSE, first / 8);
    const int calls = (count + RANDOM_BLOCK - 1) / RANDOM_BLOCK * CALLS_PER_BLOCK;
    vwide least = wide(UINT64_MAX);

    FOR_LANES (call, calls, CHAINS * LANE_DOUBLES) {
        philox_lanes x[CHAINS];
        const vwide first_calls = v_wide_lane_numbers() + wide(counter.word[0] + (unsigned)call);
#pragma GCC unroll 4
        for (unsigned chain = 0; chain < CHAINS; chain++)
            x[chain] =
                (philox_lanes){{first_calls + wide(chain * LANE_DOUBLES), wide(counter.word[1]),
                                wide(counter.word[2]), wide(counter.word[3])}};
#pragma GCC unroll 8
        for (int round = 0; round < PHILOX_ROUNDS - 1; round++)
#pragma GCC unroll 4
            for (int chain = 0; chain < CHAINS; chain++)
                x[chain] = philox_round(x[chain], keys[round]);

        uint16_t *place = out + call / CALLS_PER_BLOCK * RANDOM_BLOCK + call % CALLS_PER_BLOCK * 4;
#pragma GCC unroll 4
        for (int chain = 0; chain < CHAINS; chain++)
            least = v_min_uint16(least, store_last_round(x[chain], keys[PHILOX_ROUNDS - 1],
                                                         place + chain * LANE_DOUBLES * 4));
    }
    return v_least_uint16(least);
}
