/* The study's stimuli: where and when they are on. */
#ifndef TISSUE_STIMULI_H
#define TISSUE_STIMULI_H

#include "device/team.h"
#include "tissue/geometry.h"
#include "tissue/trigger.h"

/* A train of pulses. A pulse is on in the `length` steps that begin with its first. The
 * start of a triggered train is INT64_MAX until its trigger fires. */
typedef struct {
    tissue_place where;
    team_range *spans; /* of its muscle on this rank; NULL where that is a whole shape in a box */
    int64_t span_count;
    int64_t start, length, period; /* in steps; a lone pulse's period is its length */
    int64_t count;
    double strength_A_per_F;
    bool sets_voltage; /* instead of giving a current */
    double voltage_mV;
    trigger trigger;
} stimulus;

typedef struct {
    stimulus *list;
    int count;
} stimuli;

/* Collective. Reads the list. A single cell's stimuli take no place. */
myo_status stimuli_read(doc_node *list, geometry *tissue, bool single_cell, const timeline *time,
                        stimuli *out, myo_error *error);

/* Call it when the nodes have been divided anew. */
myo_status stimuli_follow_partition(stimuli *all, const geometry *tissue, myo_error *error);

/* Binds the triggers to their probes. */
myo_status stimuli_find_probes(stimuli *all, const recording *record, myo_error *error);

/* Whether it has a trigger that has not fired. */
static inline bool stimulus_waits(const stimulus *train)
{
    return train->start == INT64_MAX;
}

bool stimuli_any_waits(const stimuli *all);

/* When the first pulse begins, for a triggered stimulus too; NaN while that waits. */
double stimulus_start_ms(const stimulus *train, const timeline *time);

/* At the end of a run, adds to the study's warnings. */
void stimuli_warn_of_idle_triggers(const stimuli *all, const timeline *time);

/* Negative if no stimulus has a known start. */
int64_t stimuli_first_step(const stimuli *all);

/* The first step after `step` at which a pulse begins or ends; INT64_MAX if there is none. */
int64_t stimuli_next_edge(const stimuli *all, int64_t step);

/* Writes the sum of the pulses that are on in `step` to the nodes that any stimulus covers.
 * Returns a range of indices that holds all those pulses; it is empty if none is on. */
team_range stimuli_fill(const stimuli *all, const geometry *tissue, int64_t step,
                        double *field_A_per_F);

/* Applies the pulses that begin at `step` and set a voltage. */
void stimuli_set_voltages(const stimuli *all, const geometry *tissue, int64_t step, double *V_mV);

/* Whether there is such a pulse. */
bool stimuli_any_sets_voltage(const stimuli *all, int64_t step);

/* Whether a pulse of the stimulus begins at `step`. */
bool stimulus_begins(const stimulus *train, int64_t step);

/* Whether the stimulus can start a beat at the node: it covers it, and depolarises. */
bool stimulus_excites(const stimulus *train, const geometry *tissue, int64_t node);

/* How many of its pulses begin before `step`. */
int64_t stimulus_pulses_before(const stimulus *train, int64_t step);

/* Also after a failure. */
void stimuli_free(stimuli *all);

void stimuli_describe(text *out);

#endif
