/* What each part of a model's equations depends on, and which parts are terms of dV/dt. */
#ifndef MODEL_SURVEY_H
#define MODEL_SURVEY_H

#include "model/membrane.h"
#include "model/walk.h"

enum { VARIES_WITH_STATE = 1, VARIES_WITH_TIME = 2 /* or with a protocol */ };

typedef struct {
    ode_model *model;
    const membrane_overrides *overrides;
    int pace, diffusion; /* variables, or -1 */

    expr *roots; /* every definition, each before the leaf of its variable; then initial values */
    int root_count;
    expr_walk walk;        /* from those */
    unsigned char *varies; /* for each node of the walk */

    /* For each variable, from survey_terms. */
    expr *weights;           /* dV/dt has this times the variable as a term; else EXPR_ZERO */
    const char **currents;   /* as in membrane_variable */
    bool has_unnamed_pacing; /* a term that is no variable depends on time alone */
} model_survey;

/* The result needs survey_free also after a failure. */
myo_status survey_model(ode_model *model, const membrane_overrides *overrides, model_survey *out,
                        myo_error *error);

/* Follows the rate of a state through sums and constant factors, to the variables that are no sums
 * of currents, and names those that depend on states. */
myo_status survey_terms(model_survey *survey, int voltage_state, myo_error *error);

/* Of a node that the equations had when they were surveyed. */
unsigned survey_node_varies(const model_survey *survey, expr node);
unsigned survey_varies(const model_survey *survey, int variable);

void survey_free(model_survey *survey);

#endif
