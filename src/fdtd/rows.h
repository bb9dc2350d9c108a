/* The kernels of the processor. No result depends on the ranges or on the instruction set. */
#ifndef FDTD_ROWS_H
#define FDTD_ROWS_H

#include "fdtd/fields.h"
#include "lane/isa.h"

typedef struct {
    const double *signals;
    double *samples;
    bool adds_to_sums;
    double turns[YEE_MOST_FREQUENCIES][2]; /* exp(-j w t) at the step's end */
} yee_step;

/* Some rows of a plane, in one step. E begins and ends with H, or one row later. */
typedef struct {
    const yee_step *step;
    team_range h_rows, e_rows;
    int64_t ahead, ahead_per_row; /* from the plane's start to values that are soon needed; or 0 */
} yee_patch;

typedef struct {
    void (*advance)(const yee_fields *self, const yee_patch *part, int64_t plane);

    /* In J. It is the form that the scheme conserves, with H half a step before and after E. */
    double (*energy)(const yee_fields *self, int64_t plane);
} yee_kernels;

ISA_DECLARE(const yee_kernels, yee_float_kernels);
ISA_DECLARE(const yee_kernels, yee_double_kernels);

#endif
