/* The stages of a time step, each over a range of nodes: all but the reaction, which is in
 * reaction.h. The schedules in sweep.c and passes.c put them in order. */
#ifndef TISSUE_STAGES_H
#define TISSUE_STAGES_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "tissue/state.h"

enum { FAULT_NAME_SIZE = 128 };

/* In the order in which they can arise in a step. */
typedef enum { FAULT_IN_CELL, FAULT_IN_SAMPLE, FAULT_KINDS } fault_kind;

/* One call of the team. It keeps the earliest fault, and of those the one in the lowest node. */
typedef struct {
    tissue_state *run;
    int64_t end, last_end; /* the steps of the next pause, and of the last one in this call */
    _Atomic int64_t fault_moment; /* INT64_MAX while there is none */
    int64_t fault_node;
    char fault_name[FAULT_NAME_SIZE];
    pthread_mutex_t lock;
    _Atomic int64_t faces_taken, faces_done; /* tiles of this step that other ranks wait for */
    myo_status status; /* of the calls between ranks; the member of rank 0 sets it */
    myo_error cause;
} sweep;

/* A number that puts faults in order of time. */
static inline int64_t moment_of(int64_t step, fault_kind kind)
{
    return step * FAULT_KINDS + kind;
}

static inline int64_t sweep_fault_moment(const sweep *job)
{
    return atomic_load_explicit(&job->fault_moment, memory_order_relaxed);
}

/* The cell must not have been advanced beyond `step`, or the fault has spread within it. */
void sweep_note_fault(sweep *job, int64_t step, fault_kind kind, int64_t node);

/* Once the rank has stopped, at the job's `end` or at a fault, gives it the earliest fault of all
 * the ranks. It is for the member of rank 0, between barriers. */
void sweep_agree_on_fault(sweep *job);

/* Notes the first voltage that is not finite. */
void stage_check(sweep *job, int64_t step, const double *V_mV, team_range nodes);

/* Readies voltages that cells have changed for diffusion. Of a plain box, that finds no fault. */
static inline void stage_hand_over(sweep *job, int64_t step, team_range nodes)
{
    const int64_t turn = step * run_sweeps_per_step(job->run);
    if (!coupling_take_in(&job->run->plan.coupling, turn, nodes.begin, nodes.end))
        stage_check(job, step, run_voltages(job->run, turn), nodes);
}

/* The same, for a schedule that does not look for faults while it diffuses. */
static inline void stage_hand_over_checked(sweep *job, int64_t step, team_range nodes)
{
    if (job->run->plan.coupling.kernels)
        stage_hand_over(job, step, nodes);
    else
        stage_check(job, step, run_voltages(job->run, step * run_sweeps_per_step(job->run)), nodes);
}

/* The first entry of `probe_order` that is not below the node. */
int stage_first_probe_from(const tissue_state *run, int64_t node);

/* Updates the map, and samples the probes among the nodes. With `at_once` they also take their
 * samples in; without it, that is left to probe_catch_up. */
void stage_measure(sweep *job, int64_t step, const double *V_mV, team_range nodes, bool at_once);

typedef struct {
    double *seconds; /* by phase; NULL if this round is not timed */
    double since;
} stopwatch;

/* Reading the clock would slow the smallest runs, so one member times one round of the stages in
 * so many. It is prime, so that it keeps in time with nothing else. */
static inline int rounds_per_timed(const tissue_state *run)
{
    return partition_own_count(&run->plan.tissue.part) < 2000 ? 61 : 7;
}

static inline stopwatch stopwatch_for_round(tissue_state *run, const team_member *self)
{
    if (self->rank > 0 || run->rounds_until_timed-- > 0)
        return (stopwatch){NULL};
    run->rounds_until_timed = rounds_per_timed(run) - 1;
    return (stopwatch){run->phase_seconds, clock_seconds()};
}

/* A deal between passes is timed as seldom as the rounds within them. */
static inline stopwatch stopwatch_for_deal(tissue_state *run, const team_member *self)
{
    if (self->rank > 0 || run->deals++ % rounds_per_timed(run) != 0)
        return (stopwatch){NULL};
    return (stopwatch){run->phase_seconds, clock_seconds()};
}

static inline void stopwatch_lap(stopwatch *watch, tissue_phase phase)
{
    if (watch->seconds) {
        const double now = clock_seconds();
        watch->seconds[phase] += now - watch->since;
        watch->since = now;
    }
}

#endif
