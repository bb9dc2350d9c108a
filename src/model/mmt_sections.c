/* The first pass over an .mmt file: its sections, components and declarations. */
#include <string.h>

#include "base/units.h"
#include "model/mmt_reader.h"

static const char *const keywords[] = {"and",   "or",  "not", "in",  "bind",
                                       "label", "use", "as",  "nan", "infinity"};

static bool at_block_end(const mmt_reader *reader)
{
    return reader->token.kind == TOKEN_END || *reader->token.start == '[';
}

static mmt_token expect_name(mmt_reader *reader, const char *wanted)
{
    if (reader->token.kind != TOKEN_NAME)
        mmt_unexpected(reader, wanted);
    return mmt_next(reader);
}

static void check_new_name(mmt_reader *reader, mmt_token name)
{
    if (memchr(name.start, '.', (size_t)name.length))
        mmt_fail(reader, name.line, "%s cannot be declared with a dot in its name",
                 mmt_name_of(NULL, name).text);
    for (int i = 0; i < COUNT_OF(keywords); i++)
        if (mmt_is(name, keywords[i]))
            mmt_fail(reader, name.line, "\"%s\" is a keyword, and cannot stand here", keywords[i]);
}

/* Returns the index in the table, or -1 on failure. */
static int declare(mmt_reader *reader, ode_model *table, const char *scope, mmt_token name)
{
    check_new_name(reader, name);
    int index = -1;
    if (reader->status == MYO_OK)
        mmt_check(reader,
                  model_add(table, mmt_name_of(scope, name).text,
                            (model_place){reader->model->file, name.line}, &index, reader->error));
    return index;
}

static const char *keep(mmt_reader *reader, mmt_token token)
{
    const char *kept = model_keep(reader->model, token.start, (size_t)token.length);
    if (!kept)
        mmt_check(reader, FAIL_NO_MEMORY(reader->error));
    return kept ? kept : "";
}

static void read_header_meta(mmt_reader *reader, mmt_token key)
{
    const mmt_token value = mmt_meta_text(reader);
    if (mmt_is(key, "name") && value.length > 0)
        reader->model->title = keep(reader, value);
    if (!mmt_is(key, "myoscale_dt"))
        return;
    const char *quantity = keep(reader, value);
    myo_error cause = {"it must be positive"};
    if (units_read(quantity, "ms", &reader->model->dt_ms, &cause) != MYO_OK ||
        !(reader->model->dt_ms > 0))
        mmt_fail(reader, key.line, "myoscale_dt is \"%.60s\"; %s", quantity, cause.message);
}

static void read_parameter(mmt_reader *reader, mmt_function *function)
{
    const mmt_token name = expect_name(reader, "a parameter");
    const mmt_name word = mmt_name_of(NULL, name);
    check_new_name(reader, name);
    for (int i = 0; i < function->parameter_count; i++)
        if (mmt_is(function->parameters[i], word.text))
            mmt_fail(reader, name.line, "the parameter %s is declared twice", word.text);
    if (function->parameter_count == MMT_MAX_PARAMETERS)
        mmt_fail(reader, name.line, "a function may have %d parameters", MMT_MAX_PARAMETERS);
    else
        function->parameters[function->parameter_count++] = name;
}

static void read_function(mmt_reader *reader, mmt_token name)
{
    const mmt_name word = mmt_name_of(NULL, name);
    mmt_function function = {name};
    check_new_name(reader, name);
    if (mmt_is(name, "dot"))
        mmt_fail(reader, name.line, "a state's equation belongs in a [component]");
    if (mmt_is_built_in(name))
        mmt_fail(reader, name.line, "the function %s is built in", word.text);
    for (bool more = !mmt_is(reader->token, ")"); more; more = mmt_accept(reader, ","))
        read_parameter(reader, &function);
    mmt_expect(reader, ")");
    mmt_expect(reader, "=");
    function.body = mmt_skip_expression(reader);
    for (int i = 0; i < reader->function_count; i++)
        if (mmt_is(reader->functions[i].name, word.text) &&
            reader->functions[i].parameter_count == function.parameter_count)
            mmt_fail(reader, name.line, "the function %s is declared twice", word.text);
    if (reader->function_count == MMT_MAX_FUNCTIONS)
        mmt_fail(reader, name.line, "a model may have %d functions", MMT_MAX_FUNCTIONS);
    else
        reader->functions[reader->function_count++] = function;
}

static void read_header_line(mmt_reader *reader)
{
    const mmt_token name = expect_name(reader, "meta data, an initial value or a [component]");
    if (mmt_is(reader->token, ":")) {
        read_header_meta(reader, name);
    } else if (mmt_accept(reader, "(")) {
        read_function(reader, name);
    } else {
        mmt_expect(reader, "=");
        const mmt_initial initial = {name, mmt_skip_expression(reader)};
        if (reader->initial_count == MODEL_MAX_STATES)
            mmt_fail(reader, name.line, "%s is a state too many; a model may have %d",
                     mmt_name_of(NULL, name).text, MODEL_MAX_STATES);
        else
            reader->initials[reader->initial_count++] = initial;
    }
    mmt_expect_line_end(reader);
}

static void add_term(mmt_reader *reader, model_variable *variable, mmt_token term)
{
    int used = 0;
    for (; used < MODEL_MAX_TERMS && variable->terms[used]; used++)
        if (mmt_is(term, variable->terms[used]))
            return;
    if (used == MODEL_MAX_TERMS)
        mmt_fail(reader, term.line, "%s may have %d labels, bindings and oxmeta terms in all",
                 variable->name, MODEL_MAX_TERMS);
    else
        variable->terms[used] = keep(reader, term);
}

/* Reads `in`, `bind` or `label`, if one of them is next. */
static bool read_attribute(mmt_reader *reader, model_variable *variable)
{
    const mmt_token keyword = reader->token;
    if (mmt_accept(reader, "in")) {
        if (variable->unit.factor != 0)
            mmt_fail(reader, keyword.line, "%s has a unit already", variable->name);
        variable->unit = mmt_unit(reader);
        return true;
    }
    if (!mmt_accept(reader, "bind") && !mmt_accept(reader, "label"))
        return false;
    const mmt_token term = expect_name(reader, "a name");
    if (mmt_is(keyword, "bind") && variable->kind == VARIABLE_STATE)
        mmt_fail(reader, term.line, "%s is a state, and cannot be bound", variable->name);
    if (mmt_is(keyword, "bind") && mmt_is(term, "time"))
        variable->kind = VARIABLE_TIME;
    declare(reader, &reader->terms, NULL, term);
    add_term(reader, variable, term);
    return true;
}

static void read_aliases(mmt_reader *reader, const char *component)
{
    do {
        const mmt_token target = expect_name(reader, "component.variable");
        const char *dot = memrchr(target.start, '.', (size_t)target.length);
        if (!dot) {
            mmt_fail(reader, target.line, "\"use\" needs a name of the form component.variable");
            return;
        }
        const mmt_token own = {TOKEN_NAME, dot + 1, target.length - (int)(dot + 1 - target.start),
                               target.line};
        const mmt_token name = mmt_accept(reader, "as") ? expect_name(reader, "a name") : own;
        const int alias = declare(reader, &reader->aliases, component, name);
        if (alias >= 0)
            reader->alias_targets[alias] = target;
    } while (mmt_accept(reader, ","));
}

/* From after the first word of the line. Returns the variable's index, or -1 on failure. */
static int read_equation(mmt_reader *reader, const char *scope, mmt_token name)
{
    const bool is_state = mmt_is(name, "dot") && mmt_accept(reader, "(");
    if (is_state) {
        name = expect_name(reader, "the name of a state");
        mmt_expect(reader, ")");
        if (strchr(scope, '.'))
            mmt_fail(reader, name.line, "the state %s is indented; a state cannot be nested",
                     mmt_name_of(NULL, name).text);
    }
    const int index = declare(reader, reader->model, scope, name);
    if (index < 0)
        return index;
    model_variable *variable = &reader->model->variables[index];
    variable->kind = is_state ? VARIABLE_STATE : VARIABLE_DEFINED;
    mmt_expect(reader, "=");
    reader->equations[index] = mmt_skip_expression(reader);
    while (read_attribute(reader, variable))
        continue;
    if (mmt_is(reader->token, ":"))
        mmt_meta_text(reader);
    return index;
}

/* A line of a component, or of the variable `owner` unless that is -1. Returns the index of the
 * variable that it declares, or -1. */
static int read_line(mmt_reader *reader, const char *scope, int owner)
{
    model_variable *variable = owner >= 0 ? &reader->model->variables[owner] : NULL;
    if (variable && read_attribute(reader, variable)) {
        while (read_attribute(reader, variable))
            continue;
        return -1;
    }
    const mmt_token name = expect_name(reader, "a variable");
    if (mmt_is(reader->token, ":")) {
        const mmt_token value = mmt_meta_text(reader);
        if (variable && mmt_is(name, "oxmeta") && value.length > 0)
            add_term(reader, variable, value);
        return -1;
    }
    if (!variable && mmt_is(name, "use")) {
        read_aliases(reader, scope);
        return -1;
    }
    return read_equation(reader, scope, name);
}

/* The lines that are indented like the present one. The limit on names bounds the recursion. */
static void read_block(mmt_reader *reader, const char *scope, int owner, int outer_indent)
{
    const int indent = mmt_indent(reader);
    while (!at_block_end(reader) && mmt_indent(reader) > outer_indent) {
        if (mmt_indent(reader) != indent)
            mmt_fail(reader, reader->token.line, "the indentation matches no line above");
        const int declared = read_line(reader, scope, owner);
        mmt_expect_line_end(reader);
        if (declared >= 0 && mmt_indent(reader) > indent)
            read_block(reader, reader->model->variables[declared].name, declared, indent);
    }
}

static void read_component(mmt_reader *reader)
{
    const int index =
        declare(reader, &reader->components, NULL, expect_name(reader, "the name of a component"));
    mmt_expect(reader, "]");
    mmt_expect_line_end(reader);
    if (index >= 0)
        read_block(reader, reader->components.variables[index].name, -1, -1);
}

static bool at_section(const mmt_reader *reader, const char *heading)
{
    return strncmp(reader->token.start, heading, strlen(heading)) == 0;
}

static bool accept_section(mmt_reader *reader, const char *heading)
{
    if (!at_section(reader, heading))
        return false;
    reader->token.length = (int)strlen(heading);
    mmt_next(reader);
    mmt_expect_line_end(reader);
    return true;
}

void mmt_sections(mmt_reader *reader)
{
    if (!accept_section(reader, "[[model]]"))
        mmt_unexpected(reader, "[[model]]");
    while (!at_block_end(reader))
        read_header_line(reader);
    while (mmt_accept(reader, "["))
        read_component(reader);
    if (accept_section(reader, "[[protocol]]"))
        mmt_protocol(reader);
    if (reader->token.kind != TOKEN_END && !at_section(reader, "[[script]]"))
        mmt_fail(reader, reader->token.line,
                 "the sections are [[model]], [[protocol]] and [[script]], once each and in that "
                 "order");
}
