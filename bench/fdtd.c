/* An empty conducting cube that rings in a mode, as in Yang and Yu, against two plain sweeps. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/pages.h"
#include "contest.h"
#include "fdtd/state.h"
#include "plain_fdtd.h"

enum { ROUNDS = 5 };

static const struct {
    int side, steps_per_round;
} workloads[] = {{300, 32}, {60, 2048}};

/* It starts from the run's own field. Its arrays are one block of memory to free. */
static float *open_plain(const fdtd_state *run, int threads, plain_fdtd *box)
{
    const fdtd_plan *plan = &run->plan;
    const int64_t nodes = plan->box.size[0] + 1, length = nodes * nodes * nodes + 272;
    *box = (plain_fdtd){plan->box.size[0],
                        .e_rate = (float)(plan->dt_s / (EPSILON_0 * plan->box.side_m[0])),
                        (float)(plan->dt_s / (MU_0 * plan->box.side_m[0])), threads};
    float *memory = pages_allocate(sizeof(float) * YEE_COMPONENTS * (size_t)length);
    if (!memory)
        return NULL;
    memset(memory, 0, sizeof(float) * YEE_COMPONENTS * (size_t)length);
    for (int axis = 0; axis < 3; axis++) {
        box->e[axis] = memory + axis * length;
        box->h[axis] = memory + (YEE_H + axis) * length;
        for (int64_t row = 0; row < nodes * nodes; row++)
            memcpy(box->e[axis] + row * nodes,
                   (const float *)run->fields.values +
                       yee_place(&run->fields.layout, row % nodes, row / nodes, axis),
                   sizeof(float) * (size_t)nodes);
    }
    return memory;
}

/* What the mode (3, 2, 1) is multiplied by after so many steps, exactly. */
static double mode_factor(const fdtd_plan *plan)
{
    double squared = 0;
    for (int axis = 0; axis < 3; axis++)
        squared += pow(sin(TWO_PI / 4 * (double)plan->mode[axis] / (double)plan->box.size[axis]) /
                           plan->box.side_m[axis],
                       2);
    const double half_turn = asin(LIGHT_M_PER_S * plan->dt_s * sqrt(squared));
    return cos(half_turn * (2 * (double)plan->steps + 1)) / cos(half_turn);
}

static myo_status race(contestant *ours, const plain_fdtd *plain, int steps, bench_row *row,
                       myo_error *error)
{
    static plain_fdtd_stepper *const steppers[ISA_COUNT] = {ISA_TABLE(plain_fdtd_advance)};
    const fdtd_state *run = (const fdtd_state *)ours->run->solver;
    const int64_t *node = run->plan.probes[0].node, nodes = plain->side + 1;
    const float *plain_value = plain->e[2] + node[0] + nodes * (node[1] + nodes * node[2]);
    const double expected = *plain_value * mode_factor(&run->plan),
                 count = box_cell_count(&run->plan.box);
    double plain_seconds = 0, found;
    for (int round = 0; round < ROUNDS; round++) {
        const double began = clock_seconds();
        TRY(myo_run_advance(ours->run, steps, error));
        const double between = clock_seconds();
        steppers[isa_best()](plain, steps);
        ours->seconds += between - began;
        plain_seconds += clock_seconds() - between;
    }
    *row = (bench_row){bench_fdtd.name,
                       "cell-steps/s",
                       .baseline = "two plain sweeps",
                       .threads = run->head.threads,
                       .rate = count * ROUNDS * steps / ours->seconds,
                       .baseline_rate = count * ROUNDS * steps / plain_seconds,
                       .in_millions = true};
    portable_snprintf(row->workload, sizeof row->workload,
                      "a conducting cube of %lld^3 cells, in %.1f bytes each (%s, single)",
                      (long long)plain->side, fields_bytes(&run->fields) / count,
                      isa_name(isa_best()));
    TRY(myo_run_probe(ours->run, "inside", "Ez_V_per_m", &found, error));
    TRY(contest_check_near("the baseline's field", *plain_value, expected, 1e-3, error));
    return contest_check_near("the field", found, expected, 1e-3, error);
}

static myo_status measure_one(int side, int steps, int threads, bench_row *row, myo_error *error)
{
    char study[256];
    portable_snprintf(study, sizeof study,
                      "{kind: fdtd, duration: %d steps, spacing: 1 mm, cells: [%d, %d, %d], walls: "
                      "conducting, initial: {mode: [3, 2, 1]},"
                      " probes: {inside: {node: [%d, %d, %d]}}}",
                      ROUNDS * steps, side, side, side, side / 6, side / 4, side / 5);
    contestant ours = {study, {threads, isa_best()}};
    plain_fdtd plain;
    float *memory = NULL;
    myo_status status = contestant_start(&ours, NULL, error);
    if (status == MYO_OK &&
        !(memory = open_plain((const fdtd_state *)ours.run->solver, threads, &plain)))
        status = FAIL_NO_MEMORY(error);
    if (status == MYO_OK)
        status = race(&ours, &plain, steps, row, error);
    free(memory);
    myo_run_close(ours.run);
    return status;
}

static myo_status measure(int threads, bench_results *out, myo_error *error)
{
    const int counts[] = {threads > 0 ? threads : myo_default_threads(), 1};
    for (int way = 0; way < (counts[0] > 1 ? 2 : 1); way++)
        for (int i = 0; i < COUNT_OF(workloads) && out->count < BENCH_MAX_ROWS; i++)
            TRY(measure_one(workloads[i].side, workloads[i].steps_per_round, counts[way],
                            &out->rows[out->count++], error));
    return MYO_OK;
}

const benchmark bench_fdtd = {"fdtd", measure};
