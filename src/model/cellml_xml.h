/* An XML file as a tree, with what CellML needs of it. */
#ifndef MODEL_CELLML_XML_H
#define MODEL_CELLML_XML_H

#include "base/text.h"
#include "model/model.h"

enum { XML_MAX_ELEMENTS = 1000000 };

/* Stands in an element's content where it has a <sep/>. XML cannot hold this character. */
#define XML_SEPARATOR "\1"

typedef enum {
    SPACE_OTHER,
    SPACE_CELLML_1,
    SPACE_CELLML_2,
    SPACE_MATHML,
    SPACE_METADATA
} xml_space;

typedef struct xml_element xml_element;
struct xml_element {
    xml_space space;
    const char *name; /* without its prefix */
    model_place place;
    text content; /* of <ci> and <cn> only; no blanks begin or end it */
    xml_element *parent, *first, *last, *next, *previous;
    char attributes[]; /* names and values in turn, each terminated, up to an empty name */
};

#define FOR_CHILDREN(child, element)                                                               \
    for (const xml_element *(child) = (element)->first; (child); (child) = (child)->next)

/* Zero is the empty tree. */
typedef struct {
    xml_element *root;
    int element_count;
} xml_tree;

/* Reads UTF-8, UTF-16 or Latin-1, and opens nothing else. `file` must outlive the tree, which needs
 * xml_tree_free also after a failure. */
myo_status xml_tree_parse(const char *bytes, size_t length, const char *file, xml_tree *tree,
                          myo_error *error);
void xml_tree_free(xml_tree *tree);

/* False for NULL. */
bool xml_is(const xml_element *element, const char *name);

/* By its name without a prefix; NULL if there is none. No blanks begin or end it. */
const char *xml_attribute(const xml_element *element, const char *name);

bool xml_states(const xml_element *element, const char *name, const char *value);

/* Fails if the attribute is missing or empty. */
myo_status xml_require(const xml_element *element, const char *name, const char **value,
                       myo_error *error);

/* Refuses an element that has no meaning where it stands. */
#define XML_UNSUPPORTED(element, error)                                                            \
    MODEL_FAIL((element)->place, error, "<%.60s> is not supported in <%.60s>", (element)->name,    \
               (element)->parent->name)

/* Whether the first `length` bytes are a finite decimal number, with blanks around it or none. */
bool xml_number(const char *string, size_t length, double *value);

#endif
