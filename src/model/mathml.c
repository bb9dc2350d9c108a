#include "model/mathml.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "model/functions.h"

enum { MANY = INT_MAX, LARGEST_FACTORIAL = 170 };

typedef enum {
    FORM_OPERATION,  /* an expr_op; with several operands it folds from the left */
    FORM_FUNCTION,   /* an expr_function, likewise */
    FORM_RELATION,   /* holds between each operand and the next */
    FORM_ONE_OVER,   /* 1 / f(x) */
    FORM_OF_INVERSE, /* f(1 / x) */
    FORM_QUOTIENT,
    FORM_FACTORIAL
} operator_form;

typedef struct {
    const char *name;
    operator_form form;
    int code, least, most;
    const char *qualifier;
} math_operator;

static const math_operator operators[] = {
    {"plus", FORM_OPERATION, OP_ADD, 1, MANY},
    {"minus", FORM_OPERATION, OP_SUBTRACT, 1, 2},
    {"times", FORM_OPERATION, OP_MULTIPLY, 1, MANY},
    {"divide", FORM_OPERATION, OP_DIVIDE, 2, 2},
    {"exp", FORM_OPERATION, OP_EXP, 1, 1},
    {"ln", FORM_OPERATION, OP_LOG, 1, 1},
    {"abs", FORM_OPERATION, OP_ABS, 1, 1},
    {"floor", FORM_OPERATION, OP_FLOOR, 1, 1},
    {"root", FORM_OPERATION, OP_SQRT, 1, 1, "degree"},
    {"log", FORM_FUNCTION, FUNCTION_LOG10, 1, 1, "logbase"},
    {"power", FORM_FUNCTION, FUNCTION_POWER, 2, 2},
    {"ceiling", FORM_FUNCTION, FUNCTION_CEILING, 1, 1},
    {"rem", FORM_FUNCTION, FUNCTION_REMAINDER, 2, 2},
    {"quotient", FORM_QUOTIENT, 0, 2, 2},
    {"factorial", FORM_FACTORIAL, 0, 1, 1},
    {"min", FORM_FUNCTION, FUNCTION_MIN, 1, MANY},
    {"max", FORM_FUNCTION, FUNCTION_MAX, 1, MANY},
    {"and", FORM_FUNCTION, FUNCTION_AND, 1, MANY},
    {"or", FORM_FUNCTION, FUNCTION_OR, 1, MANY},
    {"xor", FORM_FUNCTION, FUNCTION_XOR, 1, MANY},
    {"not", FORM_FUNCTION, FUNCTION_NOT, 1, 1},
    {"eq", FORM_RELATION, FUNCTION_EQUAL, 2, MANY},
    {"neq", FORM_RELATION, FUNCTION_NOT_EQUAL, 2, 2},
    {"lt", FORM_RELATION, FUNCTION_LESS, 2, MANY},
    {"leq", FORM_RELATION, FUNCTION_LESS_OR_EQUAL, 2, MANY},
    {"gt", FORM_RELATION, FUNCTION_GREATER, 2, MANY},
    {"geq", FORM_RELATION, FUNCTION_GREATER_OR_EQUAL, 2, MANY},
    {"sin", FORM_FUNCTION, FUNCTION_SIN, 1, 1},
    {"cos", FORM_FUNCTION, FUNCTION_COS, 1, 1},
    {"tan", FORM_FUNCTION, FUNCTION_TAN, 1, 1},
    {"csc", FORM_ONE_OVER, FUNCTION_SIN, 1, 1},
    {"sec", FORM_ONE_OVER, FUNCTION_COS, 1, 1},
    {"cot", FORM_ONE_OVER, FUNCTION_TAN, 1, 1},
    {"sinh", FORM_FUNCTION, FUNCTION_SINH, 1, 1},
    {"cosh", FORM_FUNCTION, FUNCTION_COSH, 1, 1},
    {"tanh", FORM_FUNCTION, FUNCTION_TANH, 1, 1},
    {"csch", FORM_ONE_OVER, FUNCTION_SINH, 1, 1},
    {"sech", FORM_ONE_OVER, FUNCTION_COSH, 1, 1},
    {"coth", FORM_ONE_OVER, FUNCTION_TANH, 1, 1},
    {"arcsin", FORM_FUNCTION, FUNCTION_ASIN, 1, 1},
    {"arccos", FORM_FUNCTION, FUNCTION_ACOS, 1, 1},
    {"arctan", FORM_FUNCTION, FUNCTION_ATAN, 1, 1},
    {"arccsc", FORM_OF_INVERSE, FUNCTION_ASIN, 1, 1},
    {"arcsec", FORM_OF_INVERSE, FUNCTION_ACOS, 1, 1},
    {"arccot", FORM_OF_INVERSE, FUNCTION_ATAN, 1, 1},
    {"arcsinh", FORM_FUNCTION, FUNCTION_ASINH, 1, 1},
    {"arccosh", FORM_FUNCTION, FUNCTION_ACOSH, 1, 1},
    {"arctanh", FORM_FUNCTION, FUNCTION_ATANH, 1, 1},
    {"arccsch", FORM_OF_INVERSE, FUNCTION_ASINH, 1, 1},
    {"arcsech", FORM_OF_INVERSE, FUNCTION_ACOSH, 1, 1},
    {"arccoth", FORM_OF_INVERSE, FUNCTION_ATANH, 1, 1},
};

static const struct {
    const char *name;
    double value;
} constants[] = {{"pi", M_PI}, {"exponentiale", M_E},  {"true", 1},
                 {"false", 0}, {"infinity", INFINITY}, {"notanumber", NAN}};

const xml_element *mathml_unwrap(const xml_element *element)
{
    while (xml_is(element, "semantics") && element->first)
        element = element->first;
    return element;
}

static myo_status check_first_degree(const xml_element *degree, myo_error *error)
{
    const xml_element *number = mathml_unwrap(degree->first);
    double order;
    if (xml_is(number, "cn") &&
        xml_number(text_string(&number->content), number->content.length, &order) && order == 1)
        return MYO_OK;
    return MODEL_FAIL(degree->place, error,
                      "only first derivatives are supported; this <degree> is not 1");
}

/* Finds the one <ci> among the elements from `part` on, and the one in their <bvar>. */
static myo_status read_derivative(const xml_element *part, const xml_element **variable,
                                  const xml_element **time, myo_error *error)
{
    for (; part; part = part->next) {
        const xml_element *inner = mathml_unwrap(part);
        if (xml_is(inner, "degree"))
            TRY(check_first_degree(inner, error));
        else if (xml_is(inner, "bvar") && time)
            TRY(read_derivative(inner->first, time, NULL, error));
        else if (xml_is(inner, "ci") && !*variable)
            *variable = inner;
        else
            return MODEL_FAIL(inner->place, error,
                              "only first derivatives of one variable are supported; "
                              "this <%.60s> cannot be part of one",
                              inner->name);
    }
    return MYO_OK;
}

myo_status mathml_as_reference(const xml_element *element, mathml_reference *out, myo_error *error)
{
    element = mathml_unwrap(element);
    *out = (mathml_reference){xml_is(element, "ci") ? element : NULL};
    if (!xml_is(element, "apply") || !xml_is(element->first, "diff"))
        return MYO_OK;
    TRY(read_derivative(element->first->next, &out->variable, &out->time, error));
    if (!out->variable || !out->time)
        return MODEL_FAIL(element->place, error, "<diff> needs a <bvar> and a variable");
    return MYO_OK;
}

/* Through text where it can be, so that 1.1<sep/>-3 rounds as 1.1e-3 does. */
static double times_power_of_ten(const char *digits, double mantissa, double exponent)
{
    char joined[100];
    const char *start = digits + strspn(digits, " \t\r\n");
    const int width = (int)strcspn(start, " \t\r\n" XML_SEPARATOR);
    const int length = portable_snprintf(joined, sizeof joined, "%.*se%g", width, start, exponent);
    double value;
    if (length < (int)sizeof joined && xml_number(joined, (size_t)length, &value))
        return value;
    return mantissa * pow(10, exponent);
}

/* NaN if the content is no number of that type. */
static double number_of_type(const char *content, const char *type)
{
    const size_t head = strcspn(content, XML_SEPARATOR);
    double first, second;
    if (!xml_number(content, head, &first))
        return NAN;
    if (!content[head])
        return first;
    if (!type || !xml_number(content + head + 1, strlen(content + head + 1), &second))
        return NAN;
    if (strcmp(type, "e-notation") == 0)
        return times_power_of_ten(content, first, second);
    return strcmp(type, "rational") == 0 ? first / second : (double)NAN;
}

static myo_status read_number(const mathml_reader *reader, const xml_element *number, expr *out)
{
    const char *content = text_string(&number->content), *base = xml_attribute(number, "base"),
               *units = xml_attribute(number, "units");
    if (base && strcmp(base, "10") != 0)
        return MODEL_FAIL(number->place, reader->error, "numbers in base %.20s are not supported",
                          base);
    FOR_CHILDREN (child, number) {
        if (!xml_is(child, "sep"))
            return XML_UNSUPPORTED(child, reader->error);
    }
    const double value = number_of_type(content, xml_attribute(number, "type"));
    if (!isfinite(value)) {
        const size_t head = strcspn(content, "\r\n" XML_SEPARATOR);
        return MODEL_FAIL(number->place, reader->error, "'%.*s%s' is not a finite number",
                          head < 60 ? (int)head : 60, content, content[head] ? "..." : "");
    }
    *out = expr_number(reader->graph, value);
    return units ? reader->check_units(reader->context, number, units) : MYO_OK;
}

static myo_status read_only_child(const mathml_reader *reader, const xml_element *parent, expr *out)
{
    if (!parent->first || parent->first->next)
        return MODEL_FAIL(parent->place, reader->error, "<%.60s> needs one expression",
                          parent->name);
    return mathml_read(reader, parent->first, out);
}

static myo_status read_piecewise(const mathml_reader *reader, const xml_element *pieces, expr *out)
{
    if (!pieces->first)
        return MODEL_FAIL(pieces->place, reader->error, "<piecewise> is empty");
    const xml_element *otherwise = NULL;
    FOR_CHILDREN (piece, pieces) {
        if (xml_is(piece, "otherwise") && !otherwise)
            otherwise = piece;
        else if (!xml_is(piece, "piece"))
            return MODEL_FAIL(piece->place, reader->error,
                              "<piecewise> takes pieces and one <otherwise>, not this <%.60s>",
                              piece->name);
    }
    *out = expr_number(reader->graph, NAN);
    if (otherwise)
        TRY(read_only_child(reader, otherwise, out));
    for (const xml_element *piece = pieces->last; piece; piece = piece->previous) {
        if (piece == otherwise)
            continue;
        if (!piece->first || piece->first->next != piece->last)
            return MODEL_FAIL(piece->place, reader->error, "<piece> needs a value and a condition");
        expr value, condition;
        TRY(mathml_read(reader, piece->first, &value));
        TRY(mathml_read(reader, piece->last, &condition));
        *out = expr_choose(reader->graph, condition, value, *out);
    }
    return MYO_OK;
}

static expr join(expr_graph *graph, const math_operator *how, expr so_far, expr before, expr next)
{
    if (how->form == FORM_OPERATION)
        return expr_make(graph, (expr_op)how->code, (expr[EXPR_MAX_OPERANDS]){so_far, next});
    if (how->form == FORM_QUOTIENT) {
        const expr ratio = expr_divide(graph, so_far, next);
        const expr up = expr_apply(graph, FUNCTION_CEILING, ratio, EXPR_ZERO);
        return expr_if_less(graph, ratio, EXPR_ZERO, up, expr_unary(graph, OP_FLOOR, ratio));
    }
    return expr_apply(graph, (expr_function)how->code, how->form == FORM_RELATION ? before : so_far,
                      next);
}

static myo_status factorial(const mathml_reader *reader, const xml_element *apply, expr *value)
{
    const expr_node operand = expr_at(reader->graph, *value);
    if (operand.op != OP_NUMBER || operand.number != floor(operand.number) || operand.number < 0 ||
        operand.number > LARGEST_FACTORIAL)
        return MODEL_FAIL(apply->place, reader->error,
                          "<factorial> is supported only of a whole number from 0 to %d",
                          LARGEST_FACTORIAL);
    double product = 1;
    for (int factor = 2; factor <= (int)operand.number; factor++)
        product *= factor;
    *value = expr_number(reader->graph, product);
    return MYO_OK;
}

static expr apply_to_one(expr_graph *graph, const math_operator *how, expr operand, expr qualifier)
{
    const expr_function function = (expr_function)how->code;
    if (qualifier != EXPR_NONE)
        return expr_apply(graph, how->form == FORM_OPERATION ? FUNCTION_ROOT : FUNCTION_LOG_BASE,
                          operand, qualifier);
    if (how->most == MANY)
        return operand;
    switch (how->form) {
    case FORM_OPERATION:
        return expr_unary(graph, how->code == OP_SUBTRACT ? OP_NEGATE : (expr_op)how->code,
                          operand);
    case FORM_ONE_OVER:
        return expr_divide(graph, EXPR_ONE, expr_apply(graph, function, operand, EXPR_ZERO));
    case FORM_OF_INVERSE:
        return expr_apply(graph, function, expr_divide(graph, EXPR_ONE, operand), EXPR_ZERO);
    default:
        return expr_apply(graph, function, operand, EXPR_ZERO);
    }
}

static myo_status read_operation(const mathml_reader *reader, const xml_element *apply,
                                 const math_operator *how, expr *out)
{
    expr qualifier = EXPR_NONE, before = EXPR_ZERO, result = EXPR_ZERO;
    int count = 0;
    for (const xml_element *child = apply->first->next; child; child = child->next) {
        if (how->qualifier && xml_is(child, how->qualifier) && qualifier == EXPR_NONE) {
            TRY(read_only_child(reader, child, &qualifier));
            continue;
        }
        expr operand;
        TRY(mathml_read(reader, child, &operand));
        if (++count > how->most)
            continue;
        const expr joined =
            count == 1 ? operand : join(reader->graph, how, result, before, operand);
        result = how->form == FORM_RELATION && count > 2
                     ? expr_apply(reader->graph, FUNCTION_AND, result, joined)
                     : joined;
        before = operand;
    }
    if (count < how->least || count > how->most)
        return MODEL_FAIL(apply->place, reader->error, "<%s> cannot take %d operand%s", how->name,
                          count, count == 1 ? "" : "s");
    *out = result;
    if (how->form == FORM_FACTORIAL)
        return factorial(reader, apply, out);
    if (count == 1)
        *out = apply_to_one(reader->graph, how, result, qualifier);
    return MYO_OK;
}

static myo_status read_apply(const mathml_reader *reader, const xml_element *apply, expr *out)
{
    if (!apply->first)
        return MODEL_FAIL(apply->place, reader->error, "<apply> is empty");
    for (int i = 0; i < COUNT_OF(operators); i++)
        if (xml_is(apply->first, operators[i].name))
            return read_operation(reader, apply, &operators[i], out);
    if (apply->first->next)
        return XML_UNSUPPORTED(apply->first, reader->error);
    /* Some files use <apply> as brackets. */
    return mathml_read(reader, apply->first, out);
}

myo_status mathml_read(const mathml_reader *reader, const xml_element *element, expr *out)
{
    element = mathml_unwrap(element);
    mathml_reference reference;
    TRY(mathml_as_reference(element, &reference, reader->error));
    if (reference.variable)
        return reader->value_of(reader->context, reference, out);
    if (xml_is(element, "apply"))
        return read_apply(reader, element, out);
    if (xml_is(element, "cn"))
        return read_number(reader, element, out);
    if (xml_is(element, "piecewise"))
        return read_piecewise(reader, element, out);
    for (int i = 0; i < COUNT_OF(constants); i++) {
        if (xml_is(element, constants[i].name)) {
            *out = expr_number(reader->graph, constants[i].value);
            return MYO_OK;
        }
    }
    return XML_UNSUPPORTED(element, reader->error);
}
