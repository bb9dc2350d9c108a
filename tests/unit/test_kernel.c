/* Kernels against their programs, evaluated one number at a time. */
#include "support/each_isa.h"
#include "support/random_program.h"
#include "support/scratch.h"

static void interpreted_programs_give_the_exact_bits(void **state)
{
    (void)state;
    myo_error error;
    for (uint64_t round = 0, seed = 1; round < 200; round++) {
        program code = random_program(round, 1 + test_below(&seed, 120), round % 2);
        kernel *runner;
        assert_ok(kernel_open_interpreted(&code, tested_isa, &runner, &error));
        assert_null(kernel_setback(runner));
        const int count = round < 20 ? (int)round / 2 : test_below(&seed, MOST_CELLS + 1);
        assert_true(kernel_is_exact(runner, &code, count));
        kernel_close(runner);
        program_free(&code);
    }
}

/* An emulated machine has no compiler for its processor. */
static void skip_without_compiler(kernel *runner, program *code)
{
    if (kernel_setback(runner) && strstr(kernel_setback(runner), "MYOSCALE_CC")) {
        kernel_close(runner);
        program_free(code);
        skip();
    }
}

static void compiled_programs_give_the_exact_bits(void **state)
{
    myo_error error;
    setenv("MYOSCALE_CACHE", scratch_path(*state, "cache").text, 1);
    for (int is_double = 0; is_double < 2; is_double++) {
        program code = random_program(7 + (uint64_t)is_double, MOST_INSTRUCTIONS, is_double);
        kernel *runner;
        assert_ok(kernel_open(&code, tested_isa, &runner, &error));
        skip_without_compiler(runner, &code);
        assert_int_equal(kernel_origin_of(runner), KERNEL_COMPILED);
        for (int count = 0; count <= MOST_CELLS; count += 1 + count)
            assert_true(kernel_is_exact(runner, &code, count));
        kernel_close(runner);
        program_free(&code);
    }
}

static void the_scratch_holds_only_what_is_still_needed(void **state)
{
    (void)state;
    myo_error error;
    /* Fibonacci's rule needs two values, however long it runs. */
    instruction sums[MOST_INSTRUCTIONS] = {{OP_LEAF, .array = ARRAY_STATES},
                                           {OP_LEAF, .array = ARRAY_CONSTANTS}};
    for (int i = 2; i < COUNT_OF(sums); i++)
        sums[i] = (instruction){OP_ADD, {i - 1, i - 2}};
    program_store last = {COUNT_OF(sums) - 1, ARRAY_STATES};
    const program code = {true, sums, COUNT_OF(sums), &last, 1, {1, 0, 1, 0}};
    kernel *runner;
    assert_ok(kernel_open_interpreted(&code, tested_isa, &runner, &error));
    assert_true(kernel_scratch_bytes(runner) <= (size_t)(2 * 8 + 1) * LANE_ALIGNMENT);
    assert_true(kernel_is_exact(runner, &code, 100));
    kernel_close(runner);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interpreted_programs_give_the_exact_bits),
        scratch_test(compiled_programs_give_the_exact_bits),
        cmocka_unit_test(the_scratch_holds_only_what_is_still_needed),
    };
    return run_for_each_isa(tests);
}
