/* The tuned kernel with the dyads in single precision. */
#include "dyad/tuned_sweep.h"

const dyad_kernel LANE_NAME(dyad_kernel_mixed) = TUNED_KERNEL;
