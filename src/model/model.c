#include "model/model.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/text.h"

enum { NAME_SLOTS = 1 << 16, FIRST_CAPACITY = 64 };
_Static_assert(NAME_SLOTS >= 2 * MODEL_MAX_VARIABLES, "the table of names stays half empty");

typedef struct kept_string {
    struct kept_string *next;
    char bytes[];
} kept_string;

struct model_storage {
    kept_string *strings;
    int capacity;          /* of the model's variables */
    int slots[NAME_SLOTS]; /* a variable's index plus one, or 0 */
};

void model_write_error(model_place place, myo_error *error, const char *format, ...)
{
    char cause[sizeof error->message];
    va_list values;
    va_start(values, format);
    portable_vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    /* The end of a long path says more than its start, and leaves room for the cause. */
    const char *file = place.file ? place.file : "model";
    const size_t length = strlen(file), shown = 200;
    if (length > shown)
        error_write(error, "...%s:%d: %s", file + length - shown, place.line, cause);
    else
        error_write(error, "%s:%d: %s", file, place.line, cause);
}

const char *model_keep(ode_model *model, const char *bytes, size_t length)
{
    if (!model->storage)
        model->storage = calloc(1, sizeof *model->storage);
    kept_string *kept = model->storage ? malloc(sizeof *kept + length + 1) : NULL;
    if (!kept)
        return NULL;
    if (length > 0)
        memcpy(kept->bytes, bytes, length);
    kept->bytes[length] = '\0';
    kept->next = model->storage->strings;
    model->storage->strings = kept;
    return kept->bytes;
}

static int *slot_for(const ode_model *model, const char *name)
{
    uint64_t at = 0;
    for (const char *letter = name; *letter; letter++)
        at = hash_mix(at + (unsigned char)*letter);
    for (;; at++) {
        int *slot = &model->storage->slots[at % NAME_SLOTS];
        if (!*slot || strcmp(model->variables[*slot - 1].name, name) == 0)
            return slot;
    }
}

int model_find(const ode_model *model, const char *name)
{
    return model->storage ? *slot_for(model, name) - 1 : -1;
}

static bool make_room(ode_model *model)
{
    if (model->variable_count < model->storage->capacity)
        return true;
    const int capacity = model->variable_count + model->variable_count + FIRST_CAPACITY;
    model_variable *variables = realloc(model->variables, (size_t)capacity * sizeof *variables);
    if (!variables)
        return false;
    model->variables = variables;
    model->storage->capacity = capacity;
    return true;
}

myo_status model_add(ode_model *model, const char *name, model_place place, int *index,
                     myo_error *error)
{
    const size_t length = strlen(name);
    if (length > MODEL_MAX_NAME)
        return MODEL_FAIL(place, error, "the name %.60s... is longer than %d bytes", name,
                          MODEL_MAX_NAME);
    if (model->variable_count == MODEL_MAX_VARIABLES)
        return MODEL_FAIL(place, error, "%s is a variable too many; a model may have %s", name,
                          number_grouped(MODEL_MAX_VARIABLES).text);
    const int earlier = model_find(model, name);
    if (earlier >= 0)
        return MODEL_FAIL(place, error, "%s is declared twice; the first time is on line %d", name,
                          model->variables[earlier].place.line);
    const char *kept = model_keep(model, name, length);
    if (!kept || !make_room(model))
        return FAIL_NO_MEMORY(error);
    *index = model->variable_count++;
    model->variables[*index] =
        (model_variable){kept, place, .definition = EXPR_NONE, .initial = EXPR_NONE};
    *slot_for(model, kept) = *index + 1;
    return MYO_OK;
}

int model_find_term(const ode_model *model, const char *term)
{
    for (int i = 0; i < model->variable_count; i++)
        for (int k = 0; k < MODEL_MAX_TERMS; k++)
            if (model->variables[i].terms[k] && strcmp(model->variables[i].terms[k], term) == 0)
                return i;
    return -1;
}

static myo_status read_within_limit(const char *path, text *out, myo_error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(error, MYO_BAD_INPUT, "%.400s: cannot read: %s", path, strerror(errno));
    char block[4096];
    for (size_t length = sizeof block;
         length == sizeof block && out->length <= MODEL_MAX_FILE_BYTES && !out->failed;) {
        length = fread(block, 1, sizeof block, file);
        text_add_bytes(out, block, length);
    }
    const int cause = ferror(file) ? errno : 0;
    (void)fclose(file);
    if (cause == EISDIR)
        return FAIL(error, MYO_BAD_INPUT, "%.400s: is a folder, not a model file", path);
    if (cause)
        return FAIL(error, MYO_BAD_INPUT, "%.400s: cannot read: %s", path, strerror(cause));
    if (out->length > MODEL_MAX_FILE_BYTES)
        return FAIL(error, MYO_BAD_INPUT, "%.400s: is larger than %d MiB, the limit for a model",
                    path, MODEL_MAX_FILE_BYTES >> 20);
    return MYO_OK;
}

myo_status model_read_bytes(const char *path, char **bytes, size_t *length, myo_error *error)
{
    text content = {0};
    *bytes = NULL;
    myo_status status = read_within_limit(path, &content, error);
    *length = content.length;
    if (status == MYO_OK)
        status = text_release(&content, bytes, error);
    text_free(&content);
    return status;
}

void model_free(ode_model *model)
{
    for (kept_string *kept = model->storage ? model->storage->strings : NULL; kept;) {
        kept_string *next = kept->next;
        free(kept);
        kept = next;
    }
    free(model->storage);
    free(model->variables);
    free(model->pulses);
    expr_graph_free(&model->graph);
    *model = (ode_model){0};
}
