/* The floating-point mode of kernels: round to nearest, no traps, subnormals flushed to zero. */
#ifndef LANE_FLOAT_MODE_H
#define LANE_FLOAT_MODE_H

#include <stdint.h>

typedef uint64_t float_mode;

/* Sets the kernels' mode on this thread, and returns the caller's. */
float_mode float_mode_enter(void);
void float_mode_leave(float_mode callers);

#endif
