/* Philox against Random123, its authors' library, and the vector version against the scalar. */
#include <Random123/philox.h>

#include "lane/random.h"
#include "support/each_isa.h"

static random_filler *const fillers[ISA_COUNT] = {ISA_TABLE(random_fill)};

static void philox_agrees_with_random123(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 10000; trial++) {
        const uint64_t key = test_bits(&seed);
        philox4x32_ctr_t theirs;
        philox_words ours;
        for (int i = 0; i < 4; i++)
            theirs.v[i] = ours.word[i] = (uint32_t)test_bits(&seed);
        theirs = philox4x32_R(PHILOX_ROUNDS, theirs,
                              (philox4x32_key_t){{(uint32_t)key, (uint32_t)(key >> 32)}});
        ours = philox(ours, key);
        assert_memory_equal(ours.word, theirs.v, sizeof ours.word);
    }
}

static void every_part_of_a_stream_changes_its_numbers(void **state)
{
    (void)state;
    const random_stream streams[] = {{0},
                                     {.seed = 1},
                                     {.seed = 1ull << 32},
                                     {.owner = 1},
                                     {.owner = 1ull << 32},
                                     {.owner = 1ull << 54},
                                     {.step = 1},
                                     {.draw = 1}};
    for (int a = 0; a < COUNT_OF(streams); a++)
        for (int b = 0; b < a; b++)
            assert_int_not_equal(random_fine(&streams[a], 0), random_fine(&streams[b], 0));
}

/* Two items that shared their bits, or an item whose fine part repeated its coarse part, would
 * agree always instead of once in 65,536. */
static void no_two_items_share_their_bits(void **state)
{
    (void)state;
    enum { ITEMS = 2 * RANDOM_BLOCK };
    uint64_t joined[2 * ITEMS] = {0};
    for (uint32_t step = 0; step < 4; step++)
        for (uint32_t item = 0; item < ITEMS; item++) {
            const random_stream stream = {.seed = 7, .step = step};
            joined[item] = joined[item] << 16 | random_coarse(&stream, item);
            joined[ITEMS + item] = joined[ITEMS + item] << 16 | random_fine(&stream, item) >> 48;
        }
    for (int a = 0; a < 2 * ITEMS; a++)
        for (int b = 0; b < a; b++)
            assert_int_not_equal(joined[a], joined[b]);
}

static void vectors_give_each_item_its_own_number(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int trial = 0; trial < 200; trial++) {
        const random_stream stream = {test_bits(&seed), test_bits(&seed) >> 9,
                                      (uint32_t)test_bits(&seed), (uint8_t)trial};
        const uint32_t first = (uint32_t)(test_bits(&seed) % 1000000) * RANDOM_BLOCK;
        const int count = 1 + (int)(test_bits(&seed) % 512),
                  blocks = (count + RANDOM_BLOCK - 1) / RANDOM_BLOCK;
        uint16_t numbers[513] = {0}, least = UINT16_MAX;
        const uint16_t reported = fillers[tested_isa](&stream, first, count, numbers);
        for (int i = 0; i < blocks * RANDOM_BLOCK; i++) {
            assert_int_equal(numbers[i], random_coarse(&stream, first + (uint32_t)i));
            least = numbers[i] < least ? numbers[i] : least;
        }
        assert_int_equal(reported, least);
        assert_int_equal(numbers[blocks * RANDOM_BLOCK], 0);
    }
}

int main(void)
{
    const struct CMUnitTest once[] = {
        cmocka_unit_test(philox_agrees_with_random123),
        cmocka_unit_test(every_part_of_a_stream_changes_its_numbers),
        cmocka_unit_test(no_two_items_share_their_bits),
    };
    const struct CMUnitTest tests[] = {cmocka_unit_test(vectors_give_each_item_its_own_number)};
    return cmocka_run_group_tests(once, NULL, NULL) + run_for_each_isa(tests);
}
