/* What is measured as a run goes, and the files that grow with it. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/nearest.h"
#include "sparks/state.h"

static const char *const event_columns[] = {"t_ms", "ryr", "unit", "is_open"};
static const char *const release_columns[RELEASE_COLUMNS + 1] = {
    "t_ms",     "current_pA", "charge_fC", "open_ryrs", "s_jsr_uM",
    "q_jsr_uM", "c_cleft_uM", "c_bulk_uM", "s_bulk_uM", "total_uM_nm3"};
static const char *const probe_columns[1 + PROBE_VALUES + 1] = {
    "t_ms", "c_uM", "s_uM", "b_ATP_uM", "b_CMDN_uM", "b_Fluo_uM", "b_fixed_uM", "dff0"};

static double now_ms(const spark_state *run)
{
    return timeline_ms(&run->plan.time, run->head.step);
}

static myo_status add_row(csv_table *table, const double *values, myo_error *error)
{
    if (!table->path)
        return MYO_OK;
    memcpy(csv_add_row(table), values, sizeof *values * (size_t)table->columns);
    return table->held_rows == CSV_HELD_ROWS ? csv_flush(table, error) : MYO_OK;
}

number_text spark_table_group(int table)
{
    number_text name;
    portable_snprintf(name.text, sizeof name.text, "table_%d", table);
    return name;
}

static myo_status open_table(spark_state *run, int table, const char *folder, archive *from,
                             myo_error *error)
{
    const bool is_of_events = table == TABLE_OF_EVENTS, is_of_release = table == TABLE_OF_RELEASE;
    const int columns = is_of_events    ? COUNT_OF(event_columns)
                        : is_of_release ? RELEASE_COLUMNS
                                        : 1 + PROBE_VALUES;
    file_path path;
    TRY(file_path_printf(&path, error, is_of_events ? "%s/%s.csv" : "%s/traces/%s.csv", folder,
                         is_of_events    ? "ryr_events"
                         : is_of_release ? "release"
                                         : run->plan.probes[table - FIRST_PROBE_TABLE].name));
    if (!from)
        return csv_open(&run->tables[table], path.text,
                        is_of_events    ? event_columns
                        : is_of_release ? release_columns
                                        : probe_columns,
                        columns, error);
    archive_enter(from, spark_table_group(table).text);
    const myo_status status = csv_reopen(&run->tables[table], path.text, columns, from, error);
    archive_leave(from);
    return status;
}

static myo_status open_frames(spark_state *run, const char *folder, bool resumes, myo_error *error)
{
    const spark_plan *plan = &run->plan;
    frame_grid points = {{slice_pixels(plan, 0), 1, slice_pixels(plan, 2)}};
    for (int axis = 0; axis < 3; axis++) {
        points.spacing[axis] =
            (axis == 1 ? plan->box.voxel_nm
                       : spark_box_nm(&plan->box, axis) / (double)points.size[axis]) /
            1000;
        points.origin[axis] =
            axis == 1 ? plan->scan.through_nm[1] / 1000 : points.spacing[axis] / 2;
    }
    TRY((resumes ? frames_reopen : frames_open)(folder, "fields", &points, &run->frames, error));
    for (int64_t step = 0; resumes && step <= run->head.step; step += plan->fields_every)
        TRY(frames_recall(run->frames, timeline_ms(&plan->time, step), error));
    return MYO_OK;
}

myo_status spark_open_files(spark_state *run, const char *folder, archive *from, myo_error *error)
{
    run->has_folder = true;
    if (!ranks_is_first(run->fields.ranks))
        return MYO_OK;
    file_path path;
    TRY(file_path_printf(&path, error, "%s/traces", folder));
    if (!from)
        TRY(file_make_folder(path.text, error));
    for (int table = 0; table < FIRST_PROBE_TABLE + run->plan.probe_count; table++)
        TRY(open_table(run, table, folder, from, error));
    return run->plan.fields_every > 0 ? open_frames(run, folder, from != NULL, error) : MYO_OK;
}

myo_status spark_write_event(spark_state *run, int32_t ryr, myo_error *error)
{
    const double row[COUNT_OF(event_columns)] = {now_ms(run), ryr, run->plan.box.ryrs[ryr].unit,
                                                 ryr_is_open(&run->ryrs[ryr])};
    return add_row(&run->tables[TABLE_OF_EVENTS], row, error);
}

static myo_status sample_release(const spark_state *run, double row[RELEASE_COLUMNS],
                                 myo_error *error)
{
    row[RELEASE_TIME] = now_ms(run);
    row[RELEASE_CURRENT] = run->tally.current_pA;
    row[RELEASE_CHARGE] = run->tally.charge_fC;
    row[RELEASE_OPEN] = run->open_count;
    return survey_box(&run->fields, run->head.step, run->head.threads, row + RELEASE_BOX, error);
}

static myo_status sample_probe(const spark_state *run, int probe, double row[1 + PROBE_VALUES],
                               myo_error *error)
{
    row[0] = now_ms(run);
    return survey_probe(&run->fields, run->head.step, run->head.threads, &run->plan.probes[probe],
                        row + 1, error);
}

static myo_status write_rows(spark_state *run, const double release_row[RELEASE_COLUMNS],
                             myo_error *error)
{
    TRY(add_row(&run->tables[TABLE_OF_RELEASE], release_row, error));
    for (int i = 0; run->has_folder && i < run->plan.probe_count; i++) {
        double row[1 + PROBE_VALUES];
        TRY(sample_probe(run, i, row, error));
        TRY(add_row(&run->tables[FIRST_PROBE_TABLE + i], row, error));
    }
    return MYO_OK;
}

static myo_status sample_if_finite(const spark_state *run, double row[RELEASE_COLUMNS],
                                   myo_error *error)
{
    TRY(sample_release(run, row, error));
    if (isfinite(row[RELEASE_BOX + TOTAL_CALCIUM]))
        return MYO_OK;
    return FAIL(error, MYO_DIVERGED,
                "the run diverged: the calcium stopped being finite before %s ms; try a "
                "smaller dt, such as %g ms, and check the parameters and the source",
                number_exact(now_ms(run)).text, run->plan.time.dt_ms / 2);
}

static myo_status measure_box(spark_state *run, myo_error *error)
{
    const spark_plan *plan = &run->plan;
    spark_tally *tally = &run->tally;
    double row[RELEASE_COLUMNS];
    TRY(sample_if_finite(run, row, error));
    const double *box = row + RELEASE_BOX;
    if (run->head.step == 0)
        tally->first_total = box[TOTAL_CALCIUM];
    const double fed = plan->constants.source_uM * (double)run->head.step * plan->box.voxel_nm *
                       plan->box.voxel_nm * plan->box.voxel_nm;
    tally->greatest_drift =
        fmax(tally->greatest_drift, fabs((box[TOTAL_CALCIUM] - fed) / tally->first_total - 1));
    tally->least_s_jsr_uM = fmin(tally->least_s_jsr_uM, box[MEAN_S_JSR]);
    trace_history_add(&run->history, row[RELEASE_TIME], row + 1);
    /* Until something is released, the latest row is pictured. */
    if (tally->current_pA >= tally->pictured_pA) {
        tally->pictured_pA = tally->current_pA;
        tally->pictured_ms = now_ms(run);
        TRY(slices_take(&run->fields, run->head.step, run->slices, error));
    }
    return write_rows(run, row, error);
}

static myo_status write_frame(spark_state *run, myo_error *error)
{
    static const char *const names[SLICE_SPECIES] = {"c_uM", "s_uM", "b_Fluo_uM"};
    spark_slices *taken = malloc(2 * sizeof *taken);
    myo_status status =
        taken ? slices_take(&run->fields, run->head.step, taken, error) : FAIL_NO_MEMORY(error);
    if (status == MYO_OK && run->frames) {
        frame_array arrays[SLICE_SPECIES];
        for (int i = 0; i < SLICE_SPECIES; i++) {
            slices_draw(&run->plan, taken, SLICE_ALONG, i, taken[1].values[0][i]);
            arrays[i] = (frame_array){names[i], taken[1].values[0][i]};
        }
        status = frames_add(run->frames, now_ms(run), arrays, SLICE_SPECIES, error);
    }
    free(taken);
    return status;
}

myo_status spark_measure(spark_state *run, myo_error *error)
{
    const spark_plan *plan = &run->plan;
    const int64_t step = run->head.step;
    const bool has_row = timeline_is_due(step, plan->traces_every),
               has_line = timeline_is_due(step, plan->scan.every);
    const bool has_frame = run->has_folder && timeline_is_due(step, plan->fields_every);
    const bool is_last = step == run->head.time.steps;
    const double began = clock_seconds();
    if (has_row || has_line || has_frame || is_last)
        TRY(spark_mirror_fetch(run->mirror, error));
    if (has_row)
        TRY(measure_box(run, error));
    else if (is_last)
        TRY(sample_if_finite(run, (double[RELEASE_COLUMNS]){0}, error));
    if (has_line)
        TRY(survey_line(&run->fields, step, run->head.threads, &run->scan, error));
    run->survey_seconds += step > 0 ? clock_seconds() - began : 0;
    return ranks_agree(run->fields.ranks, has_frame ? write_frame(run, error) : MYO_OK, error);
}

static myo_status write_map(const spark_geometry *box, const char *folder, myo_error *error)
{
    file_path path;
    file_draft file;
    TRY(file_path_printf(&path, error, "%s/ryrs.csv", folder));
    TRY(file_begin(&file, path.text, error));
    (void)fputs("ryr,plane,unit,cluster,x_nm,y_nm,z_nm\n", file.stream);
    for (const spark_ryr *ryr = box->ryrs; ryr < box->ryrs + box->ryr_count; ryr++)
        (void)fprintf(file.stream, "%d,%d,%d,%d,%s,%s,%s\n", (int)(ryr - box->ryrs), ryr->plane,
                      ryr->unit, ryr->cluster, number_exact(ryr_position_nm(box, ryr, 0)).text,
                      number_exact(ryr_position_nm(box, ryr, 1)).text,
                      number_exact(ryr_position_nm(box, ryr, 2)).text);
    return file_commit(&file, error);
}

myo_status spark_write_beginning(spark_state *run, const char *folder, myo_error *error)
{
    double row[RELEASE_COLUMNS];
    if (ranks_is_first(run->fields.ranks))
        TRY(write_map(&run->plan.box, folder, error));
    for (int32_t i = 0; i < run->open_count; i++)
        TRY(spark_write_event(run, run->open[i], error));
    TRY(sample_release(run, row, error));
    TRY(write_rows(run, row, error));
    return run->plan.fields_every > 0 ? write_frame(run, error) : MYO_OK;
}

myo_status spark_flush(solver *self, myo_error *error)
{
    spark_state *run = (spark_state *)self;
    for (int table = 0; table < COUNT_OF(run->tables) && run->tables[table].path; table++)
        TRY(csv_flush(&run->tables[table], error));
    return frames_flush(run->frames, error);
}

myo_status spark_read_probe(const solver *self, const char *probe, const char *column,
                            double *value, myo_error *error)
{
    const spark_state *run = (const spark_state *)self;
    const bool is_release = strcmp(probe, "release") == 0;
    const char *const *columns = is_release ? release_columns : probe_columns;
    int index = 0, place = 0;
    while (index < run->plan.probe_count && strcmp(probe, run->plan.probes[index].name) != 0)
        index++;
    while (columns[place] && strcmp(column, columns[place]) != 0)
        place++;
    if (!is_release && index == run->plan.probe_count)
        return FAIL(error, MYO_BAD_INPUT,
                    "the study has no probe %.80s; the whole box is called release", probe);
    if (!columns[place])
        return FAIL(error, MYO_BAD_INPUT, "the traces have no column %.80s; the nearest is %s",
                    column, nearest_among(column, columns).name);
    double row[RELEASE_COLUMNS + PROBE_VALUES];
    TRY(spark_mirror_fetch(run->mirror, error));
    TRY(is_release ? sample_release(run, row, error) : sample_probe(run, index, row, error));
    *value = row[place];
    return MYO_OK;
}
