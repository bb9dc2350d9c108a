/* Cells of a small model that a test writes, compiled and ready to step. */
#ifndef TESTS_CELL_RIG_H
#define TESTS_CELL_RIG_H

#include "compiler/compiled.h"
#include "ionic/population.h"
#include "lane/float_mode.h"
#include "model/membrane.h"
#include "model/readers.h"
#include "support/testing.h"

enum { RIG_CELLS = 333 };

typedef struct {
    ode_model model;
    membrane membrane;
    compiled_model *compiled;
} rig_model;

typedef struct {
    const rig_model *of;
    population *all;
    int count;
    int64_t step;
    double V_mV[RIG_CELLS];
} rig_cells;

static inline void rig_compile_text(rig_model *out, const char *source)
{
    myo_error error;
    *out = (rig_model){0};
    assert_ok(mmt_parse(source, "rig.mmt", &out->model, &error));
    assert_ok(membrane_build(&out->model, NULL, &out->membrane, &error));
    assert_ok(compile_model(&out->membrane.system, out->membrane.system.defaults, isa_best(),
                            &out->compiled, &error));
}

/* One component, `c`, whose voltage V starts at -80 mV. */
static inline void rig_compile(rig_model *out, const char *initials, const char *voltage_rate,
                               const char *equations)
{
    char source[2048];
    portable_snprintf(source, sizeof source,
                      "[[model]]\nc.V = -80\n%s\n[c]\nt = 0 in [ms] bind time\n"
                      "dot(V) = %s\n    in [mV]\n    label membrane_potential\n%s\n",
                      initials, voltage_rate, equations);
    rig_compile_text(out, source);
}

static inline void rig_free(rig_model *model)
{
    compiled_free(model->compiled);
    membrane_free(&model->membrane);
    model_free(&model->model);
}

static inline int rig_state_index(const rig_model *model, const char *name)
{
    const int variable = model_find(&model->model, name);
    assert_true(variable >= 0);
    return model->membrane.variables[variable].state;
}

static inline state_scheme rig_scheme(const rig_model *model, const char *name)
{
    return compiled_scheme(model->compiled, rig_state_index(model, name));
}

/* The interpreter has the bits of compiled code, and is ready sooner. */
static inline machine rig_machine(void)
{
    return (machine){1, isa_best(), VARIANT_PLAIN};
}

/* What the request leaves out is one cell, a fixed step, and the rig's machine. */
static inline void rig_start(rig_cells *out, const rig_model *model, population_request request)
{
    myo_error error;
    request.count += !request.count;
    request.most_substeps += !request.most_substeps;
    if (request.machine.threads == 0)
        request.machine = rig_machine();
    *out = (rig_cells){model, .count = (int)request.count};
    assert_ok(population_open(model->compiled, &request, &out->all, &error));
    assert_ok(population_start(out->all, out->V_mV, &error));
}

static inline void rig_step(rig_cells *rig, int64_t steps, const double *stimulus_A_per_F)
{
    const float_mode callers = float_mode_enter();
    for (int64_t i = 0; i < steps; i++)
        population_advance(rig->all, 0, rig->step++, 0, rig->count, rig->V_mV, stimulus_A_per_F);
    float_mode_leave(callers);
}

static inline double rig_state(const rig_cells *rig, int cell, const char *name)
{
    return population_state(rig->all, cell, rig_state_index(rig->of, name));
}

#endif
