/* Spectra, lead fields and the places of the standard electrodes. */
#include "measure/spectrum.h"
#include "measure/twelve_leads.h"
#include "support/testing.h"

static const double two_pi = 6.283185307179586;

static void the_power_is_that_of_the_fourier_sum(void **state)
{
    (void)state;
    myo_error error;
    uint64_t seed = 1;
    float signal[2 * 70];
    for (int samples = 8; samples <= 70; samples += 7) {
        spectrum powers;
        assert_ok(
            spectrum_start(&powers, samples, 2, SPECTRUM_CARDIAC_BAND, 1 + samples % 3, &error));
        double weights[70], mean = 0;
        for (int64_t i = 0; i < samples; i++) {
            signal[2 * i] = (float)test_uniform(&seed, -80, 20);
            signal[2 * i + 1] = NAN;
            weights[i] = 2 * pow(sin(two_pi / 2 * ((double)i + 0.5) / samples), 2) / samples;
            mean += weights[i] * signal[2 * i];
        }
        spectrum_dominant_Hz(&powers, signal, 2, 0);
        assert_near((double)(powers.bins - 1) * powers.bin_Hz, 250, 1e-9);
        for (int64_t k = 0; k < powers.bins; k++) {
            double x = 0, y = 0;
            for (int64_t i = 0; i < samples; i++) {
                const double angle = two_pi * (double)(k * i) * powers.bin_Hz * 0.002;
                x += weights[i] * (signal[2 * i] - mean) * cos(angle);
                y += weights[i] * (signal[2 * i] - mean) * sin(angle);
            }
            assert_near(powers.power[k], 2 * (x * x + y * y), 1e-9);
        }
        spectrum_free(&powers);
    }
}

static void the_stronger_of_two_sines_is_found_between_bins(void **state)
{
    (void)state;
    myo_error error;
    uint64_t seed = 2;
    float signal[256];
    spectrum powers;
    assert_ok(spectrum_start(&powers, COUNT_OF(signal), 4, SPECTRUM_CARDIAC_BAND, 1, &error));
    for (int trial = 0; trial < 200; trial++) {
        const double Hz = test_uniform(&seed, 4, 25), other_Hz = Hz + test_uniform(&seed, 6, 30);
        for (int i = 0; i < COUNT_OF(signal); i++)
            signal[i] = (float)(-60 + sin(two_pi * Hz * 0.004 * i + trial) +
                                0.9 * sin(two_pi * other_Hz * 0.004 * i) +
                                3 * sin(two_pi * 90 * 0.004 * i));
        /* A parabola misses the top of a Hann window's peak by up to 0.016 bins. */
        assert_near(spectrum_dominant_Hz(&powers, signal, 1, 0), Hz, 0.03 * powers.bin_Hz);
    }
    spectrum_free(&powers);
}

static void some_signals_have_no_dominant_frequency(void **state)
{
    (void)state;
    myo_error error;
    float ripple[100], ramp[100], slow[100];
    for (int i = 0; i < 100; i++) {
        ripple[i] = (float)sin(i);
        ramp[i] = (float)i;
        slow[i] = (float)(sin(0.09 * i) + 0.4 * sin(0.36 * i));
    }
    for (int samples = 0; samples <= 100; samples += samples < 7 ? 1 : 93) {
        spectrum powers;
        assert_ok(spectrum_start(&powers, samples, 10, SPECTRUM_CARDIAC_BAND, 4, &error));
        assert_int_equal(isnan(spectrum_dominant_Hz(&powers, ripple, 1, 0)) != 0, samples < 8);
        assert_true(isnan(spectrum_dominant_Hz(&powers, ripple, 1, 2)));
        assert_true(isnan(spectrum_dominant_Hz(&powers, ramp, 1, 0)));
        assert_true(isnan(spectrum_dominant_Hz(&powers, slow, 1, 0)));
        ripple[50] = samples == 100 ? NAN : ripple[50];
        assert_true(isnan(spectrum_dominant_Hz(&powers, ripple, 1, 0)));
        spectrum_free(&powers);
    }
}

static void holed_row(void *seed, int64_t y, int64_t z, bool *is_tissue)
{
    for (int x = 0; x < 37; x++)
        is_tissue[x] = (y + z) % 5 == 0 || test_uniform(seed, 0, 1) < 0.7;
}

static diffusion_tensor turning_tensor(const void *context, int64_t node)
{
    (void)context;
    return diffusion_tensor_of(0.1, 0.03, (double[3]){1, sin(0.01 * (double)node), 0.5});
}

enum { POINTS = 3 };

typedef struct {
    lead_field field;
    double integrals[POINTS];
} field_trial;

static void integrate(const team_member *member, void *context)
{
    field_trial *trial = context;
    (void)lead_field_integrate(&trial->field, member, 0, trial->integrals, NULL);
}

static double plain_integral(const body *nodes, const double *rates, lead_point point)
{
    const double h = nodes->grid.spacing_mm;
    double sum = 0;
    for (int64_t node = 0; node < nodes->count; node++) {
        const grid_node place = body_place_of(nodes, node);
        double r = 0;
        for (int axis = 0; axis < 3; axis++)
            r = hypot(r, ((double)place.at[axis] + 0.5) * h - point.mm[axis]);
        sum += rates[node] * h * h * h / fmax(r, h / 2.38);
    }
    return sum;
}

static void a_ragged_bodys_field_is_the_plain_sum_with_the_same_bits_everywhere(void **state)
{
    (void)state;
    myo_error error;
    uint64_t seed = 4;
    static const lead_point points[POINTS] = {{{30, -4, 2}}, {{1.25, 0.25, 0.25}}, {{5, 3, 7}}};
    body nodes = {0};
    coupling links = {0};
    assert_ok(
        body_build((grid){{37, 13, 11}, 0.5, WALLS_AT_FACES}, holed_row, &seed, &nodes, &error));
    assert_ok(coupling_open(
        &links,
        &(coupling_request){.nodes = &nodes, .tensors = {turning_tensor}, .isa = ISA_GENERIC},
        &error));
    assert_ok(coupling_start(&links, 0.01, &error));
    static double rates[37 * 13 * 11];
    for (int64_t node = 0; node < nodes.count; node++)
        links.V[0][node] = test_uniform(&seed, -80, 20);
    assert_true(coupling_take_in(&links, 0, 0, nodes.count));
    coupling_rates(&links, 0, 0, nodes.count, rates);
    double first[POINTS];
    for (int isa = ISA_GENERIC; isa >= 0; isa--) {
        if (!isa_is_available(isa))
            continue;
        field_trial trial = {0};
        links.request.isa = isa;
        assert_ok(lead_field_start(&trial.field, &links, points, POINTS, &error));
        team_run(1 + ISA_GENERIC - isa, integrate, &trial);
        if (isa == ISA_GENERIC)
            memcpy(first, trial.integrals, sizeof first);
        assert_memory_equal(trial.integrals, first, sizeof first);
        lead_field_free(&trial.field);
    }
    /* Thousands of terms of about 1, each rounded to single precision. */
    for (int i = 0; i < POINTS; i++)
        assert_near(first[i], plain_integral(&nodes, rates, points[i]), 1e-4);
    coupling_close(&links);
    body_free(&nodes);
}

static double along(const double axis[3], const double from[3], const double to[3])
{
    return axis[0] * (to[0] - from[0]) + axis[1] * (to[1] - from[1]) + axis[2] * (to[2] - from[2]);
}

static double apart(const double a[3], const double b[3])
{
    return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

static void any_heart_lies_in_the_chest_as_a_real_one_does(void **state)
{
    (void)state;
    uint64_t seed = 3;
    const body cube = body_of_box((grid){{20, 20, 20}, 1, WALLS_AT_FACES});
    const double zero[3] = {0};
    for (int trial = 0; trial < 50; trial++) {
        double apex[3], base[3], left[3], cross[3];
        for (int i = 0; i < 3; i++) {
            apex[i] = test_uniform(&seed, 0, 20);
            base[i] = 20 - apex[i];
            left[i] = trial % 5 ? test_uniform(&seed, -1, 1) : 0;
        }
        const chest_frame chest = chest_around(&cube, apex, base, left);
        assert_true(along(chest.axes[0], base, apex) > 0); /* to the left, */
        assert_true(along(chest.axes[1], base, apex) < 0); /* forwards */
        assert_true(along(chest.axes[2], base, apex) < 0); /* and down */
        for (int i = 0; i < 3; i++)
            cross[i] = chest.axes[0][(i + 1) % 3] * chest.axes[1][(i + 2) % 3] -
                       chest.axes[0][(i + 2) % 3] * chest.axes[1][(i + 1) % 3];
        assert_near(along(cross, zero, chest.axes[2]), 1, 1e-12); /* not a mirror image */
        lead_point at[STANDARD_ELECTRODES];
        for (int i = 0; i < STANDARD_ELECTRODES; i++) {
            at[i] = chest_electrode(&chest, i);
            assert_true(apart(at[i].mm, chest.centre_mm) > 1.3 * sqrt(300));
        }
        assert_near(apart(at[0].mm, at[1].mm), apart(at[1].mm, at[2].mm), 0.01);
        assert_near(apart(at[0].mm, at[1].mm), apart(at[0].mm, at[2].mm), 0.01);
        /* V1 is over the right ventricle, and V6 beside the left. */
        const double lengthwise = along(left, base, apex) / pow(apart(base, apex), 2);
        for (int i = 0; i < 3; i++)
            left[i] -= lengthwise * (apex[i] - base[i]);
        assert_true(trial % 5 == 0 || along(left, chest.centre_mm, at[3].mm) < 0);
        assert_true(trial % 5 == 0 || along(left, chest.centre_mm, at[8].mm) > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_power_is_that_of_the_fourier_sum),
        cmocka_unit_test(the_stronger_of_two_sines_is_found_between_bins),
        cmocka_unit_test(some_signals_have_no_dominant_frequency),
        cmocka_unit_test(a_ragged_bodys_field_is_the_plain_sum_with_the_same_bits_everywhere),
        cmocka_unit_test(any_heart_lies_in_the_chest_as_a_real_one_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
