/* Equations that devices also compile say which memory they read. A processor has only one. */
#ifndef LANE_SPACES_H
#define LANE_SPACES_H

#ifndef LANE_GPU
#define GPU_GLOBAL
#define GPU_LOCAL
#endif

#endif
