/* A model as a membrane: which variables play which roles, and the system of equations that
 * follows from them. */
#ifndef MODEL_MEMBRANE_H
#define MODEL_MEMBRANE_H

#include "model/model.h"
#include "model/system.h"

enum { MEMBRANE_MAX_OBSERVED = 128 };

typedef enum { ROLE_VOLTAGE, ROLE_STIMULUS, ROLE_CAPACITANCE, ROLE_CALCIUM, ROLE_COUNT } role_kind;

typedef enum {
    FOUND_NOT,
    FOUND_BY_STUDY,
    FOUND_BY_ANNOTATION,
    FOUND_BY_NAME,
    FOUND_BY_EQUATION,
    FOUND_TOO_ODD /* a stimulus that cannot be taken out, and stays in the equations */
} role_source;

typedef struct {
    role_source source;
    int variable; /* -1 if no variable has the role */
} model_role;

typedef struct {
    const char *name; /* NULL for the usual one */
    int variable;
} named_current;

/* What a study says. Zero leaves everything to be found. */
typedef struct {
    model_role roles[ROLE_COUNT]; /* those whose source is FOUND_BY_STUDY count */
    double ms_per_time, mV_per_voltage;
    const named_current *currents;
    int current_count;
    const int *recorded; /* variables to observe besides the usual ones */
    int recorded_count;
    bool has_stimuli; /* so the model's own must be found, and its shape does not matter */
} membrane_overrides;

typedef struct {
    expr value;    /* in the system's leaves and the variable's own unit */
    int parameter; /* that gives a constant its value or a state its first one; or -1 */
    int flag;      /* where that is derived: the parameter that is 1 if it is given; or -1 */
    int scale;     /* of a current, or a part of one: the parameter that multiplies it; or -1 */
    int state;     /* its index in the system, or -1 */
    const char *current; /* the current that it is, or is a part of; or NULL */
} membrane_variable;

/* Names and columns are unique, and have only letters, digits and underscores. */
typedef struct {
    const char *name, *column, *unit, *label;
} membrane_output;

typedef struct {
    ode_model *model;
    ode_system system;
    membrane_variable *variables; /* one for each of the model's */
    int *state_variables;         /* the model's variable for each state of the system */
    membrane_output outputs[MEMBRANE_MAX_OBSERVED]; /* calcium is the first, if there is any */
    int first_current, current_count;               /* among the outputs */
    int unobserved_count;                           /* of currents and states that did not fit */

    model_role roles[ROLE_COUNT];
    int voltage_state; /* the voltage's variable, or the state that it is a linear function of */
    int pace;          /* the variable that a protocol drives, or -1 */
    double ms_per_time, mV_per_voltage, uM_per_calcium;
    bool time_is_assumed, voltage_is_assumed, calcium_is_assumed; /* their units */
    bool is_inverted;          /* the file counts depolarisation as negative */
    bool stimulus_is_odd;      /* it cannot be taken out, or is not made of pulses */
    bool uses_time;            /* in its rates, apart from the stimulus */
    bool stimulus_is_constant; /* and so stays, as a parameter to which LEAF_STIMULUS adds */
    expr own_stimulus;         /* A/F; over parameters, time and the LEAF_VARIABLE of `pace` */
} membrane;

/* `overrides` may be NULL. The model must outlive the result, and its graph grows. The result needs
 * membrane_free also after a failure. */
myo_status membrane_build(ode_model *model, const membrane_overrides *overrides, membrane *out,
                          myo_error *error);

/* The model's own stimulus at some parameters. The caller frees the list. */
myo_status membrane_pulses(const membrane *self, const double *parameters, system_pulses **pulses,
                           int *count, myo_error *error);

/* The value of an expression at time 0, with no stimulus. */
double membrane_at_start(const membrane *self, const double *parameters, expr root);

void membrane_free(membrane *self);

#endif
