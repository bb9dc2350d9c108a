/* A cell model for tests, whose behaviour mathematics predicts, and shortcuts for running it.
 *
 *   dV/dt = stimulus + rate u (u - 0.1) (1 - u) 100 mV - leak (V + 80 mV),   u = (V + 80 mV) / 100
 * mV
 *
 * With both rates 0 it is a bare capacitor. The cubic makes it bistable, with a front that travels
 * at sqrt(D rate / 2) (1 - 2 * 0.1). Its one variable is the charge that it has been given. */
#ifndef TESTS_TOY_CELL_H
#define TESTS_TOY_CELL_H

#include <jansson.h>
#include <stdlib.h>

#include "support/testing.h"

#include "cells/rows.h"
#include "formats/keys.h"
#include "study/study.h"

#define TOY_REST_mV (-80.0)

typedef struct {
    cells head;
    int64_t count;
    double dt_ms, *charge;
    const char *model;
    double rate, leak, cost_us;
    int64_t breaks_at_step, breaks_from_cell, grain; /* from which the charge is NaN */
    bool needs_grain;
} toy_cells;

static const cell_model toy_model;

static myo_status toy_configure(doc_node *cell, const cells_request *request, cells **out,
                                myo_error *error)
{
    static const cell_variable charge = {"Q", "Q_mV", "mV", "charge"};
    static const beat_measure measure = {"Q_end_mV", 0, BEAT_AT_END};
    static const key_spec keys[] = {
        {"model", KEY_TEXT, offsetof(toy_cells, model)},
        {"rate", KEY_NUMBER, offsetof(toy_cells, rate), .fallback = "0"},
        {"leak", KEY_NUMBER, offsetof(toy_cells, leak), .fallback = "0"},
        {"cost_us", KEY_NUMBER, offsetof(toy_cells, cost_us), .fallback = "0.01"},
        {"grain", KEY_INTEGER, offsetof(toy_cells, grain), .fallback = "1"},
        {"needs_grain", KEY_BOOLEAN, offsetof(toy_cells, needs_grain), .fallback = "false"},
        {"breaks_at_step", KEY_INTEGER, offsetof(toy_cells, breaks_at_step), .fallback = "-1"},
        {"breaks_from_cell", KEY_INTEGER, offsetof(toy_cells, breaks_from_cell), .fallback = "0"}};
    toy_cells toy = {.count = request->count, .dt_ms = request->dt_ms};
    TRY(keys_read(cell, (key_table)KEY_TABLE(keys), &toy, error));
    toy.head = (cells){&toy_model,
                       &charge,
                       1,
                       1,
                       &measure,
                       1,
                       .memory_bytes = (double)toy.count * sizeof(double),
                       .cell_volume_mm3 = 1e-3,
                       .step_seconds = 1e-6 * toy.cost_us,
                       .grain = toy.grain,
                       .needs_grain = toy.needs_grain,
                       .sharing_threads = 4};
    toy_cells *made = malloc(sizeof toy);
    if (!made)
        return FAIL_NO_MEMORY(error);
    *made = toy;
    *out = &made->head;
    return MYO_OK;
}

static myo_status toy_start(cells *batch, double *V_mV, myo_error *error)
{
    toy_cells *toy = (toy_cells *)batch;
    toy->charge = calloc((size_t)toy->count, sizeof(double));
    for (int64_t i = 0; i < toy->count; i++)
        V_mV[i] = TOY_REST_mV;
    return toy->charge ? MYO_OK : FAIL_NO_MEMORY(error);
}

static void toy_advance(cells *batch, const team_member *self, int64_t step, int64_t first,
                        int64_t count, double *V_mV, const double *stimulus)
{
    (void)self;
    toy_cells *toy = (toy_cells *)batch;
    if (toy->needs_grain &&
        (first % toy->grain || (count % toy->grain && first + count < toy->count)))
        V_mV[0] = NAN;
    for (int64_t i = 0; i < count; i++) {
        double *charge = &toy->charge[first + i];
        const double u = (V_mV[i] - TOY_REST_mV) / 100;
        const double own = 100 * u * (toy->rate * (u - 0.1) * (1 - u) - toy->leak);
        const double given = stimulus ? stimulus[i] : 0;
        V_mV[i] += toy->dt_ms * (given + own) + 0 * *charge;
        *charge += toy->dt_ms * given;
        if (step == toy->breaks_at_step && first + i >= toy->breaks_from_cell)
            *charge = NAN;
    }
}

static void toy_advance_together(cells *batch, const team_member *self, int64_t step, int64_t cell,
                                 double *V_mV, double stimulus)
{
    team_barrier(self);
    if (self->rank == 0)
        toy_advance(batch, self, step, cell, 1, V_mV, &stimulus);
}

static void toy_watch(cells *batch, int64_t cell)
{
    (void)batch, (void)cell;
}

static void toy_sample(const cells *batch, int64_t cell, int64_t step, double V_mV, int count,
                       double *values)
{
    (void)step, (void)V_mV, (void)count;
    values[0] = ((const toy_cells *)batch)->charge[cell];
}

static bool toy_find_fault(const cells *batch, int64_t cell, char *name, size_t size)
{
    strncpy(name, "the charge", size);
    return !isfinite(((const toy_cells *)batch)->charge[cell]);
}

static uint64_t toy_hash(const cells *batch, int64_t cell)
{
    return hash_double((uint64_t)cell, ((const toy_cells *)batch)->charge[cell]);
}

static myo_status toy_archive(cells *batch, archive *file, cell_rows *rows, myo_error *error)
{
    double *charge = ((toy_cells *)batch)->charge;
    while (rows->next(rows, 1))
        archive_table(file, "charge", STORED_DOUBLE, rows_piece(rows, 1),
                      &charge[rows->pairs[0].cell]);
    return archive_status(file, error);
}

static void toy_close(cells *batch)
{
    free(((toy_cells *)batch)->charge);
    free(batch);
}

static const cell_model toy_model = {"toy",
                                     "for tests",
                                     0.05,
                                     .configure = toy_configure,
                                     .start = toy_start,
                                     .advance = toy_advance,
                                     .advance_together = toy_advance_together,
                                     .watch = toy_watch,
                                     .sample = toy_sample,
                                     .find_fault = toy_find_fault,
                                     .hash = toy_hash,
                                     .archive = toy_archive,
                                     .close = toy_close};

/* A study of toy cells, called toy.yaml. */
static inline myo_study *toy_study(const char *yaml)
{
    static const cell_model *const models[] = {&toy_model, NULL};
    myo_study *study;
    myo_error error;
    assert_ok(myo_study_parse(yaml, "toy.yaml", &study, &error));
    study_use_models(study, models);
    return study;
}

/* Closes the study. */
static inline myo_run *toy_open_study(myo_study *study)
{
    myo_run *run;
    myo_error error;
    assert_ok(myo_run_open_study(study, &run, &error));
    myo_study_close(study);
    return run;
}

static inline myo_run *toy_open(const char *yaml)
{
    return toy_open_study(toy_study(yaml));
}

static inline myo_run *toy_run(const char *yaml)
{
    myo_run *run = toy_open(yaml);
    myo_error error;
    assert_ok(myo_run_advance(run, INFINITY, &error));
    return run;
}

static inline double toy_value(const myo_run *run, const char *probe, const char *column)
{
    double value = NAN;
    myo_error error;
    assert_ok(myo_run_probe(run, probe, column, &value, &error));
    return value;
}

/* Release it with json_decref. */
static inline json_t *toy_summary(const myo_run *run)
{
    char *json;
    myo_error error;
    assert_ok(myo_run_summary(run, &json, &error));
    json_t *summary = json_loads(json, 0, NULL);
    myo_free(json);
    assert_non_null(summary);
    return summary;
}

/* NaN for null. */
static inline double toy_summary_number(const myo_run *run, const char *key)
{
    json_t *summary = toy_summary(run);
    const json_t *found = json_object_get(summary, key);
    assert_true(json_is_number(found) || json_is_null(found));
    const double value = json_is_null(found) ? NAN : json_number_value(found);
    json_decref(summary);
    return value;
}

#endif
