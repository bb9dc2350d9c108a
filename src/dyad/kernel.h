/* A kernel advances all the dyads of one cell by one step. There is a plain one, and a tuned one
 * for each precision and instruction set; each keeps the state in a layout of its own. */
#ifndef DYAD_KERNEL_H
#define DYAD_KERNEL_H

#include "dyad/draws.h"
#include "dyad/membrane.h"
#include "dyad/profile.h"
#include "dyad/setup.h"

/* Clocks count steps in 32 bits, with room for differences: this is before any refractory time. */
#define NEVER_FIRED (-DYAD_MAX_STEPS - 2)

/* One dyad. Concentrations are in mM; the counts are whole except in expected-value mode. */
typedef struct {
    double c_i, c_ss, c_ds, c_jsr, c_nsr, trap, nca;
    double ryr[RYR_STATES];
    int32_t fired_step; /* the last step that it began with more RyRs open than the threshold */
} dyad_state;

typedef struct {
    const dyad_setup *setup;
    kernel_variant variant;
    void *dyads;
    uint64_t cell;
    int32_t step;
    bool watched;
    double drive[DRIVE_COUNT];
    dyad_profile *profile; /* NULL unless this step is timed */
} dyad_job;

typedef struct {
    /* Both are multiples of 64. */
    size_t (*cell_bytes)(const dyad_grid *grid);
    size_t (*workspace_bytes)(const dyad_grid *grid);

    /* Readies one thread's workspace; NULL if it needs nothing. */
    void (*prepare_workspace)(const dyad_setup *setup, void *workspace);

    /* A cell starts as zero bytes, and then has each of its dyads put. */
    void (*put)(const dyad_grid *grid, void *dyads, int index, const dyad_state *state);
    void (*get)(const dyad_grid *grid, const void *dyads, int index, dyad_state *state);

    /* Writes MEAN_COUNT means if the cell is watched, and otherwise FEEDBACK_COUNT. */
    void (*advance)(const dyad_job *job, void *workspace, double *means);

    /* The same, called by a whole team with all its workspaces. Only rank 0 gets the means, and
     * the team must pass a barrier before it uses a workspace again. */
    void (*advance_together)(const dyad_job *job, const team_member *self, void *const *workspaces,
                             double *means);

    /* How many threads advance_together can use. Both are NULL in a kernel that cannot share. */
    int (*sharing_threads)(const dyad_grid *grid);
} dyad_kernel;

extern const dyad_kernel dyad_kernel_plain;
ISA_DECLARE(const dyad_kernel, dyad_kernel_mixed);
ISA_DECLARE(const dyad_kernel, dyad_kernel_double);

/* Adds a dyad to the sums from which MEAN_C_I and the later means are taken. */
static inline void dyad_state_add(const dyad_state *d, double *sums)
{
    sums[MEAN_C_I] += d->c_i;
    sums[MEAN_C_DS] += d->c_ds;
    sums[MEAN_C_SS] += d->c_ss;
    sums[MEAN_C_JSR] += d->c_jsr;
    sums[MEAN_C_NSR] += d->c_nsr;
    sums[MEAN_O1] += d->ryr[RYR_O1];
    sums[MEAN_TRAP] += d->trap;
}

static inline random_stream dyad_stream(const dyad_job *job, dyad_draw draw)
{
    return (random_stream){job->setup->seed, job->cell, (uint32_t)job->step, (uint8_t)draw};
}

#endif
