/* The report of a run of sparks. */
#include <stdlib.h>

#include "base/bounds.h"
#include "sparks/state.h"

enum { MOST_TABLE_ROWS = 20, MOST_PLANES_DRAWN = 4 };

typedef struct {
    const spark_state *run;
    report *page;
    unit_release *sparks;
    int64_t count;
} drawing;

static report_axis length_axis(const spark_plan *plan, int axis)
{
    return (report_axis){(const char *[]){"x", "y", "z"}[axis], "µm", 0,
                         spark_box_nm(&plan->box, axis) / 1000};
}

static void add_facts(const drawing *job)
{
    const spark_state *run = job->run;
    int64_t units_fired;
    const double speed = releases_wave_speed(&run->plan, job->sparks, job->count, &units_fired);
    double first[SPARK_COLUMNS];
    report_fact(job->page, "RyRs", NULL, "%s", number_grouped(run->plan.box.ryr_count).text);
    report_fact(job->page, "Sparks", NULL, "%s", number_grouped(job->count).text);
    if (job->count == 1) {
        spark_describe_one(run, job->sparks, first);
        if (isfinite(first[SPARK_AMPLITUDE]))
            report_fact(job->page, "Amplitude", "ΔF/F0", "%.2f", first[SPARK_AMPLITUDE]);
        if (isfinite(first[SPARK_WIDTH]))
            report_fact(job->page, "Width", "µm", "%.2f", first[SPARK_WIDTH]);
    }
    if (isfinite(speed))
        report_fact(job->page, "Wave speed", "µm/s", "%.0f", speed);
    report_fact(job->page, "Peak current", "pA", "%.3g", run->tally.peak_pA);
    report_fact(job->page, "Charge", "fC", "%s",
                report_number(run->tally.charge_fC, report_decimals(run->tally.charge_fC, 3)).text);
}

static myo_status add_line_scan(const drawing *job, myo_error *error)
{
    const line_scan *scan = &job->run->scan;
    const spark_plan *plan = &job->run->plan;
    const int64_t pixels = plan->scan.pixels, count = scan->line_count * pixels;
    const double line_ms = timeline_ms(&plan->time, plan->scan.every),
                 *through_nm = plan->scan.through_nm;
    float *values = calloc((size_t)count, sizeof *values);
    if (!values)
        return FAIL_NO_MEMORY(error);
    for (int64_t i = 0; i < count; i++)
        values[i] = plan->scan.photons > 0
                        ? (float)(line_scan_count(scan, i) / plan->scan.photons - 1)
                        : scan->lines[i];
    char caption[200];
    portable_snprintf(caption, sizeof caption,
                      "Through (%.2f, %.2f, %.2f) µm, %s photon noise. The image is line_scan.tif.",
                      through_nm[0] / 1000, through_nm[1] / 1000, through_nm[2] / 1000,
                      plan->scan.photons > 0 ? "with" : "without");
    report_axis along = length_axis(plan, plan->scan.axis);
    along.high = (double)pixels * plan->scan.pixel_nm / 1000;
    report_add_image(job->page, &(report_image){{"line-scan", "Line scan", caption, REPORT_FULL},
                                                {"Time", "ms", -line_ms / 2,
                                                 ((double)scan->line_count - 0.5) * line_ms},
                                                along,
                                                {"ΔF/F0", .least_span = 0.01},
                                                values,
                                                {scan->line_count, pixels},
                                                {pixels, 1},
                                                REPORT_BLACK_TO_FIRE});
    free(values);
    return MYO_OK;
}

static void add_curve(const drawing *job, report_figure figure, report_axis axis, int column)
{
    const trace_history *history = &job->run->history;
    const report_series line = {NULL, history->count, history->t_ms,
                                .y = trace_history_curve(history, column - 1)};
    report_add_plot(job->page, &(report_plot){figure, {"Time", "ms"}, axis, &line, 1});
}

static void add_release(const drawing *job)
{
    report_section(job->page, "Release");
    add_curve(job,
              (report_figure){"release-current", "Release current",
                              "At the rows of the trace. The peak above is over every step.",
                              REPORT_FULL},
              (report_axis){"Current", "pA"}, RELEASE_CURRENT);
    add_curve(job, (report_figure){"open-ryrs", "Open RyRs", NULL, REPORT_HALF},
              (report_axis){"Open", .whole = true}, RELEASE_OPEN);
    add_curve(
        job,
        (report_figure){"junctional-sr", "Free calcium in the junctional SR", NULL, REPORT_HALF},
        (report_axis){"Mean", "µM", .least_span = 1}, RELEASE_BOX + MEAN_S_JSR);
}

static void add_table(const drawing *job)
{
    static const report_column columns[] = {
        {"Unit"},          {"Fired", "ms"},   {"Release", "ms"},      {"Most open"},
        {"Peak", "pA"},    {"Charge", "fC"},  {"Amplitude", "ΔF/F0"}, {"Width", "µm"},
        {"To peak", "ms"}, {"Duration", "ms"}};
    static const int shown[COUNT_OF(columns)][2] = {
        {SPARK_UNIT, 0}, {SPARK_FIRED, 2},   {SPARK_RELEASE, 1},   {SPARK_OPEN, 0},
        {SPARK_PEAK, 2}, {SPARK_CHARGE, 2},  {SPARK_AMPLITUDE, 2}, {SPARK_WIDTH, 2},
        {SPARK_RISE, 1}, {SPARK_DURATION, 1}}; /* and their decimals */
    report_table(job->page, columns, COUNT_OF(columns));
    for (int64_t i = 0; i < lesser(job->count, MOST_TABLE_ROWS); i++) {
        double row[SPARK_COLUMNS];
        spark_describe_one(job->run, &job->sparks[i], row);
        for (int k = 0; k < COUNT_OF(columns); k++)
            report_number_cell(job->page, row[shown[k][0]], shown[k][1]);
    }
    report_paragraph(
        job->page,
        "%sA unit has fired once %d of its RyRs are open. Width and duration are at half the "
        "amplitude. A dash is what the scan could not see, or what had not ended.",
        job->count > MOST_TABLE_ROWS ? "These are the first; sparks.csv has all. " : "",
        SPARK_LEAST_OPEN);
}

static myo_status add_slices(const drawing *job, myo_error *error)
{
    static const char *const names[SLICE_VIEWS][SLICE_SPECIES] = {
        {"cytosol-along", "sr-along", "dye-along"}, {"cytosol-across", "sr-across", "dye-across"}};
    static const char *const titles[SLICE_VIEWS][SLICE_SPECIES] = {
        {"Cytosol, along the cell", "SR, along the cell", "Dye, along the cell"},
        {"Cytosol, in the Z-plane", "SR, in the Z-plane", "Dye, in the Z-plane"}};
    static const report_axis colours[SLICE_SPECIES] = {{"log₁₀ (Ca / µM)", .least_span = 0.1},
                                                       {"Free Ca", "µM", .least_span = 1},
                                                       {"Bound Ca", "µM", .least_span = 0.1}};
    const spark_plan *plan = &job->run->plan;
    float *pixels = calloc((size_t)SLICE_MOST_CELLS * SLICE_MOST_CELLS, sizeof *pixels);
    if (!pixels)
        return FAIL_NO_MEMORY(error);
    report_section(job->page, "Calcium at %g ms%s", job->run->tally.pictured_ms,
                   job->run->tally.pictured_pA > 0 ? ", when the current was greatest" : "");
    for (int i = 0; i < SLICE_SPECIES; i++)
        for (slice_view view = 0; view < SLICE_VIEWS; view++) {
            const int64_t width = slice_pixels(plan, 0),
                          height = slice_pixels(plan, slice_axis(view));
            slices_draw(plan, job->run->slices, view, i, pixels);
            for (int64_t k = 0; i == 0 && k < width * height; k++)
                pixels[k] = log10f(pixels[k]);
            report_add_image(job->page,
                             &(report_image){{names[view][i], titles[view][i], NULL, REPORT_HALF},
                                             length_axis(plan, 0),
                                             length_axis(plan, slice_axis(view)),
                                             colours[i],
                                             pixels,
                                             {width, height},
                                             {1, width},
                                             i == 1 ? REPORT_BLUE_TO_YELLOW : REPORT_BLACK_TO_FIRE,
                                             .to_scale = true,
                                             .missing = i == 1 ? "no SR" : "no cytosol"});
        }
    free(pixels);
    return MYO_OK;
}

static myo_status add_map(const drawing *job, int index, myo_error *error)
{
    const spark_geometry *box = &job->run->plan.box;
    const spark_plane *plane = &box->planes[index];
    const int64_t *size = box->footprint_size;
    const double pitch_um = plane->sites.pitch_nm / 1000;
    float *sites = calloc((size_t)(size[0] * size[1]), sizeof *sites);
    if (!sites)
        return FAIL_NO_MEMORY(error);
    for (int64_t i = 0; i < size[0] * size[1]; i++)
        sites[i] = plane->footprint[i] ? 0.3f : 0;
    for (const spark_ryr *ryr = box->ryrs + plane->first_ryr; ryr < box->ryrs + plane->end_ryr;
         ryr++)
        sites[ryr->y * size[0] + ryr->x] = 1;
    char name[32], title[80];
    portable_snprintf(name, sizeof name, "ryr-map-%d", index);
    portable_snprintf(title, sizeof title, "Plane %d, at z = %.2f µm", index,
                      (double)plane->layer * box->voxel_nm / 1000);
    report_add_image(job->page, &(report_image){{name, title, NULL, REPORT_HALF},
                                                {"x", "µm", 0, (double)size[0] * pitch_um},
                                                {"y", "µm", 0, (double)size[1] * pitch_um},
                                                {"Site", NULL, 0, 1},
                                                sites,
                                                {size[0], size[1]},
                                                {1, size[0]},
                                                REPORT_BLUE_TO_YELLOW,
                                                .to_scale = true,
                                                .keep_peaks = true,
                                                .without_bar = true});
    free(sites);
    return MYO_OK;
}

static myo_status add_all(const drawing *job, myo_error *error)
{
    const spark_geometry *box = &job->run->plan.box;
    add_facts(job);
    report_section(job->page, "Through the microscope");
    TRY(add_line_scan(job, error));
    if (job->count > 0)
        add_table(job);
    if (box->ryr_count > 0)
        add_release(job);
    TRY(add_slices(job, error));
    if (box->ryr_count == 0)
        return MYO_OK;
    report_section(job->page, "The RyRs");
    report_paragraph(job->page, "RyRs are yellow, and the junctional SR around them is blue. "
                                "ryrs.csv lists them all.");
    for (int i = 0; i < lesser(box->plane_count, MOST_PLANES_DRAWN); i++)
        TRY(add_map(job, i, error));
    report_paragraph(job->page, "This model's sparks are about half as wide as real ones, and rise "
                                "somewhat fast. Its gating was tuned with voxels of 30 nm.");
    return MYO_OK;
}

myo_status spark_report(const solver *self, report *page, myo_error *error)
{
    drawing job = {(const spark_state *)self, page};
    job.sparks = releases_list_sparks(&job.run->releases, &job.count);
    const myo_status status = job.sparks ? add_all(&job, error) : FAIL_NO_MEMORY(error);
    free(job.sparks);
    return status;
}
