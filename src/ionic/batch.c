#include "ionic/batch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ionic/loaded.h"
#include "ionic/population.h"
#include "ionic/saving.h"
#include "lane/lane.h"

_Static_assert((int)MEMBRANE_MAX_OBSERVED <= (int)CELLS_MAX_VARIABLES, "all must be recordable");

#define KERNEL_LINE "\nkernel: "

/* A human ventricular myocyte (O'Hara et al. 2011). */
static const double myocyte_mm3 = 3.8e-5;

static const beat_measure calcium_measures[] = {{"Cai_rest_uM", 0, BEAT_AT_START},
                                                {"Cai_peak_uM", 0, BEAT_MAXIMUM},
                                                {"t_Cai_peak_ms", 0, BEAT_TIME_OF_MAXIMUM}};

typedef struct {
    cells head;
    const loaded_model *loaded;
    population *all;
    spread_view fields;
    cell_variable variables[MEMBRANE_MAX_OBSERVED];
    text found;
} ionic_batch;

population *batch_population(const cells *batch)
{
    return ((const ionic_batch *)batch)->all;
}

static void close_batch(cells *batch)
{
    population_close(batch_population(batch));
    text_free(&((ionic_batch *)batch)->found);
    free(batch);
}

static const char *reason_for_step(const loaded_model *loaded, const cells_request *request)
{
    if (!loaded->use.wants_dt && (!request->dt_key || doc_is_given(request->dt_key)))
        return "as the study says";
    if (request->dt_ms == loaded->model.dt_ms)
        return "the model's own";
    if (!loaded->use.wants_dt)
        return "by default";
    return loaded->verdict.passed ? "the longest that passed a trial beat"
                                  : "though it did not pass a trial beat";
}

static void write_findings(ionic_batch *batch, const cells_request *request)
{
    static const char *const origins[] = {[KERNEL_BUILT_IN] = "built in",
                                          [KERNEL_CACHED] = "compiled",
                                          [KERNEL_COMPILED] = "compiled",
                                          [KERNEL_INTERPRETED] = "interpreted"};
    const loaded_model *loaded = batch->loaded;
    const population_facts facts = population_facts_of(batch->all);
    text *out = &batch->found;
    findings_write_roles(loaded, "", out);
    findings_write_method(loaded, out);
    text_printf(out, "step: %g ms, %s", request->dt_ms, reason_for_step(loaded, request));
    if (batch->head.forces_double)
        text_add(out, "; double precision, as mixed is not safe for this model");
    text_printf(out, KERNEL_LINE "%s", origins[facts.origin]);
    if (facts.setback)
        text_printf(out, ", because %s", facts.setback);
}

static void announce(ionic_batch *batch)
{
    const membrane *found = &batch->loaded->membrane;
    const population_facts facts = population_facts_of(batch->all);
    const bool has_calcium = found->roles[ROLE_CALCIUM].variable >= 0;
    for (int i = 0; i < found->system.observed_count; i++) {
        const membrane_output *output = &found->outputs[i];
        batch->variables[i] =
            (cell_variable){output->name, output->column, output->unit, output->label};
    }
    if (has_calcium)
        batch->variables[0].unit = "µM";
    cells *head = &batch->head;
    head->variables = batch->variables;
    head->variable_count = found->system.observed_count;
    head->quick_variable_count = has_calcium;
    head->measures = calcium_measures;
    head->measure_count = has_calcium ? COUNT_OF(calcium_measures) : 0;
    head->memory_bytes = facts.memory_bytes;
    head->cell_volume_mm3 = myocyte_mm3;
    head->step_seconds = facts.step_seconds;
    head->grain = LANE_GROUP;
    head->needs_grain = true;
    head->sharing_threads = 1;
    head->found = text_string(&batch->found);
}

static myo_status configure(doc_node *cell, const cells_request *request, cells **out,
                            myo_error *error)
{
    (void)cell; /* it was read when the model was loaded */
    *out = NULL;
    const loaded_model *loaded = (const loaded_model *)request->model;
    ionic_batch *batch = calloc(1, sizeof *batch);
    if (!batch)
        return FAIL_NO_MEMORY(error);
    const bool asks_double = request->precision == PRECISION_DOUBLE;
    batch->loaded = loaded;
    batch->head.model = request->model;
    batch->head.forces_double = loaded->verdict.needs_double && !asks_double;
    const population_request wanted = {.count = request->count,
                                       .dt_ms = request->dt_ms,
                                       .most_substeps = request->most_substeps,
                                       .shares_caches = request->shares_caches,
                                       .is_double = asks_double || batch->head.forces_double,
                                       .machine = request->machine,
                                       .variety =
                                           loaded->spread.is_own ? &batch->fields.head : NULL};
    myo_status status = spread_view_open(&loaded->spread, request, &batch->fields, error);
    if (status == MYO_OK)
        status = population_open(loaded->compiled, &wanted, &batch->all, error);
    if (status == MYO_OK) {
        write_findings(batch, request);
        announce(batch);
        status = text_status(&batch->found, error);
    }
    if (status == MYO_OK)
        *out = &batch->head;
    else
        close_batch(&batch->head);
    return status;
}

static myo_status start(cells *batch, double *V_mV, myo_error *error)
{
    return population_start(batch_population(batch), V_mV, error);
}

static void advance(cells *batch, const team_member *self, int64_t step, int64_t first,
                    int64_t count, double *V_mV, const double *stimulus_A_per_F)
{
    population_advance(batch_population(batch), self->rank, step, first, count, V_mV,
                       stimulus_A_per_F);
}

static void copy_cell(cells *to, int64_t to_cell, const cells *from, int64_t from_cell,
                      int64_t from_step, double V_mV)
{
    (void)from_step, (void)V_mV;
    population_copy_cell(batch_population(to), to_cell, batch_population(from), from_cell);
}

/* A resolved study states what the first one left to the model, so the findings stay as they were
 * first worded. Their last line, on the kernel, is of this machine. */
static myo_status archive_findings(ionic_batch *batch, archive *file, myo_error *error)
{
    const char *own = text_string(&batch->found), *stored = archive_text(file, "found", own);
    const char *own_end = strstr(own, KERNEL_LINE), *stored_end = strstr(stored, KERNEL_LINE);
    if (!archive_is_reading(file) || !own_end || !stored_end)
        return MYO_OK;
    text joined = {0};
    text_add_bytes(&joined, stored, (size_t)(stored_end - stored));
    text_add(&joined, own_end);
    text_free(&batch->found);
    batch->found = joined;
    batch->head.found = text_string(&batch->found);
    return text_status(&batch->found, error);
}

static myo_status archive_batch(cells *head, archive *file, cell_rows *rows, myo_error *error)
{
    ionic_batch *batch = (ionic_batch *)head;
    if (!rows->starts_anew && archive_has(file, "found"))
        TRY(archive_findings(batch, file, error));
    return ionic_archive(batch->loaded, batch->all, file, rows, error);
}

/* Any cell can be sampled at any time. */
static void watch(cells *batch, int64_t cell)
{
    (void)batch;
    (void)cell;
}

static void sample(const cells *batch, int64_t cell, int64_t step, double V_mV, int count,
                   double *values)
{
    population_observe(batch_population(batch), cell, step, V_mV, count, values);
}

static bool find_fault(const cells *batch, int64_t cell, char *name, size_t size)
{
    const membrane *found = &((const ionic_batch *)batch)->loaded->membrane;
    for (int i = 0; i < found->system.state_count; i++)
        if (!isfinite(population_state(batch_population(batch), cell, i))) {
            portable_snprintf(name, size, "%s",
                              found->model->variables[found->state_variables[i]].name);
            return true;
        }
    return false;
}

static uint64_t hash(const cells *batch, int64_t cell)
{
    const cell_census *census = ((const ionic_batch *)batch)->fields.census;
    return population_hash(batch_population(batch), cell, census_index(census, cell));
}

void batch_provide(cell_model *model)
{
    model->can_adapt = true;
    model->configure = configure;
    model->start = start;
    model->advance = advance;
    model->copy_cell = copy_cell;
    model->archive = archive_batch;
    model->watch = watch;
    model->sample = sample;
    model->find_fault = find_fault;
    model->hash = hash;
    model->courier = &ionic_courier;
    model->close = close_batch;
}
