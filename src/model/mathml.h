/* Content MathML as expressions. */
#ifndef MODEL_MATHML_H
#define MODEL_MATHML_H

#include "model/cellml_xml.h"

/* A variable, or its first derivative. Both are <ci> elements. */
typedef struct {
    const xml_element *variable; /* NULL for any other expression */
    const xml_element *time;     /* NULL unless it is a derivative */
} mathml_reference;

typedef struct {
    expr_graph *graph;
    myo_status (*value_of)(void *context, mathml_reference reference, expr *out);
    myo_status (*check_units)(void *context, const xml_element *number, const char *units);
    void *context;
    myo_error *error;
} mathml_reader;

/* What <semantics> wraps, or else the element itself. */
const xml_element *mathml_unwrap(const xml_element *element);

/* Fails only for a derivative that is malformed, or not the first. */
myo_status mathml_as_reference(const xml_element *element, mathml_reference *out, myo_error *error);

myo_status mathml_read(const mathml_reader *reader, const xml_element *element, expr *out);

#endif
