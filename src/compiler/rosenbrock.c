#include "compiler/rosenbrock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { F0, F1, F2, K1, K2, K3, TRIAL, VECTOR_COUNT };

static const double tolerance = 1e-4, negligible = 1e-10;

/* A step this short is taken whatever its error, which carries it over a jump in the rates. */
static const double shortest_ms = 1e-5;

/* Equations that use the time may hold a pulse, which a long step could pass over. */
static const double longest_ms = 2, longest_with_time_ms = 0.1;

static double *vector(const rosenbrock *self, int which)
{
    return self->vectors + (size_t)which * (size_t)self->size;
}

static double *row_of(const rosenbrock *self, double *matrix, int row)
{
    return matrix + (size_t)row * (size_t)self->size;
}

myo_status rosenbrock_open(rosenbrock *self, const formula_setting *setting, const expr *rates,
                           myo_error *error)
{
    self->size = setting->system->state_count + 1;
    const size_t size = (size_t)self->size;
    self->y = calloc(size, sizeof(double));
    self->largest = calloc(size, sizeof(double));
    self->jacobian = calloc(size * size, sizeof(double));
    self->matrix = calloc(size * size, sizeof(double));
    self->vectors = calloc(size * VECTOR_COUNT, sizeof(double));
    self->pivots = calloc(size, sizeof(int));
    if (!self->y || !self->largest || !self->jacobian || !self->matrix || !self->vectors ||
        !self->pivots)
        return FAIL_NO_MEMORY(error);
    self->slope = vector(self, F0);
    TRY(formula_open(&self->rates, setting, rates, self->size, error));
    self->longest_ms = self->rates.routine.moment.count > 0 ? longest_with_time_ms : longest_ms;
    return runner_room_open(&self->room, &self->rates.runner, self->size + 1, error);
}

void rosenbrock_start(rosenbrock *self, const double *states, double V_mV)
{
    for (int i = 0; i < self->size; i++) {
        self->y[i] = i + 1 < self->size ? states[i] : V_mV;
        self->largest[i] = fabs(self->y[i]);
    }
    self->t_ms = 0;
    self->h_ms = shortest_ms;
}

static double *input(rosenbrock *self, int cell, int variable)
{
    return variable + 1 < self->size ? formula_state(&self->rates, &self->room, cell, variable)
                                     : formula_slot(&self->rates, &self->room, cell, SLOT_VOLTAGE);
}

static double output(const rosenbrock *self, int cell, int variable)
{
    return *formula_slot(&self->rates, &self->room, cell, SLOT_RESULTS + variable);
}

static void fill_cell(rosenbrock *self, int cell, const double *y)
{
    for (int i = 0; i < self->size; i++)
        *input(self, cell, i) = y[i];
    *formula_slot(&self->rates, &self->room, cell, SLOT_STIMULUS) = self->stimulus_A_per_F;
}

/* Runs the cells that are filled, and gives the rates of the first. */
static void run_cells(rosenbrock *self, double t_ms, int count, double *rates)
{
    runner_set_moment(&self->rates.runner, &self->room, t_ms, 0);
    runner_run(&self->rates.runner, &self->room, NULL, count);
    for (int i = 0; i < self->size; i++)
        rates[i] = output(self, 0, i);
}

/* By differences, with a cell for each column. */
static void linearise(rosenbrock *self)
{
    double *rates = vector(self, F0);
    for (int cell = 0; cell <= self->size; cell++)
        fill_cell(self, cell, self->y);
    for (int j = 0; j < self->size; j++)
        *input(self, j + 1, j) += 1e-7 * (fabs(self->y[j]) + 1e-2 * self->largest[j] + negligible);
    run_cells(self, self->t_ms, self->size + 1, rates);
    for (int j = 0; j < self->size; j++) {
        const double per_change = 1 / (*input(self, j + 1, j) - self->y[j]);
        for (int i = 0; i < self->size; i++)
            row_of(self, self->jacobian, i)[j] = (output(self, j + 1, i) - rates[i]) * per_change;
    }
}

static void swap(double *a, double *b)
{
    const double held = *a;
    *a = *b;
    *b = held;
}

/* Factors I - weight J in place. Rows are swapped only for a small pivot, which keeps it sparse. */
static void factor(rosenbrock *self, double weight)
{
    const int size = self->size;
    for (int i = 0; i < size; i++)
        for (int j = 0; j < size; j++)
            row_of(self, self->matrix, i)[j] =
                (i == j) - weight * row_of(self, self->jacobian, i)[j];
    for (int k = 0; k < size; k++) {
        double *top = row_of(self, self->matrix, k);
        int pivot = k;
        for (int i = k + 1; fabs(top[k]) < 1e-3 && i < size; i++)
            if (fabs(row_of(self, self->matrix, i)[k]) > fabs(row_of(self, self->matrix, pivot)[k]))
                pivot = i;
        self->pivots[k] = pivot;
        for (int j = 0; pivot != k && j < size; j++)
            swap(&top[j], &row_of(self, self->matrix, pivot)[j]);
        for (int i = k + 1; i < size; i++) {
            double *row = row_of(self, self->matrix, i);
            if (row[k] == 0)
                continue;
            const double multiple = row[k] /= top[k];
            for (int j = k + 1; j < size; j++)
                row[j] -= multiple * top[j];
        }
    }
}

static void solve(const rosenbrock *self, double *x)
{
    for (int i = 0; i < self->size; i++) {
        swap(&x[i], &x[self->pivots[i]]);
        double sum = x[i];
        for (int j = 0; j < i; j++)
            sum -= row_of(self, self->matrix, i)[j] * x[j];
        x[i] = sum;
    }
    for (int i = self->size - 1; i >= 0; i--) {
        const double *row = row_of(self, self->matrix, i);
        double sum = x[i];
        for (int j = i + 1; j < self->size; j++)
            sum -= row[j] * x[j];
        x[i] = sum / row[i];
    }
}

static void rates_along(rosenbrock *self, const double *slope, double h_ms, double *rates)
{
    double *trial = vector(self, TRIAL);
    for (int i = 0; i < self->size; i++)
        trial[i] = self->y[i] + h_ms * slope[i];
    fill_cell(self, 0, trial);
    run_cells(self, self->t_ms + h_ms, 1, rates);
}

/* Leaves the new state in TRIAL, and returns its error in units of the tolerance. */
static double attempt(rosenbrock *self, double h_ms)
{
    const double *f0 = vector(self, F0), *trial = vector(self, TRIAL);
    double *f1 = vector(self, F1), *f2 = vector(self, F2);
    double *k1 = vector(self, K1), *k2 = vector(self, K2), *k3 = vector(self, K3);
    factor(self, h_ms / (2 + M_SQRT2));
    solve(self, memcpy(k1, f0, sizeof(double) * (size_t)self->size));
    rates_along(self, k1, h_ms / 2, f1);
    for (int i = 0; i < self->size; i++)
        k2[i] = f1[i] - k1[i];
    solve(self, k2);
    for (int i = 0; i < self->size; i++)
        k2[i] += k1[i];
    rates_along(self, k2, h_ms, f2);
    for (int i = 0; i < self->size; i++)
        k3[i] = f2[i] - (6 + M_SQRT2) * (k2[i] - f1[i]) - 2 * (k1[i] - f0[i]);
    solve(self, k3);
    double worst = 0;
    for (int i = 0; i < self->size; i++) {
        const double allowed = tolerance * (fabs(trial[i]) + 0.1 * self->largest[i]) + negligible;
        const double found = fabs(h_ms / 6 * (k1[i] - 2 * k2[i] + k3[i])) / allowed;
        if (!isfinite(found))
            return INFINITY;
        worst = found > worst ? found : worst;
    }
    return worst;
}

bool rosenbrock_step(rosenbrock *self, double end_ms)
{
    linearise(self);
    for (;;) {
        const bool reaches_end = self->h_ms >= end_ms - self->t_ms;
        const double h_ms = reaches_end ? end_ms - self->t_ms : self->h_ms;
        const double excess = attempt(self, h_ms);
        /* Near enough the cube root, from what rounds alike everywhere. */
        const double root = sqrt(sqrt(excess * sqrt(sqrt(excess))));
        const double growth = fmax(0.2, fmin(5, 0.85 / root));
        self->h_ms = fmax(shortest_ms, fmin(self->longest_ms, h_ms * growth));
        if (excess > 1 && h_ms > shortest_ms)
            continue;
        if (isinf(excess))
            return false;
        self->t_ms = reaches_end ? end_ms : self->t_ms + h_ms;
        for (int i = 0; i < self->size; i++) {
            self->y[i] = vector(self, TRIAL)[i];
            self->largest[i] = fmax(self->largest[i], fabs(self->y[i]));
        }
        return true;
    }
}

void rosenbrock_close(rosenbrock *self)
{
    runner_room_close(&self->room);
    formula_close(&self->rates);
    free(self->y);
    free(self->largest);
    free(self->jacobian);
    free(self->matrix);
    free(self->vectors);
    free(self->pivots);
}
