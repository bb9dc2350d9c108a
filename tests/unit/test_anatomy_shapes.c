/* The built-in ventricles, and the axis, depth and fibres that are found from a shape. */
#include <limits.h>

#include "support/anatomy_rig.h"

static void need_depth(read_heart *of)
{
    myo_error error;
    assert_ok(
        anatomy_need_depth(&of->shape, &of->nodes, &of->part, document_root(of->study), &error));
}

static double helix_degrees(triple fibre, triple outward, triple upward)
{
    const triple up = triple_across(upward, outward);
    return atan(triple_dot(fibre, up) / triple_dot(fibre, triple_cross(up, outward))) * 180 / M_PI;
}

static void the_built_in_hearts_have_real_sizes(void **state)
{
    heart_read(*state, "{ventricles: rabbit}", 0.5, 0, &heart);
    assert_near((double)heart.nodes.count * 0.125e-3, 6.5, 0.5);
    assert_near(grid_length_mm(&heart.nodes.grid, 2), 30, 3);
    assert_int_equal(heart.shape.pieces, 1);
    assert_null(heart.shape.fibres);
    heart_read(*state, "{ventricles: rabbit, scale: 2}", 1, 0, &other);
    assert_int_equal(other.nodes.count, heart.nodes.count);
    assert_near(other.shape.apex_mm[0], 2 * heart.shape.apex_mm[0], 1e-9);
    heart_read(*state, "{ventricles: human}", 2, 0, &heart);
    assert_near((double)heart.nodes.count * 8e-3, 170, 20);
    assert_int_equal(heart.shape.pieces, 1);
}

static void built_in_fibres_turn_through_the_left_wall(void **state)
{
    heart_read(*state, "{ventricles: rabbit, fibres: {endo: 70 deg, epi: -50 deg}}", 0.5, 2,
               &heart);
    int checked = 0;
    FOR_EACH_NODE (walk, &heart.nodes) {
        const triple fibre = TRIPLE_OF(heart.shape.fibres[walk.node]);
        const triple sheet = TRIPLE_OF(heart.shape.sheets[walk.node]);
        assert_near(triple_length(fibre), 1, 1e-6);
        assert_near(triple_length(triple_cross(fibre, sheet)), 1, 1e-6);
        /* At the equator the wall lies between circles of 7 and 11.5 mm. */
        const triple from_axis = triple_minus(triple_of_node(&heart.nodes.grid, walk.place),
                                              TRIPLE_OF(heart.shape.base_mm));
        if (fabs(from_axis.at[2] + 6) > 0.3 || from_axis.at[0] < 0)
            continue;
        const double depth = (hypot(from_axis.at[0], from_axis.at[1]) - 7) / 4.5;
        const triple outward = triple_across(from_axis, triple_axis(2));
        assert_int_equal(heart.shape.labels[walk.node], 1);
        assert_near(heart.shape.depth[walk.node], depth, 0.01);
        assert_near(helix_degrees(fibre, outward, triple_axis(2)), 70 - 120 * depth, 1);
        assert_near(degrees_between(sheet, outward), fabs(-65 + 90 * depth), 1);
        checked++;
    }
    assert_true(checked > 500);
}

/* A cylinder between radii of 5 and 9 mm, 7 mm long and open at the top, on a hemisphere. */
static triple from_core(triple point, triple upward)
{
    const double height = triple_dot(point, upward);
    return triple_plus(point, -fmax(height, 0), upward);
}

static triple cup(triple point, const void *upward)
{
    const triple up = *(const triple *)upward;
    const double radius = triple_length(from_core(point, up));
    return (triple){{radius > 5 && radius < 9 && triple_dot(point, up) < 7}};
}

static void a_thick_cup_at_any_slant_has_its_exact_depth_and_fibres(void **state)
{
    uint64_t seed = 4;
    for (int trial = 0; trial < 4; trial++) {
        const triple upward = trial ? random_direction(&seed) : triple_axis(2);
        save_nrrd(*state, "cup.nrrd", centred_cube(48, 0.5), 1, cup, &upward);
        heart_read(*state, "cup.nrrd", 0, 1, &heart);
        const triple corner = TRIPLE_OF(heart.shape.corner_mm);
        const triple apex = triple_plus(corner, 1, TRIPLE_OF(heart.shape.apex_mm));
        const triple base = triple_plus(corner, 1, TRIPLE_OF(heart.shape.base_mm));
        double depth_error = 0, fibre_error = 0;
        FOR_EACH_NODE (walk, &heart.nodes) {
            const triple out = from_core(heart_point(&heart, walk.place), upward);
            const double depth = (triple_length(out) - 5) / 4, angle = (1 - 2 * depth) * M_PI / 3;
            const triple up = triple_across(upward, triple_unit(out));
            const triple fibre = triple_plus(triple_times(sin(angle), up), cos(angle),
                                             triple_cross(up, triple_unit(out)));
            depth_error += fabs(heart.shape.depth[walk.node] - depth);
            fibre_error += degrees_between(TRIPLE_OF(heart.shape.fibres[walk.node]), fibre);
        }
        /* The surfaces are known to half a voxel, which is 0.06 of the wall, or 7.5 degrees. */
        assert_near(depth_error / (double)heart.nodes.count, 0, 0.03);
        assert_near(fibre_error / (double)heart.nodes.count, 0, 6);
        assert_near(triple_length(triple_plus(apex, 9, upward)), 0, 1);
        assert_near(triple_length(triple_plus(base, -7, upward)), 0, 1);
        assert_near(triple_length(TRIPLE_OF(heart.shape.to_left)), 0, 0);
    }
}

static triple tube(triple point, const void *upward)
{
    const triple up = *(const triple *)upward;
    const double radius = triple_length(triple_cross(point, up));
    return (triple){{radius > 5 && radius < 9 && fabs(triple_dot(point, up)) < 5}};
}

static triple hollow_ball(triple point, const void *context)
{
    (void)context;
    return (triple){{triple_length(point) > 5 && triple_length(point) < 9}};
}

static void rings_tubes_and_closed_shells_have_a_radial_depth(void **state)
{
    const triple upward = triple_axis(2);
    for (int form = 0; form < 3; form++) {
        image_layout laid = centred_cube(38, 0.5);
        if (form == 0)
            laid.size[2] = 1, laid.origin.at[2] = 0;
        save_nrrd(*state, "shell.nrrd", laid, 1, form < 2 ? tube : hollow_ball, &upward);
        heart_read(*state, "shell.nrrd", 0, 0, &heart);
        need_depth(&heart);
        FOR_EACH_NODE (walk, &heart.nodes) {
            const triple point = heart_point(&heart, walk.place);
            const double radius = triple_length(form < 2 ? triple_cross(point, upward) : point);
            assert_near(heart.shape.depth[walk.node], (radius - 5) / 4, 0.125); /* a voxel */
        }
    }
}

static triple slab(triple point, const void *normal)
{
    return (triple){{fabs(triple_dot(point, *(const triple *)normal)) < 2 &&
                     triple_length(triple_cross(point, *(const triple *)normal)) < 8}};
}

static void a_slab_has_its_depth_across_its_thinnest_direction(void **state)
{
    const triple normal = triple_unit((triple){{0.3, 1, -0.4}});
    save_nrrd(*state, "slab.nrrd", centred_cube(36, 0.5), 1, slab, &normal);
    heart_read(*state, "slab.nrrd", 0, 1, &heart);
    assert_contains(document_warning(heart.study, 0), "neither fibres nor a cavity");
    double sum = 0;
    FOR_EACH_NODE (walk, &heart.nodes)
        sum += fabs(heart.shape.depth[walk.node] -
                    (triple_dot(heart_point(&heart, walk.place), normal) + 2) / 4);
    assert_near(sum / (double)heart.nodes.count, 0, 0.06);

    anatomy_free(&heart.shape);
    const body box = body_of_box((grid){{9, 4, 1}, 0.5});
    const partition whole = partition_whole(box.count);
    assert_int_equal(anatomy_need_depth(&heart.shape, &box, &whole, NULL, NULL), MYO_OK);
    FOR_EACH_NODE (walk, &box)
        assert_near(heart.shape.depth[walk.node], ((double)walk.place.at[1] + 0.5) / 4, 1e-7);
}

/* The built-in heart in `other`, about its middle, along the given axes. */
static int64_t node_of_turned(triple point, const triple *axes)
{
    grid_node place;
    for (int i = 0; i < 3; i++)
        place.at[i] = (int64_t)floor(triple_dot(point, axes[i]) / other.nodes.grid.spacing_mm +
                                     (double)other.nodes.grid.size[i] / 2);
    return body_find(&other.nodes, place);
}

static triple turned_heart(triple point, const void *axes)
{
    return (triple){{node_of_turned(point, axes) >= 0}};
}

static void two_ventricles_at_any_slant_are_told_apart(void **state)
{
    heart_read(*state, "{ventricles: rabbit}", 0.3, 0, &other);
    uint64_t seed = 11;
    for (int trial = 0; trial < 3; trial++) {
        triple axes[3] = {random_direction(&seed)};
        axes[1] = triple_across(random_direction(&seed), axes[0]);
        axes[2] = triple_cross(axes[0], axes[1]);
        save_nrrd(*state, "pair.nrrd", centred_cube(70, 0.6), 1, turned_heart, axes);
        heart_read(*state, "pair.nrrd", 0, 0, &heart);
        need_depth(&heart);
        const triple upward =
            triple_minus(TRIPLE_OF(heart.shape.base_mm), TRIPLE_OF(heart.shape.apex_mm));
        double sum = 0;
        FOR_EACH_NODE (walk, &heart.nodes) {
            const int64_t twin = node_of_turned(heart_point(&heart, walk.place), axes);
            sum += twin < 0 ? 0 : fabsf(heart.shape.depth[walk.node] - other.shape.depth[twin]);
        }
        assert_true(triple_dot(triple_unit(upward), axes[2]) > cos(5 * M_PI / 180));
        assert_true(triple_dot(TRIPLE_OF(heart.shape.to_left), axes[0]) > cos(10 * M_PI / 180));
        assert_near(sum / (double)heart.nodes.count, 0, 0.05);
    }
}

static void the_rabbit_is_refined_exactly_and_the_rule_is_near_its_fibres(void **state)
{
    file_path path, yaml;
    const int tests_folder = (int)(sizeof __FILE__ - sizeof "unit/test_anatomy_shapes.c");
    (void)file_path_printf(&path, NULL, "%.*s../../shared/data/geometry/rabbit3.bbg", tests_folder,
                           __FILE__);
    char whole[PATH_MAX];
    if (!realpath(path.text, whole))
        skip();
    (void)file_path_printf(&yaml, NULL, "{file: '%s', spacing: 0.75 mm}", whole);
    heart_read(*state, yaml.text, 0.25, 0, &heart);
    assert_int_equal(heart.nodes.count, 27 * 17456);
    heart_read(*state, yaml.text, 0, 1, &heart);
    assert_int_equal(heart.nodes.count, 17456);
    assert_int_equal(heart.shape.pieces, 1);
    (void)file_path_printf(
        &yaml, NULL, "{file: '%s', spacing: 0.75 mm, fibres: {endo: 60 deg, epi: -60 deg}}", whole);
    heart_read(*state, yaml.text, 0, 1, &other);
    double sum = 0, count = 0;
    for (int64_t node = 0; node < heart.nodes.count; node++)
        if (heart.shape.labels[node] == 1)
            count++, sum += degrees_between(TRIPLE_OF(heart.shape.fibres[node]),
                                            TRIPLE_OF(other.shape.fibres[node]));
    assert_near(count, 15163, 0);
    /* Directions drawn at random would differ by 57 degrees, which is one radian. */
    assert_near(sum / count, 23, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(the_built_in_hearts_have_real_sizes),
        scratch_test(built_in_fibres_turn_through_the_left_wall),
        scratch_test(a_thick_cup_at_any_slant_has_its_exact_depth_and_fibres),
        scratch_test(rings_tubes_and_closed_shells_have_a_radial_depth),
        scratch_test(a_slab_has_its_depth_across_its_thinnest_direction),
        scratch_test(two_ventricles_at_any_slant_are_told_apart),
        scratch_test(the_rabbit_is_refined_exactly_and_the_rule_is_near_its_fibres),
    };
    return cmocka_run_group_tests(tests, NULL, free_hearts);
}
