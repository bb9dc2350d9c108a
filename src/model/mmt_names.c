/* Which variable a name in an .mmt expression means. */
#include <string.h>

#include "base/nearest.h"
#include "model/mmt_reader.h"

static bool is_qualified(mmt_token name)
{
    return memchr(name.start, '.', (size_t)name.length) != NULL;
}

/* An equation sees the variables nested in it, those beside it and beside each variable that
 * encloses it, and its component's aliases. */
static expr find_nearby(mmt_reader *reader, mmt_token name)
{
    mmt_name scope;
    portable_snprintf(scope.text, sizeof scope.text, "%s", reader->scope.variable);
    for (;;) {
        const mmt_name full = mmt_name_of(scope.text, name);
        reader->effort += (int64_t)strlen(full.text);
        const int found = model_find(reader->model, full.text);
        if (found >= 0)
            return expr_leaf(&reader->model->graph, LEAF_VARIABLE, found);
        char *dot = strrchr(scope.text, '.');
        if (!dot) {
            const int alias = model_find(&reader->aliases, full.text);
            return alias >= 0 ? reader->aliases.variables[alias].definition : EXPR_NONE;
        }
        *dot = '\0';
    }
}

static expr find_argument(const mmt_scope *scope, mmt_token name)
{
    const mmt_name wanted = mmt_name_of(NULL, name);
    for (int i = 0; i < scope->function->parameter_count; i++)
        if (mmt_is(scope->function->parameters[i], wanted.text))
            return scope->arguments[i];
    return EXPR_NONE;
}

static bool is_nested(const char *name)
{
    return strchr(name, '.') != strrchr(name, '.');
}

/* Offers each name as the equation of `user` would write it. Returns a variable that has the word
 * as its own name but lies in another component, if there is one. */
static const char *offer_names(nearest *search, const ode_model *names, const char *user)
{
    const char *namesake = NULL;
    for (int i = 0; i < names->variable_count; i++) {
        const char *name = names->variables[i].name, *own = strrchr(name, '.') + 1;
        const size_t scope = (size_t)(own - name) - 1;
        if (user && strncmp(user, name, scope) == 0 && (!user[scope] || user[scope] == '.'))
            nearest_offer(search, own);
        else if (!is_nested(name))
            nearest_offer(search, name);
        if (!namesake && !is_nested(name) && strcmp(own, search->word) == 0)
            namesake = name;
    }
    return namesake;
}

static void refuse_name(mmt_reader *reader, mmt_token name)
{
    const mmt_name word = mmt_name_of(NULL, name);
    if (reader->scope.function) {
        mmt_fail(reader, name.line, "%s is not a parameter of the function %s", word.text,
                 mmt_name_of(NULL, reader->scope.function->name).text);
        return;
    }
    if (model_find(reader->model, word.text) >= 0) {
        mmt_fail(reader, name.line,
                 "%s is nested, so only the variable that holds it can use it, by its short name",
                 word.text);
        return;
    }
    const char *user = is_qualified(name) ? NULL : reader->scope.variable;
    nearest search = {word.text};
    const char *namesake = offer_names(&search, reader->model, user);
    if (user)
        offer_names(&search, &reader->aliases, user);
    if (namesake)
        mmt_fail(reader, name.line, "%s is not defined here; did you mean %s?", word.text,
                 namesake);
    else
        mmt_fail(reader, name.line, "%s is not defined%s", word.text, nearest_hint(search).text);
}

static expr find(mmt_reader *reader, mmt_token name)
{
    if (reader->scope.function)
        return find_argument(&reader->scope, name);
    if (!is_qualified(name))
        return reader->scope.variable ? find_nearby(reader, name) : EXPR_NONE;
    const mmt_name full = mmt_name_of(NULL, name);
    const int found = is_nested(full.text) ? -1 : model_find(reader->model, full.text);
    return found >= 0 ? expr_leaf(&reader->model->graph, LEAF_VARIABLE, found) : EXPR_NONE;
}

expr mmt_resolve(mmt_reader *reader, mmt_token name)
{
    if (reader->status != MYO_OK)
        return EXPR_ZERO;
    const expr found = find(reader, name);
    mmt_check(reader, expr_status(&reader->model->graph, reader->model->file, reader->error));
    if (found == EXPR_NONE)
        refuse_name(reader, name);
    return found == EXPR_NONE ? EXPR_ZERO : found;
}
