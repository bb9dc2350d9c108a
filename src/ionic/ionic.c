#include "ionic/ionic.h"

#include <math.h>
#include <stdlib.h>

#include "ionic/batch.h"
#include "ionic/loaded.h"
#include "model/embedded.h"

void loaded_free(loaded_model *self)
{
    text_free(&self->own_stimuli);
    compiled_free(self->compiled);
    free(self->pulses);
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
    self->head.own_stimuli = self->pulse_count > 0 ? text_string(out) : NULL;
}

static myo_status choose_step(doc_node *cell, loaded_model *self, myo_error *error)
{
    self->verdict = (trial_verdict){self->model.dt_ms, true};
    if (self->model.dt_ms == 0)
        TRY(trial_run(self->compiled, &self->use.machine, self->use.wants_dt, &self->verdict,
                      error));
    self->head.default_dt_ms = self->verdict.dt_ms;
    if (self->use.wants_dt && !self->verdict.passed)
        doc_warn(doc_find(cell, "model"),
                 "did not match an exact integration of one beat at any step down to %g ms; check "
                 "the result against a run with a shorter dt",
                 self->verdict.dt_ms);
    return MYO_OK;
}

static myo_status prepare(doc_node *cell, loaded_model *self, myo_error *error)
{
    TRY(settings_read(cell, self, error));
    write_own_stimuli(self);
    TRY(text_status(&self->own_stimuli, error));
    TRY(compile_model(&self->membrane.system, self->use.machine.isa, &self->compiled, error));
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

myo_status ionic_five_beats_ms(doc_node *cell, double *duration_ms, myo_error *error)
{
    enum { BEATS = 5, USUAL_PERIOD_MS = 1000 };
    loaded_model loaded = {0};
    const myo_status status = settings_read(cell, &loaded, error);
    const system_pulses *first = NULL;
    for (int i = 0; status == MYO_OK && i < loaded.pulse_count; i++)
        if (!first || loaded.pulses[i].start_ms < first->start_ms)
            first = &loaded.pulses[i];
    *duration_ms = first && first->count != 1 ? first->start_ms + BEATS * first->period_ms
                                              : fmax(BEATS * USUAL_PERIOD_MS,
                                                     first ? first->start_ms + USUAL_PERIOD_MS : 0);
    loaded_free(&loaded);
    return status;
}
