/* Reads Myokit's format: from bytes to plain text, and from declarations to a model. */
#include <stdlib.h>
#include <string.h>

#include "formats/document_source.h"
#include "model/mmt_reader.h"
#include "model/readers.h"

static void build_aliases(mmt_reader *reader)
{
    for (int i = 0; i < reader->aliases.variable_count; i++) {
        model_variable *alias = &reader->aliases.variables[i];
        if (model_find(reader->model, alias->name) >= 0)
            mmt_fail(reader, alias->place.line, "%s is both a variable and an alias", alias->name);
        alias->definition = mmt_resolve(reader, reader->alias_targets[i]);
    }
}

static void build_initial(mmt_reader *reader, const mmt_initial *initial)
{
    const expr_node leaf = expr_at(&reader->model->graph, mmt_resolve(reader, initial->state));
    if (leaf.op != OP_LEAF)
        return;
    model_variable *state = &reader->model->variables[leaf.index];
    if (state->kind != VARIABLE_STATE)
        mmt_fail(reader, initial->state.line, "%s has an initial value, but is not a state",
                 state->name);
    if (state->initial != EXPR_NONE)
        mmt_fail(reader, initial->state.line, "%s has an initial value already", state->name);
    state->initial = mmt_build(reader, initial->value, (mmt_scope){0});
}

static void build_expressions(mmt_reader *reader)
{
    ode_model *model = reader->model;
    /* This finds the faults of functions that nothing calls. */
    static const expr zeros[MMT_MAX_PARAMETERS] = {0};
    for (int i = 0; i < reader->function_count; i++)
        mmt_build(reader, reader->functions[i].body,
                  (mmt_scope){NULL, &reader->functions[i], zeros});
    build_aliases(reader);
    for (int i = 0; i < reader->initial_count; i++)
        build_initial(reader, &reader->initials[i]);
    for (int i = 0; i < model->variable_count; i++)
        model->variables[i].definition =
            mmt_build(reader, reader->equations[i], (mmt_scope){model->variables[i].name});
}

static myo_status ensure_time(ode_model *model, myo_error *error)
{
    for (int i = 0; i < model->variable_count; i++)
        if (model->variables[i].kind == VARIABLE_TIME)
            return MYO_OK;
    /* No variable of a file has a name without a dot. */
    const char *name = model_find(model, "engine.time") < 0 ? "engine.time" : "time";
    int index;
    TRY(model_add(model, name, (model_place){model->file, 1}, &index, error));
    model->variables[index].kind = VARIABLE_TIME;
    return MYO_OK;
}

static myo_status read_plain(const char *source, ode_model *model, myo_error *error)
{
    mmt_reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return FAIL_NO_MEMORY(error);
    reader->model = model;
    reader->error = error;
    mmt_begin(reader, source);
    mmt_sections(reader);
    if (reader->status == MYO_OK)
        build_expressions(reader);
    const myo_status status = reader->status;
    model_free(&reader->components);
    model_free(&reader->terms);
    model_free(&reader->aliases);
    free(reader);
    TRY(status);
    TRY(ensure_time(model, error));
    int *order;
    TRY(model_order(model, &order, error));
    free(order);
    return MYO_OK;
}

/* Gives UTF-8 with plain spaces and \n for every line end. A byte that is no character becomes a
 * question mark, which is an error except in comments, meta data and the script. */
static void make_plain(const char *bytes, size_t length, text *out)
{
    const size_t mark = strncmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    text raw = {0};
    text_add_bytes(&raw, bytes + mark, length - mark);
    const bool decoded = source_decode(&raw, out);
    if (!decoded)
        text_add_bytes(out, text_string(&raw), raw.length);
    out->failed |= raw.failed;
    text_free(&raw);
    if (!out->bytes)
        return;
    char *to = out->bytes;
    for (const char *from = out->bytes; from < out->bytes + out->length; from++) {
        const bool unknown = !*from || (!decoded && (unsigned char)*from >= 0x80);
        if (*from != '\r' || from[1] != '\n')
            *to++ = unknown ? '?' : *from == '\r' ? '\n' : *from;
    }
    *to = '\0';
    source_plain_spaces(out->bytes);
}

static myo_status read_bytes(const char *bytes, size_t length, const char *name, ode_model *model,
                             myo_error *error)
{
    model->file = model_keep(model, name, strlen(name));
    if (!model->file)
        return FAIL_NO_MEMORY(error);
    const char *slash = strrchr(model->file, '/');
    model->title = slash ? slash + 1 : model->file;
    text plain = {0};
    make_plain(bytes, length, &plain);
    myo_status status = text_status(&plain, error);
    if (status == MYO_OK)
        status = read_plain(text_string(&plain), model, error);
    text_free(&plain);
    return status;
}

myo_status mmt_parse(const char *source, const char *name, ode_model *model, myo_error *error)
{
    const size_t length = strlen(source);
    if (length > MODEL_MAX_FILE_BYTES)
        return FAIL(error, MYO_BAD_INPUT, "%.400s: is larger than %d MiB, the limit for a model",
                    name, MODEL_MAX_FILE_BYTES >> 20);
    return read_bytes(source, length, name, model, error);
}

myo_status mmt_read(const char *path, ode_model *model, myo_error *error)
{
    char *bytes;
    size_t length;
    TRY(model_read_bytes(path, &bytes, &length, error));
    const myo_status status = read_bytes(bytes, length, path, model, error);
    free(bytes);
    return status;
}
