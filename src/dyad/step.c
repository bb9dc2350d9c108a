/* One step of dyad cells: gates, then dyads, then currents. */
#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "dyad/batch.h"

enum { STEPS_PER_TIMED_STEP = 64 };

static dyad_profile *profile_if_timed(dyad_batch *batch, const team_member *self, int64_t step,
                                      int64_t cell)
{
    const bool timed = ((uint64_t)step + hash_mix((uint64_t)cell)) % STEPS_PER_TIMED_STEP == 0;
    dyad_profile *profile = timed ? &batch->profiles[self->rank] : NULL;
    profile_resume(profile);
    return profile;
}

static void begin_step(const dyad_batch *batch, int64_t first, int count, const double *V_mV,
                       const double *stimulus_A_per_F, membrane_group *group)
{
    group->count = count;
    for (int lane = 0; lane < MEMBRANE_GROUP; lane++) {
        const int cell = lane < count ? lane : 0; /* spare lanes compute on something harmless */
        group->V[lane] = V_mV[cell];
        group->stimulus[lane] = stimulus_A_per_F ? stimulus_A_per_F[cell] : 0;
        for (int i = 0; i < MEMBRANE_STATES; i++)
            group->state[i][lane] = batch->cell[first + cell].membrane[i];
    }
    memset(group->mean, 0, sizeof group->mean);
    batch->advance_gates(batch->cell[first].setup, group);
}

static dyad_job job_of(const dyad_batch *batch, int64_t step, int64_t cell,
                       const membrane_group *group, int lane, dyad_profile *profile)
{
    dyad_job job = {.setup = batch->cell[cell].setup,
                    .variant = batch->machine.variant,
                    .dyads = dyads_of(batch, cell),
                    .cell = (uint64_t)batch->cell[cell].node,
                    .step = (int32_t)step,
                    .watched = batch->cell[cell].watched,
                    .profile = profile};
    for (int i = 0; i < DRIVE_COUNT; i++)
        job.drive[i] = group->drive[i][lane];
    return job;
}

static void keep_means(dyad_batch *batch, int64_t cell, const double *means, membrane_group *group,
                       int lane)
{
    for (int i = 0; i < FEEDBACK_COUNT; i++)
        group->mean[i][lane] = means[i];
    if (batch->cell[cell].watched)
        dyad_sample_means(batch->cell[cell].setup->mean_ryrs, means, batch->cell[cell].sample);
}

static void end_step(dyad_batch *batch, int64_t first, membrane_group *group, double *V_mV)
{
    batch->advance_ions(batch->cell[first].setup, group);
    for (int lane = 0; lane < group->count; lane++) {
        dyad_cell *cell = &batch->cell[first + lane];
        V_mV[lane] = group->V[lane];
        for (int i = 0; i < MEMBRANE_STATES; i++)
            cell->membrane[i] = group->state[i][lane];
        for (int i = 0; cell->watched && i < CURRENT_COUNT; i++)
            cell->sample[i] = group->current[i][lane];
    }
}

/* Only cells with the same parameters can share the membrane's vectors. */
static int group_size(const dyad_batch *batch, int64_t first, int64_t left)
{
    const int most = left < MEMBRANE_GROUP ? (int)left : MEMBRANE_GROUP;
    int count = batch->setups ? 1 : most;
    while (count < most && batch->cell[first + count].setup == batch->cell[first].setup)
        count++;
    return count;
}

void dyad_advance(cells *head, const team_member *self, int64_t step, int64_t first, int64_t count,
                  double *V_mV, const double *stimulus_A_per_F)
{
    dyad_batch *batch = (dyad_batch *)head;
    for (int64_t done = 0; done < count;) {
        const int64_t cell = first + done;
        const int lanes = group_size(batch, cell, count - done);
        dyad_profile *profile = profile_if_timed(batch, self, step, cell);
        membrane_group group;
        begin_step(batch, cell, lanes, V_mV + done,
                   stimulus_A_per_F ? stimulus_A_per_F + done : NULL, &group);
        profile_lap(profile, PART_MEMBRANE);
        for (int lane = 0; lane < lanes; lane++) {
            const dyad_job job = job_of(batch, step, cell + lane, &group, lane, profile);
            double means[MEAN_COUNT];
            batch->kernel->advance(&job, batch->workspaces[self->rank], means);
            keep_means(batch, cell + lane, means, &group, lane);
        }
        end_step(batch, cell, &group, V_mV + done);
        profile_lap(profile, PART_MEMBRANE);
        done += lanes;
    }
}

/* Every member advances its own copy of the gates, which is quicker than to wait for them. */
void dyad_advance_together(cells *head, const team_member *self, int64_t step, int64_t cell,
                           double *V_mV, double stimulus_A_per_F)
{
    dyad_batch *batch = (dyad_batch *)head;
    if (batch->kernel->advance_together) {
        dyad_profile *profile = profile_if_timed(batch, self, step, cell);
        membrane_group group;
        begin_step(batch, cell, 1, V_mV, &stimulus_A_per_F, &group);
        profile_lap(profile, PART_MEMBRANE);
        const dyad_job job = job_of(batch, step, cell, &group, 0, profile);
        double means[MEAN_COUNT];
        batch->kernel->advance_together(&job, self, batch->workspaces, means);
        if (self->rank == 0) {
            keep_means(batch, cell, means, &group, 0);
            end_step(batch, cell, &group, V_mV);
            profile_lap(profile, PART_MEMBRANE);
        }
    } else if (self->rank == 0) {
        dyad_advance(head, self, step, cell, 1, V_mV, &stimulus_A_per_F);
    }
    team_barrier(self);
}

static double seconds_per_lap(void)
{
    enum { TRIALS = 8, LAPS = 32 };
    double least = INFINITY;
    for (int trial = 0; trial < TRIALS; trial++) {
        dyad_profile idle = {0};
        profile_resume(&idle);
        for (int lap = 0; lap < LAPS; lap++)
            profile_lap(&idle, PART_MEMBRANE);
        least = fmin(least, idle.seconds[PART_MEMBRANE] / LAPS);
    }
    return least;
}

void dyad_section_shares(const cells *head, double *shares)
{
    const dyad_batch *batch = (const dyad_batch *)head;
    const double lap_seconds = seconds_per_lap();
    double total = 0;
    for (int part = 0; part < PART_COUNT; part++) {
        shares[part] = 0;
        for (int thread = 0; thread < batch->machine.threads; thread++) {
            const dyad_profile *profile = &batch->profiles[thread];
            shares[part] +=
                fmax(0, profile->seconds[part] - lap_seconds * (double)profile->laps[part]);
        }
        total += shares[part];
    }
    for (int part = 0; total > 0 && part < PART_COUNT; part++)
        shares[part] /= total;
}
