#include "ionic/lot_source.h"

#include "base/bounds.h"
#include "kernel/emitter.h"

_Static_assert(LOT_LEVELS == 1 + ADAPT_LEVELS, "a device knows each level");

static int batch_count(const population *all)
{
    return (int)groups_of(all->code->fitted_count, FITTED_BATCH);
}

static myo_status write_source(const population *all, text *out, myo_error *error)
{
    text_printf(out,
                "%s#define STATE_SLOTS %d\n#define MOMENT_SLOTS %d\n#define FITTED_BATCHES %d\n"
                "#define RENEWS %d\n#define ADAPTS %d\n#include \"lane/generated_gpu.h\"\n",
                all->code->is_double ? "#define REAL_IS_DOUBLE\n" : "",
                all->code->slots[ARRAY_STATES], all->code->slots[ARRAY_MOMENT], batch_count(all),
                all->renewal_kernel != NULL, adapts(all));
    TRY(emit_device_function(all->code, "model_step", out, error));
    if (all->renewal_kernel)
        TRY(emit_device_function(&all->model->renewal.code, "model_renewal", out, error));
    if (batch_count(all) > 0)
        TRY(emit_device_function(&all->whole.functions.routine.code, "model_functions", out,
                                 error));
    text_add(out, "#include \"ionic/step.cl\"\n");
    return text_status(out, error);
}

static myo_status find_kernel(lot_model *self, const population *all, device *on, myo_error *error)
{
    text source = {0};
    device_program *compiled = NULL;
    myo_status status = write_source(all, &source, error);
    if (status == MYO_OK)
        status = device_compile(on, "cell model's", text_string(&source), &compiled, error);
    text_free(&source);
    TRY(status);
    return device_find_kernel(compiled, "step_cells", DEVICE_REACTION, &self->step, error);
}

/* Returns where they begin, in values. */
static int32_t add_constants(text *table, const runner *user)
{
    const program *code = &user->routine->code;
    const size_t size = code->is_double ? sizeof(double) : sizeof(float),
                 first = table->length / size;
    text_add_bytes(table, user->constants, size * (size_t)code->slots[ARRAY_CONSTANTS]);
    return (int32_t)first;
}

/* The fit's own rows are laid out for the processor's vectors. Returns the first batch. */
static int32_t add_batches(text *table, const voltage_fit *fit, int functions)
{
    const size_t first = table->length / sizeof(float[2][FITTED_BATCH]);
    for (int row = 0; row < fit->row_count; row++)
        for (int f = 0; f < functions; f += FITTED_BATCH) {
            float batch[2][FITTED_BATCH] = {{0}};
            for (int k = 0; k < FITTED_BATCH && f + k < functions; k++) {
                batch[0][k] = fit_row(fit, row)[fit_column(fit, f + k)];
                batch[1][k] = fit_row(fit, row)[fit_column(fit, f + k) + fit->width];
            }
            text_add_bytes(table, (const char *)batch, sizeof batch);
        }
    return (int32_t)first;
}

enum { CONSTANTS, FUNCTION_CONSTANTS, BATCHES, TABLES };

static lot_level add_level(lot_model *self, const population *all, int index, text tables[TABLES])
{
    const stepper *own = lot_stepper(all, index);
    lot_level level = {own->fit.rows_per_mV,
                       own->fit.zero_row,
                       (float)(own->fit.row_count - 1),
                       lot_substeps(all, index),
                       add_constants(&tables[CONSTANTS], &own->runner),
                       .moments = self->step_moments};
    self->step_moments += level.substeps * all->code->slots[ARRAY_MOMENT];
    if (own->fit.rows) {
        level.function_constants =
            add_constants(&tables[FUNCTION_CONSTANTS], &own->functions.runner);
        level.batches = add_batches(&tables[BATCHES], &own->fit, all->code->fitted_count);
    }
    return level;
}

myo_status lot_model_open(lot_model *self, const population *all, device *on, myo_error *error)
{
    TRY(find_kernel(self, all, on, error));
    text tables[TABLES] = {0};
    lot_level levels[LOT_LEVELS] = {0};
    for (int i = 0; i < lot_level_count(all); i++)
        levels[i] = add_level(self, all, i, tables);
    if (all->renewal_kernel)
        self->renewal_constants = add_constants(&tables[CONSTANTS], &all->renewal);
    device_buffer **buffers[TABLES] = {&self->constants, &self->function_constants, &self->batches};
    myo_status status = device_allocate_copy(on, levels, sizeof levels, &self->levels, error);
    for (int i = 0; i < TABLES; i++) {
        if (status == MYO_OK)
            status = text_status(&tables[i], error);
        if (status == MYO_OK)
            status = device_allocate_copy(on, tables[i].bytes, tables[i].length, buffers[i], error);
        text_free(&tables[i]);
    }
    return status;
}

void lot_model_close(lot_model *self, device *on)
{
    device_free(on, self->levels);
    device_free(on, self->constants);
    device_free(on, self->function_constants);
    device_free(on, self->batches);
}
