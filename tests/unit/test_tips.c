/* Tips and movies of waves that are given by a formula for their phase. */
#include "support/testing.h"

#include <stdlib.h>

#include "measure/movie.h"
#include "measure/tips.h"

enum { SIDE = 60 };

static const grid sheet = {{SIDE, SIDE, 1}, 0.5};
static const double period_ms = 50, wavelength_mm = 12, every_ms = 2;

typedef double field(double x_mm, double y_mm, double t_ms);

typedef struct {
    double x_mm, y_mm, drift_mm_per_ms;
    int chirality;
} rotor;

static rotor core;

/* A smooth oscillation about -40 mV, which dies away towards a core `r_mm` off. */
static double oscillation(double phase, double r_mm, double t_ms)
{
    return -40 + 45 * tanh(r_mm / 3) * cos(2 * M_PI * t_ms / period_ms - phase);
}

static double spiral(double x, double y, double t_ms)
{
    const double dx = x - core.x_mm - core.drift_mm_per_ms * t_ms, dy = y - core.y_mm;
    const double r = hypot(dx, dy);
    return oscillation(core.chirality * atan2(dy, dx) + 2 * M_PI * r / wavelength_mm, r, t_ms);
}

/* A sharp front and a slow back. */
static double action_potential(double distance_mm, double t_ms)
{
    const double cycles = t_ms / period_ms - distance_mm / wavelength_mm;
    return -84 + 110 * fmax(1 - (cycles - floor(cycles)) / 0.7, 0);
}

static double plane_waves(double x, double y, double t_ms)
{
    return action_potential(0.6 * x + 0.8 * y, t_ms);
}

static double colliding_targets(double x, double y, double t_ms)
{
    return action_potential(fmin(hypot(x - 7, y - 9), hypot(x - 22, y - 18) + 1), t_ms);
}

/* Sixteen rotors, 7.5 mm apart. */
static double lattice(double x, double y, double t_ms)
{
    const double a = cos(M_PI * (x - 0.1) / 7.5), b = cos(M_PI * (y + 0.2) / 7.5);
    return oscillation(atan2(b, a), 9 * hypot(a, b), t_ms);
}

static double brief_spiral(double x, double y, double t_ms)
{
    return t_ms >= 20 && t_ms <= 26 ? spiral(x, y, t_ms) : -84;
}

static double unitless_spiral(double x, double y, double t_ms)
{
    return (spiral(x, y, t_ms) + 84) / 85.7;
}

static double V_mV[SIDE * SIDE * 3];

/* Outside the middle plane the tissue rests. */
static void fill(const grid *box, field *wave, double t_ms)
{
    const grid_plane view = plane_of(box);
    for (int64_t i = 0; i < grid_count(box); i++) {
        const grid_node node = grid_node_at(box, i);
        V_mV[i] = node.at[view.normal] != view.layer
                      ? -84
                      : wave(grid_position_mm(box, node.at[view.axes[0]]),
                             grid_position_mm(box, node.at[view.axes[1]]), t_ms);
    }
}

/* The tracker lasts until the next call. */
static const tip_tracker *track(const grid *box, field *wave, double duration_ms)
{
    static tip_tracker tracker;
    myo_error error;
    tips_free(&tracker);
    fill(box, wave, 0);
    assert_ok(
        tips_start(&tracker, box, NULL, voltage_scale_of(V_mV, grid_count(box)), every_ms, &error));
    for (int look = 0; look * every_ms <= duration_ms; look++) {
        fill(box, wave, look * every_ms);
        assert_ok(tips_add(&tracker, V_mV, &error));
    }
    return &tracker;
}

static void assert_one_tip_at_the_core(const tip_tracker *tracker, double tolerance_mm)
{
    const tip_totals totals = tips_totals(tracker);
    assert_true(totals.at_end == 1 && totals.greatest == 1 && totals.paths == 1);
    assert_int_equal(tracker->point_count, tracker->looks - 1);
    assert_near(totals.longest_life_ms, every_ms * (double)(tracker->looks - 2), 0);
    assert_near(totals.mean, 1 - 1 / (double)tracker->looks, 1e-15);
    for (int64_t i = 0; i < tracker->point_count; i++) {
        const tip_point *point = &tracker->points[i];
        const double moved_mm = core.drift_mm_per_ms * every_ms * (double)point->look;
        assert_true(point->path == 1 && point->at.chirality == core.chirality);
        assert_near(point->at.x_mm, core.x_mm + moved_mm, tolerance_mm);
        assert_near(point->at.y_mm, core.y_mm, tolerance_mm);
    }
}

static void a_spiral_has_one_tip_at_its_core_that_turns_its_way(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 12; trial++) {
        core = (rotor){.chirality = trial % 2 ? 1 : -1};
        /* The first cores lie on a node and on an edge, which triangles share. */
        core.x_mm = trial < 4 ? 10.25 : test_uniform(&seed, 3, 27);
        core.y_mm = trial < 2 ? 10.25 : test_uniform(&seed, 3, 27);
        /* Linear interpolation over half a millimetre: an eighth of the spacing. */
        assert_one_tip_at_the_core(track(&sheet, spiral, 60), 0.06);
    }
}

static void a_drifting_spiral_has_one_path(void **state)
{
    (void)state;
    core = (rotor){5, 15, 0.05, 1};
    /* The isolines of two looks cross off the core by up to the drift over the angular speed. */
    assert_one_tip_at_the_core(track(&sheet, spiral, 300), 0.05 * period_ms / (2 * M_PI) + 0.2);
}

static void a_slab_and_a_voltage_without_a_unit_have_the_same_tip(void **state)
{
    (void)state;
    core = (rotor){9.1, 17.3, 0, -1};
    assert_one_tip_at_the_core(track(&(grid){{3, SIDE, SIDE}, 0.5}, spiral, 30), 0.06);
    assert_one_tip_at_the_core(track(&(grid){{SIDE, 2, SIDE}, 0.5}, spiral, 30), 0.06);
    assert_one_tip_at_the_core(track(&sheet, unitless_spiral, 30), 0.06);
}

static void plane_waves_collisions_and_passing_faults_have_no_tips(void **state)
{
    (void)state;
    core = (rotor){9.1, 17.3, 0, -1};
    assert_int_equal(tips_totals(track(&sheet, plane_waves, 150)).paths, 0);
    assert_int_equal(tips_totals(track(&sheet, colliding_targets, 150)).paths, 0);
    const tip_tracker *brief = track(&sheet, brief_spiral, 60);
    assert_true(brief->births > 0);
    assert_true(tips_totals(brief).greatest == 0 && tips_totals(brief).mean == 0);
}

static void each_rotor_of_a_lattice_keeps_its_own_path(void **state)
{
    (void)state;
    const tip_totals totals = tips_totals(track(&sheet, lattice, 100));
    assert_true(totals.at_end == 16 && totals.greatest == 16 && totals.paths == 16);
}

static void a_long_run_keeps_evenly_spaced_looks_and_exact_totals(void **state)
{
    (void)state;
    enum { LOOKS = TIPS_MAX_POINTS + 1000 };
    const grid square = {{2, 2, 1}, 1};
    const double quarters[7] = {0, -80, -80, 0, 0, -80, -80};
    myo_error error;
    tip_tracker tracker;
    assert_ok(tips_start(&tracker, &square, NULL, VOLTAGE_IN_MV, every_ms, &error));
    for (int look = 0; look < LOOKS; look++) {
        const double *turned = quarters + look % 4;
        assert_ok(
            tips_add(&tracker, (double[]){turned[0], turned[1], turned[3], turned[2]}, &error));
    }
    assert_near(tips_totals(&tracker).longest_life_ms, every_ms * (LOOKS - 2), 0);
    assert_int_equal(tracker.point_count, LOOKS / 2 - 1);
    for (int64_t i = 0; i < tracker.point_count; i++)
        assert_int_equal(tracker.points[i].look, 2 * i + 2);
    tips_free(&tracker);
}

static void a_movie_of_any_length_has_evenly_spaced_frames(void **state)
{
    (void)state;
    enum { LOOKS = 2000 };
    myo_error error;
    voltage_movie movie;
    assert_ok(movie_start(&movie, &(grid){{1, 3, 1}, 1}, NULL, VOLTAGE_IN_MV, 0.5, &error));
    for (int look = 0; look < LOOKS; look++)
        assert_ok(movie_add(&movie, (double[]){-90 + 140.0 * look / LOOKS, NAN, 1e300}, &error));
    assert_true(movie.columns == 3 && movie.rows == 1 && movie.count == 250 && movie.every_ms == 4);
    for (ptrdiff_t frame = 0; frame < movie.count; frame++) {
        assert_near(movie.levels[3 * frame], MOVIE_TOP_LEVEL * 8.0 * (double)frame / LOOKS, 1.0001);
        assert_int_equal(movie.levels[3 * frame + 2], MOVIE_TOP_LEVEL);
    }
    movie_free(&movie);
}

static void a_movie_of_any_tissue_takes_bounded_memory(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int trial = 0; trial < 200; trial++) {
        grid box = {.spacing_mm = 1};
        for (int axis = 0; axis < 3; axis++)
            box.size[axis] = (int64_t)exp(test_uniform(&seed, 0, 12));
        assert_true(movie_bytes(&box) <= 256.0 * 256 * MOVIE_MAX_FRAMES);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spiral_has_one_tip_at_its_core_that_turns_its_way),
        cmocka_unit_test(a_drifting_spiral_has_one_path),
        cmocka_unit_test(a_slab_and_a_voltage_without_a_unit_have_the_same_tip),
        cmocka_unit_test(plane_waves_collisions_and_passing_faults_have_no_tips),
        cmocka_unit_test(each_rotor_of_a_lattice_keeps_its_own_path),
        cmocka_unit_test(a_long_run_keeps_evenly_spaced_looks_and_exact_totals),
        cmocka_unit_test(a_movie_of_any_length_has_evenly_spaced_frames),
        cmocka_unit_test(a_movie_of_any_tissue_takes_bounded_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
