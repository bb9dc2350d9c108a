/* A batch of any model, from a `cell` map in which a field is {gradient: x, from: A, to: B}. */
#ifndef TESTS_BATCH_RIG_H
#define TESTS_BATCH_RIG_H

#include <stdlib.h>

#include "ionic/ionic.h"
#include "lane/float_mode.h"
#include "study/catalogue.h"
#include "support/testing.h"

enum { BATCH_CELLS = 200, BATCH_FIELDS = 4 };

/* Cell i stands at node count - 1 - i, so that the census matters. */
typedef struct {
    field_reader reader;
    doc_node *keys[BATCH_FIELDS];
    cell_field fields[BATCH_FIELDS];
    float values[BATCH_FIELDS][BATCH_CELLS];
    cell_census census;
    document *doc;
    doc_node *cell;
    cells_request request;
    cells *batch;
    int64_t step;
    double V_mV[BATCH_CELLS];
} batch_rig;

static inline myo_status batch_read_field(field_reader *self, doc_node *value, const key_spec *spec,
                                          const cell_field **out, myo_error *error)
{
    batch_rig *rig = (batch_rig *)self;
    int i = 0;
    while (rig->keys[i] && rig->keys[i] != value)
        i++;
    double from, to;
    TRY(key_read_value(doc_find(value, "from"), spec, &from, error));
    TRY(key_read_value(doc_find(value, "to"), spec, &to, error));
    const int64_t last = rig->request.count - 1;
    for (int64_t cell = 0; cell <= last; cell++)
        rig->values[i][last - cell] = (float)(from + (to - from) * (double)cell / (double)last);
    rig->keys[i] = value;
    rig->fields[i] = (cell_field){rig->values[i], (float)fmin(from, to), (float)fmax(from, to),
                                  (float)((from + to) / 2)};
    *out = &rig->fields[i];
    return MYO_OK;
}

static inline int64_t batch_node_of(const cell_census *self, int64_t cell)
{
    const batch_rig *rig = (const batch_rig *)((const char *)self - offsetof(batch_rig, census));
    return rig->request.count - 1 - cell;
}

/* The study has the key `cell`, and others as the test likes. One cell has no fields. What the
 * request leaves out is a fixed step, and one thread. Kernels that are not built in are
 * interpreted, unless the request has a machine. */
static inline myo_status batch_open(batch_rig *rig, const char *study, cells_request request,
                                    myo_error *error)
{
    *rig = (batch_rig){{batch_read_field}, .census = {batch_node_of}};
    TRY(document_parse(study, "rig.yaml", &rig->doc, error));
    rig->cell = doc_find(document_root(rig->doc), "cell");
    if (request.machine.threads == 0)
        request.machine =
            (machine){1, isa_best(), request.count > 1 ? VARIANT_PLAIN : VARIANT_TUNED};
    request.most_substeps += !request.most_substeps;
    request.dt_key = rig->cell;
    request.census = &rig->census;
    request.fields = request.count > 1 ? &rig->reader : NULL;
    rig->request = request;
    const cell_model *named = catalogue_model(doc_text(doc_find(rig->cell, "model")));
    named = named ? named : &ionic_file_model;
    const cell_model_use use = {request.machine, .has_stimuli = true, .fields = request.fields};
    if (named->load)
        TRY(named->load(named, rig->cell, &use, &named, error));
    rig->request.model = named;
    TRY(named->configure(rig->cell, &rig->request, &rig->batch, error));
    return named->start(rig->batch, rig->V_mV, error);
}

static inline void batch_close(batch_rig *rig)
{
    const cell_model *model = rig->request.model;
    if (rig->batch)
        model->close(rig->batch);
    if (model && model->unload)
        model->unload(model);
    document_free(rig->doc);
}

static inline void batch_advance(batch_rig *rig, double ms, double stimulus_A_per_F)
{
    double stimuli[BATCH_CELLS];
    for (int i = 0; i < BATCH_CELLS; i++)
        stimuli[i] = stimulus_A_per_F;
    const float_mode callers = float_mode_enter();
    for (int64_t left = llround(ms / rig->request.dt_ms); left > 0; left--)
        rig->batch->model->advance(rig->batch, &(team_member){.size = 1}, rig->step++, 0,
                                   rig->request.count, rig->V_mV,
                                   stimulus_A_per_F != 0 ? stimuli : NULL);
    float_mode_leave(callers);
}

/* With the default pulse of a study. */
static inline void batch_beat(batch_rig *rig, double ms)
{
    batch_advance(rig, 0.5, 80);
    batch_advance(rig, ms - 0.5, 0);
}

#endif
