/* Myokit's operators and functions. */
#include <math.h>
#include <string.h>

#include "base/nearest.h"
#include "model/functions.h"
#include "model/mmt_reader.h"

/* From the loosest to the tightest. In Myokit `and` is no tighter than `or`. */
typedef enum { RANK_NONE, RANK_LOGIC, RANK_COMPARISON, RANK_SUM, RANK_PRODUCT, RANK_POWER } rank;

/* An operation of the graph, or if that is OP_NUMBER a function. */
typedef struct {
    const char *spelling;
    expr_op op;
    expr_function function;
    rank rank;
} operation;

static const operation operators[] = {
    {"+", OP_ADD, .rank = RANK_SUM},
    {"-", OP_SUBTRACT, .rank = RANK_SUM},
    {"*", OP_MULTIPLY, .rank = RANK_PRODUCT},
    {"/", OP_DIVIDE, .rank = RANK_PRODUCT},
    {"//", OP_DIVIDE, .rank = RANK_PRODUCT},
    {"%", .function = FUNCTION_MODULO, RANK_PRODUCT},
    {"^", .function = FUNCTION_POWER, RANK_POWER},
    {"<", .function = FUNCTION_LESS, RANK_COMPARISON},
    {"<=", .function = FUNCTION_LESS_OR_EQUAL, RANK_COMPARISON},
    {">", .function = FUNCTION_GREATER, RANK_COMPARISON},
    {">=", .function = FUNCTION_GREATER_OR_EQUAL, RANK_COMPARISON},
    {"==", .function = FUNCTION_EQUAL, RANK_COMPARISON},
    {"!=", .function = FUNCTION_NOT_EQUAL, RANK_COMPARISON},
    {"and", .function = FUNCTION_AND, RANK_LOGIC},
    {"or", .function = FUNCTION_OR, RANK_LOGIC},
};

static const operation of_one_argument[] = {
    {"exp", OP_EXP},
    {"log", OP_LOG},
    {"sqrt", OP_SQRT},
    {"abs", OP_ABS},
    {"floor", OP_FLOOR},
    {"ceil", .function = FUNCTION_CEILING},
    {"log10", .function = FUNCTION_LOG10},
    {"sin", .function = FUNCTION_SIN},
    {"cos", .function = FUNCTION_COS},
    {"tan", .function = FUNCTION_TAN},
    {"asin", .function = FUNCTION_ASIN},
    {"acos", .function = FUNCTION_ACOS},
    {"atan", .function = FUNCTION_ATAN},
};

static const char *const other_functions[] = {"dot",    "if",         "piecewise", "opiecewise",
                                              "spline", "polynomial", NULL};

static expr apply(expr_graph *graph, const operation *what, expr a, expr b)
{
    return what->op == OP_NUMBER ? expr_apply(graph, what->function, a, b)
                                 : expr_make(graph, what->op, (expr[EXPR_MAX_OPERANDS]){a, b});
}

static const operation *find_operation(const operation *table, int count, mmt_token token)
{
    for (int i = 0; i < count; i++)
        if (mmt_is(token, table[i].spelling))
            return &table[i];
    return NULL;
}

bool mmt_is_built_in(mmt_token function)
{
    return find_operation(of_one_argument, COUNT_OF(of_one_argument), function) ||
           mmt_is(function, "if") || mmt_is(function, "piecewise");
}

static rank rank_ahead(const mmt_reader *reader)
{
    const operation *ahead = find_operation(operators, COUNT_OF(operators), reader->token);
    return ahead ? ahead->rank : RANK_NONE;
}

/* piecewise(condition, value, ..., otherwise) */
static expr piecewise(expr_graph *graph, const expr *arguments, int count)
{
    expr result = arguments[count - 1];
    for (int i = count - 3; i >= 0; i -= 2)
        result = expr_choose(graph, arguments[i], arguments[i + 1], result);
    return result;
}

/* opiecewise(x, value, bound, value, ...): the first value whose bound is above x, or the last. */
static expr ordered_piecewise(expr_graph *graph, const expr *arguments, int count)
{
    expr result = arguments[count - 1];
    for (int i = count - 3; i >= 1; i -= 2)
        result = expr_if_less(graph, arguments[0], arguments[i + 1], arguments[i], result);
    return result;
}

/* polynomial(x, c0, c1, ...) */
static expr polynomial(expr_graph *graph, const expr *arguments, int count)
{
    expr sum = EXPR_ZERO;
    for (int i = count - 1; i >= 1; i--)
        sum = expr_add(graph, arguments[i], expr_multiply(graph, arguments[0], sum));
    return sum;
}

/* EXPR_NONE if there is none of that name for so many arguments. */
static expr call_built_in(expr_graph *graph, mmt_token name, const expr *arguments, int count)
{
    if (count == 1) {
        const operation *what = find_operation(of_one_argument, COUNT_OF(of_one_argument), name);
        return what ? apply(graph, what, arguments[0], EXPR_ZERO) : EXPR_NONE;
    }
    if (mmt_is(name, "log") && count == 2)
        return expr_apply(graph, FUNCTION_LOG_BASE, arguments[0], arguments[1]);
    if ((mmt_is(name, "if") && count == 3) || (mmt_is(name, "piecewise") && count % 2 == 1))
        return piecewise(graph, arguments, count);
    if ((mmt_is(name, "opiecewise") || mmt_is(name, "spline")) && count >= 4 && count % 2 == 0)
        return ordered_piecewise(graph, arguments, count);
    if (mmt_is(name, "polynomial") && count >= 2)
        return polynomial(graph, arguments, count);
    return EXPR_NONE;
}

static void refuse_call(mmt_reader *reader, mmt_token name, int count)
{
    const mmt_name word = mmt_name_of(NULL, name);
    nearest search = nearest_among(word.text, other_functions);
    for (int i = 0; i < COUNT_OF(of_one_argument); i++)
        nearest_offer(&search, of_one_argument[i].spelling);
    for (int i = 0; i < reader->function_count; i++) {
        const mmt_token own = reader->functions[i].name;
        const char *kept = model_keep(reader->model, own.start, (size_t)own.length);
        if (kept)
            nearest_offer(&search, kept);
    }
    if (strcmp(search.name, word.text) == 0)
        mmt_fail(reader, name.line, "the function %s does not take %d argument%s", word.text, count,
                 count == 1 ? "" : "s");
    else
        mmt_fail(reader, name.line, "there is no function %s%s", word.text,
                 nearest_hint(search).text);
}

/* The body is read anew for each call, so that it gains from arguments that are literal. */
static expr call(mmt_reader *reader, mmt_token name, const expr *arguments, int count)
{
    const mmt_name word = mmt_name_of(NULL, name);
    for (int i = 0; i < reader->function_count; i++) {
        const mmt_function *function = &reader->functions[i];
        if (function->parameter_count != count || !mmt_is(function->name, word.text))
            continue;
        if (reader->scope.function && function >= reader->scope.function) {
            mmt_fail(reader, name.line,
                     "%s cannot be called here; a function can call only those above it",
                     word.text);
            return EXPR_ZERO;
        }
        return mmt_build(reader, function->body, (mmt_scope){NULL, function, arguments});
    }
    const expr built_in = call_built_in(&reader->model->graph, name, arguments, count);
    if (built_in != EXPR_NONE)
        return built_in;
    refuse_call(reader, name, count);
    return EXPR_ZERO;
}

static expr parse_call(mmt_reader *reader, mmt_token name)
{
    const int first = reader->argument_count;
    for (bool more = !mmt_is(reader->token, ")"); more; more = mmt_accept(reader, ",")) {
        const expr argument = mmt_expression(reader);
        if (reader->argument_count == MMT_MAX_ARGUMENTS)
            mmt_fail(reader, name.line, "a call may have %s arguments",
                     number_grouped(MMT_MAX_ARGUMENTS).text);
        else
            reader->arguments[reader->argument_count++] = argument;
    }
    mmt_expect(reader, ")");
    const expr result = reader->status == MYO_OK ? call(reader, name, reader->arguments + first,
                                                        reader->argument_count - first)
                                                 : EXPR_ZERO;
    reader->argument_count = first;
    return result;
}

static expr parse_rate(mmt_reader *reader)
{
    if (reader->token.kind != TOKEN_NAME)
        mmt_unexpected(reader, "the name of a state");
    const mmt_token name = mmt_next(reader);
    if (reader->scope.function)
        mmt_fail(reader, name.line, "a function cannot use dot()");
    const expr_node state = expr_at(&reader->model->graph, mmt_resolve(reader, name));
    mmt_expect(reader, ")");
    return expr_leaf(&reader->model->graph, LEAF_RATE, state.index);
}

static expr parse_above(mmt_reader *reader, rank floor_rank);

static expr parse_negation(mmt_reader *reader)
{
    const expr condition = parse_above(reader, RANK_PRODUCT);
    if (rank_ahead(reader) > RANK_LOGIC)
        mmt_fail(reader, reader->token.line, "put the condition after \"not\" in brackets");
    return expr_apply(&reader->model->graph, FUNCTION_NOT, condition, EXPR_ZERO);
}

static expr parse_operand(mmt_reader *reader)
{
    expr_graph *graph = &reader->model->graph;
    if (reader->token.kind == TOKEN_NUMBER) {
        const double value = mmt_expect_number(reader, "a number");
        /* A number's unit is a remark: Myokit does not convert it either. */
        if (mmt_is(reader->token, "["))
            mmt_unit(reader);
        return expr_number(graph, value);
    }
    if (mmt_accept(reader, "(")) {
        const expr inside = mmt_expression(reader);
        mmt_expect(reader, ")");
        return inside;
    }
    if (mmt_accept(reader, "-"))
        return expr_unary(graph, OP_NEGATE, parse_above(reader, RANK_PRODUCT));
    if (mmt_accept(reader, "+"))
        return parse_above(reader, RANK_PRODUCT);
    if (mmt_accept(reader, "not"))
        return parse_negation(reader);
    if (mmt_accept(reader, "infinity"))
        return expr_number(graph, INFINITY);
    if (mmt_accept(reader, "nan"))
        return expr_number(graph, NAN);
    if (reader->token.kind != TOKEN_NAME)
        mmt_unexpected(reader, "a number, a name or \"(\"");
    const mmt_token name = mmt_next(reader);
    if (!mmt_accept(reader, "("))
        return mmt_resolve(reader, name);
    return mmt_is(name, "dot") ? parse_rate(reader) : parse_call(reader, name);
}

/* Reads on while the operators bind tighter than `floor_rank`. All of them group to the left. */
static expr parse_above(mmt_reader *reader, rank floor_rank)
{
    expr_graph *graph = &reader->model->graph;
    if (reader->depth++ > MODEL_MAX_DEPTH)
        mmt_fail(reader, reader->token.line, "the expression is nested more than %d deep",
                 MODEL_MAX_DEPTH);
    expr left = parse_operand(reader);
    while (rank_ahead(reader) > floor_rank) {
        const mmt_token symbol = mmt_next(reader);
        const operation *what = find_operation(operators, COUNT_OF(operators), symbol);
        left = apply(graph, what, left, parse_above(reader, what->rank));
        if (mmt_is(symbol, "//"))
            left = expr_unary(graph, OP_FLOOR, left);
        if (what->rank == RANK_COMPARISON && rank_ahead(reader) == RANK_COMPARISON)
            mmt_fail(reader, symbol.line, "comparisons cannot be chained; join them with \"and\"");
    }
    reader->depth--;
    return left;
}

expr mmt_expression(mmt_reader *reader)
{
    return parse_above(reader, RANK_NONE);
}

static bool ends_expression(mmt_token token)
{
    return token.kind == TOKEN_END || token.kind == TOKEN_NEWLINE || mmt_is(token, ":") ||
           mmt_is(token, "=") || mmt_is(token, "in") || mmt_is(token, "bind") ||
           mmt_is(token, "label");
}

mmt_span mmt_skip_expression(mmt_reader *reader)
{
    const mmt_token first = reader->token;
    int opened_on = first.line;
    while (!ends_expression(reader->token)) {
        const mmt_token token = mmt_next(reader);
        if (token.brackets == 1 && mmt_is(token, "("))
            opened_on = token.line;
    }
    if (mmt_is(reader->token, "=") && reader->token.line == opened_on)
        mmt_fail(reader, opened_on, "an expression cannot hold \"=\"; to compare, write \"==\"");
    if (reader->token.brackets > 0)
        mmt_fail(reader, opened_on, "a bracket that opens on this line is not closed");
    return (mmt_span){first, reader->token.start};
}

expr mmt_build(mmt_reader *reader, mmt_span span, mmt_scope scope)
{
    const mmt_token caller = reader->token;
    const mmt_scope outer = reader->scope;
    reader->scope = scope;
    mmt_resume(reader, span.first);
    const expr result = mmt_expression(reader);
    if (reader->token.start != span.end)
        mmt_unexpected(reader, "an operator");
    mmt_check(reader, expr_status(&reader->model->graph, reader->model->file, reader->error));
    reader->scope = outer;
    mmt_resume(reader, caller);
    return result;
}
