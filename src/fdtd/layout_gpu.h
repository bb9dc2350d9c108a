/* Where the fields of Yee's grid lie in memory, on the processor and on devices. All counts are of
 * values. A row of nodes holds its six components one after another. A plane holds its rows between
 * two of zeros, and then what the absorbing layers of x and y remember; that of z follows all
 * planes.
 */
#ifndef FDTD_LAYOUT_GPU_H
#define FDTD_LAYOUT_GPU_H

#include <stdint.h>

enum {
    YEE_E = 0, /* the first components of the two fields */
    YEE_H = 3,
    YEE_COMPONENTS = 6,
    YEE_GROUP = 16,   /* the nodes of a row that share a block of coefficients */
    YEE_BLOCK = 96,   /* Ca of each component for those, and then Cb */
    YEE_MEMORIES = 4, /* of an axis's absorbing layer: two for E, and then two for H */
    YEE_MOST_DEPTH = 8,
    YEE_MOST_FREQUENCIES = 8
};

/* The tables along each axis. The layers are those of Roden and Gedney (2000), with kappa 1. */
enum {
    PROFILE_H_RATE, /* dt / (mu0 du); 0 beyond the last cell, which keeps H there at 0 */
    PROFILE_E_KEEP,
    PROFILE_E_GAIN, /* over du */
    PROFILE_H_KEEP,
    PROFILE_H_GAIN, /* times the rate */
    PROFILES
};

/* The indices below `low_end` and from `high_begin` to `high_end`; all 0 without a layer. */
typedef struct {
    int32_t low_end, high_begin, high_end;
} yee_layer;

typedef struct {
    int64_t plane_stride,
        memories[3]; /* the last counts from the start, the others within a plane */
    yee_layer layers[3];
    int32_t pitch, rows, first_plane, profile_length;
    int32_t first_summed, end_summed; /* the planes whose Fourier sums are kept */
    int32_t frequencies;
} yee_layout;

/* A source adds `weight` times a signal to an entry after each update. A tap copies the entry. */
typedef struct {
    int64_t place;
    double weight;
    int32_t slot, is_tap;
} yee_contact;

static inline int64_t yee_place(const yee_layout *at, int64_t row, int64_t plane, int component)
{
    return (plane - at->first_plane + 1) * at->plane_stride +
           ((row + 1) * YEE_COMPONENTS + component) * at->pitch;
}

static inline int64_t yee_row_number(const yee_layout *at, int64_t row, int64_t plane)
{
    return (plane - at->first_plane) * at->rows + row;
}

/* Each component of E has its real and then its imaginary part. */
static inline int64_t yee_sum_place(const yee_layout *at, int frequency, int64_t row, int64_t plane)
{
    return (((plane - at->first_summed) * at->frequencies + frequency) * at->rows + row) *
           YEE_COMPONENTS * at->pitch;
}

static inline int64_t yee_profile(const yee_layout *at, int axis, int which)
{
    return (int64_t)(axis * PROFILES + which) * at->profile_length;
}

static inline int layer_holds(yee_layer layer, int64_t index)
{
    return index < layer.low_end || (index >= layer.high_begin && index < layer.high_end);
}

/* How many of its indices are less than this one. */
static inline int64_t layer_slot(yee_layer layer, int64_t index)
{
    if (index < layer.high_begin)
        return index < layer.low_end ? index : layer.low_end;
    return layer.low_end + (index < layer.high_end ? index : layer.high_end) - layer.high_begin;
}

static inline int64_t yee_memory_stride(const yee_layout *at, int axis)
{
    return axis == 0 ? layer_slot(at->layers[0], at->pitch) : at->pitch;
}

/* The first of a node's memories in the layer of an axis. */
static inline int64_t yee_memory_place(const yee_layout *at, int axis, int64_t column, int64_t row,
                                       int64_t plane)
{
    const int64_t row_stride = YEE_MEMORIES * yee_memory_stride(at, axis);
    if (axis == 2)
        return at->memories[2] +
               ((layer_slot(at->layers[2], plane) - layer_slot(at->layers[2], at->first_plane)) *
                    at->rows +
                row) *
                   row_stride +
               column;
    const int64_t first = (plane - at->first_plane + 1) * at->plane_stride + at->memories[axis];
    return first + (axis == 0 ? row * row_stride + layer_slot(at->layers[0], column)
                              : layer_slot(at->layers[1], row) * row_stride + column);
}

#endif
