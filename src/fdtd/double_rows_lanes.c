#define REAL_IS_DOUBLE
#include "fdtd/row_kernels.h"

const yee_kernels LANE_NAME(yee_double_kernels) = {advance_plane, plane_energy};
