/* A chain's matrix, laid out for its product with a vector.
 *
 * Rows of about five entries are too short for a vector each, so eight rows go together as a slice.
 * In most chains a move adds the same to the numbers of neighbouring states, so its entries in a
 * slice have neighbouring columns, and one plain load reads them with no gather. Such a term is 8
 * bytes: a column, and the place of its eight rates in a table that holds each such list once. A
 * matrix without that pattern stays in compressed rows. */
#ifndef MARKOV_LAYOUT_H
#define MARKOV_LAYOUT_H

#include "lane/isa.h"
#include "markov/flows.h"

/* A product goes over whole blocks of rows. A vector has zeros for a slice beyond each end. */
enum { SLICE_ROWS = 8, BLOCK_ROWS = 512 };

typedef struct {
    int32_t column; /* of the first row */
    uint32_t rates;
} slice_term;

/* A slice's terms are first runs, whose columns go up with the rows, and then spreads, which have
 * one column. */
typedef struct {
    uint32_t runs, spreads;
} slice_head;

/* Zero is the empty one. */
typedef struct {
    const flow_matrix *flows;
    int64_t reach; /* no row reads a column that is further from it */

    slice_head *heads; /* NULL if the flows serve as they are */
    slice_term *terms;
    int64_t *block_terms; /* the first of each block */
    double (*rates)[SLICE_ROWS];
    int64_t term_count, rate_count;
} product_matrix;

/* By a sample of its rows. */
myo_status layout_suits_slices(const flow_matrix *flows, bool *out, myo_error *error);

/* The flows outlive it. It needs layout_free also after a failure. */
myo_status layout_make(const flow_matrix *flows, product_matrix *out, myo_error *error);
void layout_free(product_matrix *self);

/* What a product reads of it. */
double layout_bytes(const product_matrix *self);

/* Each takes the rows from the start of a block to the end of a slice. No result depends on the
 * range or on the instruction set. */
typedef struct {
    /* to = base + factor A from. `to` may be `base`, but not `from`. */
    void (*multiply)(const product_matrix *matrix, const double *from, const double *base,
                     double factor, double *to, int64_t begin, int64_t end);

    /* sum += weight x */
    void (*add)(const double *x, double weight, double *sum, int64_t begin, int64_t end);
    double (*dot)(const double *x, const double *y, int64_t begin, int64_t end);
} product_kernels;

ISA_DECLARE(const product_kernels, product_kernels);

#endif
