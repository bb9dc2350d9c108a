/* The dialect in which a kernel is written once, for OpenCL C 1.2 and for CUDA. It stands before
 * every text that a device compiles, and gives it lane.h, with a vector as one value.
 *
 * Write the C that is also C++: cast from void *, keep designated initialisers in order, and use no
 * recursion, function pointers or variables outside functions. `kernel`, `global`, `local`,
 * `constant` and `private` are reserved. A pointer without GPU_GLOBAL or GPU_LOCAL may point only
 * to the item's own variables. System headers are left out, and a header that the processor also
 * compiles hides what is not for devices behind #ifndef LANE_GPU.
 *
 *     GPU_KERNEL void scale(GPU_GLOBAL float *restrict x, float factor, int32_t count)
 *     {
 *         if (gpu_global_id(0) < count)
 *             x[gpu_global_id(0)] *= factor;
 *     }
 *
 * GPU_SHARED float tile[256];  memory of the group, in a kernel's outermost block; 32 kB at most
 * GPU_LOCAL                    qualifies a pointer to that
 * GPU_TABLE float t[] = {..};  constants, outside functions
 * GPU_APART                    a function that is not inlined, to spare its callers' registers
 * gpu_barrier()                all items of the group meet, and see what each has written
 * gpu_local_id, gpu_group_size, gpu_group_id, gpu_group_count (axis), as int
 * gpu_global_id(axis), as int64_t
 * gpu_atomic_add, _min, _max, _or (pointer, value), on 32-bit integers; they give the old value */
#ifndef LANE_LANE_GPU_H
#define LANE_LANE_GPU_H

#define LANE_GPU

#ifdef __OPENCL_VERSION__
#include "lane/lane_opencl.h"
#else
#include "lane/lane_cuda.h"
#endif

#define gpu_global_id(axis)                                                                        \
    ((int64_t)gpu_group_id(axis) * gpu_group_size(axis) + gpu_local_id(axis))

#define INT32_MAX 0x7fffffff
#define INT32_MIN (-INT32_MAX - 1)
#define UINT16_MAX 0xffff
#define UINT32_MAX 0xffffffffu
#define INT64_MAX 0x7fffffffffffffffl
#define UINT64_MAX 0xfffffffffffffffful

/* There are no instruction sets to choose among. */
#define LANE_ISA_H
#define ISA_DECLARE(type, name) struct name##_is_for_processors

#include "lane/lane.h"

/* These must serve every address space. */
#undef v_load
#undef v_store
#define v_load(from) (*(from))
#define v_store(to, value) ((void)(*(to) = (value)))
#define v_load_int_half(from) (*(from))
#define v_load_uint16(from) ((vint)(*(from)))
#define v_load_narrowed(from) ((float)*(from))
#define v_store_narrowed(to, value) ((void)(*(to) = (float)(value)))
#define v_add_widened(to, value) ((void)(*(to) += (value)))
#define v_lookup8(table, index) ((table)[(index)&7])

/* Neither dialect can choose a function by _Generic, so the two are overloads of one name. */
#undef LANE_PICK
#undef v_like
#define LANE_PICK(like, name) name##_of_either
#define v_like(like, value) ((GPU_TYPE_OF((like) + 0))(value))

#define LANE_OVERLOAD(name, type, result, parameters, arguments)                                   \
    LANE_INLINE GPU_OVERLOADED result name##_of_either parameters                                  \
    {                                                                                              \
        return name##_##type arguments;                                                            \
    }
#define LANE_OVERLOAD_UNARY(name)                                                                  \
    LANE_OVERLOAD(name, float, float, (float a), (a))                                              \
    LANE_OVERLOAD(name, double, double, (double a), (a))
#define LANE_OVERLOAD_ALL(type)                                                                    \
    LANE_OVERLOAD(v_min, type, type, (type a, type b), (a, b))                                     \
    LANE_OVERLOAD(v_max, type, type, (type a, type b), (a, b))                                     \
    LANE_OVERLOAD(v_lt, type, bool, (type a, type b), (a, b))                                      \
    LANE_OVERLOAD(v_ge, type, bool, (type a, type b), (a, b))                                      \
    LANE_OVERLOAD(v_select, type, type, (bool mask, type a, type b), (mask, a, b))                 \
    LANE_OVERLOAD(v_fma, type, type, (type a, type b, type c), (a, b, c))

LANE_OVERLOAD_ALL(float)
LANE_OVERLOAD_ALL(double)
LANE_OVERLOAD_UNARY(v_sqrt)
LANE_OVERLOAD_UNARY(v_floor)
LANE_OVERLOAD_UNARY(v_abs)
LANE_OVERLOAD_UNARY(v_binade)

#endif
