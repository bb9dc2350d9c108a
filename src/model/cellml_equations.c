/* Which variable each equation defines, and as what. */
#include "model/cellml.h"
#include "model/mathml.h"

typedef struct {
    const xml_element *element;
    cellml_variable *variable; /* NULL unless the side is a variable or its derivative */
    cellml_variable *time;     /* NULL unless it is a derivative */
} equation_side;

struct cellml_equation {
    const cellml_component *component;
    model_place place;
    equation_side defined, value;
    cellml_equation *next;
};

static myo_status find_variable(const cellml_reader *reader, const cellml_component *component,
                                const xml_element *name, cellml_variable **out)
{
    return cellml_variable_named(reader, component, text_string(&name->content), name->place, out);
}

/* The first variable that anything is differentiated by is the model's time. */
static myo_status resolve(cellml_reader *reader, const cellml_component *component,
                          mathml_reference reference, equation_side *side)
{
    if (reference.variable)
        TRY(find_variable(reader, component, reference.variable, &side->variable));
    if (!reference.time)
        return MYO_OK;
    TRY(find_variable(reader, component, reference.time, &side->time));
    if (!reader->time)
        reader->time = cellml_head(side->time);
    if (reader->time != cellml_head(side->time))
        return MODEL_FAIL(reference.time->place, reader->error,
                          "%s.%s is a second independent variable: it is not connected to %s.%s",
                          component->name, side->time->name, reader->time->component->name,
                          reader->time->name);
    return MYO_OK;
}

static myo_status read_side(cellml_reader *reader, const cellml_component *component,
                            const xml_element *element, equation_side *side)
{
    mathml_reference reference;
    side->element = element;
    TRY(mathml_as_reference(element, &reference, reader->error));
    return resolve(reader, component, reference, side);
}

static void turn_round(cellml_equation *equation)
{
    const equation_side left = equation->defined;
    equation->defined = equation->value;
    equation->value = left;
}

static myo_status add_equation(cellml_reader *reader, const cellml_component *component,
                               const xml_element *element)
{
    const xml_element *sign = xml_is(element, "apply") ? element->first : NULL;
    if (!sign || !xml_is(sign, "eq") || !sign->next || sign->next->next != element->last)
        return MODEL_FAIL(element->place, reader->error,
                          "this <%.60s> in component %s is not an equation with two sides",
                          element->name, component->name);
    cellml_equation *equation = cellml_allocate(reader, sizeof *equation);
    if (!equation)
        return FAIL_NO_MEMORY(reader->error);
    *equation = (cellml_equation){component, element->place};
    TRY(read_side(reader, component, sign->next, &equation->defined));
    TRY(read_side(reader, component, element->last, &equation->value));
    if (!equation->defined.variable)
        turn_round(equation);
    if (!equation->defined.variable)
        return MODEL_FAIL(element->place, reader->error,
                          "implicit equations are not supported: in component %s, one side must be "
                          "a variable or its derivative",
                          component->name);
    cellml_head(equation->defined.variable)->claims++;
    *(reader->last_equation ? &reader->last_equation->next : &reader->equations) = equation;
    reader->last_equation = equation;
    return MYO_OK;
}

static myo_status add_equations(cellml_reader *reader, const cellml_component *component,
                                const xml_element *parent)
{
    FOR_CHILDREN (child, parent) {
        if (xml_is(child, "semantics"))
            TRY(add_equations(reader, component, child));
        else if (!xml_is(child, "annotation") && !xml_is(child, "annotation-xml") &&
                 !xml_is(child, "RDF") && !xml_is(child, "documentation"))
            TRY(add_equation(reader, component, child));
    }
    return MYO_OK;
}

/* Whether something gives the side its value, beyond `own_claims` equations. */
static bool is_known(const cellml_reader *reader, const equation_side *side, int own_claims)
{
    const cellml_variable *head = cellml_head(side->variable);
    return head->claims > own_claims || head == reader->time || (head->initialised && !side->time);
}

/* a = b defines a, unless a is known and b is not. */
static myo_status assign(cellml_reader *reader, cellml_equation *equation)
{
    if (equation->value.variable && is_known(reader, &equation->defined, 1) &&
        !is_known(reader, &equation->value, 0)) {
        cellml_head(equation->defined.variable)->claims--;
        cellml_head(equation->value.variable)->claims++;
        turn_round(equation);
    }
    cellml_variable *variable = equation->defined.variable, *head = cellml_head(variable);
    if (head == reader->time)
        return MODEL_FAIL(equation->place, reader->error,
                          "%s.%s is the independent variable, so no equation may define it",
                          variable->component->name, variable->name);
    if (head->equation)
        return MODEL_FAIL(
            equation->place, reader->error, "%s.%s is defined twice, first as %s.%s at %.200s:%d",
            variable->component->name, variable->name, head->owner->component->name,
            head->owner->name, head->equation->place.file, head->equation->place.line);
    head->equation = equation;
    head->owner = variable;
    return MYO_OK;
}

myo_status cellml_assign_equations(cellml_reader *reader)
{
    for (const cellml_component *part = reader->components; part; part = part->next) {
        FOR_CHILDREN (child, part->element) {
            if (xml_is(child, "math"))
                TRY(add_equations(reader, part, child));
        }
    }
    for (cellml_equation *equation = reader->equations; equation; equation = equation->next)
        TRY(assign(reader, equation));
    return MYO_OK;
}

expr cellml_converted(expr_graph *graph, expr value, const cellml_unit *from, const cellml_unit *to)
{
    const cellml_conversion conversion = cellml_convert(from, to);
    const expr scaled = expr_multiply(graph, value, expr_number(graph, conversion.factor));
    return expr_add(graph, scaled, expr_number(graph, conversion.shift));
}

static double factor_to(cellml_variable *alias)
{
    return cellml_convert(&cellml_head(alias)->owner->unit, &alias->unit).factor;
}

expr cellml_value(cellml_reader *reader, cellml_variable *alias)
{
    expr_graph *graph = &reader->model->graph;
    const cellml_variable *head = cellml_head(alias);
    return cellml_converted(graph, expr_leaf(graph, LEAF_VARIABLE, head->index), &head->owner->unit,
                            &alias->unit);
}

typedef struct {
    cellml_reader *reader;
    const cellml_component *component;
} math_scope;

static myo_status value_of(void *context, mathml_reference reference, expr *out)
{
    const math_scope *scope = context;
    equation_side side = {0};
    TRY(resolve(scope->reader, scope->component, reference, &side));
    if (!side.time) {
        *out = cellml_value(scope->reader, side.variable);
        return MYO_OK;
    }
    expr_graph *graph = &scope->reader->model->graph;
    const expr rate = expr_leaf(graph, LEAF_RATE, cellml_head(side.variable)->index);
    const double factor = factor_to(side.variable) / factor_to(side.time);
    *out = expr_multiply(graph, rate, expr_number(graph, factor));
    return MYO_OK;
}

/* A number's units do not change its value. */
static myo_status check_units(void *context, const xml_element *number, const char *units)
{
    cellml_unit unit;
    return cellml_unit_named(((const math_scope *)context)->reader, number, units, &unit);
}

myo_status cellml_read_equations(cellml_reader *reader)
{
    expr_graph *graph = &reader->model->graph;
    for (const cellml_equation *equation = reader->equations; equation; equation = equation->next) {
        math_scope scope = {reader, equation->component};
        const mathml_reader maths = {graph, value_of, check_units, &scope, reader->error};
        const equation_side *side = &equation->defined;
        expr value;
        TRY(mathml_read(&maths, equation->value.element, &value));
        if (side->time)
            value = expr_multiply(graph, value, expr_number(graph, factor_to(side->time)));
        model_variable *variable = &reader->model->variables[cellml_head(side->variable)->index];
        variable->kind = side->time ? VARIABLE_STATE : VARIABLE_DEFINED;
        variable->definition = value;
        variable->place = equation->place;
    }
    return MYO_OK;
}
