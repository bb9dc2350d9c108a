/* The kernels of a web in double precision. */
#define REAL_IS_DOUBLE
#include "grid/web_sweep.h"
