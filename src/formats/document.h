/* A YAML file as a tree that remembers where each value came from. */
#ifndef FORMATS_DOCUMENT_H
#define FORMATS_DOCUMENT_H

#include <stdbool.h>

#include "base/error.h"
#include "base/text.h"

typedef struct document document;
typedef struct doc_node doc_node;

typedef enum { DOC_NULL, DOC_SCALAR, DOC_LIST, DOC_MAP } doc_type;

/* The root is always a map. On failure *out is NULL. */
myo_status document_load(const char *path, document **out, myo_error *error);
myo_status document_parse(const char *yaml, const char *name, document **out, myo_error *error);
myo_status document_copy(const document *doc, document **out, myo_error *error);
void document_free(document *doc);

doc_node *document_root(document *doc);

/* The path or name that the document was read under. */
const char *document_name(const document *doc);

/* Sets a dotted key to a YAML value, making the maps and lists on the way; a list index one past
 * the end appends, and null removes. A failure changes nothing. Messages about the value then
 * name the setting instead of a line. */
myo_status document_set(document *doc, const char *key, const char *yaml, myo_error *error);

/* Writes YAML that reads back as the same tree. */
myo_status document_write(const document *doc, text *out, myo_error *error);

/* Warnings given with doc_warn, by index from 0; NULL past the last. */
const char *document_warning(const document *doc, int index);

doc_type doc_type_of(const doc_node *node);

/* The entries of a list or a map, in the file's order; 0 for anything else. */
int doc_count(const doc_node *node);
doc_node *doc_at(const doc_node *node, int index);

/* A map's value for a key, or NULL. */
doc_node *doc_find(const doc_node *map, const char *key);

/* The list or map that holds a node; NULL for the root. */
doc_node *doc_parent(const doc_node *node);

/* The key under which a node stands in its map. */
const char *doc_key(const doc_node *node);

/* A scalar's text; NULL for anything else. */
const char *doc_text(const doc_node *node);

/* Gives a scalar other text. */
myo_status doc_replace_text(doc_node *node, const char *content, myo_error *error);

/* The document_name of the node's document. */
const char *doc_document_name(const doc_node *node);

/* Whether the user wrote this node, or it was filled in as a default. */
bool doc_is_given(const doc_node *node);

/* Gives `key` a YAML value unless the map has one. For defaults that depend on other keys. */
myo_status doc_default(doc_node *map, const char *key, const char *yaml, myo_error *error);

/* Gives a map a copy of another map's entry, whose key it must not have. */
myo_status doc_inherit(doc_node *map, const doc_node *entry, myo_error *error);

/* Yields MYO_BAD_INPUT with the message "FILE:LINE: DOTTED.KEY " and the formatted text, which so
 * continues a sentence: DOC_FAIL(node, error, "is %s; it must be positive", doc_text(node)).
 * A default has the line of the nearest map that the user wrote. */
#define DOC_FAIL(node, error, ...) (doc_write_error(node, error, __VA_ARGS__), MYO_BAD_INPUT)
void doc_write_error(const doc_node *node, myo_error *error, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Adds a warning to the node's document, in the same form, unless it has that one already. */
void doc_warn(doc_node *node, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
