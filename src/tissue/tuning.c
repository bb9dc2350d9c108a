#include "tissue/tuning.h"

#include <math.h>

#include "base/number.h"
#include "grid/diffusion.h"
#include "tissue/trial_cable.h"

enum { MOST_TRIALS = 40 };

/* Relative errors of the velocity: the aim, and what will do where steps make it jump. */
static const double aim = 0.001, tolerable = 0.005;

/* Usual ventricular muscle, for a first guess. */
static const double usual_mm2_per_ms = 0.1, usual_cm_per_s = 55;

/* At the limit of stability itself, the shortest ripples never fade. */
static const double stable_share = 0.98;

/* Beyond this, a front is wider than any heart. */
static const double greatest_mm2_per_ms = 100;

typedef struct {
    double D_mm2_per_ms, cm_per_s;
} cable_trial;

/* The nearest trials on each side of the wanted velocity; zero until there is one. */
typedef struct {
    cable_trial slow, fast;
} trial_bracket;

static double miss_of(cable_trial trial, double cm_per_s)
{
    return fabs(trial.cm_per_s / cm_per_s - 1);
}

/* The secant through the logarithms, which is exact for v = k D^p. Without a second trial p is a
 * half, as in the continuum. */
static double next_guess(cable_trial now, cable_trial before, trial_bracket known, double cm_per_s)
{
    double power = 0.5;
    if (now.cm_per_s > 0 && before.cm_per_s > 0)
        power = log(now.cm_per_s / before.cm_per_s) / log(now.D_mm2_per_ms / before.D_mm2_per_ms);
    const double factor = pow(cm_per_s / now.cm_per_s, 1 / fmax(power, 0.25));
    const double guess = now.D_mm2_per_ms * fmin(fmax(factor, 0.05), 4);
    const double low = known.slow.D_mm2_per_ms, high = known.fast.D_mm2_per_ms;
    if (low > 0 && high > 0 && (now.cm_per_s == 0 || guess <= low || guess >= high))
        return sqrt(low * high);
    return guess;
}

/* To five digits, so that the last bits of a maths library do not change the next trial. */
static double rounded(double value)
{
    char digits[32];
    portable_snprintf(digits, sizeof digits, "%.4e", value);
    return portable_strtod(digits, NULL);
}

static myo_status refuse(const tuning_request *request, trial_bracket known, myo_error *error)
{
    const doc_node *key = request->key;
    const double wanted = request->cm_per_s, dt_ms = request->dt_ms;
    if (known.fast.cm_per_s == 0 && known.slow.cm_per_s == 0)
        return DOC_FAIL(key, error,
                        "is %g cm/s, but no wave came near that at any diffusivity up to %.3g "
                        "mm^2/ms, the most that a dt of %g ms allows at a spacing of %g mm; check "
                        "that the cell fires and passes %g mV, or use more diffusion_substeps",
                        wanted, known.slow.D_mm2_per_ms, dt_ms, request->spacing_mm,
                        request->levels.activation_mV);
    if (known.fast.cm_per_s == 0)
        return DOC_FAIL(key, error,
                        "is %g cm/s, but with a dt of %g ms and a spacing of %g mm, diffusion is "
                        "stable only up to %.3g cm/s; use a shorter dt, more diffusion_substeps or "
                        "a wider spacing",
                        wanted, dt_ms, request->spacing_mm, known.slow.cm_per_s);
    if (known.slow.cm_per_s == 0)
        return DOC_FAIL(key, error,
                        "is %g cm/s, but at a spacing of %g mm a wave slower than about %.3g cm/s "
                        "is blocked; use a finer spacing",
                        wanted, request->spacing_mm, known.fast.cm_per_s);
    return DOC_FAIL(
        key, error,
        "is %g cm/s, but the velocity jumps from %.4g to %.4g cm/s at %.4g mm^2/ms; use "
        "a finer spacing or a shorter dt, or give the diffusivity",
        wanted, known.slow.cm_per_s, known.fast.cm_per_s, known.fast.D_mm2_per_ms);
}

static double stable_limit_mm2_per_ms(const tuning_request *request)
{
    const grid line = {{2, 1, 1}, request->spacing_mm};
    const double unit_step_ms = diffusion_longest_step_ms(&line, &(diffusion_tensor){{1, 1, 1}});
    return unit_step_ms * (double)request->diffusion_substeps / request->dt_ms;
}

static myo_status search(const tuning_request *request, trial_cable *cable, trial_bracket *known,
                         myo_error *error)
{
    const double wanted = request->cm_per_s;
    const double most =
        rounded(fmin(stable_share * stable_limit_mm2_per_ms(request), greatest_mm2_per_ms));
    double guess = usual_mm2_per_ms * pow(wanted / usual_cm_per_s, 2);
    cable_trial before = {0};
    for (int i = 0; i < MOST_TRIALS; i++) {
        cable_trial now = {fmin(rounded(guess), most)};
        TRY(trial_cable_run(cable, now.D_mm2_per_ms, &now.cm_per_s, error));
        *(now.cm_per_s < wanted ? &known->slow : &known->fast) = now;
        const double low = known->slow.D_mm2_per_ms, high = known->fast.D_mm2_per_ms;
        if (miss_of(now, wanted) <= aim || low == most || (high > 0 && high < low * (1 + aim)))
            break;
        guess = next_guess(now, before, *known, wanted);
        before = now;
    }
    return MYO_OK;
}

myo_status tuning_find(const tuning_request *request, double *D_mm2_per_ms, myo_error *error)
{
    trial_cable *cable;
    TRY(trial_cable_open(request, &cable, error));
    trial_bracket known = {0};
    myo_error cause;
    const myo_status status = search(request, cable, &known, &cause);
    trial_cable_close(cable);
    if (status != MYO_OK) {
        doc_write_error(request->key, error, "could not be tuned: %.400s", cause.message);
        return status;
    }
    const double wanted = request->cm_per_s;
    const cable_trial best =
        miss_of(known.slow, wanted) < miss_of(known.fast, wanted) ? known.slow : known.fast;
    if (miss_of(best, wanted) > tolerable)
        return refuse(request, known, error);
    *D_mm2_per_ms = best.D_mm2_per_ms;
    return MYO_OK;
}
