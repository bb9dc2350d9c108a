#include "ionic/trial.h"

#include <math.h>

#include "compiler/compiled.h"
#include "ionic/population.h"
#include "lane/float_mode.h"

static const double usual_steps_ms[] = {0.01, 0.005, 0.0025, 0.001, 0.0005, 0.0002, 0.0001};

/* Of the beat's duration and cycle, and of its height. */
static const double time_tolerance = 0.004, peak_tolerance = 0.01;

/* Halving the step halves the error of the scheme. One that does less than this is another's. */
static const double least_gain = 0.8;

/* The error of a beat that lacks a crossing. That of one that diverged is infinite. */
static const double other_beat = 1e6;

enum { MOST_IDLE_TRIES = 2 };

/* In units of the tolerance. */
static double error_of(const beat_outline *found, const pilot_beat *beat)
{
    const beat_outline *exact = &beat->outline;
    if (found->crossing_count < exact->crossing_count)
        return other_beat;
    double worst = fabs(found->peak_mV - exact->peak_mV) / (peak_tolerance * beat->height_mV);
    for (int i = 1; i < exact->crossing_count; i++) {
        const double exact_ms = exact->crossings_ms[i] - exact->crossings_ms[0];
        const double found_ms = found->crossings_ms[i] - found->crossings_ms[0];
        worst = fmax(worst, fabs(found_ms - exact_ms) / (time_tolerance * exact_ms));
    }
    return exact->crossing_count > 0 ? worst : 0;
}

static double follow_beat(population *one, double V_mV, double dt_ms, const pilot_beat *beat)
{
    const beat_outline *exact = &beat->outline;
    beat_outline found = {exact->rise_mV, exact->fall_mV};
    const int wanted = exact->crossing_count > 1 ? exact->crossing_count : OUTLINE_CROSSINGS + 1;
    for (int64_t step = 0; found.crossing_count < wanted; step++) {
        const double t_ms = (double)step * dt_ms, before_mV = V_mV;
        if (t_ms > 1.1 * beat->end_ms)
            break;
        const double share = fmin(1, (beat->pulse_ms - t_ms) / dt_ms);
        const double stimulus_A_per_F = share * beat->pulse_A_per_F;
        population_advance(one, 0, step, 0, 1, &V_mV, share > 0 ? &stimulus_A_per_F : NULL);
        if (!isfinite(V_mV))
            return INFINITY;
        outline_add(&found, t_ms, before_mV, t_ms + dt_ms, V_mV);
    }
    return error_of(&found, beat);
}

static myo_status try_step(const compiled_model *model, const machine *use, double dt_ms,
                           bool is_double, double *excess, myo_error *error)
{
    const population_request request = {1, dt_ms, 1, is_double,
                                        .machine = {1, use->isa, use->variant}};
    population *one;
    TRY(population_open(model, &request, &one, error));
    double V_mV;
    const myo_status status = population_start(one, &V_mV, error);
    if (status == MYO_OK) {
        const float_mode callers = float_mode_enter();
        *excess = follow_beat(one, V_mV, dt_ms, &model->beat);
        float_mode_leave(callers);
    }
    population_close(one);
    return status;
}

/* A run puts pulses on its grid of steps, which must not change their charge by more than 1 %. */
static bool suits_pulse(double dt_ms, double pulse_ms)
{
    return fabs(round(pulse_ms / dt_ms) * dt_ms - pulse_ms) <= 0.01 * pulse_ms;
}

myo_status trial_run(const compiled_model *model, const machine *use, trial_verdict *out,
                     myo_error *error)
{
    *out = (trial_verdict){usual_steps_ms[0], .was_held = model->beat.is_complete};
    double before = INFINITY;
    int idle_tries = 0;
    for (int i = 0; model->beat.is_complete && i < COUNT_OF(usual_steps_ms); i++) {
        const double dt_ms = usual_steps_ms[i];
        if (!suits_pulse(dt_ms, model->beat.pulse_ms) && i + 1 < COUNT_OF(usual_steps_ms))
            continue;
        double excess = INFINITY, in_double = INFINITY;
        TRY(try_step(model, use, dt_ms, out->needs_double, &excess, error));
        if (!out->needs_double && excess > 1 && excess >= least_gain * before) {
            TRY(try_step(model, use, dt_ms, true, &in_double, error));
            out->needs_double = in_double < excess / 2;
            excess = out->needs_double ? in_double : excess;
        }
        out->passed = excess <= 1;
        idle_tries =
            !out->passed && isfinite(excess) && excess >= least_gain * before ? idle_tries + 1 : 0;
        if (idle_tries == 0)
            out->dt_ms = dt_ms;
        if (out->passed || idle_tries == MOST_IDLE_TRIES)
            break;
        before = excess;
    }
    return MYO_OK;
}
