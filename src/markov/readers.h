/* The readers of a chain's files. Those of its rates begin with the first line that says anything.
 */
#ifndef MARKOV_READERS_H
#define MARKOV_READERS_H

#include <strings.h>

#include "formats/document.h"
#include "markov/scanner.h"

/* What a matrix means. */
typedef enum {
    MATRIX_Q,
    MATRIX_TRANSPOSE,
    MATRIX_NEGATIVE,
    MATRIX_NEGATIVE_TRANSPOSE,
    MATRIX_UNTOLD
} matrix_meaning;

typedef struct {
    scanner file;
    doc_node *key;          /* that names the file, for warnings */
    matrix_meaning meaning; /* as the study says */
    int base;               /* likewise, or -1; then the number of the file's first state */
    bool is_matrix, says_continuous, may_have_either_base;
    move_list moves; /* until chain_interpret, a matrix's entries, with its diagonal */
    int64_t first_line, first_negative_line,
        first_positive_line; /* of those; the last two off the diagonal */
    markov_chain *chain;     /* which receives its count, its labels and what was found */
} chain_reading;

myo_status chain_read_matrix_market(chain_reading *self);
myo_status chain_read_triplets(chain_reading *self);
myo_status chain_read_transitions(chain_reading *self);
myo_status chain_read_drn(chain_reading *reading);

/* Turns the entries of a matrix into moves, and refuses a chain in discrete time. */
myo_status chain_interpret(chain_reading *self);

/* A .lab file, and a .sta file. */
myo_status chain_read_labels(scanner *file, int base, markov_chain *chain);
myo_status chain_read_variables(scanner *file, markov_chain *chain);

/* A probability for each state, into zeros. */
myo_status chain_read_distribution(scanner *file, int64_t count, double *out);

typedef struct {
    bool is_dense, is_symmetric;
    int64_t rows, columns, entries;
} market_header;

myo_status market_read_header(scanner *file, market_header *out);

static inline bool market_has_banner(const scanner *file)
{
    return strncasecmp(file->rest, "%%MatrixMarket", 14) == 0 ||
           strncasecmp(file->rest, "%MatrixMarket", 13) == 0;
}

#endif
