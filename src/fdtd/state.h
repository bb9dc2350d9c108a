/* A run of fields. */
#ifndef FDTD_STATE_H
#define FDTD_STATE_H

#include "fdtd/absorption.h"
#include "fdtd/mirror.h"
#include "fdtd/spectra.h"

typedef struct {
    solver head;
    fdtd_plan plan;
    device *device; /* NULL on the processor */
    yee_fields fields;
    yee_passes passes;
    yee_mirror *mirror;
    double *line, *signals; /* signals.h; the second for a pass */

    double *samples;     /* of all ranks: the slots, step after step */
    double *energies;    /* in J, at each multiple of `energy_every` */
    double last_energy;  /* at the study's last step */
    double pulse_energy; /* at its `pulse_step`, as a short pulse may pass between the others */
    double sweep_seconds, exchange_seconds, survey_seconds;

    /* What was last found from the sums, for the summary, the files and the report alike. */
    int64_t absorbed_step;
    absorption absorbed[YEE_MOST_FREQUENCIES];
} fdtd_state;

static inline int64_t fdtd_energy_count(const fdtd_state *run)
{
    return run->head.step / run->plan.energy_every + 1;
}

static inline sample_record fdtd_samples(const fdtd_state *run)
{
    return (sample_record){&run->plan, run->samples, run->head.step};
}

/* ---- stepping.c: collective ---- */

myo_status fdtd_advance(solver *self, int64_t steps, myo_error *error);

/* Takes the energy if it is due, and fails if that is not finite. */
myo_status fdtd_measure(fdtd_state *run, myo_error *error);

/* The last energy's share of the greatest. */
double fdtd_energy_left(const fdtd_state *run);

/* Warns if the results at the frequencies are cut short, or cannot be scaled. */
void fdtd_judge_results(const fdtd_state *run);

/* ---- estimate.c ---- */

/* What a rank has beside its fields. */
double fdtd_common_bytes(const fdtd_plan *plan);
myo_status fdtd_check_ranks(const fdtd_plan *plan, int64_t ranks, myo_error *error);
myo_status fdtd_estimate(const solver *self, int ranks, solver_load *out, myo_error *error);

/* ---- saving.c: collective. `is_whole` is false for a study that starts from another's fields ----
 */

myo_status fdtd_archive(fdtd_state *run, archive *file, bool is_whole, myo_error *error);

/* ---- outcome.c, result_files.c and fdtd_report.c: collective ---- */

/* Brings `absorbed` up to date. */
myo_status fdtd_find_absorption(fdtd_state *run, myo_error *error);
myo_status fdtd_summarise(const solver *self, double stepping_seconds, summary_map out,
                          myo_error *error);
myo_status fdtd_read_probe(const solver *self, const char *name, const char *column, double *value,
                           myo_error *error);
myo_status fdtd_write_results(solver *self, const char *folder, myo_error *error);
myo_status fdtd_report(const solver *self, report *page, myo_error *error);

/* Of a probe's components, ending with NULL. */
extern const char *const fdtd_component_columns[YEE_COMPONENTS + 1];

/* Whether the box still rings after its sources, so that it has resonances to show. */
bool fdtd_rings(const fdtd_state *run);

#endif
