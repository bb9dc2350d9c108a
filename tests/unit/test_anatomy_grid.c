/* Images and meshes on the study's grid, and the ways in which they are refused. */
#include "anatomy/pieces.h"
#include "base/number.h"
#include "support/anatomy_rig.h"

#include "anatomy/fibre_rule.h"

/* Labels from 0 to 3 at random, in bricks of 0.1 x 0.2 x 0.3 mm. */
static triple bricks(triple point, const void *context)
{
    (void)context;
    uint64_t seed = 0;
    for (int axis = 0; axis < 3; axis++)
        seed = 64 * seed + (uint64_t)(int64_t)floor(point.at[axis] / (0.1 * (axis + 1)) + 32);
    return (triple){{(double)(test_bits(&seed) % 4)}};
}

static triple swirl(triple point, const void *signs)
{
    const triple flip = signs ? *(const triple *)signs : (triple){{1, 1, 1}};
    return (triple){
        {flip.at[0] * 2, flip.at[1] * flip.at[0] * point.at[0], flip.at[1] * point.at[1]}};
}

static triple constant(triple point, const void *value)
{
    (void)point;
    return *(const triple *)value;
}

/* The same 8 x 6 x 4 bricks, stored with the axes in any order and direction. */
static image_layout brick_layout(int order, int flips)
{
    image_layout laid = {.unit = "mm"};
    for (int i = 0; i < 3; i++) {
        const int axis = (order + (order < 3 ? i : 3 - i)) % 3, is_flipped = flips >> i & 1;
        const double step = 0.1 * (axis + 1);
        laid.size[i] = 8 - 2 * axis;
        laid.steps[i].at[axis] = is_flipped ? -step : step;
        laid.origin.at[axis] = step * (is_flipped ? laid.size[i] - 0.5 : 0.5);
    }
    return laid;
}

static void the_order_and_direction_of_a_files_axes_change_nothing(void **state)
{
    const char *study = "{file: labels.nrrd, fibres: fibres.nrrd}";
    /* At 0.2 mm every node lies on a face between two voxels. */
    for (int tenths = 1; tenths <= 2; tenths++)
        for (int form = 0; form < 48; form += form ? 5 : 1) {
            save_nrrd(*state, "labels.nrrd", brick_layout(form / 8, form % 8), 1, bricks, NULL);
            save_nrrd(*state, "fibres.nrrd", brick_layout(form % 6, form / 6), 3, swirl, NULL);
            heart_read(*state, study, tenths == 1 ? 0 : 0.2, 1, form ? &other : &heart);
            const read_heart *read = form ? &other : &heart;
            assert_near(read->nodes.grid.spacing_mm, tenths / 10.0, 0);
            assert_int_equal(read->nodes.count, heart.nodes.count);
            FOR_EACH_NODE (walk, &read->nodes) {
                const triple point =
                    triple_plus(heart_point(read, walk.place), 1e-3, (triple){{1, 1, 1}});
                assert_int_equal(read->shape.labels[walk.node], bricks(point, NULL).at[0]);
                assert_near(degrees_between(TRIPLE_OF(read->shape.fibres[walk.node]),
                                            TRIPLE_OF(heart.shape.fibres[walk.node])),
                            0, 0.01);
            }
        }
}

static triple ball(triple point, const void *context)
{
    (void)context;
    return (triple){{triple_length(point) < 4}};
}

static void an_oblique_image_keeps_its_shape_and_turns_its_fibres(void **state)
{
    image_layout laid = {{30, 24, 20}, .unit = "mm"};
    const triple axes[3] = {{{0.6, 0.8, 0}}, {{-0.48, 0.36, 0.8}}, {{0.64, -0.48, 0.6}}};
    for (int i = 0; i < 3; i++) {
        laid.steps[i] = triple_times(9.0 / laid.size[i], axes[i]);
        laid.origin = triple_plus(laid.origin, -(laid.size[i] - 1) / 2.0, laid.steps[i]);
    }
    save_nrrd(*state, "ball.nrrd", laid, 1, ball, NULL);
    save_nrrd(*state, "f.nrrd", laid, 3, constant, &(triple){{0, 5, 0}});
    heart_read(*state, "{file: ball.nrrd, fibres: {file: f.nrrd, axes: index}}", 0.25, 1, &heart);
    assert_near((double)heart.nodes.count / 64, 4 * M_PI * 64 / 3, 5); /* 2 % */
    FOR_EACH_NODE (walk, &heart.nodes) {
        assert_true(triple_length(heart_point(&heart, walk.place)) < 4.35); /* half a diagonal */
        assert_near(triple_dot(TRIPLE_OF(heart.shape.fibres[walk.node]), axes[1]), 1, 1e-6);
    }
    heart_read(*state, "{file: ball.nrrd, fibres: f.nrrd}", 0.5, 1, &heart);
    assert_near(heart.shape.fibres[0][1], 1, 1e-6);
}

static triple x_in_lps(triple point, const void *context)
{
    (void)context;
    return (triple){{-point.at[0]}};
}

static myo_status try_field(const read_heart *of, const scratch *place, const char *yaml,
                            const bool *is_wanted, float *values, myo_error *error)
{
    document *map;
    assert_int_equal(document_parse(yaml, scratch_path(place, "map.yaml").text, &map, NULL),
                     MYO_OK);
    const myo_status status =
        anatomy_read_field(&of->shape, &of->nodes, (team_range){0, of->nodes.count},
                           document_root(map), is_wanted, values, error);
    document_free(map);
    return status;
}

static void companions_and_fields_in_another_space_are_converted(void **state)
{
    image_layout laid = centred_cube(6, 1);
    laid.origin.at[0] = 1;
    save_nrrd(*state, "labels.nrrd", laid, 1, ball, NULL);
    laid.space = "left-posterior-superior", laid.origin.at[0] = -6;
    save_nrrd(*state, "f.nrrd", laid, 3, swirl, &(triple){{-1, -1, 1}});
    save_nrrd(*state, "x.nrrd", laid, 1, x_in_lps, NULL);
    heart_read(*state, "{file: labels.nrrd, fibres: f.nrrd}", 0, 1, &heart);
    float values[216];
    myo_error error;
    assert_ok(try_field(&heart, *state, "file: x.nrrd", NULL, values, &error));
    FOR_EACH_NODE (walk, &heart.nodes) {
        const triple point = heart_point(&heart, walk.place);
        assert_near(values[walk.node], point.at[0], 1e-6);
        assert_near(degrees_between(TRIPLE_OF(heart.shape.fibres[walk.node]), swirl(point, NULL)),
                    0, 1e-3);
    }
}

static void a_field_in_a_box_is_node_for_node_or_in_its_coordinates(void **state)
{
    image_layout laid = centred_cube(2, 1);
    laid.origin = (triple){{0.5, 0.5, 70}}, laid.size[2] = 1, laid.unit = NULL,
    laid.space = "3D-right-handed";
    save_nrrd(*state, "x.nrrd", laid, 1, x_in_lps, NULL);
    float values[12];
    myo_error error;
    read_heart box = {.nodes = body_of_box((grid){{2, 2, 1}, 9})};
    assert_ok(try_field(&box, *state, "file: x.nrrd", NULL, values, &error));
    assert_near(values[3], -1.5, 0);
    box.nodes = body_of_box((grid){{6, 1, 1}, 0.5});
    assert_int_equal(try_field(&box, *state, "file: x.nrrd", NULL, values, &error), MYO_BAD_INPUT);
    assert_contains(error.message, "length_unit: mm");
    const char *in_mm = "{file: x.nrrd, length_unit: mm}";
    assert_int_equal(try_field(&box, *state, in_mm, NULL, values, &error), MYO_BAD_INPUT);
    assert_contains(error.message, "does not cover the tissue");
    assert_ok(try_field(&box, *state, in_mm, (bool[6]){1, 1, 1, 1}, values, &error));
    assert_near(values[1], -0.5, 0);
    assert_near(values[2], -1.5, 0);
}

static void a_field_on_the_labels_grid_takes_the_spacing_given_for_them(void **state)
{
    image_layout laid = centred_cube(2, 1);
    laid.unit = NULL, laid.space = "3D-right-handed";
    save_nrrd(*state, "labels.nrrd", laid, 1, ball, NULL);
    save_nrrd(*state, "x.nrrd", laid, 1, x_in_lps, NULL);
    heart_read(*state, "{file: labels.nrrd, spacing: 4 mm}", 0, 0, &heart);
    float values[8];
    myo_error error;
    assert_ok(try_field(&heart, *state, "file: x.nrrd", NULL, values, &error));
    for (int node = 0; node < 8; node++)
        assert_near(values[node], node % 2 ? -0.5 : 0.5, 0);
}

static triple noise(triple point, const void *share)
{
    uint64_t seed = (uint64_t)(1e6 * (*(const double *)share + 1e3 +
                                      triple_dot(point, (triple){{1, 0.01, 1e-4}})));
    return (triple){{test_uniform(&seed, 0, 1) < *(const double *)share}};
}

static void any_shape_gets_a_depth_and_unit_directions(void **state)
{
    uint64_t seed = 7;
    for (int trial = 0; trial < 60; trial++) {
        image_layout laid = centred_cube(1, 1);
        for (int axis = 0; axis < 3; axis++)
            laid.size[axis] =
                axis == trial % 3 ? 14 : (int)test_uniform(&seed, 1, trial % 2 ? 3 : 12);
        const double share = test_uniform(&seed, 0.4, 1.1);
        save_nrrd(*state, "noise.nrrd", laid, 1, noise, &share);
        heart_read(*state, "noise.nrrd", test_uniform(&seed, 0.6, 1), 2, &heart);
        assert_int_equal(anatomy_need_depth(&heart.shape, &heart.nodes, &heart.part,
                                            document_root(heart.study), &heart.error),
                         MYO_OK);
        for (int64_t node = 0; node < heart.nodes.count; node++) {
            assert_near(heart.shape.depth[node], 0.5, 0.5);
            assert_near(triple_length(triple_cross(TRIPLE_OF(heart.shape.fibres[node]),
                                                   TRIPLE_OF(heart.shape.sheets[node]))),
                        1, 1e-6);
        }
    }
}

static void opposed_fibres_blend_as_lines_and_a_sheet_stays_a_sheet(void **state)
{
    save_text(*state, "two.bbg", "1 1 1 1 1 0 0\n2 1 1 1 -1 -1 0\n1 2 1 1 1 0 0\n");
    heart_read(*state, "{file: two.bbg, spacing: 3 mm}", 1, 1, &heart);
    assert_int_equal(heart.nodes.count, 27);
    assert_int_equal(heart.nodes.grid.size[2], 1);
    /* Twice the angle is that of the weighted sum of (1, 0) and (0, 1). */
    const double shares[] = {0, 0, 1. / 3, 2. / 3, 1, 1};
    for (int x = 0; x < 6; x++)
        assert_near(degrees_between(TRIPLE_OF(heart.shape.fibres[x]), triple_axis(0)),
                    atan2(shares[x], 1 - shares[x]) * 90 / M_PI, 0.01);
}

static const char two_cells_vti[] =
    "<VTKFile type='ImageData' byte_order='LittleEndian'>"
    "<ImageData WholeExtent='0 2 0 1 0 1' Origin='0 0 0' Spacing='2 2 2'>"
    "<Piece Extent='0 2 0 1 0 1'><CellData>"
    "<DataArray type='Float32' Name='depth' format='ascii'>0.25 0.75</DataArray>"
    "<DataArray type='Int32' Name='Labels' format='ascii'>4 7</DataArray>"
    "<DataArray type='Float32' Name='Fibers' NumberOfComponents='3' format='ascii'>0 2 0 0 2 0"
    "</DataArray><DataArray type='Float32' Name='s' NumberOfComponents='3' format='ascii'>"
    "0 1 1 0 1 1</DataArray></CellData></Piece></ImageData></VTKFile>";

static void a_vti_gives_its_arrays_by_their_usual_names(void **state)
{
    save_text(*state, "a.vti", two_cells_vti);
    heart_read(*state, "{file: a.vti, sheets: {array: s}}", 1, 2, &heart);
    assert_int_equal(heart.nodes.count, 4);
    assert_int_equal(heart.shape.labels[3], 7);
    assert_near(heart.shape.depth[1], 0.375, 1e-7);
    assert_near(heart.shape.fibres[2][1], 1, 1e-7);
    assert_near(heart.shape.sheets[2][2], 1, 1e-7);
    heart_read(*state, "{file: a.vti, labels: 7, unit: cm}", 0, 0, &heart);
    assert_int_equal(heart.nodes.count, 1);
    assert_near(heart.shape.corner_mm[0], 20, 1e-9);
}

static void a_vti_with_other_names_gives_its_active_array_and_tells_of_the_rest(void **state)
{
    save_text(
        *state, "a.vti",
        "<VTKFile type='ImageData' byte_order='LittleEndian'>"
        "<ImageData WholeExtent='0 1 0 1 0 1' Spacing='2 2 2'><Piece Extent='0 1 0 1 0 1'>"
        "<PointData><DataArray type='Int8' Name='p' format='ascii'>1 1 1 1 1 1 1 1</DataArray>"
        "</PointData><CellData Scalars='part'>"
        "<DataArray type='Int8' Name='age' format='ascii'>3</DataArray>"
        "<DataArray type='Int8' Name='part' format='ascii'>7</DataArray>"
        "<DataArray type='Int8' Name='f0' NumberOfComponents='3' format='ascii'>0 1 0"
        "</DataArray></CellData></Piece></ImageData></VTKFile>");
    heart_read(*state, "a.vti", 0, 1, &heart);
    assert_int_equal(heart.shape.labels[0], 7);
    assert_contains(document_warning(heart.study, 0), "the active one, part");
    assert_contains(document_warning(heart.study, 1), "fibres: {array: f0}");
    assert_int_equal(heart_try(*state, "{file: a.vti, array: p}", 0, 0, &heart), MYO_BAD_INPUT);
    assert_contains(heart.error.message, "point data and cell data");

    /* As a run writes a mesh that has no tags. */
    save_text(*state, "b.vti",
              "<VTKFile type='ImageData' byte_order='LittleEndian'>"
              "<ImageData WholeExtent='0 2 0 0 0 0' Spacing='2 2 2'><Piece Extent='0 2 0 0 0 0'>"
              "<PointData><DataArray type='Int8' Name='labels' format='ascii'>0 -4 0</DataArray>"
              "<DataArray type='Int8' Name='tissue' format='ascii'>1 1 0</DataArray>"
              "</PointData></Piece></ImageData></VTKFile>");
    heart_read(*state, "b.vti", 0, 0, &heart);
    assert_int_equal(heart.nodes.count, 2);
    assert_int_equal(heart.shape.labels[1], -4);
}

/* Four cubes of 2 mm along x: a hexahedron, two prisms, three pyramids and six tetrahedra, and
 * then one of bath. Point 4 x + 2 y + z is at (x, y, z). */
static void save_mesh(const scratch *place)
{
    text points = {0};
    text_add(&points, "24\n");
    for (int i = 0; i < 24; i++)
        text_printf(&points, "%d %d %d\n", i / 4 * 2000 - 700, i / 2 % 2 * 2000, i % 2 * 2000);
    save_text(place, "m.pts", text_string(&points));
    text_free(&points);
    save_text(place, "m.elem",
              "13\nHx 1 5 7 3 0 2 6 4 1\nPr 4 8 6 5 7 9 2\nPr 8 10 6 9 7 11 2\n"
              "Py 12 13 15 14 8 3\nPy 10 11 15 14 8 3\nPy 9 11 15 13 8 3\n"
              "Tt 12 13 15 19 4\nTt 12 13 17 19 4\nTt 12 14 15 19 4\nTt 12 14 18 19 4\n"
              "Tt 12 16 17 19 4\nTt 12 16 18 19 4\nHx 17 21 23 19 16 18 22 20 5\n");
    save_text(place, "m.lon",
              "1\n0 0 3\n1 0 0\n1 0 0\n1 0 0\n1 0 0\n1 0 0\n0 1 0\n0 1 0\n0 1 0\n0 1 0\n0 1 0\n"
              "0 1 0\n0 0 0\n");
}

static void every_kind_of_element_fills_its_voxels_once(void **state)
{
    save_mesh(*state);
    for (int across = 1; across <= 6; across++) {
        heart_read(*state, across % 2 ? "m" : "m.elem", 2.0 / across, 1, &heart);
        assert_true(body_is_box(&heart.nodes));
        assert_int_equal(heart.nodes.count, 4 * across * across * across);
        FOR_EACH_NODE (walk, &heart.nodes)
            assert_int_equal(heart.shape.labels[walk.node], 1 + walk.place.at[0] / across);
        assert_near(heart.shape.fibres[0][2], 1, 0);
        assert_near(heart.shape.corner_mm[0], -0.7, 1e-12);
        assert_contains(document_warning(heart.study, 0), "left out as bath");
    }
    heart_read(*state, "{file: m.pts, labels: [1, 3]}", 0.5, 0, &heart);
    assert_int_equal(heart.shape.pieces, 2);
    int64_t pieces, largest;
    assert_int_equal(pieces_measure(&heart.nodes, &pieces, &largest, NULL), MYO_OK);
    assert_int_equal(largest, 4 * 4 * 4);
    assert_null(document_warning(heart.study, 0));

    save_text(*state, "s.pts", "5\n0 9 0\n2 9 0\n2 9 2\n0 9 2\n4 9 0\n");
    save_text(*state, "s.elem", "2\nQd 0 1 2 3\nTr 1 4 2\n");
    heart_read(*state, "{file: s, unit: mm}", 0.1, 0, &heart);
    assert_int_equal(heart.nodes.grid.size[1], 1);
    assert_int_equal(heart.nodes.count, 400 + 190); /* those on the slope go to its high side */
}

static void odd_sizes_and_broken_walls_are_warned_of(void **state)
{
    save_text(*state, "u.bbg", "1 1 1 1\n2 1 1 1\n1 1 2 1\n");
    heart_read(*state, "{file: u.bbg, spacing: [10 cm, 10 cm, 1 m]}", 0, 0, &heart);
    assert_contains(document_warning(heart.study, 0), "very large");
    heart_read(*state, "{ventricles: rabbit}", 2.5, 0, &heart);
    assert_true(heart.shape.pieces > 1);
    assert_contains(document_warning(heart.study, 0), "pieces at a spacing of 2.5 mm");
}

static void save_square(const scratch *place, const char *base, const char *fibres)
{
    const char *parts[][2] = {{"pts", "4\n0 0 0\n2000 0 0\n2000 2000 0\n0 2000 0\n"},
                              {"elem", "2\nTr 0 1 2 1\nTr 0 2 3 1\n"},
                              {"lon", fibres}};
    for (int i = 0; i < COUNT_OF(parts); i++) {
        char name[32];
        (void)portable_snprintf(name, sizeof name, "%s.%s", base, parts[i][0]);
        save_text(place, name, parts[i][1]);
    }
}

static void a_study_may_repeat_a_files_lengths_and_is_warned_if_it_changes_them(void **state)
{
    image_layout laid = centred_cube(4, 1);
    save_nrrd(*state, "mm.nrrd", laid, 1, ball, NULL);
    laid.unit = NULL, laid.space = "3D-right-handed";
    save_nrrd(*state, "ones.nrrd", laid, 1, ball, NULL);
    laid.steps[2].at[2] = 0.5;
    save_nrrd(*state, "unequal.nrrd", laid, 1, ball, NULL);
    static const char *const quiet[] = {
        "{file: mm.nrrd, unit: mm}", "{file: mm.nrrd, spacing: 1000 um}",
        "{file: ones.nrrd, spacing: 3 mm}", "{file: unequal.nrrd, spacing: [1 mm, 1 mm, 0.5 mm]}"};
    for (int i = 0; i < COUNT_OF(quiet); i++) {
        heart_read(*state, quiet[i], 0, 0, &heart);
        assert_near(grid_length_mm(&heart.nodes.grid, 0), i == 2 ? 12 : 4, 0);
        assert_null(document_warning(heart.study, 0));
    }
    heart_read(*state, "{file: unequal.nrrd, spacing: 1 mm}", 0, 0, &heart);
    assert_contains(document_warning(heart.study, 0), "voxels are 1 x 1 x 0.5");
}

static void made_up_fibres_lie_within_a_sheet_or_a_strand(void **state)
{
    static const int cases[][5] = {/* the size, then the axes of fibre and sheet */
                                   {3, 5, 1, 0, 1}, {3, 1, 5, 0, 2}, {1, 3, 5, 1, 2},
                                   {1, 1, 5, 2, 0}, {5, 1, 1, 0, 1}, {1, 1, 1, 0, 1}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        image_layout laid = centred_cube(1, 2);
        memcpy(laid.size, cases[i], sizeof laid.size);
        save_nrrd(*state, "flat.nrrd", laid, 1, constant, &(triple){{1}});
        heart_read(*state, "flat.nrrd", 0, 2, &heart);
        assert_contains(document_warning(heart.study, 0), "is flat");
        for (int64_t node = 0; node < heart.nodes.count; node++) {
            assert_near(heart.shape.fibres[node][cases[i][3]], 1, 0);
            assert_near(heart.shape.sheets[node][cases[i][4]], 1, 0);
        }
    }
}

static void bad_anatomy_is_refused_with_its_cause(void **state)
{
    image_layout laid = centred_cube(4, 1);
    save_nrrd(*state, "ok.nrrd", laid, 1, ball, NULL);
    save_nrrd(*state, "empty.nrrd", laid, 1, constant, &(triple){{NAN}});
    save_nrrd(*state, "half.nrrd", laid, 1, constant, &(triple){{0.5}});
    save_nrrd(*state, "minus.nrrd", laid, 1, constant, &(triple){{-1}});
    save_nrrd(*state, "zero.nrrd", laid, 3, constant, &(triple){{0}});
    save_nrrd(*state, "nan.nrrd", laid, 3, constant, &(triple){{1, NAN}});
    save_nrrd(*state, "small.nrrd", centred_cube(3, 1), 3, swirl, NULL);
    save_nrrd(*state, "wide.nrrd", centred_cube(4, 2), 3, swirl, NULL);
    laid.unit = NULL, laid.space = "3D-right-handed";
    save_nrrd(*state, "bare.nrrd", laid, 1, ball, NULL);
    laid.unit = "furlong";
    save_nrrd(*state, "furlongs.nrrd", laid, 1, ball, NULL);
    save_text(*state, "one.bbg", "1 1 1 1\n");
    save_text(*state, "far.bbg", "1 1 1 1\n100 100 100 1\n");
    save_text(*state, "zero.bbg", "5 7 8 1 1 0 0\n6 7 8 1 0 0 0\n");
    save_square(*state, "hole", "1 0 0\n0 0 0\n");
    save_square(*state, "bath", "0 0 0\n0 0 0\n");
    save_text(*state, "a.vti", two_cells_vti);
    save_text(*state, "bent.pts", "3\n0 0 0\n900 0 900\n0 900 0\n");
    save_text(*state, "bent.elem", "1\nTr 0 1 2 6\n");
    save_mesh(*state);
    static const struct {
        const char *yaml, *cause;
        double spacing_mm;
    } cases[] = {
        {"absent.nii", "cannot be read"},
        {"rabbit", "write {ventricles: rabbit}"},
        {"{}", "needs a file"},
        {"bare.nrrd", "unit: mm"},
        {"{file: bare.nrrd, unit: ms}", "unit of length"},
        {"one.bbg", "has no spacing"},
        {"furlongs.nrrd", "unknown (its voxels are 1 x 1 x 1 furlong)"},
        {"{file: ok.nrrd, spacing: 2 mm}", "1 x 1 x 1 mm; to resample it, set tissue.spacing"},
        {"{file: far.bbg, spacing: 1 mm}", "less than a thousandth full", 0.2},
        {"{file: zero.bbg, spacing: 1 mm}", "no length at voxel (6, 7, 8)"},
        {"{file: ok.nrrd, scale: 2}", "has no effect"},
        {"empty.nrrd", "is empty"},
        {"half.nrrd", "whole numbers"},
        {"minus.nrrd", "may mean the outside"},
        {"{file: ok.nrrd, labels: [1, 9]}", "lists 9"},
        {"{file: ok.nrrd, labels: 9}", "lists 9"},
        {"ok.nrrd", "has no node at a spacing of 10 mm", 10},
        {"ok.nrrd", "of memory", 1e-4},
        {"{ventricles: human}", "of memory", 1e-3},
        {"{ventricles: human}", "has no node", 1000},
        {"{file: ok.nrrd, fibres: zero.nrrd}", "fibre of no length at voxel (0, 0, 0)"},
        {"{file: ok.nrrd, fibres: nan.nrrd}", "NaN"},
        {"{file: ok.nrrd, fibres: small.nrrd}", "does not fit"},
        {"{file: ok.nrrd, fibres: wide.nrrd}", "does not fit"},
        {"{file: ok.nrrd, fibres: ok.nrrd}", "with 3 values"},
        {"{file: ok.nrrd, fibres: {endo: 60, epi: -60}}", "with its unit"},
        {"{file: ok.nrrd, sheets: zero.nrrd}", "has no effect"},
        {"{file: ok.nrrd, depth: minus.nrrd}", "from 0 to 1"},
        {"{file: ok.nrrd, apex: [90 mm, 0 mm, 0 mm]}", "far outside"},
        {"{file: ok.nrrd, apex: [0 m, 0 m, 0 m], base: [0 m, 0 m, 0 m]}", "same point"},
        {"{file: a.vti, array: tags}", "Labels with 1"},
        {"{ventricles: rabbit, fibres: zero.nrrd}", "only angles"},
        {"m", "set tissue.spacing"},
        {"{file: m, spacing: 1 mm}", "set tissue.spacing"},
        {"{file: m, labels: 5}", "element 12 has a fibre of no length", 1},
        {"hole", "element 1 has a fibre of no length", 1},
        {"bath", "marks bath", 1},
        {"bent", "(tag 6) is a triangle", 0.1},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const myo_status status = heart_try(*state, cases[i].yaml, cases[i].spacing_mm, 1, &heart);
        assert_contains(heart.error.message, cases[i].cause);
        assert_contains(heart.error.message, "study.yaml:1: anatomy");
        assert_int_equal(status, MYO_BAD_INPUT);
    }
    heart_read(*state, "{file: bath, labels: 1}", 1, 0, &heart);
    assert_int_equal(heart.nodes.count, 4);
    heart_read(*state, "{file: ok.nrrd, unit: cm}", 0, 0, &heart);
    assert_near(grid_length_mm(&heart.nodes.grid, 0), 40, 0);
    assert_contains(document_warning(heart.study, 0), "overrules");
    heart_read(*state, "{file: minus.nrrd, labels: -1}", 0, 0, &heart);
    assert_int_equal(heart.nodes.count, 64);
}

static void a_left_handed_space_gets_the_same_heart(void **state)
{
    (void)state;
    const fibre_rules rules = {{true, 60, -60}, {true, -65, 25}};
    float fibres[2][3], sheets[2][3], depth[2] = {0.2f, 0.2f};
    anatomy wall = {.fibres = fibres, .sheets = sheets, .depth = depth, .space = SPACE_RAS};
    fibre_rules_apply(&rules, (triple){{0.6, 0.8, 0}}, (triple){{0, 0, 1}}, 0, &wall);
    wall.space = SPACE_LAS;
    fibre_rules_apply(&rules, (triple){{-0.6, 0.8, 0}}, (triple){{0, 0, 1}}, 1, &wall);
    for (int axis = 0; axis < 3; axis++) {
        assert_near(fibres[1][axis], (axis == 0 ? -1.0 : 1.0) * fibres[0][axis], 1e-6);
        assert_near(sheets[1][axis], (axis == 0 ? -1.0 : 1.0) * sheets[0][axis], 1e-6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_left_handed_space_gets_the_same_heart),
        scratch_test(the_order_and_direction_of_a_files_axes_change_nothing),
        scratch_test(an_oblique_image_keeps_its_shape_and_turns_its_fibres),
        scratch_test(companions_and_fields_in_another_space_are_converted),
        scratch_test(a_field_in_a_box_is_node_for_node_or_in_its_coordinates),
        scratch_test(a_field_on_the_labels_grid_takes_the_spacing_given_for_them),
        scratch_test(any_shape_gets_a_depth_and_unit_directions),
        scratch_test(opposed_fibres_blend_as_lines_and_a_sheet_stays_a_sheet),
        scratch_test(a_vti_gives_its_arrays_by_their_usual_names),
        scratch_test(a_vti_with_other_names_gives_its_active_array_and_tells_of_the_rest),
        scratch_test(a_study_may_repeat_a_files_lengths_and_is_warned_if_it_changes_them),
        scratch_test(made_up_fibres_lie_within_a_sheet_or_a_strand),
        scratch_test(every_kind_of_element_fills_its_voxels_once),
        scratch_test(odd_sizes_and_broken_walls_are_warned_of),
        scratch_test(bad_anatomy_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, free_hearts);
}
