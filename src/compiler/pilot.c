#include "compiler/pilot.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "compiler/rosenbrock.h"

enum { MOST_STEPS = 50000, ENOUGH_CYCLES = 3 };

static const double paced_ms = 1000, unpaced_ms = 4000;

/* A beat of a model whose voltage is scaled to about 1. */
static const double least_swing_mV = 0.5;

/* The least heights of a pacemaker's beat, and of one that a pulse starts. A model with neither is
 * given a pulse that fires most. */
static const double least_beat_mV = 20, least_fired_mV = 60;
static const double usual_pulse_ms = 1, usual_pulse_A_per_F = 50;

typedef struct {
    double low_mV, high_mV;
    int count; /* odd while the voltage is high */
} swing_count;

typedef struct {
    rosenbrock solver;
    swing_count swings;
    double *initial, initial_mV;
    double *t_ms, *V_mV;
    int count;
} piloting;

void outline_add(beat_outline *outline, double from_ms, double from_mV, double to_ms, double to_mV)
{
    const bool awaits_fall = outline->crossing_count == 1;
    const double level_mV = awaits_fall ? outline->fall_mV : outline->rise_mV;
    if (outline->crossing_count == 0 || (awaits_fall && to_mV > outline->peak_mV))
        outline->peak_mV = to_mV;
    if (outline->crossing_count < OUTLINE_CROSSINGS && (from_mV < level_mV) != awaits_fall &&
        (to_mV < level_mV) == awaits_fall)
        outline->crossings_ms[outline->crossing_count++] =
            from_ms + (to_ms - from_ms) * (level_mV - from_mV) / (to_mV - from_mV);
}

/* How often the voltage has gone from one end of its range so far to the other. */
static int count_swings(swing_count *swings, double V_mV)
{
    swings->low_mV = fmin(swings->low_mV, V_mV);
    swings->high_mV = fmax(swings->high_mV, V_mV);
    const double span_mV = swings->high_mV - swings->low_mV;
    const double from_end_mV = swings->count % 2 ? V_mV - swings->low_mV : swings->high_mV - V_mV;
    swings->count += span_mV > least_swing_mV && from_end_mV < span_mV / 4;
    return swings->count;
}

static void integrate(piloting *job, pilot_beat *out)
{
    rosenbrock *solver = &job->solver;
    const int states = solver->size - 1;
    rosenbrock_start(solver, job->initial, job->initial_mV);
    job->swings = (swing_count){job->initial_mV, job->initial_mV};
    for (int i = 0; i < states; i++) {
        out->fastest_per_ms[i] = out->relative_per_ms[i] = 0;
        out->slowest_per_ms[i] = INFINITY;
    }
    for (job->count = 0; job->count < MOST_STEPS;) {
        job->t_ms[job->count] = solver->t_ms;
        job->V_mV[job->count++] = solver->y[states];
        const bool is_on = solver->t_ms < out->pulse_ms;
        solver->stimulus_A_per_F = is_on ? out->pulse_A_per_F : 0;
        if (count_swings(&job->swings, solver->y[states]) > 2 * ENOUGH_CYCLES)
            out->end_ms = solver->t_ms;
        if (solver->t_ms >= out->end_ms ||
            !rosenbrock_step(solver, is_on ? out->pulse_ms : out->end_ms))
            break;
        for (int i = 0; i < states; i++) {
            const double per_ms = -solver->jacobian[(size_t)i * (size_t)(solver->size + 1)];
            out->fastest_per_ms[i] = fmax(out->fastest_per_ms[i], per_ms);
            const double relative = fabs(solver->slope[i]) / (fabs(solver->y[i]) + DBL_MIN);
            out->relative_per_ms[i] = fmax(out->relative_per_ms[i], relative);
            out->slowest_per_ms[i] = fmin(out->slowest_per_ms[i], per_ms);
        }
    }
    out->is_complete = solver->t_ms >= out->end_ms;
}

/* A beat that failed to fire says little, so a voltage that is not scaled to a small range gets at
 * least a usual height. One that ran away says no more. */
static void set_range(pilot_beat *beat, double low_mV, double high_mV)
{
    const double usual_mV = 120, farthest_mV = 1000;
    beat->low_mV = fmin(fmax(low_mV, -farthest_mV), farthest_mV);
    beat->high_mV = fmin(high_mV, farthest_mV);
    beat->height_mV = beat->high_mV - beat->low_mV;
    if (fabs(beat->low_mV) > least_beat_mV || !(beat->height_mV > 1e-3))
        beat->height_mV = fmax(beat->height_mV, usual_mV);
}

static void draw_outline(const piloting *job, pilot_beat *out)
{
    int highest = 0;
    out->low_mV = job->V_mV[0];
    for (int i = 1; i < job->count; i++) {
        highest = job->V_mV[i] > job->V_mV[highest] ? i : highest;
        out->low_mV = fmin(out->low_mV, job->V_mV[i]);
    }
    set_range(out, out->low_mV, job->V_mV[highest]);
    /* A cell need not come back to where it began. */
    double base_mV = out->high_mV;
    for (int i = highest; i < job->count; i++)
        base_mV = fmin(base_mV, job->V_mV[i]);
    if (out->pulse_ms > 0)
        base_mV = fmax(base_mV, job->V_mV[0]);
    const double height_mV = out->high_mV - base_mV;
    out->outline = (beat_outline){base_mV + height_mV / 2, base_mV + height_mV / 10};
    for (int i = 1; i < job->count; i++)
        outline_add(&out->outline, job->t_ms[i - 1], job->V_mV[i - 1], job->t_ms[i], job->V_mV[i]);
}

static void try_pulse(piloting *job, double pulse_ms, double pulse_A_per_F, pilot_beat *out)
{
    out->pulse_ms = fmin(pulse_ms, paced_ms);
    out->pulse_A_per_F = pulse_A_per_F;
    out->end_ms = pulse_ms > 0 ? paced_ms : unpaced_ms;
    integrate(job, out);
    draw_outline(job, out);
}

/* A scaled voltage has no height that tells a beat from the pulse that fails to start one. */
static bool has_fired(const piloting *job, const pilot_beat *beat)
{
    return !beat->is_complete || fabs(job->initial_mV) < least_beat_mV ||
           beat->high_mV - job->initial_mV > least_fired_mV;
}

static void find_beat(piloting *job, const ode_system *system, pilot_beat *out)
{
    const system_pulses *own = system->pulses, *end = own + system->pulse_count;
    while (own < end && own->strength_A_per_F <= 0)
        own++;
    if (own < end) {
        try_pulse(job, own->duration_ms, own->strength_A_per_F, out);
        if (has_fired(job, out))
            return;
    } else {
        try_pulse(job, 0, 0, out);
        const beat_outline *found = &out->outline;
        if (found->crossing_count == OUTLINE_CROSSINGS ||
            (found->crossing_count == 2 && found->peak_mV - found->fall_mV >= least_beat_mV))
            return;
    }
    try_pulse(job, usual_pulse_ms, usual_pulse_A_per_F, out);
    if (!has_fired(job, out))
        try_pulse(job, usual_pulse_ms, 2 * usual_pulse_A_per_F, out);
}

myo_status pilot_run(const formula_setting *setting, const expr *rates, pilot_beat *out,
                     myo_error *error)
{
    const ode_system *system = setting->system;
    expr_graph *graph = system->graph;
    piloting job = {.initial = walk_allocate(graph, system->state_count, sizeof(double)),
                    .t_ms = walk_allocate(graph, MOST_STEPS, sizeof(double)),
                    .V_mV = walk_allocate(graph, MOST_STEPS, sizeof(double))};
    out->fastest_per_ms = walk_allocate(graph, system->state_count, sizeof(double));
    out->slowest_per_ms = walk_allocate(graph, system->state_count, sizeof(double));
    out->relative_per_ms = walk_allocate(graph, system->state_count, sizeof(double));
    myo_status status = expr_status(graph, system->name, error);
    if (status == MYO_OK)
        status = rosenbrock_open(&job.solver, setting, rates, error);
    if (status == MYO_OK) {
        job.initial_mV = initial_state(system, setting->parameters, job.initial);
        find_beat(&job, system, out);
    }
    rosenbrock_close(&job.solver);
    free(job.initial);
    free(job.t_ms);
    free(job.V_mV);
    return status;
}

myo_status pilot_revise(const formula_setting *setting, const expr *rates, pilot_beat *beat,
                        myo_error *error)
{
    pilot_beat other = {0};
    const myo_status status = pilot_run(setting, rates, &other, error);
    if (status == MYO_OK && other.is_complete) {
        for (int i = 0; i < setting->system->state_count; i++) {
            other.fastest_per_ms[i] = fmax(beat->fastest_per_ms[i], other.fastest_per_ms[i] / 1.5);
            other.slowest_per_ms[i] = fmin(beat->slowest_per_ms[i], other.slowest_per_ms[i] * 10);
            other.relative_per_ms[i] = fmax(beat->relative_per_ms[i], other.relative_per_ms[i] / 5);
        }
        set_range(&other, fmin(other.low_mV, beat->low_mV), fmax(other.high_mV, beat->high_mV));
        const pilot_beat former = *beat;
        *beat = other;
        other = former;
    }
    pilot_free(&other);
    return status;
}

void pilot_free(pilot_beat *self)
{
    free(self->fastest_per_ms);
    free(self->slowest_per_ms);
    free(self->relative_per_ms);
}
