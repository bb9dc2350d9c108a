#include "markov/chain.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"

/* Bytes that are not text become '?'. */
static void copy_name(const char *name, char out[CHAIN_NAME_SIZE])
{
    bool is_plain = true;
    for (const char *at = name; *at; at++)
        is_plain &= *at >= ' ' && *at <= '~';
    portable_snprintf(out, CHAIN_NAME_SIZE, "%s", name);
    if (is_plain)
        return;
    json_t *as_utf8 = json_string(out);
    for (char *at = out; *at; at++)
        if ((unsigned char)*at < ' ' || (!as_utf8 && (unsigned char)*at > '~'))
            *at = '?';
    json_decref(as_utf8);
}

int chain_find_label(const markov_chain *self, const char *name)
{
    int index = self->label_count - 1;
    while (index >= 0 && strcmp(self->labels[index].name, name) != 0)
        index--;
    return index;
}

int chain_find_variable(const markov_chain *self, const char *name)
{
    int index = self->variable_count - 1;
    while (index >= 0 && strcmp(self->variables[index].name, name) != 0)
        index--;
    return index;
}

static myo_status check_room(const char *name, int count, int most, const char *what,
                             myo_error *error)
{
    if (strlen(name) >= CHAIN_NAME_SIZE)
        return FAIL(error, MYO_BAD_INPUT, "has a name of more than %d bytes", CHAIN_NAME_SIZE - 1);
    return count < most ? MYO_OK
                        : FAIL(error, MYO_BAD_INPUT, "makes more than %d %s, which is the limit",
                               most, what);
}

myo_status chain_need_label(markov_chain *self, const char *name, uint64_t **states,
                            myo_error *error)
{
    int index = chain_find_label(self, name);
    chain_label added;
    if (index < 0) {
        copy_name(name, added.name);
        index = chain_find_label(self, added.name);
        TRY(check_room(name, index < 0 ? self->label_count : 0, CHAIN_MAX_LABELS, "labels", error));
    }
    if (index < 0) {
        if (!(added.states = calloc((size_t)self->count / 64 + 1, sizeof *added.states)))
            return FAIL_NO_MEMORY(error);
        self->labels[index = self->label_count++] = added;
    }
    *states = self->labels[index].states;
    return MYO_OK;
}

myo_status chain_need_variable(markov_chain *self, const char *name, double **values,
                               myo_error *error)
{
    chain_variable added;
    copy_name(name, added.name);
    int index = chain_find_variable(self, added.name);
    TRY(check_room(name, index < 0 ? self->variable_count : 0, CHAIN_MAX_VARIABLES, "variables",
                   error));
    if (index < 0) {
        const double bytes = (double)self->count * sizeof(double) * (self->variable_count + 1);
        if ((bytes > 1e8 && bytes > (double)memory_available_bytes()) ||
            !(added.values = calloc((size_t)self->count, sizeof *added.values)))
            return FAIL_NO_MEMORY(error);
        self->variables[index = self->variable_count++] = added;
    }
    *values = self->variables[index].values;
    return MYO_OK;
}

myo_status chain_check_size(double states, double moves, myo_error *error)
{
    const double needed = flows_least_bytes(states, moves),
                 available = (double)memory_available_bytes();
    if (!(needed <= available))
        return FAIL(error, MYO_BAD_INPUT,
                    "makes %.4g states and %.4g transitions, which need at least %s of memory, and "
                    "%s is available",
                    states, moves, number_bytes(needed).text, number_bytes(available).text);
    if (states > CHAIN_MAX_STATES)
        return FAIL(error, MYO_BAD_INPUT, "makes %.4g states; the limit is %s", states,
                    number_grouped(CHAIN_MAX_STATES).text);
    return MYO_OK;
}

myo_status chain_read_quantity(doc_node *key, const char *unit, key_range range, double *out,
                               myo_error *error)
{
    const bool is_plain = key_read_value(key, &(key_spec){.type = KEY_NUMBER}, out, NULL) == MYO_OK;
    return key_read_value(
        key, &(key_spec){.type = KEY_NUMBER, .unit = is_plain ? NULL : unit, .range = range}, out,
        error);
}

void chain_free(markov_chain *self)
{
    flows_free(&self->flows);
    for (int i = 0; i < self->label_count; i++)
        free(self->labels[i].states);
    for (int i = 0; i < self->variable_count; i++)
        free(self->variables[i].values);
    text_free(&self->found);
}
