/* Expressions as a graph in which equal subexpressions are one node. A node's operands come before
 * it, so a pass over the graph is a loop, however deep the expression. */
#ifndef MODEL_EXPRESSION_H
#define MODEL_EXPRESSION_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

enum { EXPR_MAX_NODES = 1000000, EXPR_MAX_OPERANDS = 4 };

/* An index into a graph. */
typedef int32_t expr;
enum { EXPR_NONE = -1, EXPR_ZERO, EXPR_ONE };

typedef enum {
    OP_NUMBER,
    OP_LEAF,
    OP_NEGATE,
    OP_ABS,
    OP_FLOOR,
    OP_SQRT,
    OP_EXP,
    OP_EXPM1,
    OP_LOG,
    OP_ROUGH_EXP2, /* 2^a and log2 a, as v_rough_exp2 and v_rough_log2 */
    OP_ROUGH_LOG2,
    OP_BINADE, /* the greatest power of two not above |a|, or 0 */
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_FMA,     /* a b + c, rounded once */
    OP_IF_LESS, /* c if a < b, and otherwise d; the only choice, and truth is 1 or 0 */
    OP_COUNT
} expr_op;

typedef enum {
    /* In a model as it was read. The index is a variable's. */
    LEAF_VARIABLE,
    LEAF_RATE, /* a state's derivative, used in another equation */

    /* In a system of equations. */
    LEAF_PARAMETER,
    LEAF_STATE,
    LEAF_VOLTAGE,  /* mV */
    LEAF_TIME,     /* ms */
    LEAF_STIMULUS, /* A/F; positive depolarises */

    /* In an update rule. */
    LEAF_STEP,   /* ms */
    LEAF_DITHER, /* see v_add_slowly */
    LEAF_OWN     /* a constant of which each cell has its own value */
} leaf_kind;

typedef struct {
    expr_op op;
    expr operands[EXPR_MAX_OPERANDS];
    leaf_kind leaf;
    int index;
    double number;
    unsigned leaves; /* a bit, 1 << kind, for each kind of leaf under it */
    uint64_t shape;  /* a hash of the expression, whatever the order in which it was built */
} expr_node;

/* Zero is the empty graph. Failure is remembered, and yields EXPR_ZERO, so that a builder checks
 * once, at the end. Adding a node may move `nodes`. */
typedef struct {
    expr_node *nodes;
    int count, capacity;
    expr *slots;
    bool out_of_memory, too_large;
} expr_graph;

/* MYO_NO_MEMORY, or MYO_BAD_INPUT naming `file` if the graph outgrew its limit. */
myo_status expr_status(const expr_graph *graph, const char *file, myo_error *error);
void expr_graph_free(expr_graph *graph);

int expr_operand_count(expr_op op);

/* A copy, which stays valid while the graph grows. */
expr_node expr_at(const expr_graph *graph, expr node);

/* These fold numbers and drop neutral operands. */
expr expr_number(expr_graph *graph, double value);
expr expr_leaf(expr_graph *graph, leaf_kind kind, int index);
expr expr_make(expr_graph *graph, expr_op op, const expr *operands);
expr expr_unary(expr_graph *graph, expr_op op, expr a);
expr expr_add(expr_graph *graph, expr a, expr b);
expr expr_subtract(expr_graph *graph, expr a, expr b);
expr expr_multiply(expr_graph *graph, expr a, expr b);
expr expr_divide(expr_graph *graph, expr a, expr b);
expr expr_if_less(expr_graph *graph, expr a, expr b, expr where_less, expr elsewhere);

/* One operation on numbers, with the bits that a kernel in double precision gives. */
double expr_compute(expr_op op, const double *operands);

#endif
