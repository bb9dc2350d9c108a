#include "model/functions.h"

#include <math.h>

enum {
    MAX_SQUARED_EXPONENT = 1024,
    MAX_DIRECT_COMPARISONS = 16,
    /* Terms of Taylor series, for an error below 1e-16 on the reduced range. */
    SINE_TERMS = 9,
    ARCTANGENT_TERMS = 20
};

static expr negated(expr_graph *graph, expr a)
{
    return expr_unary(graph, OP_NEGATE, a);
}

static expr scaled(expr_graph *graph, double factor, expr a)
{
    return expr_multiply(graph, expr_number(graph, factor), a);
}

static expr shifted(expr_graph *graph, expr a, double offset)
{
    return expr_add(graph, a, expr_number(graph, offset));
}

static expr reciprocal(expr_graph *graph, expr a)
{
    return expr_divide(graph, EXPR_ONE, a);
}

static expr fused(expr_graph *graph, expr a, expr b, expr c)
{
    return expr_make(graph, OP_FMA, (expr[EXPR_MAX_OPERANDS]){a, b, c});
}

static expr if_below(expr_graph *graph, expr a, double bound, expr where_below, expr elsewhere)
{
    return expr_if_less(graph, a, expr_number(graph, bound), where_below, elsewhere);
}

static expr if_equal(expr_graph *graph, expr a, expr b, expr where_equal, expr elsewhere)
{
    return expr_if_less(graph, a, b, elsewhere, expr_if_less(graph, b, a, elsewhere, where_equal));
}

static expr with_sign_of(expr_graph *graph, expr a, expr size)
{
    return if_below(graph, a, 0, negated(graph, size), size);
}

/* NaN for what is no number, so that every test of it fails. */
static double literal(const expr_graph *graph, expr a)
{
    const expr_node node = expr_at(graph, a);
    return node.op == OP_NUMBER ? node.number : (double)NAN;
}

static expr modulo(expr_graph *graph, expr a, expr b)
{
    const expr times = expr_unary(graph, OP_FLOOR, expr_divide(graph, a, b));
    return expr_subtract(graph, a, expr_multiply(graph, b, times));
}

static expr parity(expr_graph *graph, expr a)
{
    return modulo(graph, a, expr_number(graph, 2));
}

static expr by_squaring(expr_graph *graph, expr a, int exponent)
{
    if (exponent <= 1)
        return exponent ? a : EXPR_ONE;
    const expr half = by_squaring(graph, a, exponent / 2);
    const expr square = expr_multiply(graph, half, half);
    return exponent % 2 ? expr_multiply(graph, square, a) : square;
}

static expr by_logarithm(expr_graph *graph, expr a, expr b)
{
    return expr_unary(graph, OP_EXP, expr_multiply(graph, b, expr_unary(graph, OP_LOG, a)));
}

/* (-1)^b: 1 or -1 for a whole b, and otherwise NaN, from the root of a negative number. */
static expr power_of_minus_one(expr_graph *graph, expr b)
{
    const expr shortfall = expr_subtract(graph, expr_unary(graph, OP_FLOOR, b), b);
    const expr sign = shifted(graph, scaled(graph, -2, parity(graph, b)), 1);
    return expr_add(graph, sign, expr_unary(graph, OP_SQRT, shortfall));
}

/* |a|^b, times `sign` if a is negative. */
static expr signed_power(expr_graph *graph, expr a, expr b, expr sign)
{
    /* Where b is 0 any base will do, and one with a finite logarithm makes 0^0 equal 1. */
    const expr lift = if_equal(graph, b, EXPR_ZERO, EXPR_ONE, EXPR_ZERO);
    const expr base = expr_add(graph, expr_unary(graph, OP_ABS, a), lift);
    return expr_multiply(graph, by_logarithm(graph, base, b),
                         if_below(graph, a, 0, sign, EXPR_ONE));
}

static expr power(expr_graph *graph, expr a, expr b)
{
    const double exponent = literal(graph, b), size = fabs(exponent);
    if (size <= MAX_SQUARED_EXPONENT && 2 * size == floor(2 * size)) {
        expr result = by_squaring(graph, a, (int)size);
        if (size != floor(size))
            result = expr_multiply(graph, result, expr_unary(graph, OP_SQRT, a));
        return exponent < 0 ? reciprocal(graph, result) : result;
    }
    if (size > floor(size) || literal(graph, a) > 0)
        return by_logarithm(graph, a, b);
    return signed_power(graph, a, b, power_of_minus_one(graph, b));
}

static expr nearest_whole(expr_graph *graph, expr a)
{
    return expr_unary(graph, OP_FLOOR, shifted(graph, a, 0.5));
}

/* The cube root of a literal 8 is exactly 2. */
static expr root(expr_graph *graph, expr a, expr b)
{
    const expr exponent = reciprocal(graph, b);
    if (fabs(fmod(literal(graph, b), 2)) != 1 && !isnan(literal(graph, b)))
        return power(graph, a, exponent);
    const expr sign = if_equal(graph, parity(graph, b), EXPR_ONE, expr_number(graph, -1),
                               power_of_minus_one(graph, exponent));
    const expr result = signed_power(graph, a, exponent, sign);
    if (isnan(literal(graph, result)))
        return result;
    const expr whole = nearest_whole(graph, result);
    return power(graph, whole, b) == a ? whole : result;
}

/* The logarithm of a literal 1000 to the base 10 is exactly 3. */
static expr logarithm(expr_graph *graph, expr a, expr base)
{
    const expr result = expr_multiply(graph, expr_unary(graph, OP_LOG, a),
                                      reciprocal(graph, expr_unary(graph, OP_LOG, base)));
    if (!isfinite(literal(graph, result)))
        return result;
    const expr whole = nearest_whole(graph, result);
    return power(graph, base, whole) == a ? whole : result;
}

/* The sum of (-square)^n / (2 n + first)!, which gives the cosine for 0 and the sine for 1. */
static expr factorial_series(expr_graph *graph, expr square, int first)
{
    double factorials[SINE_TERMS] = {1};
    for (int n = 1; n < SINE_TERMS; n++)
        factorials[n] = -factorials[n - 1] * (2 * n + first - 1) * (2 * n + first);
    expr sum = expr_number(graph, 1 / factorials[SINE_TERMS - 1]);
    for (int n = SINE_TERMS - 2; n >= 0; n--)
        sum = fused(graph, sum, square, expr_number(graph, 1 / factorials[n]));
    return sum;
}

/* sin(a + ahead pi / 2). */
static expr sine(expr_graph *graph, expr a, int ahead)
{
    /* pi / 2 in parts, of which the first two are exact in single precision too. */
    static const double parts[] = {0x1.921fb6p0, -0x1.777a5cp-25, -0x1.ee59d9cceba4p-50};
    const expr quarters = nearest_whole(graph, scaled(graph, M_2_PI, a));
    expr rest = a;
    for (int i = 0; i < COUNT_OF(parts); i++)
        rest = fused(graph, quarters, expr_number(graph, -parts[i]), rest);
    const expr square = expr_multiply(graph, rest, rest);
    const expr quadrant = modulo(graph, shifted(graph, quarters, ahead), expr_number(graph, 4));
    const expr size = if_below(graph, parity(graph, quadrant), 0.5,
                               expr_multiply(graph, rest, factorial_series(graph, square, 1)),
                               factorial_series(graph, square, 0));
    return if_below(graph, quadrant, 1.5, size, negated(graph, size));
}

/* One of three, as the angle whose tangent is `size` is nearest to 0, pi / 4 or pi / 2. */
static expr by_octant(expr_graph *graph, expr size, expr flat, expr diagonal, expr steep)
{
    return if_below(graph, size, M_SQRT2 - 1, flat,
                    if_below(graph, size, M_SQRT2 + 1, diagonal, steep));
}

static expr arctangent(expr_graph *graph, expr a)
{
    const expr size = expr_unary(graph, OP_ABS, a);
    const expr rest = expr_divide(
        graph, by_octant(graph, size, size, shifted(graph, size, -1), expr_number(graph, -1)),
        by_octant(graph, size, EXPR_ONE, shifted(graph, size, 1), size));
    const expr square = expr_multiply(graph, rest, rest);
    expr sum = EXPR_ZERO;
    for (int n = ARCTANGENT_TERMS - 1; n >= 0; n--) {
        const expr term = expr_number(graph, (n % 2 ? -1.0 : 1.0) / (2 * n + 1));
        sum = sum == EXPR_ZERO ? term : fused(graph, sum, square, term);
    }
    const expr start =
        by_octant(graph, size, EXPR_ZERO, expr_number(graph, M_PI_4), expr_number(graph, M_PI_2));
    return with_sign_of(graph, a, fused(graph, rest, sum, start));
}

/* ln(1 + a), with what rounding took from a small a put back. */
static expr log_one_plus(expr_graph *graph, expr a)
{
    const expr sum = shifted(graph, a, 1);
    const expr lost = expr_divide(graph, expr_subtract(graph, a, shifted(graph, sum, -1)), sum);
    return expr_add(graph, expr_unary(graph, OP_LOG, sum), if_below(graph, a, 1, lost, EXPR_ZERO));
}

static expr inverse_sinh(expr_graph *graph, expr size)
{
    const expr square = expr_multiply(graph, size, size);
    const expr below = shifted(graph, expr_unary(graph, OP_SQRT, shifted(graph, square, 1)), 1);
    /* From 1e8 on the excess is size - 1 to rounding, and the square could overflow. */
    const expr excess =
        if_below(graph, size, 1e8, expr_divide(graph, square, below), shifted(graph, size, -1));
    return log_one_plus(graph, expr_add(graph, size, excess));
}

static expr hyperbolic(expr_graph *graph, expr_function function, expr a)
{
    const expr size = expr_unary(graph, OP_ABS, a);
    switch (function) {
    case FUNCTION_SINH: {
        const expr rise = expr_unary(graph, OP_EXPM1, size);
        const expr factor = shifted(graph, reciprocal(graph, shifted(graph, rise, 1)), 1);
        return with_sign_of(graph, a, expr_multiply(graph, scaled(graph, 0.5, rise), factor));
    }
    case FUNCTION_COSH: {
        const expr growth = expr_unary(graph, OP_EXP, size);
        return scaled(graph, 0.5, expr_add(graph, growth, reciprocal(graph, growth)));
    }
    case FUNCTION_TANH: {
        const expr fall = expr_unary(graph, OP_EXPM1, scaled(graph, -2, size));
        const expr below = expr_subtract(graph, expr_number(graph, -2), fall);
        return with_sign_of(graph, a, expr_divide(graph, fall, below));
    }
    case FUNCTION_ASINH:
        return with_sign_of(graph, a, inverse_sinh(graph, size));
    case FUNCTION_ACOSH: {
        const expr excess = shifted(graph, a, -1);
        const expr roots = expr_multiply(graph, expr_unary(graph, OP_SQRT, excess),
                                         expr_unary(graph, OP_SQRT, shifted(graph, a, 1)));
        return log_one_plus(graph, expr_add(graph, excess, roots));
    }
    default: {
        const expr odds =
            expr_divide(graph, scaled(graph, 2, size), expr_subtract(graph, EXPR_ONE, size));
        return with_sign_of(graph, a, scaled(graph, 0.5, log_one_plus(graph, odds)));
    }
    }
}

static expr inverse_sine_or_cosine(expr_graph *graph, expr_function function, expr a)
{
    const expr less = expr_subtract(graph, EXPR_ONE, a), more = shifted(graph, a, 1);
    if (function == FUNCTION_ASIN) {
        const expr cosine = expr_unary(graph, OP_SQRT, expr_multiply(graph, less, more));
        return arctangent(graph, expr_divide(graph, a, cosine));
    }
    const expr half_tangent = expr_unary(graph, OP_SQRT, expr_divide(graph, less, more));
    return scaled(graph, 2, arctangent(graph, half_tangent));
}

/* Whether the condition is a tree of choices among numbers, with at most *budget choices. */
static bool is_small_tree(const expr_graph *graph, expr condition, int *budget)
{
    const expr_node node = expr_at(graph, condition);
    if (node.op != OP_IF_LESS)
        return node.op == OP_NUMBER;
    return --*budget >= 0 && is_small_tree(graph, node.operands[2], budget) &&
           is_small_tree(graph, node.operands[3], budget);
}

static expr graft(expr_graph *graph, expr tree, expr where_true, expr where_false)
{
    const expr_node node = expr_at(graph, tree);
    if (node.op == OP_NUMBER)
        return tree == EXPR_ZERO ? where_false : where_true;
    return expr_if_less(graph, node.operands[0], node.operands[1],
                        graft(graph, node.operands[2], where_true, where_false),
                        graft(graph, node.operands[3], where_true, where_false));
}

expr expr_choose(expr_graph *graph, expr condition, expr where_true, expr where_false)
{
    int budget = MAX_DIRECT_COMPARISONS;
    if (is_small_tree(graph, condition, &budget))
        return graft(graph, condition, where_true, where_false);
    return expr_if_less(graph, EXPR_ZERO, expr_unary(graph, OP_ABS, condition), where_true,
                        where_false);
}

static expr truth(expr_graph *graph, expr a)
{
    return expr_choose(graph, a, EXPR_ONE, EXPR_ZERO);
}

static expr falsity(expr_graph *graph, expr a)
{
    return expr_choose(graph, a, EXPR_ZERO, EXPR_ONE);
}

expr expr_apply(expr_graph *graph, expr_function function, expr a, expr b)
{
    switch (function) {
    case FUNCTION_CEILING:
        return negated(graph, expr_unary(graph, OP_FLOOR, negated(graph, a)));
    case FUNCTION_LOG10:
        return logarithm(graph, a, expr_number(graph, 10));
    case FUNCTION_SIN:
        return sine(graph, a, 0);
    case FUNCTION_COS:
        return sine(graph, a, 1);
    case FUNCTION_TAN:
        return expr_divide(graph, sine(graph, a, 0), sine(graph, a, 1));
    case FUNCTION_ASIN:
    case FUNCTION_ACOS:
        return inverse_sine_or_cosine(graph, function, a);
    case FUNCTION_ATAN:
        return arctangent(graph, a);
    case FUNCTION_SINH:
    case FUNCTION_COSH:
    case FUNCTION_TANH:
    case FUNCTION_ASINH:
    case FUNCTION_ACOSH:
    case FUNCTION_ATANH:
        return hyperbolic(graph, function, a);
    case FUNCTION_NOT:
        return falsity(graph, a);
    case FUNCTION_POWER:
        return power(graph, a, b);
    case FUNCTION_ROOT:
        return root(graph, a, b);
    case FUNCTION_LOG_BASE:
        return logarithm(graph, a, b);
    case FUNCTION_REMAINDER:
        return with_sign_of(
            graph, a, modulo(graph, expr_unary(graph, OP_ABS, a), expr_unary(graph, OP_ABS, b)));
    case FUNCTION_MODULO:
        return modulo(graph, a, b);
    case FUNCTION_MIN:
        return expr_if_less(graph, b, a, b, a);
    case FUNCTION_MAX:
        return expr_if_less(graph, a, b, b, a);
    case FUNCTION_LESS:
        return expr_if_less(graph, a, b, EXPR_ONE, EXPR_ZERO);
    case FUNCTION_LESS_OR_EQUAL:
        return expr_if_less(graph, b, a, EXPR_ZERO, EXPR_ONE);
    case FUNCTION_GREATER:
        return expr_if_less(graph, b, a, EXPR_ONE, EXPR_ZERO);
    case FUNCTION_GREATER_OR_EQUAL:
        return expr_if_less(graph, a, b, EXPR_ZERO, EXPR_ONE);
    case FUNCTION_EQUAL:
        return if_equal(graph, a, b, EXPR_ONE, EXPR_ZERO);
    case FUNCTION_NOT_EQUAL:
        return if_equal(graph, a, b, EXPR_ZERO, EXPR_ONE);
    case FUNCTION_AND:
        return expr_choose(graph, a, truth(graph, b), EXPR_ZERO);
    case FUNCTION_OR:
        return expr_choose(graph, a, EXPR_ONE, truth(graph, b));
    case FUNCTION_XOR:
        return expr_choose(graph, a, falsity(graph, b), truth(graph, b));
    }
    return EXPR_ZERO;
}
