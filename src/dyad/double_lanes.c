/* The tuned kernel with the dyads in double precision. */
#define REAL_IS_DOUBLE
#include "dyad/tuned_sweep.h"

const dyad_kernel LANE_NAME(dyad_kernel_double) = TUNED_KERNEL;
