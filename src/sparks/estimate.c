/* What a rank of a run of sparks would need. */
#include "base/bounds.h"
#include "base/clock.h"
#include "sparks/state.h"

/* Too large for the caches, as a rank's share will be. */
static const int64_t trial_voxels[3] = {192, 128, 48};

double spark_common_bytes(const spark_plan *plan)
{
    const double ryr_bytes =
        sizeof(ryr_state) + sizeof(spark_ryr) + (ROUND_STEPS + 4) * sizeof(double);
    return ryr_bytes * plan->box.ryr_count + line_scan_bytes(plan) + 4 * sizeof(spark_slices) +
           trace_history_bytes(RELEASE_COLUMNS);
}

myo_status spark_check_ranks(const spark_plan *plan, int ranks, myo_error *error)
{
    if (ranks <= plan->mesh.tier_count)
        return MYO_OK;
    return DOC_FAIL(
        plan->size_key, error,
        "has layers for only %lld rank%s, and there are %d; use fewer, with more threads each",
        (long long)plan->mesh.tier_count, plan->mesh.tier_count == 1 ? "" : "s", ranks);
}

static void take_trial(const team_member *member, void *tiles)
{
    spark_tiles_take(tiles, member, (team_range){0, ROUND_STEPS});
}

/* Of a step of one cell, in a box of bulk with the study's kernels and rhythm. */
static myo_status time_cell(const spark_state *run, double *seconds, myo_error *error)
{
    spark_plan trial = {.scheme = run->plan.scheme,
                        .p = run->plan.p,
                        .box.voxel_nm = run->plan.box.voxel_nm,
                        .rhythm = run->plan.rhythm,
                        .constants = run->plan.constants};
    for (int axis = 0; axis < 3; axis++)
        trial.box.voxels[axis] = lesser(run->plan.mesh.axes[axis].count, trial_voxels[axis]);
    spark_fields fields = {0};
    myo_status status = spark_mesh_make(&trial.box, 1, NULL, &trial.mesh, error);
    if (status == MYO_OK) {
        trial.mesh.is_even = run->plan.mesh.is_even;
        fields = spark_fields_lay_out(&trial, 1, 0);
        status = spark_fields_start(&fields, 1, error);
    }
    *seconds = INFINITY;
    for (int round = 0; status == MYO_OK && round < 4; round++) {
        spark_tiles tiles = spark_tiles_choose(&fields, &(machine){1, run->machine.isa});
        const double began = clock_seconds();
        team_run(1, take_trial, &tiles);
        *seconds =
            fmin(*seconds, (clock_seconds() - began) / ROUND_STEPS / mesh_cell_count(&trial.mesh));
    }
    spark_fields_free(&fields);
    spark_mesh_free(&trial.mesh);
    return status;
}

myo_status spark_estimate(const solver *self, int ranks, solver_load *out, myo_error *error)
{
    const spark_plan *plan = &((const spark_state *)self)->plan;
    double cell_seconds, layers_per_side = 0;
    TRY(spark_check_ranks(plan, ranks, error));
    TRY(time_cell((const spark_state *)self, &cell_seconds, error));
    for (int of = 0; of < MOBILE_SPECIES; of++)
        layers_per_side += 1 / (double)plan->rhythm.diffusion[of];
    *out = (solver_load){.messages = layers_per_side * (double)lesser(ranks - 1, 2)};
    for (int rank = 0; rank < ranks; rank++) {
        const spark_fields fields = spark_fields_lay_out(plan, ranks, rank);
        const double rows = fields.shape.rows;
        out->memory_bytes = fmax(out->memory_bytes, spark_fields_bytes(&fields));
        out->step_seconds = fmax(out->step_seconds, cell_seconds * rows * fields.shape.columns *
                                                        (double)range_length(fields.layers));
        out->sent_bytes = out->messages * rows * fields.shape.pitch * sizeof(double);
    }
    out->memory_bytes += spark_common_bytes(plan);
    return MYO_OK;
}
