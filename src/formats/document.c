#include "formats/document.h"

#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "formats/document_tree.h"

document *document_new(const char *name)
{
    document *doc = calloc(1, sizeof *doc);
    if (!doc)
        return NULL;
    doc->name = strdup(name);
    if (doc->name)
        return doc;
    free(doc);
    return NULL;
}

void document_free(document *doc)
{
    if (!doc)
        return;
    while (doc->last_made) {
        doc_node *node = doc->last_made;
        doc->last_made = node->made_before;
        free(node->key);
        free(node->text);
        free(node->setting);
        free(node->entries);
        free(node);
    }
    for (int i = 0; i < doc->warning_count; i++)
        free(doc->warnings[i]);
    free(doc->warnings);
    free(doc->name);
    free(doc);
}

doc_node *doc_new(document *doc, doc_type type)
{
    doc_node *node = malloc(sizeof *node);
    if (!node)
        return NULL;
    *node = (doc_node){.owner = doc, .made_before = doc->last_made, .type = type, .given = true};
    doc->last_made = node;
    return node;
}

/* Copies a string that may be NULL. */
static bool copy_string(const char *from, char **to)
{
    *to = from ? strdup(from) : NULL;
    return !from || *to;
}

bool doc_append(doc_node *parent, const char *key, doc_node *entry)
{
    if (parent->count == parent->capacity) {
        const int capacity = 2 * parent->capacity + 4;
        doc_node **entries = realloc(parent->entries, (size_t)capacity * sizeof(doc_node *));
        if (!entries)
            return false;
        parent->entries = entries;
        parent->capacity = capacity;
    }
    if (!copy_string(key, &entry->key))
        return false;
    entry->parent = parent;
    parent->entries[parent->count++] = entry;
    return true;
}

doc_node *doc_clone(document *doc, const doc_node *node)
{
    doc_node *copy = doc_new(doc, node->type);
    if (!copy || !copy_string(node->text, &copy->text) ||
        !copy_string(node->setting, &copy->setting))
        return NULL;
    copy->line = node->line;
    copy->given = node->given;
    for (int i = 0; i < node->count; i++) {
        doc_node *entry = doc_clone(doc, node->entries[i]);
        if (!entry || !doc_append(copy, node->entries[i]->key, entry))
            return NULL;
    }
    return copy;
}

myo_status document_copy(const document *doc, document **out, myo_error *error)
{
    *out = NULL;
    document *copy = document_new(doc->name);
    if (copy)
        copy->root = doc_clone(copy, doc->root);
    if (!copy || !copy->root) {
        document_free(copy);
        return FAIL_NO_MEMORY(error);
    }
    *out = copy;
    return MYO_OK;
}

doc_node *document_root(document *doc)
{
    return doc->root;
}

const char *document_name(const document *doc)
{
    return doc->name;
}

const char *document_warning(const document *doc, int index)
{
    return index >= 0 && index < doc->warning_count ? doc->warnings[index] : NULL;
}

doc_type doc_type_of(const doc_node *node)
{
    return node ? node->type : DOC_NULL;
}

int doc_count(const doc_node *node)
{
    return node ? node->count : 0;
}

doc_node *doc_at(const doc_node *node, int index)
{
    return index >= 0 && index < doc_count(node) ? node->entries[index] : NULL;
}

doc_node *doc_find(const doc_node *map, const char *key)
{
    if (doc_type_of(map) != DOC_MAP)
        return NULL;
    for (int i = 0; i < map->count; i++)
        if (strcmp(map->entries[i]->key, key) == 0)
            return map->entries[i];
    return NULL;
}

doc_node *doc_parent(const doc_node *node)
{
    return node->parent;
}

const char *doc_key(const doc_node *node)
{
    return node->key;
}

const char *doc_text(const doc_node *node)
{
    return node ? node->text : NULL;
}

myo_status doc_replace_text(doc_node *node, const char *content, myo_error *error)
{
    char *copy = strdup(content);
    if (!copy)
        return FAIL_NO_MEMORY(error);
    free(node->text);
    node->text = copy;
    return MYO_OK;
}

const char *doc_document_name(const doc_node *node)
{
    return node->owner->name;
}

bool doc_is_given(const doc_node *node)
{
    return node && node->given;
}

bool doc_expect(doc_node *node, doc_type type)
{
    if (node->type == DOC_NULL)
        node->type = type;
    return node->type == type;
}

bool doc_means_null(const char *word)
{
    return !*word || strcmp(word, "~") == 0 || strcmp(word, "null") == 0 ||
           strcmp(word, "Null") == 0 || strcmp(word, "NULL") == 0;
}

doc_place doc_place_at(const document *doc, int line, const char *setting)
{
    /* A very long path loses its head, to leave room for the cause. */
    enum { LONGEST_NAME = 180 };
    const size_t length = strlen(doc->name);
    const char *cut = length > LONGEST_NAME ? "..." : "";
    const char *name = doc->name + (*cut ? length - LONGEST_NAME : 0);
    doc_place place;
    if (setting)
        portable_snprintf(place.text, sizeof place.text, "%s%s: --set %.80s", cut, name, setting);
    else if (line > 0)
        portable_snprintf(place.text, sizeof place.text, "%s%s:%d", cut, name, line);
    else
        portable_snprintf(place.text, sizeof place.text, "%s%s", cut, name);
    return place;
}

static void write_dotted_key(const doc_node *node, text *out)
{
    if (node->parent->parent) {
        write_dotted_key(node->parent, out);
        text_add(out, ".");
    }
    if (node->key) {
        text_printf(out, "%.60s", node->key);
        return;
    }
    for (int i = 0; i < node->parent->count; i++)
        if (node->parent->entries[i] == node)
            text_printf(out, "%d", i);
}

static void write_message(const doc_node *node, text *out, const char *format, va_list values)
    PRINTF_LIKE(3, 0);

static void write_message(const doc_node *node, text *out, const char *format, va_list values)
{
    const doc_node *source = node;
    while (source->parent && !source->line && !source->setting)
        source = source->parent;
    text_printf(out, "%s: ", doc_place_at(node->owner, source->line, source->setting).text);
    if (node->parent)
        write_dotted_key(node, out);
    else
        text_add(out, "the study");
    text_add(out, " ");
    text_vprintf(out, format, values);
}

void doc_write_error(const doc_node *node, myo_error *error, const char *format, ...)
{
    text message = {0};
    va_list values;
    va_start(values, format);
    write_message(node, &message, format, values);
    va_end(values);
    if (text_status(&message, error) == MYO_OK)
        error_write(error, "%s", text_string(&message));
    text_free(&message);
}

void doc_warn(doc_node *node, const char *format, ...)
{
    text message = {0};
    va_list values;
    va_start(values, format);
    write_message(node, &message, format, values);
    va_end(values);

    /* Advice is dropped if there is no memory for it. */
    document *doc = node->owner;
    bool is_new = true;
    for (int i = 0; i < doc->warning_count && is_new; i++)
        is_new = strcmp(doc->warnings[i], text_string(&message)) != 0;
    char **warnings =
        is_new ? realloc(doc->warnings, (size_t)(doc->warning_count + 1) * sizeof(char *)) : NULL;
    if (warnings) {
        doc->warnings = warnings;
        if (text_release(&message, &warnings[doc->warning_count], NULL) == MYO_OK)
            doc->warning_count++;
    }
    text_free(&message);
}
