/* A chain: its rates, and the names that its sets of states and its quantities have. */
#ifndef MARKOV_CHAIN_H
#define MARKOV_CHAIN_H

#include "base/text.h"
#include "formats/keys.h"
#include "markov/flows.h"

enum { CHAIN_MAX_LABELS = 1000, CHAIN_MAX_VARIABLES = 200, CHAIN_NAME_SIZE = 128 };

typedef struct {
    char name[CHAIN_NAME_SIZE]; /* UTF-8 */
    uint64_t *states;
} chain_label;

typedef struct {
    char name[CHAIN_NAME_SIZE];
    double *values; /* by state */
} chain_variable;

/* Zero is the empty one. */
typedef struct {
    int64_t count; /* of states; it is set before labels or variables are added */
    flow_matrix flows;
    chain_label labels[CHAIN_MAX_LABELS];
    chain_variable variables[CHAIN_MAX_VARIABLES];
    int label_count, variable_count;
    const char *time_unit; /* NULL if it is not known */
    text found;            /* lines that say how it was read or made */
} markov_chain;

/* -1 if there is none. */
int chain_find_label(const markov_chain *self, const char *name);
int chain_find_variable(const markov_chain *self, const char *name);

/* Each gives the one of that name, which is empty or zero if it is new. A message continues one
 * that has named the file or the key. */
myo_status chain_need_label(markov_chain *self, const char *name, uint64_t **states,
                            myo_error *error);
myo_status chain_need_variable(markov_chain *self, const char *name, double **values,
                               myo_error *error);

/* Fails, with such a message, if a chain of this size could not be solved here. */
myo_status chain_check_size(double states, double moves, myo_error *error);

/* A plain number in the chain's own unit. If that is known, any unit of its kind may be written. */
myo_status chain_read_quantity(doc_node *key, const char *unit, key_range range, double *out,
                               myo_error *error);

void chain_free(markov_chain *self);

#endif
