#include "kernel/interpreter_engine.h"

const interpreter_engine LANE_NAME(float_engine) = {run_steps, STRIP_VECTORS *LANE_REALS};
