#include "ionic/stepper.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

myo_status stepper_open(stepper *self, const stepper_setting *setting, double dt_ms,
                        myo_error *error)
{
    static const exchange_code *const codes[ISA_COUNT] = {ISA_TABLE(exchange_code)};
    const compiled_model *model = setting->model;
    const expr_list *fitted = &setting->step->functions;
    self->exchange = codes[setting->isa];
    TRY(runner_open(&self->runner, setting->step, setting->kernel, setting->parameters, dt_ms,
                    error));
    if (fitted->count == 0)
        return MYO_OK;
    const formula_setting exact = {model->system, compiled_safe_voltage(model), setting->parameters,
                                   dt_ms, setting->isa};
    TRY(formula_open(&self->functions, &exact, fitted->list, fitted->count, error));
    TRY(fit_make(&self->functions, fitted->count, model->beat.low_mV, model->beat.height_mV,
                 self->exchange->width, STRIP_CELLS * setting->threads, &self->fit, error));
    self->runner.rows = self->fit.rows;
    return MYO_OK;
}

myo_status stepper_room_open(stepper_room *room, const stepper *user, int thread, myo_error *error)
{
    room->thread = thread;
    if (user->fit.rows)
        TRY(runner_room_open(&room->functions, &user->functions.runner, STRIP_CELLS, error));
    return runner_room_open(&room->step, &user->runner, STRIP_CELLS, error);
}

void stepper_close(stepper *self)
{
    free(self->fit.rows);
    formula_close(&self->functions);
    runner_close(&self->runner);
}

void stepper_room_close(stepper_room *room)
{
    runner_room_close(&room->step);
    runner_room_close(&room->functions);
}

void stepper_begin(const stepper *self, stepper_room *room, int64_t step)
{
    runner_set_moment(&self->runner, &room->step, (double)step * self->runner.given.dt_ms, step);
}

/* Gives each cell at whose voltage the fit does not hold a row of its own, with the exact values.
 */
static void compute_functions(const stepper *self, stepper_room *room, int count,
                              const double *V_mV)
{
    const program *code = &self->runner.routine->code;
    const voltage_fit *fit = &self->fit;
    const int first_spare = fit->row_count + room->thread * STRIP_CELLS;
    int found = 0;
    for (int i = 0; i < count; i++) {
        float *slot = (float *)room->step.exchange + slot_index(code, ARRAY_EXCHANGE, SLOT_ROW, i);
        uint32_t start;
        memcpy(&start, slot, sizeof start);
        if (!isnan(fit->rows[start / sizeof(float)]))
            continue;
        start = (uint32_t)((char *)fit_row(fit, first_spare + found) - (char *)fit->rows);
        memcpy(slot, &start, sizeof start);
        *formula_slot(&self->functions, &room->functions, found++, SLOT_VOLTAGE) = V_mV[i];
    }
    if (found > 0)
        runner_run(&self->functions.runner, &room->functions, NULL, found);
    for (int i = 0; i < found; i++)
        for (int f = 0; f < code->fitted_count; f++)
            fit_row(fit, first_spare + i)[fit_column(fit, f)] =
                (float)*formula_slot(&self->functions, &room->functions, i, SLOT_RESULTS + f);
}

static void advance_in_double(const stepper *self, stepper_room *room, void *states, int count,
                              double *V_mV, const double *stimulus_A_per_F)
{
    const program *code = &self->runner.routine->code;
    double *values = room->step.exchange;
    for (int i = 0; i < count; i++) {
        values[slot_index(code, ARRAY_EXCHANGE, SLOT_VOLTAGE, i)] = V_mV[i];
        values[slot_index(code, ARRAY_EXCHANGE, SLOT_STIMULUS, i)] =
            stimulus_A_per_F ? stimulus_A_per_F[i] : 0;
    }
    runner_run(&self->runner, &room->step, states, count);
    for (int i = 0; i < count; i++)
        V_mV[i] += values[slot_index(code, ARRAY_EXCHANGE, SLOT_RESULTS, i)];
}

void stepper_advance(const stepper *self, stepper_room *room, void *states, int count, double *V_mV,
                     const double *stimulus_A_per_F)
{
    const routine *step = self->runner.routine;
    if (step->code.is_double) {
        advance_in_double(self, room, states, count, V_mV, stimulus_A_per_F);
        return;
    }
    const exchange array = {room->step.exchange, step->code.slots[ARRAY_EXCHANGE]};
    if (!self->exchange->bring(array, count, V_mV, stimulus_A_per_F, &self->fit) && self->fit.rows)
        compute_functions(self, room, count, V_mV);
    runner_run(&self->runner, &room->step, states, count);
    self->exchange->take(array, count, V_mV);
}
