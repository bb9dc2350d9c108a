/* Applies one lane operation to arrays, so that tests can call it in any instruction set. */
#ifndef TESTS_LANE_PROBE_H
#define TESTS_LANE_PROBE_H

#include <stdint.h>

#include "lane/isa.h"

enum { PROBE_ITEMS = 4096 };

typedef enum {
    OP_EXP,
    OP_EXPM1,
    OP_LOG,
    OP_FMA,
    OP_FNMA,
    OP_AT_MOST,
    OP_AT_LEAST,
    OP_SELECT_LESS,
    OP_SELECT_NOT_LESS,
    OP_FROM_INT,
    OP_SQRT,
    OP_FLOOR,
    OP_ABS,
    OP_BINADE,
    REAL_OPS
} real_op;

typedef enum {
    OP_MIN_SIGNED,
    OP_MIN_UNSIGNED,
    OP_SELECT_INT,
    OP_COUNT,
    OP_SELECT_BY_BIT,
    OP_LOOKUP,
    OP_SHIFT_ADD,
    OP_WIDEN,
    OP_MASK_BITS,
    OP_TRUNCATE,
    INTEGER_OPS
} integer_op;

typedef struct {
    float single[3][PROBE_ITEMS], single_out[PROBE_ITEMS];
    double twice[3][PROBE_ITEMS], twice_out[PROBE_ITEMS];
    int32_t whole[2][PROBE_ITEMS], whole_out[PROBE_ITEMS];
    uint16_t small[PROBE_ITEMS];
} probe_arrays;

typedef struct {
    void (*real)(real_op op, probe_arrays *arrays);
    void (*integer)(integer_op op, probe_arrays *arrays);
    float (*sum)(const float *terms, int count);
    float (*least)(const float *group);
    void (*change_precision)(probe_arrays *arrays);
    int (*transpose)(float *square); /* returns its side */
} lane_probe;

ISA_DECLARE(const lane_probe, lane_probe);

#endif
