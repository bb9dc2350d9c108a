/* Views of a ball, whose outline, normals and nearest nodes are known; and what else is measured
 * on a body of any shape. */
#include <stdlib.h>

#include "support/testing.h"

#include "grid/vector.h"
#include "measure/frequency.h"
#include "measure/velocity.h"
#include "report/ray.h"

enum { SIDE = 40 };

static const grid box = {{SIDE, SIDE, SIDE}, 0.5};
static const triple centre_mm = {{10, 10, 10}};
static const double radius_mm = 9, cavity_mm = 5;

static void hollow_ball_row(void *context, int64_t y, int64_t z, bool *is_tissue)
{
    (void)context;
    for (int x = 0; x < SIDE; x++) {
        const double mm =
            triple_length(triple_minus(triple_of_node(&box, (grid_node){{x, y, z}}), centre_mm));
        is_tissue[x] = mm < radius_mm && mm > cavity_mm;
    }
}

static body hollow_ball(void)
{
    body ball = {0};
    myo_error error;
    assert_ok(body_build(box, hollow_ball_row, NULL, &ball, &error));
    return ball;
}

static scene_view oblique_view(scene_style style)
{
    scene_view view = {"", {0.6, 0.8, 0}, {-0.48, 0.36, 0.8}, style};
    triple_store(centre_mm, view.cut_mm);
    vector_cross(view.right, view.up, view.cut_normal);
    return view;
}

/* A point of the view, from the ball's centre, and so far towards the viewer. */
static triple point_of(const scene_view *view, double x_mm, double y_mm, double z_mm)
{
    const triple across = triple_plus(centre_mm, x_mm, TRIPLE_OF(view->right));
    return triple_plus(triple_plus(across, y_mm, TRIPLE_OF(view->up)), z_mm,
                       TRIPLE_OF(view->cut_normal));
}

static void rays_meet_a_smooth_ball(void **state)
{
    (void)state;
    body ball = hollow_ball();
    relief form;
    myo_error error;
    assert_ok(relief_make(&ball, &form, &error));
    const scene_view view = oblique_view(SCENE_WHOLE);
    for (int i = 0; i < 500; i++) {
        const double mm = 0.0205 * i;
        ray_hit hit;
        const bool is_hit =
            ray_cast(&form, &view, point_of(&view, mm * cos(i), mm * sin(i), 0).at, &hit);
        if (fabs(mm - radius_mm) > 0.25)
            assert_int_equal(is_hit, mm < radius_mm);
        if (!is_hit)
            continue;
        const triple outward = triple_minus(TRIPLE_OF(hit.at_mm), centre_mm);
        assert_true(fabs(triple_length(outward) - radius_mm) < 0.2);
        assert_true(triple_dot(triple_unit(outward), TRIPLE_OF(hit.normal)) > cos(5 * M_PI / 180));
    }
    relief_free(&form);
    body_free(&ball);
}

/* How far in front of the centre the view meets muscle; NaN if it does not. */
static double expected_height_mm(scene_style style, double off_centre_mm)
{
    const double squared = off_centre_mm * off_centre_mm;
    if (style == SCENE_WHOLE || off_centre_mm > radius_mm)
        return sqrt(radius_mm * radius_mm - squared);
    if (off_centre_mm > cavity_mm)
        return 0;
    return style == SCENE_SLICE ? NAN : -sqrt(cavity_mm * cavity_mm - squared);
}

static void check_pixel(const scene *views, const body *ball, const scene_panel *area, int i, int j)
{
    const scene_view *view = &area->view;
    const triple apart = triple_minus(TRIPLE_OF(area->origin_mm), centre_mm);
    const double x_mm = vector_dot(apart.at, view->right) + i * views->pixel_mm;
    const double y_mm = vector_dot(apart.at, view->up) + j * views->pixel_mm;
    const double mm = hypot(x_mm, y_mm), height_mm = expected_height_mm(view->style, mm);
    if (fabs(mm - radius_mm) < 0.5 || fabs(mm - cavity_mm) < 0.5)
        return;
    const int pixel = j * views->columns + area->first_column + i;
    assert_int_equal(views->lights[pixel].gain == 0, isnan(height_mm) != 0);
    if (isnan(height_mm))
        return;
    triple seen = {{0}};
    const scene_blend *blend = &views->blends[pixel];
    for (int k = 0; k < SCENE_CORNERS; k++)
        seen =
            triple_plus(seen, blend->weights[k] / 65535.0,
                        triple_of_node(&box, body_place_of(ball, views->nodes[blend->entries[k]])));
    assert_true(triple_length(triple_minus(seen, point_of(view, x_mm, y_mm, height_mm))) < 0.7);
}

static void each_pixel_shows_the_nodes_that_lie_under_it(void **state)
{
    (void)state;
    body ball = hollow_ball();
    const scene_request request = {
        &ball,
        {NULL},
        {oblique_view(SCENE_WHOLE), oblique_view(SCENE_OPENED), oblique_view(SCENE_SLICE)},
        3,
        240,
        100};
    relief form;
    scene views;
    myo_error error;
    assert_ok(relief_make(&ball, &form, &error));
    assert_ok(scene_cast(&request, &form, &views, &error));
    assert_int_equal(views.columns, 240);
    assert_in_range(views.node_count, 1000, scene_most_nodes(&request));
    for (int view = 0; view < views.panel_count; view++)
        for (int j = 0; j < views.rows; j++)
            for (int i = 0; i < views.panels[view].columns; i++)
                check_pixel(&views, &ball, &views.panels[view], i, j);

    /* The view is from (0.64, -0.48, 0.6). */
    double column, row;
    assert_true(scene_locate(&views, &ball, 0, (grid_node){{30, 11, 30}}, &column, &row));
    assert_true(fabs(column - 40) < 3 && fabs(row - views.rows / 2.0) < 3);
    assert_false(scene_locate(&views, &ball, 0, (grid_node){{9, 28, 9}}, &column, &row));
    scene_free(&views);
    relief_free(&form);
    body_free(&ball);
}

static bool is_never_forced(const void *context, int64_t node, double t_ms)
{
    (void)context;
    (void)node;
    (void)t_ms;
    return false;
}

/* Orthotropic, with the fibres along x below the middle, and along y above it. */
static diffusion_tensor layered_tensor(const void *ball, int64_t node)
{
    const bool is_low = body_place_of(ball, node).at[2] < SIDE / 2;
    return (diffusion_tensor){{is_low ? 0.4 : 0.1, is_low ? 0.1 : 0.4, 0.05}};
}

static diffusion_tensor parallel_tensor(const void *ball, int64_t node)
{
    (void)node;
    return layered_tensor(ball, 0);
}

static void a_body_has_a_velocity_along_its_fibres_only_if_they_are_parallel(void **state)
{
    (void)state;
    body ball = hollow_ball();
    static double arrival_ms[SIDE * SIDE * SIDE];
    for (int64_t node = 0; node < ball.count; node++)
        arrival_ms[node] = grid_position_mm(&box, body_place_of(&ball, node).at[0]) / 0.6;
    wave_speeds found;
    myo_error error;
    assert_ok(conduction_velocity(
        &(wave_record){&ball, arrival_ms, is_never_forced, layered_tensor, &ball}, &found, &error));
    assert_near(found.overall, 0.6, 1e-9);
    assert_true(isnan(found.along_fibres) && isnan(found.across_fibres));
    assert_ok(conduction_velocity(
        &(wave_record){&ball, arrival_ms, is_never_forced, parallel_tensor, &ball}, &found,
        &error));
    assert_near(found.along_fibres, 0.6, 1e-9);
    body_free(&ball);
}

/* Nodes that beat at 5 and at 8 Hz, and one that rests. */
static frequency_map rhythms_sampled_every(int every_ms, int duration_ms)
{
    static const int64_t nodes[] = {0, 1, 2};
    double V_mV[] = {-85, -85, -85};
    voltage_movie movie;
    activation_map beats;
    frequency_map found;
    myo_error error;
    assert_ok(movie_start_nodes(&movie, nodes, 3, NULL, VOLTAGE_IN_MV, every_ms, &error));
    const partition whole = partition_whole(3);
    assert_ok(activation_map_start(&beats, &whole, V_mV, 1, &error));
    for (int t_ms = 0; t_ms < duration_ms; t_ms++) {
        V_mV[0] = t_ms % 200 < 90 ? 20 : -85;
        V_mV[1] = t_ms % 125 < 70 ? 20 : -85;
        activation_map_update_each(&beats, V_mV, 0, 3, t_ms - 1, t_ms);
        if (t_ms % every_ms == 0)
            assert_ok(movie_add(&movie, V_mV, &error));
    }
    assert_ok(frequency_map_make(&movie, &beats, &found, &error));
    movie_free(&movie);
    activation_map_free(&beats);
    return found;
}

static void frequencies_are_mapped_only_when_the_samples_allow(void **state)
{
    (void)state;
    const frequency_map found = rhythms_sampled_every(6, 2000);
    assert_true(fabsf(found.Hz[0] - 5) < 0.05 && fabsf(found.Hz[1] - 8) < 0.05);
    assert_true(isnan(found.Hz[2]));
    free(found.Hz);
    const frequency_map sparse = rhythms_sampled_every(50, 2000),
                        brief = rhythms_sampled_every(1, 240);
    assert_true(!sparse.Hz && sparse.is_undersampled);
    assert_true(!brief.Hz && !brief.is_undersampled);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rays_meet_a_smooth_ball),
        cmocka_unit_test(each_pixel_shows_the_nodes_that_lie_under_it),
        cmocka_unit_test(a_body_has_a_velocity_along_its_fibres_only_if_they_are_parallel),
        cmocka_unit_test(frequencies_are_mapped_only_when_the_samples_allow)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
