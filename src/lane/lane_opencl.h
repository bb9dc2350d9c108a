/* What lane_gpu.h means in OpenCL C, and the parts of the C library that lane code uses. */
#ifndef LANE_LANE_OPENCL_H
#define LANE_LANE_OPENCL_H

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

#define GPU_KERNEL __kernel
#define GPU_GLOBAL __global
#define GPU_LOCAL __local
#define GPU_SHARED __local
#define GPU_TABLE __constant
#define GPU_OVERLOADED __attribute__((overloadable))
#define GPU_TYPE_OF __typeof__
#define GPU_APART static __attribute__((noinline))

#define gpu_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define gpu_local_id(axis) ((int)get_local_id(axis))
#define gpu_group_size(axis) ((int)get_local_size(axis))
#define gpu_group_id(axis) ((int)get_group_id(axis))
#define gpu_group_count(axis) ((int)get_num_groups(axis))

#define gpu_atomic_add atomic_add
#define gpu_atomic_min atomic_min
#define gpu_atomic_max atomic_max
#define gpu_atomic_or atomic_or

typedef char int8_t;
typedef uchar uint8_t;
typedef short int16_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;

#define half a_half /* a type in OpenCL, and a common name in C */

#define fabsf fabs
#define floorf floor
#define fmaf fma
#define sqrtf sqrt

/* Between an item's own variables. Compilers reduce it to a move. */
static inline void lane_copy_bytes(void *to, const void *from, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        ((char *)to)[i] = ((const char *)from)[i];
}
#define memcpy lane_copy_bytes

#endif
