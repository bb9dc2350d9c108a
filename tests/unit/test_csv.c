#include <signal.h>
#include <sys/resource.h>

#include "support/scratch.h"

#include "base/number.h"
#include "formats/csv.h"

static number_text formatted(double value)
{
    number_text out = {""};
    const int length = csv_format_number(value, out.text);
    assert_in_range(length, 1, CSV_NUMBER_SIZE - 1);
    out.text[length] = '\0';
    return out;
}

static void assert_reads_back(double value)
{
    assert_near(strtod(formatted(value).text, NULL), value, 0);
}

static void every_number_reads_back_exactly(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        assert_reads_back(ldexp(test_uniform(&seed, -2, 2), (int)(test_bits(&seed) % 2090) - 1070));
        assert_reads_back(test_uniform(&seed, -1, 1) * pow(10, test_uniform(&seed, -12, 16)));
    }
    for (int power = -323; power <= 308; power++) {
        const double edges[] = {pow(10, power), ldexp(1, 3 * power)};
        for (int i = 0; i < COUNT_OF(edges); i++) {
            assert_reads_back(edges[i]);
            assert_reads_back(nextafter(edges[i], 0));
            assert_reads_back(nextafter(edges[i], INFINITY));
        }
    }
}

static void short_decimals_stay_short(void **state)
{
    (void)state;
    const char *const numbers[] = {"0",      "1",          "500",  "0.15",        "-87.4166",
                                   "0.0001", "9.35235e-5", "1e-7", "100000000000"};
    for (int i = 0; i < COUNT_OF(numbers); i++)
        assert_string_equal(formatted(strtod(numbers[i], NULL)).text, numbers[i]);
}

static void a_full_disk_leaves_whole_rows(void **state)
{
    csv_table table;
    myo_error error;
    assert_ok(csv_open(&table, scratch_path(*state, "t.csv").text, (const char *[]){"a", "b"}, 2,
                       &error));
    for (int i = 0; i < 4; i++)
        memcpy(csv_add_row(&table), (double[]){i, 0.25}, 2 * sizeof(double));
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_true(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){22, usual.rlim_max}), 0);
    const myo_status status = csv_flush(&table, &error);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(status, MYO_IO);
    assert_contains(error.message, "t.csv: cannot write");
    assert_string_equal(scratch_read(*state, "t.csv"), "a,b\n0,0.25\n1,0.25\n");
    csv_close(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_number_reads_back_exactly),
        cmocka_unit_test(short_decimals_stay_short),
        scratch_test(a_full_disk_leaves_whole_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
