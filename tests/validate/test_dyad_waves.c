/* Spontaneous waves and DADs after five beats, against an independent program's 48 runs. */
#include <stdlib.h>

#include "support/dyad_rig.h"

enum { RUNS = 16, DYADS = 100, STEPS_PER_MS = 20, MAX_RELEASES = 1000 };

typedef enum { DAD_MV, CAI_UM, RELEASES, DELAY_MS, FIGURES } figure;

typedef struct {
    int count, dyad[MAX_RELEASES];
    double ms[MAX_RELEASES];
} release_list;

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare);
    return count > 0 ? (values[(count - 1) / 2] + values[count / 2]) / 2 : NAN;
}

static double neighbour_delay_ms(const release_list *list)
{
    double delays[2 * MAX_RELEASES];
    int count = 0;
    for (int a = 0; a < list->count; a++)
        for (int b = 0; b < list->count; b++)
            if (list->dyad[b] == list->dyad[a] + 1 && fabs(list->ms[b] - list->ms[a]) < 30)
                delays[count++] = fabs(list->ms[b] - list->ms[a]);
    return median(delays, count);
}

/* A dyad releases when it fires after more than 20 ms of not firing. */
static void note_releases(const rig *r, int64_t *last_firing, release_list *list)
{
    for (int dyad = 0; dyad < DYADS; dyad++) {
        if (rig_get(r, dyad).ryr[RYR_O1] <= 20)
            continue;
        if (r->step - last_firing[dyad] > 20 * STEPS_PER_MS && r->step > 2400 * STEPS_PER_MS) {
            assert_true(list->count < MAX_RELEASES);
            list->dyad[list->count] = dyad;
            list->ms[list->count++] = (double)r->step / STEPS_PER_MS;
        }
        last_firing[dyad] = r->step;
    }
}

static void run_once(rig_options options, int run, double figures[FIGURES][RUNS])
{
    rig r = rig_open("{dyads: [100, 1, 1], start: standard}", options);
    r.stimuli = 5;
    release_list list = {0};
    int64_t last_firing[DYADS] = {0};
    double rest_mV = 0, highest_mV = -INFINITY, highest_uM = 0;
    for (int64_t step = 2350 * STEPS_PER_MS; step <= 4000 * STEPS_PER_MS; step++) {
        rig_advance_to(&r, step);
        note_releases(&r, last_firing, &list);
        if (step == 2500 * STEPS_PER_MS)
            rest_mV = r.V;
        if (step >= 2500 * STEPS_PER_MS && step % STEPS_PER_MS == 0) {
            highest_mV = fmax(highest_mV, r.V);
            highest_uM = fmax(highest_uM, rig_sample(&r, SAMPLE_C_I));
        }
    }
    figures[DAD_MV][run] = highest_mV - rest_mV;
    figures[CAI_UM][run] = highest_uM;
    figures[RELEASES][run] = list.count;
    figures[DELAY_MS][run] = neighbour_delay_ms(&list);
    assert_true(list.count > 0);
    rig_close(&r);
}

static void check_medians(cells_precision precision)
{
    static const struct {
        const char *name;
        double low, high;
    } accepted[FIGURES] = {{"DAD, mV", 3.5, 7.5},
                           {"highest Cai, uM", 0.25, 0.37},
                           {"releases", 60, 120},
                           {"delay between neighbours, ms", 5.3, 6.4}};
    rig_options options = rig_defaults(VARIANT_TUNED);
    options.precision = precision;
    double figures[FIGURES][RUNS];
    for (int run = 0; run < RUNS; run++, options.seed++)
        run_once(options, run, figures);
    for (int i = 0; i < FIGURES; i++) {
        const double found = median(figures[i], RUNS);
        print_message("%s: median %.3g\n", accepted[i].name, found);
        assert_true(found >= accepted[i].low && found <= accepted[i].high);
    }
}

static void waves_and_dads_match_in_mixed_precision(void **state)
{
    (void)state;
    check_medians(PRECISION_MIXED);
}

static void waves_and_dads_match_in_double_precision(void **state)
{
    (void)state;
    check_medians(PRECISION_DOUBLE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waves_and_dads_match_in_mixed_precision),
        cmocka_unit_test(waves_and_dads_match_in_double_precision),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
