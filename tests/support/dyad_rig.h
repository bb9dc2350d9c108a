/* One dyad cell, driven through the cells interface with the standard stimulus. */
#ifndef TESTS_DYAD_RIG_H
#define TESTS_DYAD_RIG_H

#include "base/number.h"
#include "dyad/batch.h"
#include "dyad/dyad.h"
#include "support/testing.h"

enum { RIG_CYCLE_STEPS = 10000 };

typedef struct {
    dyad_batch *batch;
    double V;
    int64_t step, stimulus_step, stop_step;
    int stimuli;
} rig;

typedef struct {
    machine machine;
    cells_precision precision;
    uint64_t seed;
    int64_t stimulus_step; /* negative for none */
    int64_t count;         /* above 1 only for rig_configure */
    field_reader *fields;
    const cell_census *census;
} rig_options;

static inline rig_options rig_defaults(kernel_variant variant)
{
    return (rig_options){
        {.threads = 1, .isa = isa_best(), .variant = variant}, PRECISION_MIXED, 1, 1000, 1};
}

/* `cell` is the study's cell map, as YAML. */
static inline myo_status rig_configure(const char *cell, rig_options options, cells **out,
                                       myo_error *error)
{
    char yaml[1024];
    portable_snprintf(yaml, sizeof yaml, "dt: 0.05 ms\ncell: %s\n", cell);
    document *study = NULL;
    TRY(document_parse(yaml, "rig.yaml", &study, error));
    const cells_request request = {.count = options.count,
                                   .fields = options.fields,
                                   .census = options.census,
                                   .dt_ms = 0.05,
                                   .dt_key = doc_find(document_root(study), "dt"),
                                   .steps = 100000,
                                   .first_stimulus_step = options.stimulus_step,
                                   .seed = options.seed,
                                   .precision = options.precision,
                                   .machine = options.machine};
    const myo_status status =
        dyad_model.configure(doc_find(document_root(study), "cell"), &request, out, error);
    document_free(study);
    return status;
}

static inline rig rig_open(const char *cell, rig_options options)
{
    myo_error error;
    cells *head = NULL;
    rig r = {.stimulus_step = options.stimulus_step, .stimuli = options.stimulus_step >= 0};
    assert_ok(rig_configure(cell, options, &head, &error));
    assert_ok(dyad_model.start(head, &r.V, &error));
    dyad_model.watch(head, 0);
    r.batch = (dyad_batch *)head;
    return r;
}

static inline void rig_close(rig *r)
{
    dyad_model.close(&r->batch->head);
}

static inline void rig_work(const team_member *self, void *context)
{
    rig *r = context;
    for (int64_t step = r->step; step < r->stop_step; step++) {
        const int64_t since = step - r->stimulus_step;
        const bool on =
            since >= 0 && since % RIG_CYCLE_STEPS < 10 && since / RIG_CYCLE_STEPS < r->stimuli;
        const double stimulus = on ? 80 : 0;
        if (self->size > 1)
            dyad_model.advance_together(&r->batch->head, self, step, 0, &r->V, stimulus);
        else
            dyad_model.advance(&r->batch->head, self, step, 0, 1, &r->V, &stimulus);
    }
}

static inline void rig_advance_to(rig *r, int64_t step)
{
    r->stop_step = step;
    team_run(r->batch->machine.threads, rig_work, r);
    r->step = step;
}

static inline double rig_sample(const rig *r, int variable)
{
    double values[SAMPLE_COUNT];
    dyad_model.sample(&r->batch->head, 0, 0, 0, SAMPLE_COUNT, values);
    return values[variable];
}

static inline uint64_t rig_hash(const rig *r)
{
    return hash_double(dyad_model.hash(&r->batch->head, 0), r->V);
}

static inline dyad_state rig_get(const rig *r, int index)
{
    dyad_state state;
    r->batch->kernel->get(&r->batch->design.typical.grid, r->batch->dyads, index, &state);
    return state;
}

static inline void rig_put(rig *r, int index, const dyad_state *state)
{
    r->batch->kernel->put(&r->batch->design.typical.grid, r->batch->dyads, index, state);
}

#endif
