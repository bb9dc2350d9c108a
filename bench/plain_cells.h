/* Cell models written by hand as scalar double code, with no tables. They share nothing with the
 * model compiler, so they are both its baseline and its oracle. */
#ifndef BENCH_PLAIN_CELLS_H
#define BENCH_PLAIN_CELLS_H

#include <math.h>
#include <stddef.h>

typedef struct {
    double first_mV;
    const void *first_state;
    size_t state_bytes;

    /* Returns the voltage after one step. Every rate is that of the step's start. A positive
     * stimulus depolarises. */
    double (*step)(void *state, double V_mV, double stimulus_A_per_F, double dt_ms);
} plain_cell;

extern const plain_cell plain_luo_rudy, plain_ten_tusscher;

/* A gate's step by Rush and Larsen (1978). */
static inline double gate_relaxed(double gate, double steady, double tau_ms, double dt_ms)
{
    return steady + (gate - steady) * exp(-dt_ms / tau_ms);
}

/* The same, from its rates of opening and closing. */
static inline double gate_by_rates(double gate, double alpha, double beta, double dt_ms)
{
    const double steady = alpha / (alpha + beta);
    return steady + (gate - steady) * exp(-dt_ms * (alpha + beta));
}

#endif
