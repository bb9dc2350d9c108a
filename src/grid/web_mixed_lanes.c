/* The kernels of a web in single precision. */
#include "grid/web_sweep.h"
