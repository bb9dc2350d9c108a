/* The parameters of the model of Chai et al. (2015), in nm, ms and µM. */
#ifndef SPARKS_PARAMETERS_H
#define SPARKS_PARAMETERS_H

#include "formats/keys.h"
#include "sparks/step_gpu.h"

/* A flow of 1 µM nm^3/ms in pA, and an amount of 1 µM nm^3 in fC. */
#define PICOAMPS_PER_FLOW 1.9297066424e-10

typedef enum { PRESET_SPARK, PRESET_CHAI } spark_preset;

typedef struct {
    double c0, s0, c_start, gamma;
    double a, t, w, spacing;
    int64_t pad;
    bool sr_in_walls;
    double D[MOBILE_SPECIES];
    buffer_rates buffers[BUFFERS];
    double S, a1, a2, a3, a4, a5;
    double K_a, n_a, alpha_0, alpha_max, beta, K_i, n_i, rho_r, g;

    double leak; /* 1/ms; it balances the pump at rest */
} spark_parameters;

/* Reads the study's `set`, whose defaults are the preset's. */
myo_status spark_parameters_read(doc_node *set, spark_preset preset, spark_parameters *out,
                                 myo_error *error);

static inline double buffer_at_rest(const buffer_rates *buffer, double free_uM)
{
    return buffer->total * buffer->on * free_uM / (buffer->on * free_uM + buffer->off);
}

/* Writes the keys as Markdown. */
void spark_parameters_describe(text *out);

#endif
