#include "ionic/ionic.h"

#include <math.h>
#include <stdlib.h>

#include "compiler/compiled.h"
#include "ionic/batch.h"
#include "ionic/loaded.h"
#include "measure/voltage_scale.h"
#include "model/embedded.h"

void loaded_free(loaded_model *self)
{
    text_free(&self->own_stimuli);
    compiled_free(self->compiled);
    free(self->pulses);
    spread_free(&self->spread);
    free(self->parameters);
    membrane_free(&self->membrane);
    model_free(&self->model);
}

static void unload(const cell_model *loaded)
{
    loaded_free((loaded_model *)loaded);
    free((void *)loaded);
}

static void write_own_stimuli(loaded_model *self)
{
    text *out = &self->own_stimuli;
    for (int i = 0; i < self->pulse_count; i++) {
        const system_pulses *train = &self->pulses[i];
        text_printf(out, "- {start: %s ms, duration: %s ms, strength: %s A/F",
                    number_exact(train->start_ms).text, number_exact(train->duration_ms).text,
                    number_exact(train->strength_A_per_F).text);
        if (train->count != 1)
            text_printf(out, ", period: %s ms", number_exact(train->period_ms).text);
        if (train->count > 1)
            text_printf(out, ", count: %lld", (long long)train->count);
        text_add(out, "}\n");
    }
    const bool needs_none =
        self->fires_by_itself || self->membrane.roles[ROLE_STIMULUS].source == FOUND_TOO_ODD;
    self->head.own_stimuli = self->pulse_count > 0 ? text_string(out) : needs_none ? "[]" : NULL;
}

static bool is_spontaneous(const pilot_beat *beat)
{
    const double least_height_mV =
        voltage_may_be_normalised(beat->low_mV) && voltage_may_be_normalised(beat->high_mV) ? 0.5
                                                                                            : 20;
    return beat->pulse_ms == 0 && beat->outline.crossing_count == OUTLINE_CROSSINGS &&
           beat->high_mV - beat->low_mV > least_height_mV;
}

myo_status loaded_compile(loaded_model *self, lane_isa isa, myo_error *error)
{
    const ode_system *system = &self->membrane.system;
    TRY(compile_varied_model(system, self->parameters ? self->parameters : system->defaults,
                             self->spread.is_own, isa, &self->compiled, error));
    self->fires_by_itself = is_spontaneous(&self->compiled->beat);
    return MYO_OK;
}

static myo_status choose_step(doc_node *cell, loaded_model *self, myo_error *error)
{
    self->verdict = (trial_verdict){self->model.dt_ms, true};
    if (self->model.dt_ms == 0)
        TRY(trial_run(self->compiled, &self->use.machine, &self->verdict, error));
    self->head.default_dt_ms = self->verdict.dt_ms;
    if (self->use.wants_dt && !self->verdict.passed)
        doc_warn(
            doc_find(cell, "model"), "%s; check the result against a run with a shorter dt",
            self->verdict.was_held
                ? "matched an exact integration of one beat at no step"
                : "could not be integrated exactly for one beat, so its default step is untested");
    return MYO_OK;
}

static myo_status prepare(doc_node *cell, loaded_model *self, myo_error *error)
{
    TRY(settings_read(cell, self, error));
    TRY(start_check(self, error));
    /* The resolved study will have stimuli, and must still keep the model's own. */
    if (self->membrane.roles[ROLE_STIMULUS].source == FOUND_TOO_ODD)
        TRY(doc_default(cell, "stimulus", "none", error));
    TRY(loaded_compile(self, self->use.machine.isa, error));
    levels_choose(&self->compiled->beat, &self->head);
    write_own_stimuli(self);
    TRY(text_status(&self->own_stimuli, error));
    return choose_step(cell, self, error);
}

static myo_status load(const cell_model *self, doc_node *cell, const cell_model_use *use,
                       const cell_model **out, myo_error *error)
{
    loaded_model *loaded = malloc(sizeof *loaded);
    if (!loaded)
        return FAIL_NO_MEMORY(error);
    *loaded = (loaded_model){.head = {.unload = self->unload}, .use = *use};
    batch_provide(&loaded->head);
    const myo_status status = prepare(cell, loaded, error);
    if (status == MYO_OK)
        *out = &loaded->head;
    else
        unload(&loaded->head);
    return status;
}

const cell_model ionic_file_model = {"file", "a CellML or Myokit file", .load = load,
                                     .unload = unload};

cell_model ionic_built_in(int index)
{
    return (cell_model){embedded_models[index].name, embedded_models[index].summary, .load = load,
                        .unload = unload};
}

static double five_beats_ms(const system_pulses *trains, int count)
{
    /* Files ask for a single pulse by giving it a very long period. */
    enum { BEATS = 5, USUAL_PERIOD_MS = 1000, LONGEST_PERIOD_MS = 20000 };
    const system_pulses *first = NULL, *pacing = NULL;
    for (int i = 0; i < count; i++) {
        const system_pulses *train = &trains[i];
        if (!first || train->start_ms < first->start_ms)
            first = train;
        if (train->count != 1 && train->period_ms <= LONGEST_PERIOD_MS &&
            (!pacing || train->start_ms < pacing->start_ms))
            pacing = train;
    }
    if (pacing)
        return pacing->start_ms + BEATS * pacing->period_ms;
    return fmax(BEATS * USUAL_PERIOD_MS, first ? first->start_ms + USUAL_PERIOD_MS : 0);
}

myo_status ionic_five_beats_ms(doc_node *cell, double *duration_ms, myo_error *error)
{
    loaded_model loaded = {0};
    const myo_status status = settings_read(cell, &loaded, error);
    *duration_ms = five_beats_ms(loaded.pulses, status == MYO_OK ? loaded.pulse_count : 0);
    loaded_free(&loaded);
    return status;
}
