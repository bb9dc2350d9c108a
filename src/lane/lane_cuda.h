/* What lane_gpu.h means in CUDA, and the parts of C and its library that NVRTC lacks. */
#ifndef LANE_LANE_CUDA_H
#define LANE_LANE_CUDA_H

#define GPU_KERNEL extern "C" __global__
#define GPU_GLOBAL
#define GPU_LOCAL
#define GPU_SHARED __shared__
#define GPU_TABLE static __constant__ const
#define GPU_OVERLOADED
#define GPU_TYPE_OF decltype
#define GPU_APART static __noinline__

#define GPU_ALONG(triple, axis) ((int)((axis) == 0 ? triple.x : (axis) == 1 ? triple.y : triple.z))
#define gpu_barrier() __syncthreads()
#define gpu_local_id(axis) GPU_ALONG(threadIdx, axis)
#define gpu_group_size(axis) GPU_ALONG(blockDim, axis)
#define gpu_group_id(axis) GPU_ALONG(blockIdx, axis)
#define gpu_group_count(axis) GPU_ALONG(gridDim, axis)

#define gpu_atomic_add atomicAdd
#define gpu_atomic_min atomicMin
#define gpu_atomic_max atomicMax
#define gpu_atomic_or atomicOr

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long int64_t;
typedef unsigned long uint64_t;

#define restrict __restrict__
#define _Static_assert static_assert

#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#define M_LN2 0x1.62e42fefa39efp-1
#define M_LOG2E 0x1.71547652b82fep0
#define M_PI 0x1.921fb54442d18p1

#endif
