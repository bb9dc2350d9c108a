#include "support/testing.h"

#include "measure/history.h"

static void a_short_trace_is_kept_sample_for_sample(void **state)
{
    (void)state;
    trace_history history;
    myo_error error;
    assert_ok(trace_history_start(&history, 2, &error));
    for (int i = 0; i < 101; i++)
        trace_history_add(&history, 0.5 * i, (double[]){sin(i), -i});
    assert_int_equal(history.count, 101);
    for (int i = 0; i < 101; i++) {
        assert_near(history.t_ms[i], 0.5 * i, 0);
        assert_near(trace_history_curve(&history, 0)[i], sin(i), 0);
        assert_near(trace_history_curve(&history, 1)[i], -i, 0);
    }
    trace_history_free(&history);
}

static void a_long_trace_keeps_its_ends_and_its_spikes_in_order(void **state)
{
    (void)state;
    enum { SAMPLES = 1000000, DOWN = 123456, UP = DOWN + 1 };
    trace_history history;
    myo_error error;
    assert_ok(trace_history_start(&history, 2, &error));
    for (int i = 0; i < SAMPLES; i++)
        trace_history_add(&history, i, (double[]){(i == UP) * 7 - (i == DOWN) * 5, -i});
    assert_in_range(history.count, 2000, 5000);
    assert_near(history.t_ms[history.count - 1], SAMPLES - 1, 0);
    const double *spiky = trace_history_curve(&history, 0);
    int spikes = 0;
    for (int i = 0; i < history.count; i++) {
        assert_near(trace_history_curve(&history, 1)[i], -history.t_ms[i], 0);
        if (spiky[i] != 0) {
            assert_near(spiky[i], spikes++ ? 7 : -5, 0);
            assert_near(history.t_ms[i], DOWN, (double)history.span);
        }
    }
    assert_int_equal(spikes, 2);
    trace_history_free(&history);
}

static void a_long_line_scan_stays_evenly_spaced_and_covers_the_run(void **state)
{
    (void)state;
    enum { STEPS = 100000 };
    line_history history;
    myo_error error;
    assert_ok(line_history_start(&history, 2, &error));
    for (int step = 0; step <= STEPS; step++) {
        float *line = line_history_next(&history, step);
        if (line)
            memcpy(line, (float[]){0, (float)step}, 2 * sizeof *line);
    }
    assert_in_range(history.count, 500, 1100);
    assert_int_equal(history.count, STEPS / history.every_steps + 1);
    for (int64_t i = 0; i < history.count; i++)
        assert_near(history.values[2 * i + 1], (double)(i * history.every_steps), 0);
    line_history_free(&history);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_trace_is_kept_sample_for_sample),
        cmocka_unit_test(a_long_trace_keeps_its_ends_and_its_spikes_in_order),
        cmocka_unit_test(a_long_line_scan_stays_evenly_spaced_and_covers_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
