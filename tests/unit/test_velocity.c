/* Activation maps, and the conduction velocity of maps made from a formula. */
#include "support/testing.h"

#include "measure/activation.h"
#include "measure/velocity.h"

enum { SIDE = 160 };

static const grid sheet = {{SIDE, SIDE, 1}, 0.25};
static const double speed = 0.6;

typedef struct {
    int forced_columns;
    diffusion_tensor D;
} made_up_sheet;

static bool is_in_first_columns(const void *context, int64_t node, double t_ms)
{
    (void)t_ms;
    return node % SIDE < ((const made_up_sheet *)context)->forced_columns;
}

static diffusion_tensor uniform_tensor(const void *context, int64_t node)
{
    (void)node;
    return ((const made_up_sheet *)context)->D;
}

static wave_speeds speeds_of(double (*arrival_ms)(double x_mm, double y_mm), int forced_columns,
                             double D_along, double angle)
{
    static double map[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        const grid_node node = grid_node_at(&sheet, i);
        map[i] = arrival_ms(sheet.spacing_mm * node.at[0], sheet.spacing_mm * node.at[1]);
    }
    const body nodes = body_of_box(sheet);
    const made_up_sheet tissue = {
        forced_columns, diffusion_tensor_of(D_along, 0.1, (double[]){cos(angle), sin(angle), 0})};
    const wave_record wave = {&nodes, map, is_in_first_columns, uniform_tensor, &tissue};
    wave_speeds found;
    myo_error error;
    assert_ok(conduction_velocity(&wave, &found, &error));
    return found;
}

static double velocity_of(double (*arrival_ms)(double x_mm, double y_mm), int forced_columns)
{
    return speeds_of(arrival_ms, forced_columns, 0.1, 0).overall;
}

static double elliptical(double x, double y)
{
    return hypot(x, 3 * y) / speed;
}

static double tilted_ellipse(double x, double y)
{
    return elliptical(0.8 * (x - 20) + 0.6 * (y - 20), 0.8 * (y - 20) - 0.6 * (x - 20));
}

static double oblique(double x, double y)
{
    return (0.6 * x + 0.8 * y) / speed;
}

static double from_the_middle(double x, double y)
{
    return hypot(x - 20, y - 20) / speed;
}

static double colliding(double x, double y)
{
    (void)y;
    return fmin(x, 39.75 - x) / speed;
}

static double blocked(double x, double y)
{
    return x + y < 3 ? x / speed : NAN;
}

static double after_a_wide_stimulus(double x, double y)
{
    (void)y;
    return fmax(x - 30, 0) / speed;
}

static double all_at_once(double x, double y)
{
    return 600 + 0.01 * sin(x * y);
}

static void the_speed_is_found_whatever_the_shape_of_the_front(void **state)
{
    (void)state;
    assert_near(velocity_of(oblique, 0), speed, 1e-12);
    assert_near(velocity_of(colliding, 0), speed, 1e-12);
    assert_near(velocity_of(blocked, 0), speed, 1e-12);
    assert_near(velocity_of(after_a_wide_stimulus, 121), speed, 1e-12);
    /* Central differences err by (h / r)^2, and the middle half of the front has r > 40 h. */
    assert_near(velocity_of(from_the_middle, 0), speed, speed / 1600);
}

static void without_a_travelling_wave_there_is_no_speed(void **state)
{
    (void)state;
    assert_true(isnan(velocity_of(all_at_once, 0)));
    assert_true(isnan(velocity_of(oblique, SIDE)));
}

static void only_the_first_activation_and_its_duration_are_mapped(void **state)
{
    (void)state;
    /* A node that fires twice, one that starts depolarised, and one that never fires. */
    const double V_mV[][3] = {{-80, 10, -60}, {-30, -80, -80}, {10, -20, -1}, {-60, 20, -80},
                              {-80, 20, -80}, {30, 20, -80},   {-90, 20, -80}};
    activation_map map;
    myo_error error;
    const partition whole = partition_whole(3);
    assert_ok(activation_map_start(&map, &whole, V_mV[0], 1, &error));
    for (int step = 1; step < COUNT_OF(V_mV); step++)
        activation_map_update(&map, V_mV[step], 0, 3, step - 1, step);
    assert_near(map.activation_ms[0], 1.75, 0);
    assert_near(map.APD_ms[0], 3.5 - 1.75, 0);
    assert_near(map.activation_ms[1], 2.5, 0);
    assert_true(isnan(map.APD_ms[1]) && isnan(map.activation_ms[2]) && isnan(map.APD_ms[2]));
    assert_int_equal(activation_map_activated(&map), 2);
    activation_map_free(&map);
}

static void an_elliptical_front_gives_the_speeds_along_and_across_the_fibres(void **state)
{
    (void)state;
    /* Differences over 0.25 mm, on a front that is curved most at its long end. */
    const wave_speeds found = speeds_of(elliptical, 0, 0.9, 0);
    assert_near(found.along_fibres, speed, 0.005 * speed);
    assert_near(found.across_fibres, speed / 3, 0.005 * speed / 3);
    const wave_speeds tilted = speeds_of(tilted_ellipse, 0, 0.9, atan2(0.6, 0.8));
    assert_near(tilted.along_fibres, speed, 0.005 * speed);
    assert_near(tilted.across_fibres, speed / 3, 0.005 * speed / 3);
}

static void a_way_that_no_front_went_has_no_speed(void **state)
{
    (void)state;
    assert_near(speeds_of(colliding, 0, 0.9, 0).along_fibres, speed, 1e-12);
    assert_true(isnan(speeds_of(colliding, 0, 0.9, 0).across_fibres));
    assert_near(speeds_of(colliding, 0, 0.01, 0).along_fibres, speed, 1e-12);
    assert_near(speeds_of(colliding, 0, 0.9, M_PI / 2).across_fibres, speed, 1e-12);
    assert_true(isnan(speeds_of(oblique, 0, 0.9, 0).along_fibres));
    assert_true(isnan(speeds_of(from_the_middle, 0, 0.1, 0).along_fibres));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_elliptical_front_gives_the_speeds_along_and_across_the_fibres),
        cmocka_unit_test(a_way_that_no_front_went_has_no_speed),
        cmocka_unit_test(the_speed_is_found_whatever_the_shape_of_the_front),
        cmocka_unit_test(without_a_travelling_wave_there_is_no_speed),
        cmocka_unit_test(only_the_first_activation_and_its_duration_are_mapped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
