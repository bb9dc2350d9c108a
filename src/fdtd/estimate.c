/* What a rank of a run of fields would need. */
#include <stdlib.h>

#include "base/bounds.h"
#include "base/clock.h"
#include "fdtd/state.h"

/* Too large for the caches, as a rank's share will be. */
static const int64_t trial_cells[3] = {256, 160, 64};

double fdtd_common_bytes(const fdtd_plan *plan)
{
    return sizeof(double) * (double)plan->steps *
               (plan->slot_count + 1 / (double)plan->energy_every) +
           absorption_bytes(plan) + ringing_bytes(plan);
}

myo_status fdtd_check_ranks(const fdtd_plan *plan, int64_t ranks, myo_error *error)
{
    const int64_t most = (plan->box.size[2] + 1) / 2;
    if (ranks <= most)
        return MYO_OK;
    return DOC_FAIL(plan->size_key, error,
                    "has planes along z for only %lld ranks, and there are %lld; use fewer, with "
                    "more threads each",
                    (long long)most, (long long)ranks);
}

static void take_trial(const team_member *member, void *passes)
{
    static const yee_step steps[YEE_MOST_DEPTH];
    passes_take(passes, member, steps, YEE_MOST_DEPTH);
}

/* Of a step of one cell, in an empty conducting box. */
static myo_status time_cell(const fdtd_state *run, double *seconds, myo_error *error)
{
    fdtd_plan *trial = malloc(sizeof *trial);
    if (!trial)
        return FAIL_NO_MEMORY(error);
    *trial = (fdtd_plan){run->plan.box, run->plan.dt_s, .is_double = run->plan.is_double,
                         .media = run->plan.media, .objects.box = &trial->box};
    for (int axis = 0; axis < 3; axis++)
        trial->box.size[axis] = lesser(trial->box.size[axis], trial_cells[axis]);
    yee_fields fields = fields_lay_out(trial, 1, 0, YEE_MOST_DEPTH);
    yee_passes passes = passes_choose(&fields, &(machine){1});
    passes.kernels = run->passes.kernels;
    const myo_status status = fields_start(&fields, 1, error);
    *seconds = INFINITY;
    for (int round = 0; status == MYO_OK && round < 4; round++) {
        const double began = clock_seconds();
        team_run(1, take_trial, &passes);
        *seconds = fmin(*seconds,
                        (clock_seconds() - began) / YEE_MOST_DEPTH / box_cell_count(&trial->box));
    }
    fields_free(&fields);
    free(trial);
    return status;
}

myo_status fdtd_estimate(const solver *self, int ranks, solver_load *out, myo_error *error)
{
    const fdtd_plan *plan = &((const fdtd_state *)self)->plan;
    double cell_seconds;
    TRY(fdtd_check_ranks(plan, ranks, error));
    TRY(time_cell((const fdtd_state *)self, &cell_seconds, error));
    *out = (solver_load){0};
    for (int rank = 0; rank < ranks; rank++) {
        const yee_fields fields = fields_lay_out(plan, ranks, rank, YEE_MOST_DEPTH);
        const double sides = (double)lesser(ranks - 1, 2), depth = (double)fields.depth;
        out->memory_bytes =
            fmax(out->memory_bytes, fields_bytes(&fields) + fdtd_common_bytes(plan));
        out->step_seconds =
            fmax(out->step_seconds,
                 cell_seconds * (double)(plan->box.size[0] * plan->box.size[1]) *
                     (double)(range_length(fields.own) + range_length(fields.held)) / 2);
        out->messages = sides / depth;
        out->sent_bytes = out->messages * (depth + 1) * (double)fields.layout.plane_stride *
                          (double)fields.real_bytes;
    }
    return MYO_OK;
}
