#include "fdtd/row_kernels.h"

const yee_kernels LANE_NAME(yee_float_kernels) = {advance_plane, plane_energy};
