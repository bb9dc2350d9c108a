/* Changing a document: settings from the user, and defaults. */
#include <stdlib.h>
#include <string.h>

#include "formats/document_tree.h"

typedef struct {
    document *doc;
    const char *setting; /* "KEY=VALUE" */
    const char *parts[DOC_MAX_DEPTH];
    int part_count;
    doc_node *value;
    myo_error *error;
} change;

#define REFUSE(edit, format, ...)                                                                  \
    FAIL((edit)->error, MYO_BAD_INPUT, "%s: " format,                                              \
         doc_place_at((edit)->doc, 0, (edit)->setting).text, __VA_ARGS__)

/* Cuts `key` at its dots. */
static myo_status split_key(change *edit, char *key)
{
    while (key) {
        if (edit->part_count == DOC_MAX_DEPTH)
            return REFUSE(edit, "the key is nested deeper than the limit of %d levels",
                          DOC_MAX_DEPTH);
        const char *part = strsep(&key, ".");
        if (!*part || strpbrk(part, "[]") || strcmp(part, "<<") == 0)
            return REFUSE(edit, "%s", "a key is names joined by dots, such as stimuli.0.start");
        edit->parts[edit->part_count++] = part;
    }
    return MYO_OK;
}

/* The list index that a part spells, or -1. */
static int index_in(const char *part)
{
    const size_t digits = strspn(part, "0123456789");
    return digits <= 9 && !part[digits] ? (int)strtol(part, NULL, 10) : -1;
}

/* Where a part of the key is in a list or a map; doc_count if it is not there yet. */
static myo_status locate(const change *edit, int part, const doc_node *container, int *position)
{
    const char *name = edit->parts[part];
    if (container->type == DOC_MAP) {
        const doc_node *found = doc_find(container, name);
        for (*position = 0; doc_at(container, *position) != found;)
            ++*position;
        return MYO_OK;
    }
    *position = index_in(name);
    if (*position >= 0 && *position <= container->count)
        return MYO_OK;
    return REFUSE(edit, "%.60s is a list with %d in the study, so its index is from 0 to %d (new)",
                  edit->parts[part - 1], container->count, container->count);
}

static myo_status credit(const change *edit, doc_node *node)
{
    node->setting = strdup(edit->setting);
    return node->setting ? MYO_OK : FAIL_NO_MEMORY(edit->error);
}

static myo_status put(const change *edit, int part, doc_node *container, int position,
                      doc_node *entry)
{
    const char *key = container->type == DOC_MAP ? edit->parts[part] : NULL;
    if (!doc_append(container, key, entry))
        return FAIL_NO_MEMORY(edit->error);
    if (position < container->count - 1)
        container->entries[position] = container->entries[--container->count];
    return MYO_OK;
}

/* Applies the key, from one part on, to a list or a map. New nodes join the tree from the bottom
 * up, so that a failure leaves it as it was. */
static myo_status apply(const change *edit, int part, doc_node *container)
{
    int position;
    TRY(locate(edit, part, container, &position));
    doc_node *entry = doc_at(container, position);
    const bool is_last = part + 1 == edit->part_count;
    if (!is_last && (doc_type_of(entry) == DOC_LIST || doc_type_of(entry) == DOC_MAP))
        return apply(edit, part + 1, entry);
    if (edit->value->type == DOC_NULL) {
        if (!is_last || !entry)
            return REFUSE(edit, "%s", "null removes a key, but the study does not have this one");
        memmove(container->entries + position, container->entries + position + 1,
                (size_t)(--container->count - position) * sizeof(doc_node *));
        return MYO_OK;
    }
    entry = edit->value;
    if (!is_last) {
        entry = doc_new(edit->doc, index_in(edit->parts[part + 1]) >= 0 ? DOC_LIST : DOC_MAP);
        if (!entry)
            return FAIL_NO_MEMORY(edit->error);
        TRY(apply(edit, part + 1, entry));
    }
    TRY(credit(edit, entry));
    return put(edit, part, container, position, entry);
}

static myo_status parse_and_apply(change *edit, char *key, const char *yaml)
{
    TRY(split_key(edit, key));
    const doc_origin origin = {.setting = edit->setting, .depth = edit->part_count};
    TRY(doc_parse_value(edit->doc, yaml, origin, &edit->value, edit->error));
    if (!edit->value)
        return REFUSE(edit, "%s", "the value is missing");
    return apply(edit, 0, edit->doc->root);
}

myo_status document_set(document *doc, const char *key, const char *yaml, myo_error *error)
{
    text setting = {0};
    text_printf(&setting, "%s=%s", key, yaml);
    char *parts = strdup(key);
    change edit = {.doc = doc, .setting = text_string(&setting), .error = error};
    const myo_status status =
        parts && !setting.failed ? parse_and_apply(&edit, parts, yaml) : FAIL_NO_MEMORY(error);
    free(parts);
    text_free(&setting);
    return status;
}

myo_status doc_default(doc_node *map, const char *key, const char *yaml, myo_error *error)
{
    if (!doc_expect(map, DOC_MAP))
        return DOC_FAIL(map, error, "must be a map of keys and values");
    if (doc_find(map, key))
        return MYO_OK;
    doc_node *value;
    TRY(doc_parse_value(map->owner, yaml, (doc_origin){.is_default = true}, &value, error));
    if (!value)
        return DOC_FAIL(map, error, "has an empty default for %s", key);
    return doc_append(map, key, value) ? MYO_OK : FAIL_NO_MEMORY(error);
}
