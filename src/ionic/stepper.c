#include "ionic/stepper.h"

#include <math.h>
#include <stdlib.h>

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
    return fit_make(&self->functions, fitted->count, model->beat.low_mV, model->beat.high_mV,
                    self->exchange->width, &self->fit, error);
}

myo_status stepper_room_open(stepper_room *room, const stepper *user, myo_error *error)
{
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

/* For the cells at whose voltage the fit does not hold. */
static void compute_functions(const stepper *self, stepper_room *room, int count,
                              const double *V_mV)
{
    const routine *step = self->runner.routine;
    float *values = room->step.exchange;
    size_t places[STRIP_CELLS];
    int found = 0;
    for (int i = 0; i < count; i++) {
        places[found] = slot_index(&step->code, ARRAY_EXCHANGE, step->first_function_slot, i);
        if (isnan(values[places[found]]))
            *formula_slot(&self->functions, &room->functions, found++, SLOT_VOLTAGE) = V_mV[i];
    }
    runner_run(&self->functions.runner, &room->functions, NULL, found);
    for (int i = 0; i < found; i++)
        for (int f = 0; f < step->functions.count; f++)
            values[places[i] + (size_t)f * LANE_GROUP] =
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
    self->exchange->bring(array, count, V_mV, stimulus_A_per_F);
    if (self->fit.rows &&
        !self->exchange->look_up(array, count, &self->fit, step->first_function_slot))
        compute_functions(self, room, count, V_mV);
    runner_run(&self->runner, &room->step, states, count);
    self->exchange->take(array, count, V_mV);
}
