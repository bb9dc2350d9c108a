/* The content of a tissue report, from made-up results that no built-in model can give. */
#include "support/scratch.h"
#include "tissue/tissue_results.h"

static const char *report_of(scratch *place, const tissue_results *results, const char *file)
{
    myo_error error;
    report *page;
    assert_ok(report_open("Made up", NULL, &page, &error));
    assert_ok(tissue_report(results, page, &error));
    assert_ok(report_write(page, place->folder.text, &error));
    report_close(page);
    return scratch_read(place, file);
}

static void a_plain_model_that_never_stepped_has_only_an_empty_voltage_plot(void **state)
{
    myo_error error;
    trace_history traces;
    assert_ok(trace_history_start(&traces, 1, &error));
    const probe_results probe = {"cell", .activation_ms = NAN, .traces = &traces,
                                 .cells = &(cells){0}};
    const tissue_results results = {
        .single_cell = true,
        .tissue = &(geometry){.has_anatomy = false},
        .grid = {{1, 1, 1}},
        .dt_ms = 0.01,
        .kinds = &(cell_kind){.cells = &(cells){.caution = "Mind the model."}},
        .kind_count = 1,
        .probes = &probe,
        .probe_count = 1,
        .conduction_velocity_cm_per_s = NAN};
    const char *html = report_of(*state, &results, "report.html");
    trace_history_free(&traces);
    assert_int_equal(count_parts(html, "<figure"), 1);
    assert_contains(html, ">No data<");
    assert_contains(html, "No beat was recorded.");
    assert_contains(html, "Mind the model.");
    assert_int_equal(count_parts(html, "Calcium") + count_parts(html, "Currents"), 0);
}

static void each_cut_of_a_slab_passes_through_its_middle(void **state)
{
    /* Only the plane y = 1 is activated, so only the cut in that plane has no gaps. */
    const grid box = {{4, 3, 5}, 0.5};
    double activation_ms[4 * 3 * 5];
    for (int i = 0; i < COUNT_OF(activation_ms); i++)
        activation_ms[i] = grid_node_at(&box, i).at[1] == 1 ? (double)i : NAN;
    const geometry tissue = {body_of_box(box), partition_whole(grid_count(&box))};
    const tissue_results results = {.grid = box,
                                    .tissue = &tissue,
                                    .facts = {&tissue, activation_ms},
                                    .myocytes_per_node = 3288};
    const char *largest = report_of(*state, &results, "figures/activation-xz.svg");
    assert_contains(largest, "Activation map at y = 0.75 mm");
    assert_int_equal(count_parts(largest, "not activated"), 0);
    assert_contains(scratch_read(*state, "figures/activation-xy.svg"), "not activated");
    assert_contains(scratch_read(*state, "figures/activation-yz.svg"), "not activated");

    /* Only a stochastic cell is a poor stand-in for many. */
    assert_int_equal(count_parts(scratch_read(*state, "report.html"), "yocytes"), 0);
}

/* Noise does not compress, so this is the largest report that a movie can make. */
static void a_movie_of_noise_leaves_the_report_under_ten_megabytes(void **state)
{
    enum { SIDE = 256 };
    static double V_mV[SIDE * SIDE];
    static const double activation_ms[SIDE * SIDE];
    const grid box = {{SIDE, SIDE, 1}, 0.2};
    uint64_t seed = 3;
    for (int i = 0; i < COUNT_OF(V_mV); i++)
        V_mV[i] = test_uniform(&seed, -90, 30);
    myo_error error;
    voltage_movie movie;
    assert_ok(movie_start(&movie, &box, NULL, VOLTAGE_IN_MV, 0.5, &error));
    for (int frame = 0; frame < MOVIE_MAX_FRAMES; frame++)
        assert_ok(movie_add(&movie, V_mV, &error));
    const geometry tissue = {body_of_box(box), partition_whole(grid_count(&box))};
    const tissue_results results = {
        .grid = box, .tissue = &tissue, .facts = {&tissue, activation_ms}, .movie = &movie};
    const char *html = report_of(*state, &results, "report.html");
    movie_free(&movie);
    assert_in_range(strlen(html), 3000000, 10000000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_movie_of_noise_leaves_the_report_under_ten_megabytes),
        scratch_test(a_plain_model_that_never_stepped_has_only_an_empty_voltage_plot),
        scratch_test(each_cut_of_a_slab_passes_through_its_middle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
