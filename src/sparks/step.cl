/* A step on a device, with an item for each cell, and then one for each face of an open RyR. */
#include "sparks/equations.h"

LANE_INLINE six_faces around_of(GPU_GLOBAL const double *at, int64_t south, int64_t north,
                                int64_t up)
{
    return (six_faces){at[-1], at[1], at[south], at[north], at[-up], at[up]};
}

LANE_INLINE six_faces within_box(six_faces around, six_faces weights, double own)
{
    return (six_faces){weights.west > 0 ? around.west : own,
                       weights.east > 0 ? around.east : own,
                       around.south,
                       around.north,
                       weights.below > 0 ? around.below : own,
                       weights.above > 0 ? around.above : own};
}

/* The groups go through a layer along their first axis, and through the layers along the second.
 * `weights` has those to the west, east, south and north, each with room for a row or a column. */
GPU_KERNEL void step_layers(field_shape shape, spark_constants k, step_work work,
                            int32_t first_layer, int32_t first_plane, int32_t is_even,
                            int64_t source, GPU_GLOBAL const spark_layer *restrict layers,
                            GPU_GLOBAL const double *restrict weights,
                            GPU_GLOBAL const double *restrict footprints,
                            GPU_GLOBAL const uint8_t *restrict row_has_walls,
                            GPU_GLOBAL double *values)
{
    const uint32_t at = (uint32_t)gpu_global_id(0), row = at / (uint32_t)shape.pitch,
                   column = at % (uint32_t)shape.pitch;
    if (gpu_global_id(0) >= (int64_t)shape.rows * shape.pitch || column >= shape.columns)
        return;
    GPU_GLOBAL const spark_layer *layer = layers + first_layer + gpu_group_id(1);
    const int64_t south = row > 0 ? -shape.pitch : 0,
                  north = row + 1 < shape.rows ? shape.pitch : 0;
    const int64_t place = field_offset(shape, first_layer + gpu_group_id(1), 0, 0) + at;
    GPU_GLOBAL const double *across = weights + 2 * shape.columns + row;
    const six_faces open = {weights[column], weights[shape.columns + column],
                            across[0],       across[shape.rows],
                            layer->below,    layer->above};
    six_faces in_cytosol = open, in_sr = open;
    double inside = 0;
    const int64_t plane = layer->plane - first_plane;
    const bool has_walls = layer->plane >= 0 && row_has_walls[plane * shape.rows + row];
    if (has_walls) {
        GPU_GLOBAL const double *footprint =
            footprints + FIELD_MARGIN + plane * shape.array_stride + at;
        in_cytosol = within_walls(open, layer->walls[IN_CYTOSOL], *footprint,
                                  around_of(footprint, south, north, 0));
        in_sr = within_walls(open, layer->walls[IN_SR], *footprint,
                             around_of(footprint, south, north, 0));
        inside = layer->type != VOXEL_BULK ? *footprint : 0;
    }
    const bool binds = work.has_store && inside > 0 && layer->type == VOXEL_JSR;
    double u[SPECIES] = {0};
    bool changes[SPECIES];
#pragma unroll
    for (int of = 0; of < SPECIES; of++) {
        const bool diffuses = of < MOBILE_SPECIES && work.diffuses[of % MOBILE_SPECIES];
        changes[of] = diffuses || (of == SPECIES_ATP ? work.has_fast : work.has_slow) ||
                      (binds && (of == SPECIES_S || of == SPECIES_FIXED));
        GPU_GLOBAL const double *from =
            values + place + (2 * of + (step_target(&work, of) ^ diffuses)) * shape.array_stride;
        if (changes[of])
            u[of] = *from;
        if (diffuses) {
            const six_faces around = around_of(from, south, north, shape.layer_stride);
            u[of] = is_even && !has_walls
                        ? after_even_diffusion(u[of], within_box(around, open, u[of]),
                                               k.even_share[of % MOBILE_SPECIES])
                        : after_diffusion(u[of], around, of == SPECIES_S ? in_sr : in_cytosol,
                                          k.diffusion_dt[of % MOBILE_SPECIES]);
        }
    }
    react_in_cytosol(&k, work.has_fast, work.has_slow, u,
                     inside > 0 && layer->type != VOXEL_CLEFT ? 0 : 1, 1 - inside);
    if (binds) {
        const double bound = store_binding(&k, u[SPECIES_S], u[SPECIES_FIXED]);
        u[SPECIES_S] -= bound;
        u[SPECIES_FIXED] += bound;
    }
    if (place == source)
        u[SPECIES_C] += k.source_uM;
#pragma unroll
    for (int of = 0; of < SPECIES; of++)
        if (changes[of])
            values[place + (2 * of + step_target(&work, of)) * shape.array_stride] = u[of];
}

GPU_KERNEL void step_faces(field_shape shape, spark_constants k, step_work work, int32_t count,
                           int32_t side, int32_t row_of_round,
                           GPU_GLOBAL const ryr_place *restrict open,
                           GPU_GLOBAL double *restrict values, GPU_GLOBAL double *restrict amounts)
{
    const int64_t ryr = gpu_global_id(0) / (side * side);
    const int32_t face = (int32_t)(gpu_global_id(0) % (side * side));
    if (ryr >= count)
        return;
    const ryr_place at = open[ryr];
    values += (int64_t)(at.row + face / side) * shape.pitch + at.column + face % side;
    GPU_GLOBAL double *cleft =
        values + field_offset(shape, at.layer - 1, SPECIES_C, step_target(&work, SPECIES_C));
    GPU_GLOBAL double *store =
        values + field_offset(shape, at.layer, SPECIES_S, step_target(&work, SPECIES_S));
    double c = *cleft, s = *store;
    amounts[(ryr * ROUND_STEPS + row_of_round) * side * side + face] = release(&k, &c, &s);
    *cleft = c;
    *store = s;
}

/* The calcium of the cleft before each RyR, summed in the processor's order. */
GPU_KERNEL void sum_clefts(field_shape shape, int32_t current, int32_t count, int32_t side,
                           GPU_GLOBAL const ryr_place *restrict places,
                           GPU_GLOBAL const double *restrict values,
                           GPU_GLOBAL double *restrict sums)
{
    if (gpu_global_id(0) >= count)
        return;
    const ryr_place at = places[gpu_global_id(0)];
    values += field_offset(shape, at.layer - 1, SPECIES_C, current) +
              (int64_t)at.row * shape.pitch + at.column;
    double sum = 0;
    for (int face = 0; face < side * side; face++)
        sum += values[face / side * shape.pitch + face % side];
    sums[gpu_global_id(0)] = sum;
}
