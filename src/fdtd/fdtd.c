#include "fdtd/fdtd.h"

#include <stdlib.h>

#include "base/bounds.h"
#include "device/device_set.h"
#include "fdtd/signals.h"
#include "fdtd/state.h"
#include "formats/csv.h"

static void close_run(solver *self)
{
    fdtd_state *run = (fdtd_state *)self;
    yee_mirror_close(run->mirror);
    for (int i = 0; i < COUNT_OF(run->absorbed); i++)
        absorption_free(&run->absorbed[i]);
    free(run->energies);
    free(run->samples);
    free(run->signals);
    free(run->line);
    fields_free(&run->fields);
    fdtd_plan_free(&run->plan);
    free(run);
}

/* The fields, their sums, and what the layers remember. */
static double saved_per_node(const fdtd_plan *plan)
{
    double count = YEE_COMPONENTS * (1 + plan->frequency_count);
    for (int axis = 0; axis < 3; axis++)
        count += YEE_MEMORIES * (1 - (double)range_length(fdtd_interior(plan, axis)) /
                                         (double)plan->box.size[axis]);
    return count;
}

static void describe(fdtd_state *run)
{
    const fdtd_plan *plan = &run->plan;
    const int64_t *size = plan->box.size;
    const double *side_m = plan->box.side_m, samples = (double)plan->steps * plan->slot_count,
                 count = box_cell_count(&plan->box);
    char sides[80];
    portable_snprintf(sides, sizeof sides,
                      side_m[0] == side_m[1] && side_m[0] == side_m[2] ? "%g" : "%g x %g x %g",
                      1000 * side_m[0], 1000 * side_m[1], 1000 * side_m[2]);
    portable_snprintf(run->head.description, sizeof run->head.description,
                      "%lld x %lld x %lld cells of %s mm, for %.4g ns in %s steps",
                      (long long)size[0], (long long)size[1], (long long)size[2], sides,
                      1e9 * plan->dt_s * (double)plan->steps, number_grouped(plan->steps).text);
    run->head.memory_bytes = fields_bytes(&run->fields) + fdtd_common_bytes(plan);
    run->head.output_bytes = 4 * samples / 3 * CSV_TYPICAL_NUMBER_BYTES +
                             3 * sizeof(float) * count * plan->frequency_count;
    run->head.checkpoint_bytes = (double)run->fields.real_bytes * saved_per_node(plan) *
                                     (double)(size[0] + 1) * (double)(size[1] + 1) *
                                     (double)(size[2] + 1) +
                                 sizeof(double) * samples;
}

/* The faces of a larger box wait until it is known to fit in memory. */
static bool is_quickly_checked(const fdtd_plan *plan)
{
    return box_cell_count(&plan->box) <= 2e8;
}

static myo_status read_study(fdtd_state *run, const solver_request *request, myo_error *error)
{
    fdtd_plan *plan = &run->plan;
    const machine *use = &request->machine;
    TRY(device_set_accept_one(use->devices, "a rank's box of fields", &run->device, error));
    TRY(fdtd_plan_read(request->root, plan, error));
    if (is_quickly_checked(plan))
        TRY(contacts_check_wave(plan, error));
    TRY(fdtd_check_ranks(plan, greater(ranks_count(use->ranks), request->foreseen_ranks), error));
    run->fields = fields_lay_out(plan, ranks_count(use->ranks), ranks_index(use->ranks),
                                 passes_most_depth(use));
    run->fields.ranks = use->ranks;
    run->passes = passes_choose(&run->fields, use);
    run->absorbed_step = -1;
    run->head = (solver){timeline_with_step(1),
                         .threads = run->passes.threads,
                         .precision = plan->is_double ? "double" : "single",
                         .size_key = plan->size_key,
                         .counts_steps = true,
                         .least_burst = run->fields.depth};
    run->head.time.steps = plan->steps;
    describe(run);
    if (!run->device)
        return MYO_OK;
    const int64_t longest = greater(fields_length(&run->fields), fields_sum_length(&run->fields));
    return device_require_memory(run->device, "the box", fields_bytes(&run->fields),
                                 (double)longest * (double)run->fields.real_bytes, error);
}

static myo_status open_run(const solver_request *request, solver **out, myo_error *error)
{
    *out = NULL;
    fdtd_state *run = calloc(1, sizeof *run);
    if (!run)
        return FAIL_NO_MEMORY(error);
    const myo_status status = read_study(run, request, error);
    if (status == MYO_OK)
        *out = &run->head;
    else
        close_run(&run->head);
    return status;
}

static myo_status allocate(fdtd_state *run, myo_error *error)
{
    const fdtd_plan *plan = &run->plan;
    run->line = calloc(2 * (size_t)line_length(plan) + 1, sizeof *run->line);
    run->signals = calloc(YEE_MOST_DEPTH * (size_t)signal_count(plan) + 1, sizeof *run->signals);
    run->samples = calloc((size_t)(plan->steps * plan->slot_count) + 1, sizeof *run->samples);
    run->energies = calloc((size_t)(plan->steps / plan->energy_every) + 1, sizeof *run->energies);
    if (!run->line || !run->signals || !run->samples || !run->energies)
        return FAIL_NO_MEMORY(error);
    return fields_start(&run->fields, run->head.threads, error);
}

static myo_status begin(fdtd_state *run, archive *from, bool resumes, myo_error *error)
{
    if (!is_quickly_checked(&run->plan))
        TRY(contacts_check_wave(&run->plan, error));
    TRY(allocate(run, error));
    if (from)
        TRY(fdtd_archive(run, from, resumes, error));
    if (from && !resumes)
        fields_clear_metal(&run->fields);
    TRY(ranks_agree(run->fields.ranks,
                    run->device ? yee_mirror_open(run->device, &run->fields, &run->mirror, error)
                                : MYO_OK,
                    error));
    return fdtd_measure(run, error);
}

static myo_status start(solver *self, myo_error *error)
{
    return begin((fdtd_state *)self, NULL, false, error);
}

static myo_status start_from(solver *self, archive *from, myo_error *error)
{
    return begin((fdtd_state *)self, from, false, error);
}

static myo_status resume(solver *self, archive *from, const char *folder, myo_error *error)
{
    (void)folder;
    return begin((fdtd_state *)self, from, true, error);
}

static myo_status save(solver *self, archive *to, myo_error *error)
{
    fdtd_state *run = (fdtd_state *)self;
    TRY(ranks_agree(run->fields.ranks, yee_mirror_fetch(run->mirror, true, error), error));
    return fdtd_archive(run, to, true, error);
}

/* If a device or a rank has failed, the next call that gives a status says so. */
static uint64_t hash_state(const solver *self)
{
    const fdtd_state *run = (const fdtd_state *)self;
    (void)yee_mirror_fetch(run->mirror, false, NULL);
    int64_t sum = (int64_t)fields_hash(&run->fields);
    (void)ranks_add_up(run->fields.ranks, &sum, NULL);
    return (uint64_t)sum;
}

static void add_sections(const solver *self, solver_sections *out)
{
    const fdtd_state *run = (const fdtd_state *)self;
    solver_add_section(out, "fields", NULL, run->sweep_seconds - run->exchange_seconds);
    solver_add_section(out, "measurement", NULL, run->survey_seconds);
    if (run->exchange_seconds > 0)
        solver_add_section(out, "exchange", NULL, run->exchange_seconds);
}

const solver_kind fdtd_solver = {"fdtd",
                                 open_run,
                                 .start = start,
                                 .save = save,
                                 .resume = resume,
                                 .start_from = start_from,
                                 .advance = fdtd_advance,
                                 .probe = fdtd_read_probe,
                                 .hash = hash_state,
                                 .sections = add_sections,
                                 .summarise = fdtd_summarise,
                                 .finish = fdtd_write_results,
                                 .report = fdtd_report,
                                 .close = close_run,
                                 .describe = fdtd_plan_describe,
                                 .estimate = fdtd_estimate};
