#include "compiler/formula.h"

myo_status formula_open(formula *self, const formula_setting *setting, const expr *results,
                        int count, myo_error *error)
{
    const ode_system *system = setting->system;
    self->routine = routine_make(
        &(routine_request){system->graph, ROUTINE_DOUBLE, setting->safe_voltage,
                           system->state_count, results, count, .own_count = setting->own_count});
    TRY(expr_status(system->graph, system->name, error));
    TRY(kernel_open_interpreted(&self->routine.code, setting->isa, &self->kernel, error));
    return runner_open(&self->runner, &self->routine, self->kernel, setting->parameters,
                       setting->dt_ms, error);
}

void formula_close(formula *self)
{
    runner_close(&self->runner);
    kernel_close(self->kernel);
    routine_free(&self->routine);
}
