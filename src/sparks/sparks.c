#include "sparks/sparks.h"

#include <stdlib.h>

#include "base/bounds.h"
#include "base/clock.h"
#include "base/hash.h"
#include "device/device_set.h"
#include "formats/tiff.h"
#include "sparks/state.h"

static void close_run(solver *self)
{
    spark_state *run = (spark_state *)self;
    spark_mirror_close(run->mirror);
    for (int i = 0; i < COUNT_OF(run->tables); i++)
        csv_close(&run->tables[i]);
    frames_close(run->frames);
    trace_history_free(&run->history);
    line_scan_free(&run->scan);
    releases_free(&run->releases);
    free(run->slices);
    free(run->news);
    free(run->open);
    free(run->ryrs);
    spark_fields_free(&run->fields);
    spark_plan_free(&run->plan);
    free(run);
}

static void describe(spark_state *run)
{
    const spark_plan *plan = &run->plan;
    const int64_t *voxels = plan->box.voxels, steps = plan->time.steps;
    const mesh_axis *axes = plan->mesh.axes;
    char computed[80] = "";
    if (plan->scheme == SCHEME_FAST)
        portable_snprintf(computed, sizeof computed, " in %lld x %lld x %lld cells",
                          (long long)axes[0].count, (long long)axes[1].count,
                          (long long)axes[2].count);
    portable_snprintf(
        run->head.description, sizeof run->head.description,
        "%lld x %lld x %lld voxels of %g nm%s, with %s RyR%s, for %s%s ms in %s steps",
        (long long)voxels[0], (long long)voxels[1], (long long)voxels[2], plan->box.voxel_nm,
        computed, number_grouped(plan->box.ryr_count).text, plan->box.ryr_count == 1 ? "" : "s",
        plan->ends_when_quiet ? "up to " : "", number_exact(timeline_ms(&plan->time, steps)).text,
        number_grouped(steps).text);
    const int64_t rows = steps / plan->traces_every + 1, lines = steps / plan->scan.every + 1,
                  frame_count = plan->fields_every > 0 ? steps / plan->fields_every + 1 : 0;
    const frame_grid points = {{slice_pixels(plan, 0), 1, slice_pixels(plan, 2)}};
    run->head.memory_bytes = spark_fields_bytes(&run->fields) + spark_common_bytes(plan);
    run->head.output_bytes = (double)rows *
                                 (RELEASE_COLUMNS + plan->probe_count * (1 + PROBE_VALUES)) *
                                 CSV_TYPICAL_NUMBER_BYTES +
                             (double)(lines * plan->scan.pixels) * sizeof(uint16_t) +
                             (double)frame_count * frame_bytes(&points, SLICE_SPECIES);
    run->head.checkpoint_bytes = mesh_cell_count(&plan->mesh) * SPECIES * sizeof(double) +
                                 (double)(lines * plan->scan.pixels) * sizeof(float) +
                                 sizeof(spark_slices);
}

/* One that ended by itself is complete, however long its study is. */
static myo_status keep_own_end(spark_state *run, archive *from, myo_error *error)
{
    archive_enter(from, "sparks");
    if (archive_between(from, "has_ended", 0, 0, 1))
        run->head.time.steps =
            lesser(run->head.time.steps, archive_between(from, "step", 0, 0, INT64_MAX));
    archive_leave(from);
    return archive_status(from, error);
}

static myo_status read_study(spark_state *run, const solver_request *request, myo_error *error)
{
    spark_plan *plan = &run->plan;
    myo_ranks *ranks = request->machine.ranks;
    run->machine = request->machine;
    TRY(device_set_accept_one(request->machine.devices, "a rank's box of sparks", &run->device,
                              error));
    TRY(spark_plan_read(request->root, plan, error));
    TRY(tiff_load(error));
    TRY(spark_check_ranks(plan, (int)greater(ranks_count(ranks), request->foreseen_ranks), error));
    run->fields = spark_fields_lay_out(plan, ranks_count(ranks), ranks_index(ranks));
    run->fields.ranks = ranks;
    run->tiles = spark_tiles_choose(&run->fields, &run->machine);
    for (int32_t i = 0; i < plan->box.ryr_count; i++)
        run->own_ryrs.begin += plan->mesh.ryr_places[i].layer < run->fields.layers.begin;
    run->own_ryrs.end = run->own_ryrs.begin + run->fields.ryr_room;
    run->head = (solver){plan->time, .threads = run->tiles.threads, .precision = "double",
                         .size_key = plan->size_key, .least_burst = PASS_MOST_STEPS};
    describe(run);
    if (request->resumed)
        TRY(keep_own_end(run, request->resumed, error));
    return run->device ? spark_mirror_check_room(run->device, &run->fields, error) : MYO_OK;
}

static myo_status open_run(const solver_request *request, solver **out, myo_error *error)
{
    *out = NULL;
    spark_state *run = calloc(1, sizeof *run);
    if (!run)
        return FAIL_NO_MEMORY(error);
    const myo_status status = read_study(run, request, error);
    if (status == MYO_OK)
        *out = &run->head;
    else
        close_run(&run->head);
    return status;
}

static myo_status allocate(spark_state *run, myo_error *error)
{
    const size_t count = (size_t)run->plan.box.ryr_count + 1;
    run->ryrs = calloc(count, sizeof *run->ryrs);
    run->open = calloc(count, sizeof *run->open);
    run->news = calloc(count * (1 + ROUND_STEPS), sizeof *run->news);
    run->slices = calloc(1, sizeof *run->slices);
    run->tally.least_s_jsr_uM = INFINITY;
    if (!run->ryrs || !run->open || !run->news || !run->slices)
        return FAIL_NO_MEMORY(error);
    TRY(releases_start(&run->releases, &run->plan, error));
    TRY(line_scan_start(&run->scan, &run->plan, error));
    TRY(trace_history_start(&run->history, RELEASE_COLUMNS - 1, error));
    return spark_fields_start(&run->fields, run->head.threads, error);
}

static myo_status ready_steps(spark_state *run, myo_error *error)
{
    spark_list_open(run);
    return ranks_agree(run->fields.ranks,
                       run->device ? spark_mirror_open(run->device, &run->fields, run->own_ryrs,
                                                       &run->mirror, error)
                                   : MYO_OK,
                       error);
}

/* `from` is NULL for a start at rest. */
static myo_status start_from(solver *self, archive *from, myo_error *error)
{
    spark_state *run = (spark_state *)self;
    TRY(allocate(run, error));
    if (from)
        TRY(spark_take_state(run, from, error));
    channels_start(&run->plan, from != NULL, run->ryrs);
    TRY(ready_steps(run, error));
    for (int32_t i = 0; i < run->open_count; i++)
        TRY(spark_note_switch(run, run->open[i], error));
    TRY(releases_review(&run->releases, 0, error));
    return spark_measure(run, error);
}

static myo_status start(solver *self, myo_error *error)
{
    return start_from(self, NULL, error);
}

static myo_status record_to(solver *self, const char *folder, myo_error *error)
{
    TRY(spark_open_files((spark_state *)self, folder, NULL, error));
    return spark_write_beginning((spark_state *)self, folder, error);
}

static myo_status save(solver *self, archive *to, myo_error *error)
{
    spark_state *run = (spark_state *)self;
    TRY(ranks_agree(run->fields.ranks, spark_mirror_fetch(run->mirror, error), error));
    archive_enter(to, "sparks");
    TRY(spark_archive_state(run, to, error));
    TRY(spark_archive_measures(run, to, error));
    archive_leave(to);
    return archive_status(to, error);
}

static myo_status resume(solver *self, archive *from, const char *folder, myo_error *error)
{
    spark_state *run = (spark_state *)self;
    TRY(allocate(run, error));
    archive_enter(from, "sparks");
    TRY(spark_archive_state(run, from, error));
    TRY(spark_archive_measures(run, from, error));
    if (folder)
        TRY(spark_open_files(run, folder, from, error));
    archive_leave(from);
    TRY(ready_steps(run, error));
    for (int i = 0; i < COUNT_OF(run->tables) && run->tables[i].path; i++)
        TRY(csv_cut(&run->tables[i], error));
    return frames_cut(run->frames, error);
}

static myo_status advance(solver *self, int64_t steps, myo_error *error)
{
    spark_state *run = (spark_state *)self;
    const spark_plan *plan = &run->plan;
    const int64_t intervals[] = {plan->traces_every, plan->scan.every, plan->fields_every};
    /* A burst ends with a pass, as a short one would cost as much. */
    int64_t end = self->step + steps;
    if (end < self->time.steps && steps >= PASS_MOST_STEPS)
        end -= end % PASS_MOST_STEPS;
    for (int i = 0; i < COUNT_OF(intervals); i++)
        end = lesser(end, timeline_next_multiple(self->step, intervals[i]));
    TRY(spark_take_rounds(run, end, error));
    if (spark_has_ended(run))
        self->time.steps = self->step;
    return spark_measure(run, error);
}

/* If a device or a rank has failed, the next call that gives a status says so. */
static uint64_t hash_state(const solver *self)
{
    const spark_state *run = (const spark_state *)self;
    (void)spark_mirror_fetch(run->mirror, NULL);
    int64_t of_fields = (int64_t)spark_fields_hash(&run->fields, self->step, self->threads);
    (void)ranks_add_up(run->fields.ranks, &of_fields, NULL);
    uint64_t sum = (uint64_t)of_fields;
    for (const ryr_state *ryr = run->ryrs; ryr < run->ryrs + run->plan.box.ryr_count; ryr++)
        sum = hash_bits(
            hash_double(hash_double(sum, ryr->activation_budget), ryr->inactivation_budget),
            2u * ryr->is_active + ryr->is_inactivated);
    return sum;
}

static void add_sections(const solver *self, solver_sections *out)
{
    const spark_state *run = (const spark_state *)self;
    solver_add_section(
        out, "fields", NULL,
        fmax(0, run->sweep_seconds - run->gating_seconds - run->tiles.exchange_seconds));
    solver_add_section(out, "gating", NULL, run->gating_seconds);
    solver_add_section(out, "measurement", NULL, run->survey_seconds);
    if (run->tiles.exchange_seconds > 0)
        solver_add_section(out, "exchange", NULL, run->tiles.exchange_seconds);
}

const solver_kind sparks_solver = {"sparks",
                                   open_run,
                                   .start = start,
                                   .record_to = record_to,
                                   .save = save,
                                   .resume = resume,
                                   .start_from = start_from,
                                   .advance = advance,
                                   .flush = spark_flush,
                                   .probe = spark_read_probe,
                                   .hash = hash_state,
                                   .sections = add_sections,
                                   .summarise = spark_summarise,
                                   .finish = spark_write_results,
                                   .report = spark_report,
                                   .close = close_run,
                                   .describe = spark_plan_describe,
                                   .estimate = spark_estimate};
