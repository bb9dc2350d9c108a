/* The arithmetic peak of one core, by which rates on different machines can be compared. */
#ifndef BENCH_PEAK_H
#define BENCH_PEAK_H

#include "lane/isa.h"

/* In single precision, with a multiply-add counted as two operations. */
typedef double peak_meter(void);
ISA_DECLARE(peak_meter, peak_flops);

#endif
