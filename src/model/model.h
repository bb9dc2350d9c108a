/* A cell model as its file states it: the one form that every reader gives. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "model/expression.h"
#include "model/model_unit.h"

enum {
    MODEL_MAX_FILE_BYTES = 32 << 20,
    MODEL_MAX_VARIABLES = 20000,
    MODEL_MAX_STATES = 400,
    MODEL_MAX_DEPTH = 200, /* of nested elements, brackets, variables and imports */
    MODEL_MAX_NAME = 200,  /* bytes */
    MODEL_MAX_TERMS = 4,
    MODEL_MAX_PULSES = 1000
};

typedef enum {
    VARIABLE_UNDEFINED, /* an error, if anything uses it */
    VARIABLE_DEFINED,   /* equals its definition, which for a constant is a number */
    VARIABLE_STATE,     /* its definition is its rate, per the unit of the model's time */
    VARIABLE_TIME
} variable_kind;

typedef struct {
    const char *file;
    int line;
} model_place;

/* Connected CellML variables are one variable: the one that is defined. Others stand for it, times
 * a factor where the units differ. A Myokit variable bound to an input is defined by its default.
 */
typedef struct {
    const char *name; /* "component.variable"; nested ones have more dots */
    model_place place;
    variable_kind kind;
    expr definition, initial; /* over LEAF_VARIABLE and LEAF_RATE */
    model_unit unit;

    /* What annotations call it: Oxford metadata terms, such as "membrane_voltage", and Myokit's
     * labels and bindings, such as "membrane_potential" and "pace". The rest are NULL. */
    const char *terms[MODEL_MAX_TERMS];
} model_variable;

/* A row of a Myokit protocol, in the unit of the model's time. */
typedef struct {
    double level, start, duration;
    double period; /* 0: once */
    int64_t count; /* 0 with a period: for ever */
} model_pulses;

typedef struct model_storage model_storage;

/* Zero is the empty model. It owns all its strings. */
typedef struct {
    const char *file, *title;
    expr_graph graph;
    model_variable *variables; /* adding one may move them */
    int variable_count;
    model_pulses *pulses; /* from malloc */
    int pulse_count;
    double dt_ms; /* the step that the file asks for (`myoscale_dt: 0.01 ms` in .mmt), or 0 */
    model_storage *storage;
} ode_model;

/* Yields MYO_BAD_INPUT with the message "FILE:LINE: " and the formatted text. */
#define MODEL_FAIL(place, error, ...) (model_write_error(place, error, __VA_ARGS__), MYO_BAD_INPUT)
void model_write_error(model_place place, myo_error *error, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* A terminated copy that lasts as long as the model; NULL if memory ran out. */
const char *model_keep(ode_model *model, const char *bytes, size_t length);

/* Adds an undefined variable, with a copy of the name. The place's file must outlive the model, or
 * be kept by it. Fails at the limits, and if the name is taken. */
myo_status model_add(ode_model *model, const char *name, model_place place, int *index,
                     myo_error *error);

/* By its full name; -1 if there is none. */
int model_find(const ode_model *model, const char *name);

/* The first variable that has the term, or -1. */
int model_find_term(const ode_model *model, const char *term);

/* Lists every variable, each after the defined variables and the rates that it uses. Refuses a
 * cycle, the use of an undefined variable, a state with no initial value or one that depends on
 * time, the rate of what is no state, and too many states. The caller frees the list. */
myo_status model_order(ode_model *model, int **order, myo_error *error);

/* Reads a whole file, within the limit, and terminates it. The caller frees it. */
myo_status model_read_bytes(const char *path, char **bytes, size_t *length, myo_error *error);

void model_free(ode_model *model);

#endif
