/* The summary of a run, and the files that wait for its end. */
#include <stdlib.h>

#include "base/file.h"
#include "sparks/state.h"

enum { MOST_SPARKS_IN_SUMMARY = 1000 };

static const char *const spark_columns[SPARK_COLUMNS] = {
    "unit",           "plane",           "x_nm",      "y_nm",
    "z_nm",           "start_ms",        "fired_ms",  "release_duration_ms",
    "most_ryrs_open", "peak_current_pA", "charge_fC", "amplitude_dff0",
    "fwhm_um",        "time_to_peak_ms", "fdhm_ms"};

void spark_describe_one(const spark_state *run, const unit_release *spark,
                        double row[SPARK_COLUMNS])
{
    const timeline *time = &run->plan.time;
    const release_unit *unit = &run->plan.box.units[spark->unit];
    const spark_look seen = line_scan_measure(&run->scan, spark);
    const double values[SPARK_COLUMNS] = {
        spark->unit,
        unit->plane,
        unit->at_nm[0],
        unit->at_nm[1],
        unit->at_nm[2],
        timeline_ms(time, spark->start_step),
        timeline_ms(time, spark->fired_step),
        spark->open > 0 ? NAN : timeline_ms(time, spark->shut_step - spark->start_step),
        spark->most_open,
        spark->peak_pA,
        spark->charge_fC,
        seen.amplitude,
        seen.width_um,
        seen.time_to_peak_ms,
        seen.duration_ms};
    for (int i = 0; i < SPARK_COLUMNS; i++)
        row[i] = values[i];
}

static void summarise_box(const spark_plan *plan, summary_map out)
{
    const spark_geometry *box = &plan->box;
    summary_text(out, "preset", plan->preset == PRESET_CHAI ? "chai" : "spark");
    summary_text(out, "scheme", plan->scheme == SCHEME_FAST ? "fast" : "uniform");
    const summary_map voxels = summary_add_list(out, "voxels"),
                      computed = summary_add_list(out, "cells"),
                      through = summary_add_list(out, "scan_through_nm");
    for (int axis = 0; axis < 3; axis++) {
        summary_integer(voxels, NULL, box->voxels[axis]);
        summary_integer(computed, NULL, plan->mesh.axes[axis].count);
        summary_number(through, NULL, plan->scan.through_nm[axis]);
    }
    double covered = 0;
    for (int i = 0; i < box->plane_count; i++)
        covered += (double)box->planes[i].covered_sites;
    summary_integer(out, "ryrs", box->ryr_count);
    summary_integer(out, "clusters", box->cluster_count);
    summary_integer(out, "units", box->unit_count);
    summary_number(
        out, "footprint_share",
        covered / (double)(box->plane_count * box->footprint_size[0] * box->footprint_size[1]));
}

static void summarise_sparks(const spark_state *run, const unit_release *sparks, int64_t count,
                             summary_map out)
{
    int64_t units_fired;
    summary_number(out, "wave_speed_um_per_s",
                   releases_wave_speed(&run->plan, sparks, count, &units_fired));
    summary_integer(out, "units_fired", units_fired);
    summary_integer(out, "spark_count", count);
    const summary_map list = summary_add_list(out, "sparks");
    for (int64_t i = 0; i < count && i < MOST_SPARKS_IN_SUMMARY; i++) {
        const summary_map entry = summary_add_map(list, NULL);
        double row[SPARK_COLUMNS];
        spark_describe_one(run, &sparks[i], row);
        for (int k = 0; k < SPARK_COLUMNS; k++)
            if (k == SPARK_UNIT || k == SPARK_PLANE || k == SPARK_OPEN)
                summary_integer(entry, spark_columns[k], (int64_t)row[k]);
            else
                summary_number(entry, spark_columns[k], row[k]);
    }
}

myo_status spark_summarise(const solver *self, double stepping_seconds, summary_map out,
                           myo_error *error)
{
    const spark_state *run = (const spark_state *)self;
    const spark_tally *tally = &run->tally;
    const int64_t *voxels = run->plan.box.voxels;
    int64_t count;
    unit_release *sparks = releases_list_sparks(&run->releases, &count);
    if (!sparks)
        return FAIL_NO_MEMORY(error);
    summarise_box(&run->plan, out);
    summary_number(out, "voxel_steps_per_second",
                   (double)(voxels[0] * voxels[1] * voxels[2]) * (double)self->step /
                       stepping_seconds);
    summary_number(out, "calcium_drift", tally->greatest_drift);
    summary_number(out, "charge_fC", tally->charge_fC);
    summary_number(out, "peak_current_pA", tally->peak_pA);
    summary_number(out, "jsr_nadir",
                   run->plan.box.ryr_count > 0 ? tally->least_s_jsr_uM / run->plan.p.s0 : NAN);
    summary_integer(out, "most_ryrs_open", tally->most_open);
    summary_integer(out, "openings", tally->openings);
    summary_integer(out, "releases", run->releases.begun);
    summarise_sparks(run, sparks, count, out);
    free(sparks);
    return MYO_OK;
}

/* What could not be measured is left empty. */
static myo_status write_table(const spark_state *run, const unit_release *sparks, int64_t count,
                              const char *path, myo_error *error)
{
    file_draft file;
    TRY(file_begin(&file, path, error));
    for (int k = 0; k < SPARK_COLUMNS; k++)
        (void)fprintf(file.stream, "%s%c", spark_columns[k], k + 1 < SPARK_COLUMNS ? ',' : '\n');
    for (int64_t i = 0; i < count; i++) {
        double row[SPARK_COLUMNS];
        spark_describe_one(run, &sparks[i], row);
        for (int k = 0; k < SPARK_COLUMNS; k++)
            (void)fprintf(file.stream, "%s%c", isnan(row[k]) ? "" : number_exact(row[k]).text,
                          k + 1 < SPARK_COLUMNS ? ',' : '\n');
    }
    return file_commit(&file, error);
}

myo_status spark_write_results(solver *self, const char *folder, myo_error *error)
{
    const spark_state *run = (const spark_state *)self;
    if (!ranks_is_first(run->fields.ranks))
        return MYO_OK;
    file_path path;
    int64_t count;
    TRY(file_path_printf(&path, error, "%s/line_scan.tif", folder));
    TRY(line_scan_write(&run->scan, path.text, error));
    TRY(file_path_printf(&path, error, "%s/sparks.csv", folder));
    unit_release *sparks = releases_list_sparks(&run->releases, &count);
    const myo_status status =
        sparks ? write_table(run, sparks, count, path.text, error) : FAIL_NO_MEMORY(error);
    free(sparks);
    return status;
}
