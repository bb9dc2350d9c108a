/* A program, with the expressions that fill the slots that it reads. */
#ifndef COMPILER_ROUTINE_H
#define COMPILER_ROUTINE_H

#include "compiler/algebra.h"
#include "compiler/slots.h"
#include "kernel/program.h"

typedef enum {
    ROUTINE_DOUBLE,
    ROUTINE_MIXED /* single precision, with the costly functions of the voltage fitted */
} routine_precision;

typedef struct {
    expr_graph *graph;
    routine_precision precision;
    expr safe_voltage; /* stands for the leaf in double precision */
    int state_count;
    const expr *results;
    int result_count;
    const expr *new_states;
    int new_state_count, first_new_state;
    int own_count; /* slots after the states, which LEAF_OWN reads */
} routine_request;

typedef struct {
    expr *list;
    int count;
} expr_list;

typedef struct {
    expr_graph *graph;
    program code;
    expr_list constants, moment, functions;
} routine;

/* A failure is left in the graph. Either way the result needs routine_free. */
routine routine_make(const routine_request *request);
void routine_free(routine *self);

#endif
