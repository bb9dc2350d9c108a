/* Tables of study keys. One table gives a section its checks, its defaults and its manual. */
#ifndef FORMATS_KEYS_H
#define FORMATS_KEYS_H

#include <stddef.h>

#include "formats/document.h"

/* Beside each type stands the type of the field that receives the value. */
typedef enum {
    KEY_NUMBER,   /* double, converted to `unit`; a plain number where `unit` is NULL */
    KEY_INTEGER,  /* int64_t */
    KEY_BOOLEAN,  /* bool */
    KEY_CHOICE,   /* int, an index into `choices` */
    KEY_TEXT,     /* const char *, owned by the document */
    KEY_NUMBERS,  /* double[length], from a list */
    KEY_INTEGERS, /* int64_t[length], from a list */
    KEY_MAP,      /* doc_node *, for the caller to read on */
    KEY_LIST,     /* doc_node *, likewise */
    KEY_ANY       /* doc_node *, for a key that has several forms */
} key_type;

typedef enum {
    KEY_UNBOUNDED,
    KEY_POSITIVE,
    KEY_NOT_NEGATIVE,
    KEY_BETWEEN /* from `low` to `high`, both included */
} key_range;

typedef struct {
    const char *name;
    key_type type;
    size_t offset;        /* of the field in the caller's struct */
    const char *unit;     /* such as "mm^2/ms" */
    const char *fallback; /* the default as YAML; NULL if there is none */
    key_range range;
    const char *help; /* one line of the manual */
    double low, high;
    int length;                 /* of KEY_NUMBERS and KEY_INTEGERS */
    const char *const *choices; /* of KEY_CHOICE, ending with NULL */
    bool optional; /* with no fallback: a missing key leaves the field as it is, and is no error */
} key_spec;

typedef struct {
    const key_spec *keys;
    int count;
} key_table;

#define KEY_TABLE(array)                                                                           \
    {                                                                                              \
        array, COUNT_OF(array)                                                                     \
    }

/* Reads a map into the struct at `target`. Missing keys get their defaults, which are also added
 * to the document. A key that the table lacks is an error that suggests the nearest one. */
myo_status keys_read(doc_node *map, key_table table, void *target, myo_error *error);

/* Reads one node as `spec` says, into the field at `field`; the name and offset are not used. */
myo_status key_read_value(doc_node *node, const key_spec *spec, void *field, myo_error *error);

/* Writes the table as Markdown, with `prefix` (such as "tissue.") before each name. */
void keys_describe(key_table table, const char *prefix, text *out);

#endif
