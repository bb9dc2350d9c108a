/* The functions of model files, written in the few operations of the graph. */
#ifndef MODEL_FUNCTIONS_H
#define MODEL_FUNCTIONS_H

#include "model/expression.h"

typedef enum {
    /* Of one argument. */
    FUNCTION_CEILING,
    FUNCTION_LOG10,
    FUNCTION_SIN,
    FUNCTION_COS,
    FUNCTION_TAN,
    FUNCTION_ASIN,
    FUNCTION_ACOS,
    FUNCTION_ATAN,
    FUNCTION_SINH,
    FUNCTION_COSH,
    FUNCTION_TANH,
    FUNCTION_ASINH,
    FUNCTION_ACOSH,
    FUNCTION_ATANH,
    FUNCTION_NOT,

    /* Of two. */
    FUNCTION_POWER,
    FUNCTION_ROOT,      /* the b-th root of a */
    FUNCTION_LOG_BASE,  /* of a, to the base b */
    FUNCTION_REMAINDER, /* has the sign of a, as in MathML */
    FUNCTION_MODULO,    /* has the sign of b, as in Myokit */
    FUNCTION_MIN,
    FUNCTION_MAX,
    FUNCTION_LESS,
    FUNCTION_LESS_OR_EQUAL,
    FUNCTION_GREATER,
    FUNCTION_GREATER_OR_EQUAL,
    FUNCTION_EQUAL,
    FUNCTION_NOT_EQUAL,
    FUNCTION_AND,
    FUNCTION_OR,
    FUNCTION_XOR
} expr_function;

/* `b` is ignored by a function of one argument. */
expr expr_apply(expr_graph *graph, expr_function function, expr a, expr b);

/* A condition is true unless it is 0. */
expr expr_choose(expr_graph *graph, expr condition, expr where_true, expr where_false);

#endif
