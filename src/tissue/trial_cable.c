#include "tissue/trial_cable.h"

#include <math.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "base/number.h"
#include "formats/document_tree.h"
#include "tissue/levels.h"
#include "tissue/state.h"
#include "tissue/tissue.h"

enum { FEWEST_NODES = 40, MOST_NODES = 20000, FEW_DYADS = 4 };

/* The cable is so long that the wanted wave takes this time, and spans so many widths of a front,
 * D / v. Its ends then change the velocity in the middle by under 0.1 %. */
static const double transit_ms = 20, front_widths = 60;

/* Parts of the cable. */
static const double stimulated_part = 0.125, first_measured = 0.45, last_measured = 0.8;

/* A wave that takes so many times longer than the wanted one is given up. */
static const double patience = 3;

/* For the first stimulus. By then a cell has recovered. */
static const double longest_wait_ms = 1000;

/* Gives every node the mean of a field. */
typedef struct {
    field_reader head;
    const trial_cable *cable;
    const cell_field *originals[CELLS_MAX_FIELDS];
    cell_field means[CELLS_MAX_FIELDS];
    int count;
} mean_reader;

struct trial_cable {
    cell_model model; /* the study's, but its batches start as copies of `first` */
    const tuning_request *request;
    document *scratch; /* holds `cell`, and takes the warnings that the study has had already */
    doc_node *cell;
    mean_reader fields;
    cells *first;
    double first_mV;
    int64_t first_step; /* that it has taken */
    int64_t nodes;
};

/* The study's node that stands where `node` does in the copy of `cell`. */
static doc_node *original_of(const trial_cable *cable, doc_node *node)
{
    if (node == cable->cell)
        return cable->request->cell;
    if (node->owner != cable->scratch)
        return node;
    return doc_find(original_of(cable, doc_parent(node)), doc_key(node));
}

static myo_status read_mean(field_reader *self, doc_node *value, const key_spec *spec,
                            const cell_field **out, myo_error *error)
{
    mean_reader *reader = (mean_reader *)self;
    field_reader *inner = reader->cable->request->cells->fields;
    const cell_field *field;
    TRY(inner->read(inner, original_of(reader->cable, value), spec, &field, error));
    int i = 0;
    while (i < reader->count && reader->originals[i] != field)
        i++;
    if (i == CELLS_MAX_FIELDS)
        return DOC_FAIL(value, error, "is one field too many; the limit is %d", CELLS_MAX_FIELDS);
    if (i == reader->count) {
        const float mean = (float)field->mean;
        float *values = malloc(sizeof *values * MOST_NODES);
        if (!values)
            return FAIL_NO_MEMORY(error);
        for (int node = 0; node < MOST_NODES; node++)
            values[node] = mean;
        reader->originals[reader->count] = field;
        reader->means[reader->count++] = (cell_field){values, mean, mean, mean};
    }
    *out = &reader->means[i];
    return MYO_OK;
}

/* The upstroke hardly depends on how many dyads sample a cell. Maps need them all. */
static myo_status copy_cell_map(trial_cable *cable, myo_error *error)
{
    const doc_node *cell = cable->request->cell;
    TRY(document_parse("{dt: 0}", doc_document_name(cell), &cable->scratch, error));
    cable->cell = doc_clone(cable->scratch, cell);
    if (!cable->cell || !doc_append(document_root(cable->scratch), "cell", cable->cell))
        return FAIL_NO_MEMORY(error);
    if (!cable->model.is_resolved || doc_count(doc_find(cell, "maps")) > 0)
        return MYO_OK;
    /* The model has not yet filled in its default, which is larger on every axis. */
    char few[32];
    portable_snprintf(few, sizeof few, "[%d, %d, %d]", FEW_DYADS, FEW_DYADS, FEW_DYADS);
    TRY(doc_default(cable->cell, "dyads", few, error));
    const doc_node *dyads = doc_find(cable->cell, "dyads");
    for (int axis = 0; axis < doc_count(dyads); axis++) {
        int64_t count;
        TRY(key_read_value(doc_at(dyads, axis), &(key_spec){.type = KEY_INTEGER}, &count, error));
        if (count > FEW_DYADS)
            TRY(doc_replace_text(doc_at(dyads, axis), number_exact(FEW_DYADS).text, error));
    }
    return MYO_OK;
}

static cells_request request_for(trial_cable *cable, int64_t count, int64_t steps)
{
    cells_request request = *cable->request->cells;
    request.count = count;
    request.steps = steps;
    request.first_stimulus_step = 0;
    request.dt_key = doc_find(document_root(cable->scratch), "dt");
    request.machine.threads = 1;
    request.machine.devices = NULL;
    request.machine.ranks = NULL; /* each rank makes the same trials alone */
    request.fields = request.fields ? &cable->fields.head : NULL;
    request.census = NULL;
    return request;
}

static myo_status configure(doc_node *cell, const cells_request *asked, cells **out,
                            myo_error *error)
{
    (void)cell;
    trial_cable *cable = (trial_cable *)asked->model;
    const cells_request request = request_for(cable, asked->count, asked->steps);
    TRY(request.model->configure(cable->cell, &request, out, error));
    (*out)->model = &cable->model;
    return MYO_OK;
}

static myo_status start(cells *batch, double *V_mV, myo_error *error)
{
    const trial_cable *cable = (const trial_cable *)batch->model;
    TRY(cable->request->cells->model->start(batch, V_mV, error));
    for (int64_t cell = 0; cell < cable->nodes; cell++) {
        V_mV[cell] = cable->first_mV;
        cable->model.copy_cell(batch, cell, cable->first, 0, cable->first_step, cable->first_mV);
    }
    return MYO_OK;
}

static void wait_for_stimulus(const team_member *self, void *context)
{
    trial_cable *cable = context;
    for (int64_t step = 0; step < cable->first_step; step++)
        cable->first->model->advance(cable->first, self, step, 0, 1, &cable->first_mV, NULL);
}

/* Brings one cell to the state in which the study's first stimulus will find it. */
static myo_status prepare_first(trial_cable *cable, myo_error *error)
{
    const tuning_request *wish = cable->request;
    prepacing pacing = wish->prepace ? *wish->prepace : (prepacing){0};
    pacing.is_silent = true;
    cable->first_step = lesser(greater(wish->cells->first_stimulus_step, 0),
                               llround(longest_wait_ms / wish->cells->dt_ms));
    cells_request request = request_for(cable, 1, cable->first_step + 1);
    request.first_stimulus_step = cable->first_step;
    TRY(request.model->configure(cable->cell, &request, &cable->first, error));
    TRY(request.model->start(cable->first, &cable->first_mV, error));
    TRY(prepace_cells(&pacing, cable->cell, &request, cable->first, &cable->first_mV, error));
    team_run(1, wait_for_stimulus, cable);
    return MYO_OK;
}

myo_status trial_cable_open(const tuning_request *request, trial_cable **out, myo_error *error)
{
    trial_cable *cable = malloc(sizeof *cable);
    *out = NULL;
    if (!cable)
        return FAIL_NO_MEMORY(error);
    *cable = (trial_cable){*request->cells->model, request, .fields = {{read_mean}, cable}};
    cable->model.name = "trial";
    cable->model.load = NULL;
    cable->model.unload = NULL;
    cable->model.configure = configure;
    cable->model.start = start;
    myo_status status = copy_cell_map(cable, error);
    if (status == MYO_OK)
        status = prepare_first(cable, error);
    if (status == MYO_OK)
        *out = cable;
    else
        trial_cable_close(cable);
    return status;
}

void trial_cable_close(trial_cable *cable)
{
    if (!cable)
        return;
    if (cable->first)
        cable->first->model->close(cable->first);
    for (int i = 0; i < cable->fields.count; i++)
        free((void *)cable->fields.means[i].values);
    document_free(cable->scratch);
    free(cable);
}

static void write_study(const trial_cable *cable, double D_mm2_per_ms, text *out)
{
    const tuning_request *request = cable->request;
    const activation_levels levels = request->levels, own = levels_of_model(&cable->model);
    const double dt_ms = request->dt_ms, nodes = (double)cable->nodes;
    const double wanted_ms = nodes * request->spacing_mm / (request->cm_per_s / 100);
    /* A voltage that is set fires the cells whatever their threshold and the load on them. */
    const double kick_mV = own.activation_mV + (own.activation_mV - own.repolarisation_mV) / 4;
    text_printf(out, "kind: tissue\ncell: {model: trial}\nprobes: {}\nduration: %s ms\n",
                number_exact(ceil(patience * wanted_ms / dt_ms) * dt_ms).text);
    text_printf(out, "dt: %s ms\ndiffusion_substeps: %lld\n", number_exact(dt_ms).text,
                (long long)request->diffusion_substeps);
    if (request->cells->dt_ms != dt_ms)
        text_printf(out, "regions: [{cell: {}, dt: %s ms}]\n",
                    number_exact(request->cells->dt_ms).text);
    text_printf(out, "tissue: {nodes: [%.0f], spacing: %s mm, diffusion: %s mm^2/ms}\n", nodes,
                number_exact(request->spacing_mm).text, number_exact(D_mm2_per_ms).text);
    text_printf(out, "stimuli: [{voltage: %g mV, nodes: {x: [0, %.0f]}}]\n", kick_mV,
                floor(stimulated_part * nodes));
    text_printf(
        out, "record: {movie_every: off, activation_level: %s mV, repolarisation_level: %s mV}\n",
        number_exact(levels.activation_mV).text, number_exact(levels.repolarisation_mV).text);
}

/* By least squares, since the step makes each time a little uneven. In nodes per ms; 0 unless the
 * nodes fired in turn. */
static double fitted_speed(const double *times_ms, int64_t first, int64_t last)
{
    double moment = 0, spread = 0;
    for (int64_t node = first; node <= last; node++) {
        if (!(times_ms[node] > times_ms[node - 1]))
            return 0;
        const double offset = (double)node - (double)(first + last) / 2;
        moment += offset * times_ms[node];
        spread += offset * offset;
    }
    return spread / moment;
}

static myo_status follow_wave(const trial_cable *cable, solver *run, double *cm_per_s,
                              myo_error *error)
{
    const int64_t first = (int64_t)(first_measured * (double)cable->nodes);
    const int64_t last = (int64_t)(last_measured * (double)cable->nodes);
    const int64_t stride = run->time.steps / 100 + 1;
    TRY(tissue_solver.start(run, error));
    const activation_map *map = &((const tissue_state *)run)->map;
    while (run->step + stride < run->time.steps && isnan(map->activation_ms[last]))
        TRY(tissue_solver.advance(run, stride, error));
    *cm_per_s = 100 * cable->request->spacing_mm * fitted_speed(map->activation_ms, first, last);
    return MYO_OK;
}

myo_status trial_cable_run(trial_cable *cable, double D_mm2_per_ms, double *cm_per_s,
                           myo_error *error)
{
    const tuning_request *request = cable->request;
    const double mm_per_ms = request->cm_per_s / 100;
    const double length_mm = fmax(transit_ms * mm_per_ms, front_widths * D_mm2_per_ms / mm_per_ms);
    cable->nodes = (int64_t)fmin(fmax(length_mm / request->spacing_mm, FEWEST_NODES), MOST_NODES);
    text yaml = {0};
    document *study = NULL;
    solver *run = NULL;
    write_study(cable, D_mm2_per_ms, &yaml);
    myo_status status = text_status(&yaml, error);
    if (status == MYO_OK)
        status = document_parse(text_string(&yaml), "the trial cable", &study, error);
    if (status == MYO_OK) {
        const cell_model *const models[] = {&cable->model, NULL};
        const solver_request trial = {document_root(study), request_for(cable, 1, 1).machine,
                                      models};
        status = tissue_solver.open(&trial, &run, error);
    }
    if (status == MYO_OK)
        status = follow_wave(cable, run, cm_per_s, error);
    if (run)
        tissue_solver.close(run);
    document_free(study);
    text_free(&yaml);
    return status;
}
