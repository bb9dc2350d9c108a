#include "plain_tissue.h"

#include <stdlib.h>
#include <string.h>

myo_status plain_tissue_open(const plain_problem *problem, plain_tissue *out, myo_error *error)
{
    const size_t nodes = (size_t)grid_count(&problem->grid), bytes = problem->cell->state_bytes;
    *out = (plain_tissue){.problem = *problem,
                          .states = malloc(nodes * bytes),
                          .V_mV = malloc(nodes * sizeof(double)),
                          .reacted_mV = malloc(nodes * sizeof(double)),
                          .activation_ms = malloc(nodes * sizeof(double))};
    if (!out->states || !out->V_mV || !out->reacted_mV || !out->activation_ms)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < nodes; i++) {
        memcpy(out->states + i * bytes, problem->cell->first_state, bytes);
        out->V_mV[i] = problem->cell->first_mV;
        out->activation_ms[i] = NAN;
    }
    return MYO_OK;
}

static void react(plain_tissue *tissue)
{
    const plain_problem *problem = &tissue->problem;
    const plain_cell *cell = problem->cell;
    const int64_t *size = problem->grid.size;
    const bool is_on = tissue->step < llround(problem->stimulus_ms / problem->dt_ms);
    const int64_t reach = is_on ? problem->stimulated_nodes : 0;
    size_t i = 0;
    for (int64_t z = 0; z < size[2]; z++)
        for (int64_t y = 0; y < size[1]; y++)
            for (int64_t x = 0; x < size[0]; x++, i++) {
                const double stimulus =
                    x < reach && y < reach && z < reach ? problem->stimulus_A_per_F : 0;
                tissue->reacted_mV[i] = cell->step(tissue->states + i * cell->state_bytes,
                                                   tissue->V_mV[i], stimulus, problem->dt_ms);
            }
}

/* Along one axis, on which the node is number `at`. Beyond a wall stands the node itself, or the
 * mirror image of its inner neighbour. */
static double second_difference(const double *V_mV, const grid *box, int axis, int64_t at)
{
    const int64_t stride = grid_stride(box, axis), last = box->size[axis] - 1;
    const int64_t mirror = box->walls == WALLS_AT_NODES && last > 0 ? stride : 0;
    return V_mV[at > 0 ? -stride : mirror] - 2 * V_mV[0] + V_mV[at < last ? stride : -mirror];
}

static void diffuse_and_measure(plain_tissue *tissue)
{
    const grid *box = &tissue->problem.grid;
    const double dt_ms = tissue->problem.dt_ms, *D = tissue->problem.D_mm2_per_ms;
    const double dt_over_h2 = dt_ms / (box->spacing_mm * box->spacing_mm);
    size_t i = 0;
    for (int64_t z = 0; z < box->size[2]; z++)
        for (int64_t y = 0; y < box->size[1]; y++)
            for (int64_t x = 0; x < box->size[0]; x++, i++) {
                const double *here = tissue->reacted_mV + i, before = tissue->V_mV[i];
                const double after =
                    *here + dt_over_h2 * (D[0] * second_difference(here, box, 0, x) +
                                          D[1] * second_difference(here, box, 1, y) +
                                          D[2] * second_difference(here, box, 2, z));
                if (before < 0 && after >= 0 && isnan(tissue->activation_ms[i]))
                    tissue->activation_ms[i] =
                        dt_ms * ((double)tissue->step + before / (before - after));
                tissue->V_mV[i] = after;
            }
}

double plain_tissue_advance(plain_tissue *tissue, double duration_ms)
{
    const int64_t steps = llround(duration_ms / tissue->problem.dt_ms);
    for (int64_t i = 0; i < steps; i++, tissue->step++) {
        react(tissue);
        diffuse_and_measure(tissue);
    }
    return (double)(steps * grid_count(&tissue->problem.grid));
}

void plain_tissue_close(plain_tissue *tissue)
{
    free(tissue->states);
    free(tissue->V_mV);
    free(tissue->reacted_mV);
    free(tissue->activation_ms);
}
