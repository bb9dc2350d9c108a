/* What a dyad cell holds and shows, by name. */
#ifndef DYAD_VARIABLES_H
#define DYAD_VARIABLES_H

#include "dyad/kernel.h"

/* A sample is the membrane's currents, and then these. */
typedef enum {
    SAMPLE_C_I = CURRENT_COUNT,
    SAMPLE_C_DS,
    SAMPLE_C_SS,
    SAMPLE_C_JSR,
    SAMPLE_C_NSR,
    SAMPLE_RYR_OPEN,
    SAMPLE_TRAP,
    SAMPLE_NA_I,
    SAMPLE_K_I,
    SAMPLE_COUNT
} dyad_sample;

/* A frame has what a sample takes from the dyads, and in a cell with maps their channels too. */
enum {
    INTERIOR_CHANNELS = SAMPLE_NA_I - SAMPLE_C_I,
    INTERIOR_COUNT = INTERIOR_CHANNELS + CHANNEL_KINDS
};

typedef struct {
    const char *name;
    double initial;
} membrane_state_info;

/* The gates, then sodium and potassium, whose initial values are parameters. */
extern const membrane_state_info dyad_membrane_states[MEMBRANE_STATES];

/* Fills in the batch's variables, measures, interior fields and sections. */
void dyad_variables_announce(cells *batch, bool has_maps, cell_variable fields[INTERIOR_COUNT]);

/* Writes the states and the recorded variables as Markdown. */
void dyad_variables_describe(text *out);

/* Fills the part of a sample that comes from the dyads' state, given as the means that a kernel
 * returns. For one dyad's own state, these are its interior fields. */
void dyad_sample_means(double ryrs, const double *means, double *sample);

#endif
