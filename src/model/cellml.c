/* Makes each set of connected CellML variables one variable of the model. */
#include "model/cellml.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/readers.h"

/* NULL if there is none. */
static const char *initial_text(const cellml_variable *variable)
{
    const char *stated = xml_attribute(variable->element, "initial_value");
    return stated && *stated ? stated : NULL;
}

/* Where it is left over on an input, an initial value yields to that of the source. */
static void choose_initial_values(const cellml_reader *reader)
{
    for (cellml_variable *alias = reader->variables; alias; alias = alias->next) {
        cellml_variable *head = cellml_head(alias);
        if (initial_text(alias) &&
            (!head->initialised || (head->initialised->is_input && !alias->is_input)))
            head->initialised = alias;
    }
}

/* Of a set with no equation, which alias looks most like its source. */
static int source_rank(const cellml_variable *alias)
{
    return 2 * !alias->is_input + !alias->component->has_maths;
}

static void choose_owners(const cellml_reader *reader)
{
    for (cellml_variable *alias = reader->variables; alias; alias = alias->next) {
        cellml_variable *head = cellml_head(alias);
        if (head->equation)
            continue;
        if (head->initialised && head != reader->time)
            head->owner = head->initialised;
        else if (!head->owner || source_rank(alias) > source_rank(head->owner))
            head->owner = alias;
    }
}

static myo_status add_variables(cellml_reader *reader)
{
    for (cellml_variable *alias = reader->variables; alias; alias = alias->next) {
        cellml_variable *head = cellml_head(alias);
        if (head->owner != alias)
            continue;
        char name[2 * MODEL_MAX_NAME + 2];
        portable_snprintf(name, sizeof name, "%s.%s", alias->component->name, alias->name);
        TRY(model_add(reader->model, name, alias->element->place, &head->index, reader->error));
        model_variable *variable = &reader->model->variables[head->index];
        variable->unit = cellml_model_unit(&alias->unit);
        if (head == reader->time)
            variable->kind = VARIABLE_TIME;
    }
    return MYO_OK;
}

/* In the unit of the set's owner. */
static myo_status read_initial(cellml_reader *reader, const cellml_variable *alias,
                               const cellml_variable *head, expr *out)
{
    expr_graph *graph = &reader->model->graph;
    const char *stated = initial_text(alias);
    double number;
    if (xml_number(stated, strlen(stated), &number)) {
        *out =
            cellml_converted(graph, expr_number(graph, number), &alias->unit, &head->owner->unit);
        return MYO_OK;
    }
    cellml_variable *source = cellml_find(reader, alias->component, NAME_VARIABLE, stated);
    if (!source)
        return MODEL_FAIL(alias->element->place, reader->error,
                          "the initial value '%.100s' of %s.%s is neither a finite number nor a "
                          "variable of that component",
                          stated, alias->component->name, alias->name);

    /* Units of another dimension are a slip, as in an equation, and leave the number as it is. */
    const bool converts = cellml_convert(&source->unit, &alias->unit).factor != 0;
    *out = cellml_converted(graph, cellml_value(reader, source),
                            converts ? &source->unit : &alias->unit, &head->owner->unit);
    return MYO_OK;
}

static bool agree(const expr_graph *graph, expr first, expr second)
{
    const expr_node a = expr_at(graph, first), b = expr_at(graph, second);
    return first == second || (a.op == OP_NUMBER && b.op == OP_NUMBER &&
                               fabs(a.number - b.number) <= 1e-12 * fabs(a.number));
}

/* Beside a defining equation, or on time, an initial value has no meaning. */
static myo_status give_initial_values(cellml_reader *reader)
{
    for (cellml_variable *alias = reader->variables; alias; alias = alias->next) {
        const cellml_variable *head = cellml_head(alias), *chosen = head->initialised;
        model_variable *variable = &reader->model->variables[head->index];
        if (!initial_text(alias) || head == reader->time ||
            (head->equation && variable->kind != VARIABLE_STATE) ||
            alias->is_input != chosen->is_input)
            continue;
        expr value;
        TRY(read_initial(reader, alias, head, &value));
        expr *initial = head->equation ? &variable->initial : &variable->definition;
        if (alias == chosen)
            *initial = value;
        else if (!agree(&reader->model->graph, *initial, value))
            return MODEL_FAIL(
                alias->element->place, reader->error,
                "%s.%s is defined twice: the connected %s.%s has another initial value",
                alias->component->name, alias->name, chosen->component->name, chosen->name);
        if (!head->equation)
            variable->kind = VARIABLE_DEFINED;
    }
    return MYO_OK;
}

/* Skips the nodes that are `seen`, and marks the others. `stack` has room for the whole graph. */
static bool varies(const ode_model *model, expr root, bool *seen, expr *stack)
{
    int count = 0;
    for (stack[count++] = root; count > 0;) {
        expr_node node = expr_at(&model->graph, stack[--count]);
        int operand_count = expr_operand_count(node.op);
        if (node.op == OP_LEAF) {
            const model_variable *variable = &model->variables[node.index];
            if (variable->kind != VARIABLE_DEFINED)
                return true;
            node.operands[operand_count++] = variable->definition;
        }
        for (int i = 0; i < operand_count; i++) {
            if (!seen[node.operands[i]])
                stack[count++] = node.operands[i];
            seen[node.operands[i]] = true;
        }
    }
    return false;
}

/* A constant whose initial value names a variable would otherwise follow it through time. */
static myo_status check_constants(cellml_reader *reader)
{
    const ode_model *model = reader->model;
    const size_t room = (size_t)model->graph.count + EXPR_ONE + 1;
    bool *seen = cellml_allocate(reader, room * sizeof *seen);
    expr *stack = cellml_allocate(reader, room * sizeof *stack);
    if (!seen || !stack)
        return FAIL_NO_MEMORY(reader->error);
    for (const cellml_variable *head = reader->variables; head; head = head->next) {
        if (head->joined || head->equation)
            continue;
        const model_variable *variable = &model->variables[head->index];
        if (variable->kind == VARIABLE_DEFINED && varies(model, variable->definition, seen, stack))
            return MODEL_FAIL(variable->place, reader->error,
                              "the initial value of %s changes with time", variable->name);
    }
    return MYO_OK;
}

static myo_status read_model(cellml_reader *reader, const char *path)
{
    ode_model *model = reader->model;
    model->file = model_keep(model, path, strlen(path));
    if (!model->file)
        return FAIL_NO_MEMORY(reader->error);
    const cellml_file *file;
    TRY(cellml_load(reader, model->file, &file));
    const char *title = xml_attribute(file->tree.root, "name");
    model->title = title ? model_keep(model, title, strlen(title)) : "";
    if (!model->title)
        return FAIL_NO_MEMORY(reader->error);

    TRY(cellml_instantiate(reader, file));
    choose_initial_values(reader);
    TRY(cellml_assign_equations(reader));
    choose_owners(reader);
    TRY(add_variables(reader));
    TRY(cellml_read_equations(reader));
    TRY(give_initial_values(reader));
    TRY(cellml_give_terms(reader));
    TRY(expr_status(&model->graph, model->file, reader->error));

    int *order = NULL;
    TRY(model_order(model, &order, reader->error));
    free(order);
    return check_constants(reader);
}

myo_status cellml_read(const char *path, ode_model *model, myo_error *error)
{
    cellml_reader reader = {model, error};
    const myo_status status = read_model(&reader, path);
    for (cellml_file *file = reader.files; file; file = file->next)
        xml_tree_free(&file->tree);
    cellml_free_blocks(&reader);
    return status;
}
