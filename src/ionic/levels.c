/* The levels of activation and repolarisation, for a model whose beat misses 0 mV or -70 mV. */
#include <math.h>

#include "ionic/loaded.h"
#include "measure/voltage_scale.h"

static const double usual_activation_mV = 0, usual_repolarisation_mV = -70;

void levels_choose(const pilot_beat *beat, cell_model *model)
{
    model->has_levels = true;
    model->activation_mV = model->repolarisation_mV = NAN;
    /* The pulse alone can raise the voltage this far, which dwarfs a scaled beat. */
    const double charge_mV = beat->pulse_ms * beat->pulse_A_per_F;
    if (voltage_may_be_normalised(beat->low_mV) &&
        voltage_may_be_normalised(fmax(beat->high_mV - charge_mV, 0))) {
        model->activation_mV = 0.5;
        model->repolarisation_mV = 0.1;
        return;
    }
    const beat_outline *outline = &beat->outline;
    if (outline->crossing_count < 2 || beat->high_mV - beat->low_mV <= charge_mV)
        return;
    if (beat->high_mV < usual_activation_mV || outline->fall_mV > usual_activation_mV)
        model->activation_mV = round(outline->rise_mV) + 0.0; /* never -0 */
    /* The outline's levels are a half and a tenth of the way up from its base. */
    const double base_mV = outline->fall_mV - (outline->rise_mV - outline->fall_mV) / 4;
    if (base_mV > usual_repolarisation_mV)
        model->repolarisation_mV = round(outline->fall_mV) + 0.0;
}
