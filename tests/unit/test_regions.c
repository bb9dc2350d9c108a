/* What `tissue`, `regions` and the places of stimuli make of each node. */
#include "support/scratch.h"

#include "base/number.h"
#include "tissue/stimuli.h"

#define RABBIT "tissue: {anatomy: {ventricles: rabbit}, spacing: 0.75 mm}\n"
#define CABLE "tissue: {nodes: 10, spacing: 1 mm}\n"
#define SHEET "tissue: {nodes: [8, 4]}\n"
#define ORTHOTROPIC "diffusion: {along: 0.4 mm^2/ms, across: 0.2 mm^2/ms, normal: 0.1 mm^2/ms}"

static struct {
    document *doc;
    geometry tissue;
    stimuli trains;
    recording record;
} study;

static geometry *const tissue = &study.tissue;

static int close_study(void **state)
{
    (void)state;
    stimuli_free(&study.trains);
    free(study.record.probes);
    geometry_free(tissue);
    document_free(study.doc);
    memset(&study, 0, sizeof study);
    return 0;
}

static myo_status try_study(const char *yaml, myo_error *error)
{
    close_study(NULL);
    TRY(document_parse(yaml, "s.yaml", &study.doc, error));
    doc_node *root = document_root(study.doc);
    timeline time = timeline_with_step(0.1);
    time.steps = 100;
    TRY(doc_default(root, "stimuli", "[]", error));
    TRY(doc_default(root, "record", "{}", error));
    TRY(geometry_read(doc_find(root, "tissue"), doc_find(root, "regions"), 1, NULL, tissue, error));
    TRY(stimuli_read(doc_find(root, "stimuli"), tissue, false, &time, &study.trains, error));
    return recording_read(root, &(recording_context){tissue, &time}, &study.record, error);
}

PRINTF_LIKE(1, 2) static void open_study(const char *format, ...)
{
    char yaml[2048];
    va_list values;
    va_start(values, format);
    portable_vsnprintf(yaml, sizeof yaml, format, values);
    va_end(values);
    myo_error error;
    assert_ok(try_study(yaml, &error));
}

/* v' D v */
static double diffusivity_along(int64_t node, double x, double y, double z)
{
    const diffusion_tensor D = geometry_tensor_at(tissue, node);
    return (D.diagonal[0] * x * x + D.diagonal[1] * y * y + D.diagonal[2] * z * z +
            2 * (D.cross[0] * x * y + D.cross[1] * x * z + D.cross[2] * y * z)) /
           (x * x + y * y + z * z);
}

static void a_plain_box_has_one_tensor_and_no_arrays_however_large(void **state)
{
    (void)state;
    open_study("tissue: {nodes: [10000, 10000, 10000], fibres: [1, 2, 3],\n"
               "  diffusion: {along: 0.3 mm^2/ms, across: 0.1 mm^2/ms}}\nregions: []\n"
               "stimuli: [{sphere: {centre: [1 m, 1 m, 1 m], radius: 1 m}}]\n"
               "probes: {a: {at: [1.2 mm, 0 mm, 5 m]}}");
    const diffusion_tensor found = geometry_tensor_at(tissue, 12345);
    const diffusion_tensor expected = diffusion_tensor_of(0.3, 0.1, (double[]){1, 2, 3});
    assert_memory_equal(&found, &expected, sizeof found);
    assert_true(geometry_is_uniform(tissue) && geometry_node_bytes(tissue) == 0);
    assert_null(study.trains.list[0].spans);
    assert_string_equal(node_as_indices(study.record.probes[0].node).text, "[2, 0, 9999]");

    myo_error error;
    assert_int_equal(try_study("tissue: {nodes: [10000, 10000, 10000]}\n"
                               "regions: [{nodes: {x: 0}, scar: true}]",
                               &error),
                     MYO_NO_MEMORY);
    assert_contains(error.message, "s.yaml:2: regions needs values for 1,000,000,000,000 nodes");
}

static void an_orthotropic_tensor_has_the_three_diffusivities_on_its_axes(void **state)
{
    (void)state;
    open_study("tissue: {nodes: 2, " ORTHOTROPIC ", fibres: [1, 2, 2], sheets: [3, 3, 0]}");
    assert_near(diffusivity_along(0, 1, 2, 2), 0.4, 1e-15);
    assert_near(diffusivity_along(0, 2, 1, -2), 0.2, 1e-15);
    assert_near(diffusivity_along(0, 2, -2, 1), 0.1, 1e-15);
    open_study("tissue: {nodes: 2, " ORTHOTROPIC ", fibres: [1, 1, 0]}");
    assert_near(diffusivity_along(0, 0, 0, 1), 0.1, 1e-15);

    open_study("tissue: {anatomy: {ventricles: rabbit}, spacing: 1 mm, " ORTHOTROPIC "}");
    for (int64_t node = 0; node < tissue->body.count; node++) {
        const float *f = tissue->anatomy.fibres[node], *s = tissue->anatomy.sheets[node];
        assert_near(diffusivity_along(node, f[0], f[1], f[2]), 0.4, 1e-6);
        assert_near(diffusivity_along(node, s[0], s[1], s[2]), 0.2, 1e-6);
    }
    open_study("tissue: {anatomy: {ventricles: rabbit}, spacing: 1 mm, " ORTHOTROPIC
               ", fibres: [0, 0, 1]}");
    assert_near(diffusivity_along(99, 0, 0, 1), 0.4, 1e-15);
}

static void fibres_turn_evenly_about_the_thinnest_axis(void **state)
{
    (void)state;
    const char *const sizes[] = {"[5, 5, 3]", "[5, 3, 5]", "[3, 5, 5]"};
    for (int i = 0; i < 3; i++) {
        open_study("tissue: {nodes: %s, " ORTHOTROPIC ", fibres: {endo: 90 deg, epi: -90°}}",
                   sizes[i]);
        assert_false(geometry_is_uniform(tissue));
        for (int layer = 0; layer < 3; layer++) {
            const int64_t node = layer * grid_stride(&tissue->body.grid, 2 - i);
            const double c = cos((1 - layer) * M_PI / 3), s = sin((1 - layer) * M_PI / 3);
            const double f[3][3] = {{c, s, 0}, {c, 0, s}, {0, c, s}};
            assert_near(diffusivity_along(node, f[i][0], f[i][1], f[i][2]), 0.4, 1e-7);
            assert_near(diffusivity_along(node, i == 2, i == 1, i == 0), 0.2, 1e-7);
        }
    }
}

static void a_velocity_waits_for_its_diffusivity(void **state)
{
    (void)state;
    open_study("tissue: {nodes: 4, diffusion: {along: 0.55 m/s, across: 0.02 mm^2/ms}}\n"
               "regions: [{nodes: {x: 3}, diffusion: 20 cm/s}]");
    assert_int_equal(tissue->wish_count, 2);
    for (int i = 0; i < 2; i++) {
        assert_near(tissue->wishes[i].cm_per_s, i ? 20 : 55, 1e-12);
        assert_int_equal(tissue->wishes[i].region_index, i - 1);
        *tissue->wishes[i].D_mm2_per_ms = 1 + i;
    }
    assert_near(diffusivity_along(0, 1, 0, 0), 1, 0);
    assert_near(diffusivity_along(0, 0, 1, 0), 0.02, 0);
    assert_near(diffusivity_along(3, 0, 1, 0), 2, 0);
}

/* The reference lays the regions one over the other, from the first to the last. */
static void a_later_region_wins_property_by_property(void **state)
{
    (void)state;
    enum { NODES = 24, REGIONS = 7 };
    for (uint64_t trial = 0, seed = 5; trial < 60; trial++) {
        double D[NODES];
        int cell[NODES] = {0};
        bool is_scar[NODES] = {0}, is_fibrotic[NODES] = {0};
        for (int x = 0; x < NODES; x++)
            D[x] = 0.2;
        text yaml = {0};
        text_printf(&yaml, "tissue: {nodes: %d}\nregions:\n", NODES);
        for (int i = 1; i <= REGIONS; i++) {
            const int low = 1 + (int)(test_bits(&seed) % (NODES - 1));
            const int high = low + (int)(test_bits(&seed) % (uint64_t)(NODES - low));
            const uint64_t bits = test_bits(&seed);
            const int scar = bits & 3, fibrosis = bits >> 2 & 7, diffusion = bits >> 5 & 3;
            const bool has_cell = bits >> 7 & 1;
            text_printf(&yaml, "- {name: r%d, nodes: {x: [%d, %d]}", i, low, high);
            text_add(&yaml, scar > 1 ? "" : scar ? ", scar: true" : ", scar: false");
            if (fibrosis < 2)
                text_printf(&yaml, ", fibrosis: {fraction: %d}", fibrosis);
            if (diffusion < 2)
                text_printf(&yaml,
                            diffusion ? ", diffusion: %d mm^2/ms" : ", diffusion: {scale: %d}", i);
            text_add(&yaml, has_cell ? ", cell: {}}\n" : "}\n");
            for (int x = low; x <= high; x++) {
                is_scar[x] = scar > 1 ? is_scar[x] : scar;
                is_fibrotic[x] = fibrosis > 1 ? is_fibrotic[x] : fibrosis;
                D[x] = diffusion > 1 ? D[x] : diffusion ? i : D[x] * i;
                cell[x] = has_cell ? i : cell[x];
            }
        }
        open_study("%s", text_string(&yaml));
        text_free(&yaml);
        int pieces = 0;
        for (int x = 0; x < NODES; x++) {
            const int matter = is_scar[x] ? MATTER_SCAR : is_fibrotic[x] ? MATTER_FIBROSIS : 0;
            assert_int_equal(tissue->matter ? tissue->matter[x] : 0, matter);
            assert_int_equal(tissue->cell_of ? tissue->cell_of[x] : 0, cell[x]);
            assert_near(diffusivity_along(x, 1, 0, 0), matter ? 0 : D[x], 1e-12 * D[x]);
            pieces += !matter && (x == 0 || is_scar[x - 1] || is_fibrotic[x - 1]);
        }
        assert_int_equal(tissue->muscle_pieces, pieces);
    }
}

static void regions_that_only_change_cells_leave_a_box_uniform(void **state)
{
    (void)state;
    open_study(CABLE "regions: [{depth: [0, 0.25], cell: {}}, {name: all}, {scar: false}]");
    assert_true(geometry_is_uniform(tissue));
    assert_int_equal(tissue->regions[0].node_count, 3);
    assert_int_equal(tissue->regions[1].node_count, 10);
    assert_null(document_warning(study.doc, 0));
}

static void a_place_is_what_its_conditions_have_in_common(void **state)
{
    (void)state;
#define PLACE "label: [1, 3], depth: [0.2, 0.7], sphere: {centre: apex, radius: 12 mm}"
    open_study(RABBIT "regions: [{name: a, " PLACE "}, {fibrosis: {fraction: 0.2}}]\n"
                      "stimuli: [{strength: 3 A/F, " PLACE "}, {strength: 4 A/F, label: 3}]");
    const anatomy *parts = &tissue->anatomy;
    double *current = calloc((size_t)tissue->body.count, sizeof *current);
    assert_non_null(current);
    const team_range on = stimuli_fill(&study.trains, tissue, 0, current);
    int64_t count = 0;
    for (int64_t node = 0; node < tissue->body.count; node++) {
        const grid_node at = body_place_of(&tissue->body, node);
        double squared = 0;
        for (int axis = 0; axis < 3; axis++)
            squared += pow(((double)at.at[axis] + 0.5) * 0.75 - parts->apex_mm[axis], 2);
        const bool is_inside = parts->labels[node] != 2 && squared < 144.00001 &&
                               fabs(parts->depth[node] - 0.45) < 0.250001;
        const bool is_muscle = geometry_is_muscle(tissue, node);
        count += is_inside;
        assert_int_equal(geometry_region_holds(tissue, 0, node), is_inside);
        assert_int_equal(stimulus_excites(study.trains.list, tissue, node), is_inside && is_muscle);
        assert_near(current[node], is_muscle * (3 * is_inside + 4 * (parts->labels[node] == 3)), 0);
        assert_true(current[node] == 0 || (node >= on.begin && node < on.end));
    }
    assert_true(count > 500);
    assert_int_equal(tissue->regions[0].node_count, count);
    free(current);
}

static void the_two_surfaces_are_the_skin_without_the_cut_at_the_base(void **state)
{
    (void)state;
#define SURFACES "regions: [{name: a, surface: endo}, {name: b, surface: epi}]"
    open_study("tissue: {nodes: [5, 3, 6], walls: nodes}\n" SURFACES);
    for (int64_t node = 0; node < 90; node++)
        for (int i = 0; i < 2; i++)
            assert_int_equal(geometry_region_holds(tissue, i, node), node / 5 % 3 == 2 * i);
    open_study("tissue: {anatomy: {ventricles: rabbit}, spacing: 0.5 mm}\n" SURFACES);
    int64_t skin = 0, missed = 0, cut = 0, taken = 0;
    for (int64_t node = 0; node < tissue->body.count; node++) {
        const grid_node at = body_place_of(&tissue->body, node);
        const bool is_top = at.at[2] == tissue->body.grid.size[2] - 1;
        bool is_open = false;
        for (int face = 0; face < (is_top ? 5 : 6); face++) {
            grid_node beside = at;
            beside.at[face / 2] += face % 2 ? 1 : -1;
            is_open |= body_find(&tissue->body, beside) < 0;
        }
        const bool is_held =
            geometry_region_holds(tissue, 0, node) || geometry_region_holds(tissue, 1, node);
        assert_true(is_open || is_top || !is_held);
        skin += is_open;
        missed += is_open && !is_held;
        cut += is_top && !is_open;
        taken += is_top && !is_open && is_held;
    }
    assert_true(missed <= skin / 200 && taken <= cut / 4);
}

static void a_probe_takes_the_nearest_muscle(void **state)
{
    (void)state;
    open_study(RABBIT "regions: [{fibrosis: {fraction: 0.7}}]\nprobes: {tip: {at: apex}}");
    const grid *box = &tissue->body.grid;
    nearest_muscle found;
    assert_int_equal(geometry_nearest_muscle(tissue, tissue->anatomy.apex_mm, &found, NULL),
                     MYO_OK);
    assert_int_equal(study.record.probes[0].index, found.index);
    assert_int_equal(study.record.tips_every, 0);
    for (uint64_t trial = 0, seed = 3; trial < 10; trial++) {
        double point_mm[3], least = INFINITY;
        for (int axis = 0; axis < 3; axis++)
            point_mm[axis] = test_uniform(&seed, -5, grid_length_mm(box, axis) + 5);
        int64_t nearest = -1;
        for (int64_t node = 0; node < tissue->body.count; node++) {
            const grid_node at = body_place_of(&tissue->body, node);
            double squared = 0;
            for (int axis = 0; axis < 3; axis++)
                squared += pow(grid_position_mm(box, at.at[axis]) - point_mm[axis], 2);
            if (geometry_is_muscle(tissue, node) && squared < least) {
                least = squared;
                nearest = node;
            }
        }
        assert_int_equal(geometry_nearest_muscle(tissue, point_mm, &found, NULL), MYO_OK);
        assert_int_equal(found.index, nearest);
        assert_near(found.distance_mm, sqrt(least), 1e-12);
    }
    open_study(CABLE "regions: [{nodes: {x: [3, 6]}, scar: true}]");
    assert_int_equal(study.record.probes[0].index, 7);
}

/* The mean length of the stretches of fibrosis along an axis. */
static double mean_chord_mm(int axis)
{
    const grid *box = &tissue->body.grid;
    double lost = 0, entries = 0;
    for (int64_t node = 0; node < tissue->body.count; node++)
        if (!geometry_is_muscle(tissue, node) && grid_node_at(box, node).at[axis] > 0) {
            lost++;
            entries += geometry_is_muscle(tissue, node - grid_stride(box, axis));
        }
    return lost / entries * box->spacing_mm;
}

static void diffuse_fibrosis_takes_its_fraction_node_by_node(void **state)
{
    (void)state;
    enum { NODES = 40 * 40 * 20 };
#define SLAB "tissue: {nodes: [40, 40, 20], spacing: 1 mm}\nregions: [{fibrosis: {fraction: %s}}]"
    static uint8_t first[NODES];
    open_study(SLAB, "0.2");
    assert_int_equal(tissue->muscle_count, NODES * 4 / 5);
    memcpy(first, tissue->matter, NODES);
    /* Stretches are geometric, with a standard deviation of 0.56; there are 5,000 of them. */
    for (int axis = 0; axis < 3; axis++)
        assert_near(mean_chord_mm(axis), 1 / (1 - 0.2), 5 * 0.56 / sqrt(5000));
    for (int seed = 1; seed <= 2; seed++) {
        open_study(SLAB, seed == 1 ? "0.5, seed: 1" : "0.5, seed: 2");
        double kept = 0;
        for (int node = 0; node < NODES; node++)
            kept += first[node] && tissue->matter[node];
        assert_near(kept / (0.2 * NODES), seed == 1 ? 1 : 0.5, (seed - 1) * 5 * 0.5 / 80);
    }
}

static void patches_have_their_size_and_stay_put_at_another_spacing(void **state)
{
    (void)state;
#define PATCHY "regions: [{fibrosis: {fraction: 0.2, pattern: patchy, size: 2 mm%s}}]"
    static uint8_t coarse[120 * 120];
    open_study("tissue: {nodes: [120, 120], spacing: 0.75 mm}\n" PATCHY, "");
    memcpy(coarse, tissue->matter, sizeof coarse);
    open_study("tissue: {nodes: [360, 360], spacing: 0.25 mm}\n" PATCHY, "");
    assert_int_equal(tissue->muscle_count, 360 * 360 * 4 / 5);
    int differences = 0;
    for (int node = 0; node < 120 * 120; node++)
        differences +=
            coarse[node] != tissue->matter[(node / 120 * 3 + 1) * 360 + node % 120 * 3 + 1];
    assert_true(differences < 120 * 120 / 200);
    /* Some 300 patches, whose widths vary by about half: a standard error of 3 %. */
    assert_near(mean_chord_mm(0), 2, 0.25);
    assert_near(mean_chord_mm(1), 2, 0.25);
    open_study("tissue: {nodes: [200, 400], spacing: 0.5 mm, fibres: [0, 3, 0]}\n" PATCHY,
               ", length: 8 mm");
    assert_near(mean_chord_mm(0), 2, 0.25);
    assert_near(mean_chord_mm(1), 8, 1);
}

static const key_spec conductance = {.type = KEY_NUMBER, .unit = "nS", .range = KEY_POSITIVE};

/* Reads the study's key `g` for a region's cells. */
static myo_status try_field(int region_index, const cell_field **out, myo_error *error)
{
    field_reader *reader = geometry_fields(tissue, region_index);
    return reader->read(reader, doc_find(document_root(study.doc), "g"), &conductance, out, error);
}

static void a_gradient_spans_the_whole_tissue_and_is_summed_up_over_its_cells(void **state)
{
    (void)state;
    myo_error error;
    const cell_field *own, *regional, *again;
    open_study(CABLE "regions: [{nodes: {x: [6, 9]}, cell: {}}, {nodes: {x: 9}, scar: true}]\n"
                     "g: {gradient: x, from: 1 nS, to: 0.01 uS}");
    assert_ok(try_field(-1, &own, &error));
    assert_ok(try_field(0, &regional, &error));
    assert_ok(try_field(-1, &again, &error));
    assert_ptr_equal(own, again);
    for (int x = 0; x < 9; x++)
        assert_near((x < 6 ? own : regional)->values[x], 1 + x, 1e-6);
    assert_true(own->least == 1 && own->greatest == 6 && own->mean == 3.5);
    assert_true(regional->least == 7 && regional->greatest == 9 && regional->mean == 8);

    open_study(CABLE "regions: [{diffusion: {scale: {gradient: x, from: 1, to: 0,\n"
                     "  between: [2.5 mm, 6.5 mm]}}}]");
    for (int x = 0; x < 10; x++)
        assert_near(diffusivity_along(x, 1, 0, 0), 0.05 * fmin(fmax(6 - x, 0), 4), 1e-8);
    assert_string_equal(tissue->fields[0]->name, "diffusion.scale");

    open_study(RABBIT "g: {gradient: depth, from: 1 nS, to: 3 nS}");
    assert_ok(try_field(-1, &own, &error));
    for (int64_t node = 0; node < tissue->body.count; node++)
        assert_near(own->values[node], 1 + 2 * tissue->anatomy.depth[node], 1e-6);
    open_study(RABBIT "g: {gradient: apex-base, from: 1 nS, to: 3 nS}");
    assert_ok(try_field(-1, &own, &error));
    assert_near(own->values[0], 1, 1e-6);
    assert_near(own->values[tissue->body.count - 1], 3, 1e-6);
}

static void an_image_is_converted_and_checked_only_where_it_is_used(void **state)
{
    const file_path path = scratch_path(*state, "g.nrrd");
    const char *image = "NRRD0004\ntype: float\ndimension: 3\nsizes: 4 1 1\nencoding: ascii\n"
                        "space dimension: 3\nspace directions: (1,0,0) (0,1,0) (0,0,1)\n"
                        "space units: \"mm\" \"mm\" \"mm\"\nspace origin: (0.5,0.5,0.5)\n\n"
                        "2 4 -1 nan\n";
    myo_error error;
    const cell_field *field;
    assert_ok(file_write(path.text, image, strlen(image), &error));
#define IMAGE_STUDY CABLE "regions: [{nodes: {x: %s}, cell: {}}]\ng: {file: '%s'%s}"
    open_study(IMAGE_STUDY, "[0, 1]", path.text, ", unit: uS");
    assert_ok(try_field(0, &field, &error));
    assert_true(field->values[0] == 2000 && field->values[1] == 4000 && field->mean == 3000);
    const char *const faults[][3] = {
        {"2", ", unit: nS", "is -1 nS at node [2, 0, 0], which lies at [2.5 mm, 0.5 mm, 0.5 mm]"},
        {"3", ", unit: nS", "voxel (3, 0, 0) is NaN"},
        {"0", "", "lacks the key unit"},
        {"0", ", unit: mV", "g.unit is mV, which cannot be converted to nS"}};
    for (int i = 0; i < COUNT_OF(faults); i++) {
        open_study(IMAGE_STUDY, faults[i][0], path.text, faults[i][1]);
        assert_int_equal(try_field(0, &field, &error), MYO_BAD_INPUT);
        assert_contains(error.message, faults[i][2]);
    }
    close_study(NULL);
}

#define SCALE(field) CABLE "regions: [{diffusion: {scale: {" field "}}}]"
#define FIBROSIS(keys) SHEET "regions: [{fibrosis: {" keys "}}]"

static const char *const refusals[][2] = {
    {"tissue: {spacing: 1 mm}", "lacks the key nodes"},
    {"tissue: {nodes: 3, anatomy: {ventricles: rabbit}}", "nodes cannot stand beside anatomy"},
    {"tissue: {walls: nodes, anatomy: {ventricles: rabbit}}", "which only a box can have"},
    {"tissue: {nodes: 3, diffusion: {along: 1 cm/s}}", "lacks the key across"},
    {"tissue: {nodes: 3, diffusion: -1 cm/s}", "must be positive"},
    {"tissue: {nodes: 3, diffusion: {file: D.nii}}", "its scale can"},
    {"tissue: {nodes: 3, sheets: [0, 1, 0]}", "sheets would have no effect"},
    {"tissue: {nodes: 3, " ORTHOTROPIC ", sheets: [-2, 0, 0]}", "lies along the fibres"},
    {"tissue: {nodes: 3, " ORTHOTROPIC ", fibres: {endo: 60, epi: 0 deg}}", "such as 60 deg"},
    {SHEET "regions: {scar: true}", "it must be a list"},
    {SHEET "regions: [{nodes: {x: 1}}]", ":2: regions.0 would have no effect"},
    {SHEET "regions: [{scar: true}]", "regions leave no muscle"},
    {SHEET "regions: [{name: a, dt: 1 ms}]", "dt needs a cell"},
    {SHEET "regions: [{name: a}, {name: a}]", "regions.1.name is a, as is that of regions.0"},
    {SHEET "regions: [{name: \"a\\nb\"}]", "must be one line"},
    {SHEET "regions: [{name: a, label: 1}]", "a box has no labels"},
    {SHEET "regions: [{name: a, depth: [0, 0.1]}]",
     "nearest depth in the rest of the place is 0.125"},
    {SHEET "regions: [{name: a, depth: [0, 30]}]", "from 0 to 1"},
    {SHEET "regions: [{name: a, surface: epi, nodes: {y: 1}}]", "does not reach it"},
    {SHEET "regions: [{nodes: {x: 1}, scar: true}]\nstimuli: [{nodes: {x: 1}}]",
     "covers no muscle"},
    {CABLE "regions: [{nodes: {x: [0, 2]}, scar: true}]\nprobes: {a: {node: 1}}",
     "which is scar; the nearest muscle is node [3, 0, 0]"},
    {SHEET "probes: {a: {at: apex}}", "which only an anatomy has"},
    {SHEET "probes: {a: {at: [1 cm, 1 mm]}}", "x = 10 mm, outside"},
    {SHEET "probes: {a: {}}", "lacks the key node or at"},
    {SHEET "probes: {a: {node: [0, 0], at: [0 mm, 0 mm]}}", "only one of"},
    {RABBIT "regions: [{name: a, label: [1, 7]}]",
     "is 7, which no node has; the tissue's labels are 1, 2, 3"},
    {RABBIT "regions: [{name: a, label: 2, nodes: {z: 0}}]", "none within the shape"},
    {RABBIT "stimuli: [{sphere: {centre: [0 mm, 0 mm, 0 mm], radius: 1 mm}}]", "only empty space"},
    {RABBIT "stimuli: [{sphere: {centre: tip, radius: 1 mm}}]", "must be apex, base or a point"},
    {RABBIT "probes: {a: {node: [0, 0, 0]}}", "which is empty space; the nearest muscle"},
    {RABBIT "record: {tips_every: 1 ms}", "3D anatomy"},
    {FIBROSIS("fraction: 20"), "from 0 to 1"},
    {FIBROSIS("fraction: 0.2, size: 1 mm"), "needs pattern: patchy"},
    {FIBROSIS("fraction: 0.2, pattern: patchy, length: 11 mm"), "1 to 10 times the size"},
    {SCALE("gradient: y, from: 1, to: 2"), "one node thick"},
    {SCALE("gradient: apex-base, from: 1, to: 2"), "a box has neither"},
    {SCALE("gradient: x, from: -1, to: 2"), "from is -1"},
    {SCALE("gradient: x, from: 1, to: 2, between: [3 mm, 3 mm]"), "must rise"},
    {SCALE("gradient: x, file: a.nii"), "cannot stand beside gradient"},
    {SCALE("file: a.nii, unit: mV"), "must be plain numbers"},
};

static const char *const warnings[][2] = {
    {CABLE "regions: [{nodes: {x: 1}, cell: {}}, {cell: {}}]", "regions.0.cell has no effect"},
    {CABLE "regions: [{nodes: {x: 0}, scar: true}, {nodes: {x: 0}, diffusion: {scale: 2}}]",
     "regions.1.diffusion has no effect"},
    {CABLE "regions: [{nodes: {x: [0, 5]}, scar: true}]\nprobes: {a: {at: [1 mm]}}",
     "is 5.5 mm from the nearest muscle"},
    {FIBROSIS("fraction: 0.001"), "takes no node"},
    {FIBROSIS("fraction: 0.2, pattern: patchy, size: 0.5 mm"), "cannot show"},
};

static void bad_or_doubtful_input_is_told_its_cause(void **state)
{
    (void)state;
    for (int i = 0; i < COUNT_OF(refusals); i++) {
        myo_error error = {"accepted"};
        const myo_status status = try_study(refusals[i][0], &error);
        assert_contains(error.message, refusals[i][1]);
        assert_contains(error.message, "s.yaml:");
        assert_int_equal(status, MYO_BAD_INPUT);
    }
    for (int i = 0; i < COUNT_OF(warnings); i++) {
        open_study("%s", warnings[i][0]);
        assert_contains(document_warning(study.doc, 0), warnings[i][1]);
        assert_null(document_warning(study.doc, 1));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plain_box_has_one_tensor_and_no_arrays_however_large),
        cmocka_unit_test(an_orthotropic_tensor_has_the_three_diffusivities_on_its_axes),
        cmocka_unit_test(fibres_turn_evenly_about_the_thinnest_axis),
        cmocka_unit_test(a_velocity_waits_for_its_diffusivity),
        cmocka_unit_test(a_later_region_wins_property_by_property),
        cmocka_unit_test(regions_that_only_change_cells_leave_a_box_uniform),
        cmocka_unit_test(a_place_is_what_its_conditions_have_in_common),
        cmocka_unit_test(the_two_surfaces_are_the_skin_without_the_cut_at_the_base),
        cmocka_unit_test(a_probe_takes_the_nearest_muscle),
        cmocka_unit_test(diffuse_fibrosis_takes_its_fraction_node_by_node),
        cmocka_unit_test(patches_have_their_size_and_stay_put_at_another_spacing),
        cmocka_unit_test(a_gradient_spans_the_whole_tissue_and_is_summed_up_over_its_cells),
        scratch_test(an_image_is_converted_and_checked_only_where_it_is_used),
        cmocka_unit_test(bad_or_doubtful_input_is_told_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, close_study);
}
