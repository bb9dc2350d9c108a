/* The updates of Yee (1966) for a vector of nodes, for processors and devices alike. `node` points
 * to the first component, and `block` to the nodes' first coefficient. */
#ifndef FDTD_EQUATIONS_H
#define FDTD_EQUATIONS_H

#include "fdtd/layout_gpu.h"
#include "lane/real.h"

#ifndef LANE_GPU
#define GPU_GLOBAL
#endif

typedef struct {
    vreal x, y, z;
} vector_triple;

/* From a value to the next component's, and to that of the next node along y and along z. */
typedef struct {
    int64_t component, row, plane;
} yee_strides;

LANE_INLINE yee_strides strides_of(const yee_layout *at)
{
    return (yee_strides){at->pitch, (int64_t)YEE_COMPONENTS * at->pitch, at->plane_stride};
}

LANE_INLINE vector_triple next_magnetic(GPU_GLOBAL const real *node, yee_strides by,
                                        vector_triple rate)
{
    GPU_GLOBAL const real *x = node, *y = x + by.component, *z = y + by.component,
                          *h = z + by.component;
    const vreal ex = v_load(x), ey = v_load(y), ez = v_load(z);
    return (vector_triple){
        v_fma(v_load(y + by.plane) - ey, rate.z, v_fma(ez - v_load(z + by.row), rate.y, v_load(h))),
        v_fma(v_load(z + 1) - ez, rate.x,
              v_fma(ex - v_load(x + by.plane), rate.z, v_load(h + by.component))),
        v_fma(v_load(x + by.row) - ex, rate.y,
              v_fma(ey - v_load(y + 1), rate.x, v_load(h + 2 * by.component)))};
}

LANE_INLINE vreal with_curl(vreal e, vreal curl, GPU_GLOBAL const real *keep)
{
    return v_fma(curl, v_load(keep + YEE_BLOCK / 2), e * v_load(keep));
}

/* `per` is 1 over the cells' sides. */
LANE_INLINE vector_triple next_electric(GPU_GLOBAL const real *node, yee_strides by,
                                        vector_triple per, GPU_GLOBAL const real *block)
{
    GPU_GLOBAL const real *x = node + YEE_H * by.component, *y = x + by.component,
                          *z = y + by.component;
    const vreal hx = v_load(x), hy = v_load(y), hz = v_load(z);
    return (vector_triple){
        with_curl(v_load(node),
                  v_fma(hz - v_load(z - by.row), per.y, (v_load(y - by.plane) - hy) * per.z),
                  block),
        with_curl(v_load(node + by.component),
                  v_fma(hx - v_load(x - by.plane), per.z, (v_load(z - 1) - hz) * per.x),
                  block + YEE_GROUP),
        with_curl(v_load(node + 2 * by.component),
                  v_fma(hy - v_load(y - 1), per.x, (v_load(x - by.row) - hx) * per.y),
                  block + YEE_GROUP + YEE_GROUP)};
}

LANE_INLINE void store_triple(GPU_GLOBAL real *first, int64_t stride, vector_triple value)
{
    v_store(first, value.x);
    v_store(first + stride, value.y);
    v_store(first + 2 * stride, value.z);
}

/* What the layer of an axis adds to the two other components, once they are updated. `memory`
 * points to the first of this field's two. */
LANE_INLINE void absorb(GPU_GLOBAL real *node, yee_strides by, int field, int axis,
                        GPU_GLOBAL real *memory, int64_t memory_stride, vreal keep, vreal gain,
                        GPU_GLOBAL const real *block)
{
    const int64_t step = axis == 0 ? 1 : axis == 1 ? by.row : by.plane;
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        const int64_t own = (axis + 1 + i) % 3, other = (axis + 2 - i) % 3;
        GPU_GLOBAL const real *from =
            node + (YEE_H - field + other) * by.component - (field == YEE_E ? step : 0);
        GPU_GLOBAL real *to = node + (field + own) * by.component;
        const vreal remembered = v_fma(v_load(from + step) - v_load(from), gain,
                                       keep * v_load(memory + i * memory_stride));
        const vreal term = field == YEE_E
                               ? remembered * v_load(block + YEE_BLOCK / 2 + own * YEE_GROUP)
                               : -remembered;
        v_store(memory + i * memory_stride, remembered);
        v_store(to, i == 0 ? v_load(to) - term : v_load(to) + term);
    }
}

LANE_INLINE void add_to_sums(GPU_GLOBAL const real *node, int64_t stride, GPU_GLOBAL real *sums,
                             vreal cosine, vreal sine)
{
#pragma GCC unroll 3
    for (int64_t i = 0; i < 3; i++) {
        const vreal e = v_load(node + i * stride);
        v_store(sums + 2 * i * stride, v_fma(e, cosine, v_load(sums + 2 * i * stride)));
        v_store(sums + (2 * i + 1) * stride, v_fma(e, sine, v_load(sums + (2 * i + 1) * stride)));
    }
}

static inline void make_contact(yee_contact contact, GPU_GLOBAL real *values,
                                GPU_GLOBAL const double *signals, GPU_GLOBAL double *samples)
{
    if (contact.is_tap)
        samples[contact.slot] = values[contact.place];
    else
        values[contact.place] += (real)(contact.weight * signals[contact.slot]);
}

#endif
