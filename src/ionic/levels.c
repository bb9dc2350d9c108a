/* The levels of activation and repolarisation, for a model whose beat misses 0 mV or -70 mV. */
#include <math.h>

#include "ionic/loaded.h"
#include "measure/voltage_scale.h"

static const double usual_activation_mV = 0, usual_repolarisation_mV = -70;

static myo_status default_level(doc_node *record, const char *key, double level_mV,
                                myo_error *error)
{
    char yaml[48];
    portable_snprintf(yaml, sizeof yaml, "%g mV", level_mV + 0.0);
    return doc_default(record, key, yaml, error);
}

myo_status levels_default(const pilot_beat *beat, doc_node *record, myo_error *error)
{
    /* The pulse alone can raise the voltage this far, which dwarfs a scaled beat. */
    const double charge_mV = beat->pulse_ms * beat->pulse_A_per_F;
    if (voltage_may_be_normalised(beat->low_mV) &&
        voltage_may_be_normalised(fmax(beat->high_mV - charge_mV, 0))) {
        TRY(default_level(record, "activation_level", 0.5, error));
        return default_level(record, "repolarisation_level", 0.1, error);
    }
    const beat_outline *outline = &beat->outline;
    if (outline->crossing_count < 2 || beat->high_mV - beat->low_mV <= charge_mV)
        return MYO_OK;
    if (beat->high_mV < usual_activation_mV || outline->fall_mV > usual_activation_mV)
        TRY(default_level(record, "activation_level", round(outline->rise_mV), error));
    /* The outline's levels are a half and a tenth of the way up from its base. */
    const double base_mV = outline->fall_mV - (outline->rise_mV - outline->fall_mV) / 4;
    if (base_mV > usual_repolarisation_mV)
        TRY(default_level(record, "repolarisation_level", round(outline->fall_mV), error));
    return MYO_OK;
}
