/* Which cell of a batch each row of a checkpoint's tables goes with. A table has a row for each
 * real cell of the kind that was saved, in the order of their nodes, and is taken piece by piece.
 * A rank is given the rows of its own cells, which may be none, within archive_in_turn. */
#ifndef CELLS_ROWS_H
#define CELLS_ROWS_H

#include "formats/archive_records.h"
#include "formats/document.h"

enum { ROWS_MAX_PIECE = 16384 };

typedef struct {
    int64_t row; /* counted from the first of the piece */
    int64_t cell;
    double V_mV;
} row_pair;

typedef struct cell_rows cell_rows;
struct cell_rows {
    int64_t total;
    int64_t step; /* the kind's own steps when it was saved, of `dt_ms` each */
    double dt_ms;
    bool starts_anew;  /* they are read by another study, whose step 0 comes next */
    const char *place; /* for messages: " at node [3, 0, 0]", or "" */

    /* Moves to the next piece, of at most so many rows and pairs, or returns false. Unless the
     * cells start anew, the pieces hold each of the rank's rows once. Otherwise a row may have any
     * number of cells. */
    bool (*next)(cell_rows *self, int64_t most);
    int64_t first, count;
    const row_pair *pairs;
    int64_t pair_count;
    const doc_node *key; /* the study's `cell` map for these cells */
};

static inline void rows_warn_of_initial_value(doc_node *key)
{
    doc_warn(key, "is an initial value, which the state from start_from replaces");
}

static inline archive_piece rows_piece(const cell_rows *rows, int64_t columns)
{
    return (archive_piece){rows->total, columns, rows->first, rows->count};
}

/* Whether the tables of reals are in single precision. */
static inline bool rows_are_single(archive *file, bool is_single)
{
    ARCHIVE_VALUE(file, "is_single_precision", is_single);
    return is_single;
}

static inline double real_at(const void *reals, bool is_single, int64_t index)
{
    return is_single ? ((const float *)reals)[index] : ((const double *)reals)[index];
}

static inline void set_real(void *reals, bool is_single, int64_t index, double value)
{
    if (is_single)
        ((float *)reals)[index] = (float)value;
    else
        ((double *)reals)[index] = value;
}

#endif
