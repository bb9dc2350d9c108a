/* The kernels that come with the library. */
#include "compiler/compiler.h"
#include "model/embedded.h"
#include "model/membrane.h"
#include "model/readers.h"
#include "support/random_program.h"

static void check_origin(const program *code, lane_isa isa, const char *compiler,
                         kernel_origin origin)
{
    myo_error error;
    kernel *runner;
    setenv("MYOSCALE_CC", compiler, 1);
    assert_ok(kernel_open(code, isa, &runner, &error));
    assert_int_equal(kernel_origin_of(runner), origin);
    const int floats[ISA_COUNT] = {
        [ISA_AVX512] = 16, [ISA_AVX2] = 8, [ISA_NEON] = 4, [ISA_GENERIC] = 1};
    assert_true(kernel_is_exact_at_width(runner, code, 37, floats[isa]));
    kernel_close(runner);
}

static void built_in_models_need_no_compiler_and_give_the_exact_bits(void **state)
{
    (void)state;
    myo_error error;
    assert_true(embedded_model_count > 0);
    for (int i = 0; i < embedded_model_count; i++) {
        ode_model model = {0};
        membrane cell = {0};
        compiled_model *compiled;
        assert_ok(mmt_parse(embedded_models[i].source, embedded_models[i].name, &model, &error));
        assert_ok(membrane_build(&model, NULL, &cell, &error));
        assert_ok(compile_model(&cell.system, cell.system.defaults, isa_best(), &compiled, &error));
        for (lane_isa isa = 0; isa < ISA_COUNT; isa++)
            for (int is_double = 0; isa_is_available(isa) && is_double < 2; is_double++) {
                check_origin(compiled_step(compiled, is_double), isa, "absent", KERNEL_BUILT_IN);
                check_origin(compiled_step(compiled, is_double), isa, "none", KERNEL_INTERPRETED);
            }
        compiled_free(compiled);
        membrane_free(&cell);
        model_free(&model);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(built_in_models_need_no_compiler_and_give_the_exact_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
