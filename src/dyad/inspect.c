/* Reading the state of dyad cells: samples, faults and hashes. */
#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/number.h"
#include "dyad/batch.h"

static dyad_state dyad_at(const dyad_batch *batch, int64_t cell, int index)
{
    dyad_state state;
    batch->kernel->get(grid_of(batch), dyads_of(batch, cell), index, &state);
    return state;
}

void dyad_watch(cells *head, int64_t cell)
{
    dyad_batch *batch = (dyad_batch *)head;
    double means[MEAN_COUNT] = {0};
    for (int index = 0; index < grid_of(batch)->count; index++) {
        const dyad_state state = dyad_at(batch, cell, index);
        dyad_state_add(&state, means);
    }
    for (int i = 0; i < MEAN_COUNT; i++)
        means[i] /= grid_of(batch)->count;
    dyad_sample_means(batch->cell[cell].setup->mean_ryrs, means, batch->cell[cell].sample);
    batch->cell[cell].watched = true;
}

void dyad_sample_cell(const cells *head, int64_t cell, int64_t step, double V_mV, int count,
                      double *values)
{
    (void)step, (void)V_mV, (void)count;
    const dyad_cell *state = &((const dyad_batch *)head)->cell[cell];
    memcpy(values, state->sample, sizeof state->sample);
    values[SAMPLE_NA_I] = state->membrane[ION_NA];
    values[SAMPLE_K_I] = state->membrane[ION_K];
}

static double interior_value(const dyad_batch *batch, int64_t cell, int field, int index)
{
    const dyad_setup *setup = batch->cell[cell].setup;
    if (field >= INTERIOR_CHANNELS)
        return dyad_channels(setup, (channel_kind)(field - INTERIOR_CHANNELS), index);
    const dyad_state state = dyad_at(batch, cell, index);
    double own[MEAN_COUNT] = {0}, sample[SAMPLE_COUNT];
    dyad_state_add(&state, own);
    dyad_sample_means(dyad_channels(setup, CHANNEL_RYR, index), own, sample);
    return sample[SAMPLE_C_I + field];
}

void dyad_sample_interior(const cells *head, int64_t cell, int field, const int64_t low[3],
                          const int64_t high[3], float *values)
{
    const dyad_batch *batch = (const dyad_batch *)head;
    dyad_fetch_cell(batch, cell);
    int64_t at[3];
    for (at[2] = low[2]; at[2] <= high[2]; at[2]++)
        for (at[1] = low[1]; at[1] <= high[1]; at[1]++)
            for (at[0] = low[0]; at[0] <= high[0]; at[0]++)
                *values++ =
                    (float)interior_value(batch, cell, field, dyad_index(grid_of(batch), at));
}

enum { DYAD_REALS = 7 };

typedef struct {
    double value[DYAD_REALS];
} dyad_reals;

static const char *const real_names[DYAD_REALS] = {"c_ds",  "c_ss", "c_i", "c_jsr",
                                                   "c_nsr", "trap", "nca"};

static dyad_reals reals_of(const dyad_state *d)
{
    return (dyad_reals){{d->c_ds, d->c_ss, d->c_i, d->c_jsr, d->c_nsr, d->trap, d->nca}};
}

/* Gates depend on the voltage alone, so a faulty gate is a cause; sodium and potassium follow
 * every other fault in the same step. */
bool dyad_find_fault(const cells *head, int64_t cell, char *name, size_t size)
{
    const dyad_batch *batch = (const dyad_batch *)head;
    const dyad_grid *grid = grid_of(batch);
    dyad_fetch_cell(batch, cell);
    int faulty = 0;
    while (faulty < MEMBRANE_STATES && isfinite(batch->cell[cell].membrane[faulty]))
        faulty++;

    for (int index = 0; faulty >= ION_NA && index < grid->count; index++) {
        const dyad_state state = dyad_at(batch, cell, index);
        const dyad_reals reals = reals_of(&state);
        for (int i = 0; i < DYAD_REALS; i++) {
            if (isfinite(reals.value[i]))
                continue;
            portable_snprintf(name, size, "%s of dyad (%d, %d, %d)", real_names[i],
                              dyad_coordinate(grid, index, 0), dyad_coordinate(grid, index, 1),
                              dyad_coordinate(grid, index, 2));
            return true;
        }
    }
    if (faulty == MEMBRANE_STATES)
        return false;
    portable_snprintf(name, size, "%s%s", faulty < ION_NA ? "gate " : "",
                      dyad_membrane_states[faulty].name);
    return true;
}

uint64_t dyad_hash(const cells *head, int64_t cell)
{
    const dyad_batch *batch = (const dyad_batch *)head;
    uint64_t whole = hash_mix((uint64_t)census_index(batch->census, cell)), dyads = 0;
    for (int i = 0; i < MEMBRANE_STATES; i++)
        whole = hash_double(whole, batch->cell[cell].membrane[i]);
    for (int index = 0; index < grid_of(batch)->count; index++) {
        const dyad_state state = dyad_at(batch, cell, index);
        const dyad_reals reals = reals_of(&state);
        /* Each value is keyed by its own place, so that the hashes overlap in time. */
        const uint64_t key = (uint64_t)index * (DYAD_REALS + RYR_STATES + 1);
        for (unsigned i = 0; i < DYAD_REALS; i++)
            dyads += hash_double(key + i, reals.value[i]);
        for (unsigned i = 0; i < RYR_STATES; i++)
            dyads += hash_double(key + DYAD_REALS + i, state.ryr[i]);
        dyads += hash_bits(key + DYAD_REALS + RYR_STATES, (uint32_t)state.fired_step);
    }
    return hash_bits(whole, dyads);
}
