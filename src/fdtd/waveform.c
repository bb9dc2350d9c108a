#include "fdtd/waveform.h"

#include <math.h>

#include "fdtd/constants.h"
#include "solver/solver.h"

static const double widths_to_middle = 4, periods_of_ramp = 3;

static const char *const shapes[] = {[WAVE_PULSE] = "pulse",
                                     [WAVE_BURST] = "burst",
                                     [WAVE_GAUSSIAN] = "gaussian",
                                     [WAVE_SINE] = "sine",
                                     NULL};

static const key_spec waveform_table[] = {
    {"shape", KEY_CHOICE, offsetof(waveform, shape), .fallback = "pulse", .choices = shapes,
     .help = "With x = t / `width` − 4: −2x exp(−x²); exp(−x²) times a sine; exp(−x²), which "
             "leaves a static field; or a sine that rises over three periods."},
    {"frequency", KEY_NUMBER, offsetof(waveform, Hz), "Hz", NULL, KEY_POSITIVE,
     "Of the sine, or where the pulse is strongest. Left out, it is the first of `frequencies`.",
     .optional = true},
    {"width", KEY_NUMBER, offsetof(waveform, width_s), "s", NULL, KEY_POSITIVE,
     "Left out, it follows from that frequency; for a burst it is one period.", .optional = true},
};

myo_status waveform_read(doc_node *map, double usual_Hz, double dt_s, waveform *out,
                         myo_error *error)
{
    *out = (waveform){0};
    TRY(keys_read(map, (key_table)KEY_TABLE(waveform_table), out, error));
    const bool oscillates = out->shape == WAVE_BURST || out->shape == WAVE_SINE;
    if (out->shape == WAVE_SINE || (!oscillates && out->Hz > 0))
        TRY(solver_refuse_key(map, "width",
                              out->shape == WAVE_SINE
                                  ? "has no meaning for a sine"
                                  : "cannot stand beside frequency, which gives it",
                              error));
    if (out->Hz == 0)
        out->Hz = !oscillates && out->width_s > 0 ? sqrt(2) / (TWO_PI * out->width_s) : usual_Hz;
    if (out->Hz == 0)
        return DOC_FAIL(
            map, error,
            "needs a frequency, as in waveform: {frequency: 1 GHz}; or give the study frequencies");
    if (out->width_s == 0)
        out->width_s = (oscillates ? 1 : sqrt(2) / TWO_PI) / out->Hz;
    if (waveform_top_Hz(out) * dt_s > 0.5)
        return DOC_FAIL(map, error,
                        "reaches %.3g GHz, too fast for steps of %.3g ps; use a lower frequency or "
                        "smaller cells",
                        waveform_top_Hz(out) / 1e9, dt_s * 1e12);
    return MYO_OK;
}

void waveform_describe(text *out)
{
    solver_describe_keys("waveform", (key_table)KEY_TABLE(waveform_table), out);
}

double waveform_at(const waveform *self, double seconds)
{
    if (seconds < (self->shape == WAVE_SINE ? 0 : -widths_to_middle * self->width_s))
        return 0;
    if (self->shape == WAVE_SINE) {
        const double risen = fmin(seconds * self->Hz / periods_of_ramp, 1);
        return (1 - cos(TWO_PI / 2 * risen)) / 2 * sin(TWO_PI * self->Hz * seconds);
    }
    const double x = seconds / self->width_s - widths_to_middle,
                 envelope = fabs(x) < 8 ? exp(-x * x) : 0;
    return envelope * (self->shape == WAVE_PULSE   ? -2 * x
                       : self->shape == WAVE_BURST ? sin(TWO_PI * self->Hz * self->width_s * x)
                                                   : 1);
}

double waveform_end_s(const waveform *self)
{
    return self->shape == WAVE_SINE ? INFINITY : 2 * widths_to_middle * self->width_s;
}

double waveform_top_Hz(const waveform *self)
{
    return 7.6 / (TWO_PI * self->width_s) +
           (self->shape == WAVE_BURST || self->shape == WAVE_SINE ? self->Hz : 0);
}

double waveform_strength(const waveform *self, double Hz)
{
    const double x = TWO_PI * self->width_s * (Hz - (self->shape == WAVE_BURST ? self->Hz : 0)) / 2;
    return exp(-x * x) * (self->shape == WAVE_PULSE ? sqrt(2 * exp(1)) * x : 1);
}
