/* A run in a checkpoint. A field is a table with a row for each row of cells, layer by layer. */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "formats/archive_records.h"
#include "measure/saving.h"
#include "sparks/state.h"

static const record_column ryr_columns[] = {
    {RECORD_MEMBER(ryr_state, activation_budget)},
    {RECORD_MEMBER(ryr_state, inactivation_budget)},
    {RECORD_MEMBER(ryr_state, activation_draws), 0, RECORD_MAX_WHOLE},
    {RECORD_MEMBER(ryr_state, inactivation_draws), 0, RECORD_MAX_WHOLE},
    {RECORD_MEMBER(ryr_state, is_active), 0, 1},
    {RECORD_MEMBER(ryr_state, is_inactivated), 0, 1}};

static const record_column tally_columns[] = {
    {RECORD_MEMBER(spark_tally, current_pA)},
    {RECORD_MEMBER(spark_tally, recent_fC)},
    {RECORD_MEMBER(spark_tally, charge_fC)},
    {RECORD_MEMBER(spark_tally, peak_pA)},
    {RECORD_MEMBER(spark_tally, first_total)},
    {RECORD_MEMBER(spark_tally, greatest_drift)},
    {RECORD_MEMBER(spark_tally, least_s_jsr_uM)},
    {RECORD_MEMBER(spark_tally, pictured_pA)},
    {RECORD_MEMBER(spark_tally, pictured_ms)},
    {RECORD_MEMBER(spark_tally, openings), 0, RECORD_MAX_WHOLE},
    {RECORD_MEMBER(spark_tally, most_open), 0, INT32_MAX}};

/* Of the cells, their types and the RyRs' places. */
static uint64_t digest_of(const spark_plan *plan)
{
    const spark_geometry *box = &plan->box;
    uint64_t sum = hash_bits(hash_double(0, box->voxel_nm),
                             (uint64_t)(box->store_layers << 32 | box->cleft_layers));
    sum = hash_bits(sum, (uint64_t)box->site_voxels);
    for (const mesh_axis *axis = plan->mesh.axes; axis < plan->mesh.axes + 3; axis++)
        for (int64_t i = 0; i <= axis->count; i++)
            sum = hash_bits(sum, (uint64_t)axis->faces[i]);
    for (const spark_plane *plane = box->planes; plane < box->planes + box->plane_count; plane++)
        sum = hash_bits(hash_bits(sum, (uint64_t)plane->layer), (uint64_t)plane->covered_sites);
    for (const spark_ryr *ryr = box->ryrs; ryr < box->ryrs + box->ryr_count; ryr++)
        sum =
            hash_bits(sum, (uint64_t)ryr->plane << 40 | (uint64_t)ryr->y << 20 | (uint64_t)ryr->x);
    return sum;
}

typedef struct {
    const spark_state *run;
    archive *file;
} transfer;

/* Through `packed`, as the file has no padding. Returns whether all values are finite. */
static bool archive_layer(const transfer *job, int64_t layer, int of, double *packed)
{
    static const char *const names[SPECIES] = {"c_uM",      "s_uM",      "b_ATP_uM",
                                               "b_CMDN_uM", "b_Fluo_uM", "b_fixed_uM"};
    const spark_fields *fields = &job->run->fields;
    const field_shape shape = fields->shape;
    double *values = fields_array(fields, job->run->head.step, layer, of);
    const size_t row_bytes = sizeof *values * (size_t)shape.columns;
    for (int64_t row = 0; row < shape.rows; row++)
        memcpy(packed + row * shape.columns, values + row * shape.pitch, row_bytes);
    archive_table(job->file, names[of], STORED_DOUBLE,
                  (archive_piece){fields->plan->mesh.axes[2].count * shape.rows, shape.columns,
                                  layer * shape.rows, shape.rows},
                  packed);
    for (int64_t row = 0; archive_is_reading(job->file) && row < shape.rows; row++)
        memcpy(values + row * shape.pitch, packed + row * shape.columns, row_bytes);
    bool is_finite = true;
    for (int64_t i = 0; i < (int64_t)shape.rows * shape.columns; i++)
        is_finite &= isfinite(packed[i]) != 0;
    return is_finite;
}

static myo_status archive_own_layers(void *context, myo_error *error)
{
    const transfer *job = context;
    const spark_fields *fields = &job->run->fields;
    double *packed =
        malloc(sizeof *packed * (size_t)fields->shape.rows * (size_t)fields->shape.columns);
    if (!packed)
        return FAIL_NO_MEMORY(error);
    bool is_finite = true;
    for (int of = 0; of < SPECIES; of++)
        for (int64_t layer = fields->layers.begin; layer < fields->layers.end; layer++)
            is_finite &= archive_layer(job, layer, of, packed);
    free(packed);
    if (archive_is_reading(job->file))
        archive_require(job->file, is_finite, "the fields");
    else if (!is_finite)
        return FAIL(error, MYO_DIVERGED,
                    "the run diverged: the calcium is not finite; try a smaller dt, and check the "
                    "parameters and the source");
    return archive_status(job->file, error);
}

static myo_status archive_cells(spark_state *run, archive *file, myo_error *error)
{
    const uint64_t own = digest_of(&run->plan);
    uint64_t stored = own;
    ARCHIVE_VALUE(file, "digest", stored);
    if (stored != own)
        archive_refuse(file, "has other cells, planes or RyRs than the study; they need the same "
                             "box, scheme and growth, and a grown map needs its old seed");
    for (int axis = 0; axis < 3 && !archive_is_reading(file); axis++)
        ARCHIVE_ARRAY(file, ((const char *[]){"x_faces", "y_faces", "z_faces"})[axis],
                      run->plan.mesh.axes[axis].faces, run->plan.mesh.axes[axis].count + 1);
    archive_records(file, "ryrs", RECORD_LAYOUT(ryr_state, ryr_columns), run->ryrs,
                    run->plan.box.ryr_count);
    TRY(archive_status(file, error));
    return archive_in_turn(file, archive_own_layers, &(transfer){run, file}, error);
}

myo_status spark_archive_state(spark_state *run, archive *file, myo_error *error)
{
    run->head.step = archive_between(file, "step", run->head.step, 0, run->plan.time.steps);
    return archive_cells(run, file, error);
}

myo_status spark_take_state(spark_state *run, archive *from, myo_error *error)
{
    if (!archive_has(from, "sparks"))
        archive_refuse(from, "is not that of a study of sparks");
    archive_enter(from, "sparks");
    TRY(archive_cells(run, from, error));
    archive_leave(from);
    return archive_status(from, error);
}

static bool is_in_order(const unit_release *own)
{
    return own->start_step < 0 ? own->open == 0 && own->fired_step < 0
                               : own->fired_step < 0 || own->fired_step >= own->start_step;
}

/* With each other, and with the RyRs. */
static bool releases_agree(const spark_state *run)
{
    const release_log *log = &run->releases;
    const unit_release *ended = (const unit_release *)log->ended.bytes;
    int64_t open = 0, under_way = 0;
    bool agree = true;
    for (int32_t i = 0; i < run->plan.box.ryr_count; i++)
        open += ryr_is_open(&run->ryrs[i]);
    for (int32_t i = 0; i < run->plan.box.unit_count; i++) {
        agree &= log->current[i].unit == i && is_in_order(&log->current[i]);
        open -= log->current[i].open;
        under_way += log->current[i].start_step >= 0;
    }
    for (size_t i = 0; i < log->ended.length / sizeof *ended; i++)
        agree &= ended[i].fired_step >= 0 && is_in_order(&ended[i]);
    return agree && open == 0 && under_way == log->under_way;
}

static void archive_releases(spark_state *run, archive *file)
{
    release_log *log = &run->releases;
    const int32_t units = run->plan.box.unit_count;
    const int64_t step = run->head.step;
    const record_column columns[] = {
        {RECORD_MEMBER(unit_release, unit), 0, units - 1},
        {RECORD_MEMBER(unit_release, open), 0, run->plan.box.ryr_count},
        {RECORD_MEMBER(unit_release, most_open), 0, run->plan.box.ryr_count},
        {RECORD_MEMBER(unit_release, start_step), -1, step},
        {RECORD_MEMBER(unit_release, fired_step), -1, step},
        {RECORD_MEMBER(unit_release, shut_step), -1, step},
        {RECORD_MEMBER(unit_release, charge_fC)},
        {RECORD_MEMBER(unit_release, peak_pA)},
        {RECORD_MEMBER(unit_release, recent_fC)}};
    log->begun = archive_between(file, "releases", log->begun, 0, RECORD_MAX_WHOLE);
    log->under_way = archive_between(file, "under_way", log->under_way, 0, units);
    const int64_t ended =
        archive_between(file, "sparks", (int64_t)(log->ended.length / sizeof(unit_release)), 0,
                        (int64_t)(units * (timeline_ms(&run->plan.time, step) / 10 + 1)));
    for (int64_t i = 0; archive_is_reading(file) && i < ended; i++)
        text_add_bytes(&log->ended, (const char *)log->current, sizeof(unit_release));
    archive_records(file, "units", RECORD_LAYOUT(unit_release, columns), log->current, units);
    if (!log->ended.failed)
        archive_records(file, "ended_sparks", RECORD_LAYOUT(unit_release, columns),
                        log->ended.bytes, ended);
    const bool has_ended = archive_between(file, "has_ended", spark_has_ended(run), 0, 1);
    archive_require(file, releases_agree(run) && has_ended == spark_has_ended(run), "units");
}

myo_status spark_archive_measures(spark_state *run, archive *file, myo_error *error)
{
    const scan_plan *scan = &run->plan.scan;
    archive_releases(run, file);
    archive_records(file, "tally", RECORD_LAYOUT(spark_tally, tally_columns), &run->tally, 1);
    run->scan.line_count = run->head.step / scan->every + 1;
    archive_table(file, "scan", STORED_FLOAT,
                  (archive_piece){run->scan.line_count, scan->pixels, 0, run->scan.line_count},
                  run->scan.lines);
    ARCHIVE_ARRAY(file, "slices", run->slices->values[0][0],
                  (int64_t)(sizeof *run->slices / sizeof(float)));
    (void)trace_history_archive(&run->history, file, "history");
    ARCHIVE_VALUE(file, "sweep_seconds", run->sweep_seconds);
    ARCHIVE_VALUE(file, "gating_seconds", run->gating_seconds);
    ARCHIVE_VALUE(file, "survey_seconds", run->survey_seconds);
    ARCHIVE_VALUE(file, "exchange_seconds", run->tiles.exchange_seconds);
    for (int table = 0;
         !archive_is_reading(file) && table < FIRST_PROBE_TABLE + run->plan.probe_count; table++) {
        archive_enter(file, spark_table_group(table).text);
        csv_save(&run->tables[table], file);
        archive_leave(file);
    }
    TRY(text_status(&run->releases.ended, error));
    return archive_status(file, error);
}
