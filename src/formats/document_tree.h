/* The inside of a document, shared by the files that read, change and write it. */
#ifndef FORMATS_DOCUMENT_TREE_H
#define FORMATS_DOCUMENT_TREE_H

#include "formats/document.h"

/* Far above real use; docs/study.md states them. Aliases count at their expanded size. */
enum {
    DOC_MAX_BYTES = 4000000,
    DOC_MAX_DEPTH = 32,
    DOC_MAX_VALUES = 200000,
    DOC_MAX_KEYS = 2000, /* in one map */
    DOC_MAX_ANCHORS = 1000
};

struct doc_node {
    document *owner;
    doc_node *made_before; /* the owner frees along this chain, so a node may leave the tree */
    doc_node *parent;
    doc_type type;
    char *key, *text;
    doc_node **entries;
    int count, capacity;
    int line;      /* from 1; 0 if it does not come from the file */
    char *setting; /* "KEY=VALUE" if document_set put it here */
    bool given;
};

struct document {
    char *name;
    doc_node *root, *last_made;
    char **warnings;
    int warning_count;
};

/* These return NULL or false when memory runs out. */
document *document_new(const char *name);
doc_node *doc_new(document *doc, doc_type type);
doc_node *doc_clone(document *doc, const doc_node *node);
bool doc_append(doc_node *parent, const char *key, doc_node *entry);

/* Turns an empty value into an empty list or map, and says whether the node now has that type. */
bool doc_expect(doc_node *node, doc_type type);

/* Whether YAML reads this text, unquoted, as no value. */
bool doc_means_null(const char *word);

/* Where a piece of YAML comes from, and so how to speak of it. */
typedef struct {
    const char *setting; /* "KEY=VALUE", or NULL for the file */
    bool is_default;
    int depth; /* at which it will stand in the tree */
} doc_origin;

/* Parses YAML into nodes that `doc` owns but that are not yet in its tree. */
myo_status doc_parse_value(document *doc, const char *yaml, doc_origin origin, doc_node **out,
                           myo_error *error);

/* The head of a message: "FILE:LINE", or "FILE: --set KEY=VALUE" if there is a setting. */
typedef struct {
    char text[288];
} doc_place;

doc_place doc_place_at(const document *doc, int line, const char *setting);

#endif
