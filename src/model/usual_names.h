/* What modellers usually call things. */
#ifndef MODEL_USUAL_NAMES_H
#define MODEL_USUAL_NAMES_H

#include "model/model.h"

/* What follows the last dot. */
const char *short_name(const char *name);

/* Whether the short name, in lower case and without underscores, is among some words that are
 * separated by spaces. A word that ends with * stands for all that begin so. */
bool name_is_among(const char *name, const char *words);

bool name_suggests_current(const char *name);
bool name_suggests_stimulus(const char *name);

typedef struct {
    const char *name; /* such as "IKr"; NULL if the variable is not recognised */
    bool is_guess;    /* it holds only if nothing else in the model has that name */
} usual_current;

/* The current that a variable is, or is a part of, by its annotations or else its name. */
usual_current usual_current_of(const model_variable *variable);

/* For people; NULL if the name is not a usual one. */
const char *usual_current_label(const char *name);

/* Whether scaling the current `scaled` also scales `current`, which has the same channel. */
bool current_goes_with(const char *current, const char *scaled);

#endif
