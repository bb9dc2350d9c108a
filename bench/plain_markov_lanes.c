/* It is compiled for each instruction set, so that the compiler can use the widest vectors. */
#include "lane/lane.h"
#include "plain_markov.h"

static void multiply(const plain_markov *chain, const double *restrict x, double *restrict y)
{
    const int32_t *starts = chain->starts, *columns = chain->columns, count = chain->count;
    const double *values = chain->values;
#pragma omp parallel for schedule(static) num_threads(chain->threads)
    for (int32_t row = 0; row < count; row++) {
        double sum = 0;
        for (int32_t i = starts[row]; i < starts[row + 1]; i++) {
            sum += values[i] * x[columns[i]];
            __asm__ volatile(""); /* GCC would vectorise so short a row, which slows it */
        }
        y[row] = sum;
    }
}

static void make_trial(const plain_markov *chain, double factor, const double *slope)
{
    const int32_t count = chain->count;
    const double *p = chain->p;
    double *trial = chain->trial;
#pragma omp parallel for simd schedule(static) num_threads(chain->threads)
    for (int32_t i = 0; i < count; i++)
        trial[i] = p[i] + factor * slope[i];
}

void LANE_NAME(plain_markov_advance)(const plain_markov *chain, double h, int steps)
{
    const int32_t count = chain->count;
    double *p = chain->p, *k1 = chain->slopes[0], *k2 = chain->slopes[1], *k3 = chain->slopes[2],
           *k4 = chain->slopes[3];
    for (int step = 0; step < steps; step++) {
        multiply(chain, p, k1);
        make_trial(chain, h / 2, k1);
        multiply(chain, chain->trial, k2);
        make_trial(chain, h / 2, k2);
        multiply(chain, chain->trial, k3);
        make_trial(chain, h, k3);
        multiply(chain, chain->trial, k4);
#pragma omp parallel for simd schedule(static) num_threads(chain->threads)
        for (int32_t i = 0; i < count; i++)
            p[i] += h / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    }
}
