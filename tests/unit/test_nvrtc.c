/* The device kernels compile for NVIDIA's GPUs. This needs the CUDA toolkit, but no GPU. */
#include "device/nvrtc.h"
#include "device/texts.h"
#include "support/testing.h"

static void the_markov_kernels_compile_without_spills(void **state)
{
    (void)state;
    myo_error error;
    int version;
    if (nvrtc_load(&version, &error) != MYO_OK) {
        print_message("%s\n", error.message);
        skip();
    }
    for (int capability = 80; capability <= 90; capability += 10) {
        text source = {0}, cubin = {0}, log = {0};
        device_texts_expand("#include \"markov/product.cl\"\n", &source);
        assert_ok(nvrtc_compile(text_string(&source), capability, &cubin, &log, &error));
        assert_memory_equal(cubin.bytes + 1, "ELF", 3);
        assert_contains(text_string(&log), "'multiply'");
        for (const char *at = text_string(&log); (at = strstr(at, " bytes spill")); at++)
            assert_memory_equal(at - 2, " 0", 2);
        text_free(&source);
        text_free(&cubin);
        text_free(&log);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_markov_kernels_compile_without_spills)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
