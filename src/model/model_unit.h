/* The unit of a model's variable. */
#ifndef MODEL_MODEL_UNIT_H
#define MODEL_MODEL_UNIT_H

#include <stdbool.h>

#include "base/number.h"
#include "base/unit_grammar.h"

/* `factor` times the product of the SI base units, each to its power. Zero is "not stated". */
typedef struct {
    double factor;
    double powers[UNIT_BASES];
} model_unit;

/* From the grammar of study files, such as "uA/cm^2"; "" is the unit 1. Zero if it is no unit. */
model_unit model_unit_named(const char *name);

/* a b^power. */
model_unit model_unit_times(model_unit a, model_unit b, double power);

/* What a value in `from` is multiplied by to be in `to`; 0 unless both are stated and have one
 * dimension. A factor within rounding of a power of ten is exactly that. */
double model_unit_factor(model_unit from, model_unit to);

/* A usual name that model_unit_named reads back, such as "mS/cm^2" or "mM"; "" for the unit 1.
 * Returns false if the unit is not stated, or has no such name. */
bool model_unit_name(model_unit unit, number_text *name);

#endif
