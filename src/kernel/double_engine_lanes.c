#define REAL_IS_DOUBLE
#include "kernel/interpreter_engine.h"

const interpreter_engine LANE_NAME(double_engine) = {run_steps, STRIP_VECTORS *LANE_REALS};
