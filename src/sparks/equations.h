/* The equations of a vector of cells, for processors and devices alike. */
#ifndef SPARKS_EQUATIONS_H
#define SPARKS_EQUATIONS_H

#include "lane/lane.h"
#include "sparks/step_gpu.h"

typedef struct {
    vdouble west, east, south, north, below, above;
} six_faces;

/* A sum of differences, so that a uniform field stays exactly as it is. */
LANE_INLINE vdouble after_diffusion(vdouble own, six_faces around, six_faces weights, double D_dt)
{
    vdouble low = (around.west - own) * weights.west, high = (around.east - own) * weights.east;
    low = v_fma(around.south - own, weights.south, low);
    high = v_fma(around.north - own, weights.north, high);
    low = v_fma(around.below - own, weights.below, low);
    high = v_fma(around.above - own, weights.above, high);
    return v_fma(low + high, D_dt, own);
}

/* The same among equal voxels without walls, in half the operations; `share` is D dt / h^2. Beyond
 * the box, a voxel is its own neighbour. Each sum is exact in a uniform field. */
LANE_INLINE vdouble after_even_diffusion(vdouble own, six_faces around, double share)
{
    const vdouble across =
        v_fma(own, -4.0, (around.west + around.east) + (around.south + around.north));
    return v_fma(across + v_fma(own, -2.0, around.below + around.above), share, own);
}

/* `footprint` is 1 in it, and 0 outside. */
LANE_INLINE vdouble by_footprint(vdouble footprint, vdouble inside, vdouble outside)
{
    return v_select(v_ge(footprint, 0.5), inside, outside);
}

/* The neighbours below and above have the cell's own footprint. */
LANE_INLINE six_faces within_walls(six_faces weights, wall_shares walls, vdouble own,
                                   six_faces around)
{
    const vdouble one = v_like(own, 1.0);
    const vdouble to_in = by_footprint(own, v_like(own, walls.in_in), v_like(own, walls.out_in));
    const vdouble to_out = by_footprint(own, v_like(own, walls.in_out), one);
    return (six_faces){weights.west * by_footprint(around.west, to_in, to_out),
                       weights.east * by_footprint(around.east, to_in, to_out),
                       weights.south * by_footprint(around.south, to_in, to_out),
                       weights.north * by_footprint(around.north, to_in, to_out),
                       weights.below * by_footprint(own, v_like(own, walls.below), one),
                       weights.above * by_footprint(own, v_like(own, walls.above), one)};
}

LANE_INLINE vdouble binding_rate(buffer_rates buffer, vdouble free_uM, vdouble bound_uM)
{
    return v_fma(free_uM, v_fma(bound_uM, -buffer.on, buffer.on * buffer.total),
                 bound_uM * -buffer.off);
}

/* SERCA (Tran et al. 2009), less the leak. */
LANE_INLINE vdouble uptake_rate(const spark_constants *k, vdouble c, vdouble s)
{
    const vdouble c2 = c * c, s2 = s * s;
    return v_fma(c - s, k->leak,
                 v_fnma(s2, k->pump_s, c2 * k->pump_c) / v_fma(c2, k->a3, v_fma(s2, k->a4, k->a5)));
}

/* All act on the same free calcium. The last two are 1 where the cell has cytosol, and where it is
 * bulk, and otherwise 0. */
LANE_INLINE void react_in_cytosol(const spark_constants *k, bool has_fast, bool has_slow,
                                  vdouble u[SPECIES], vdouble has_cytosol, vdouble is_bulk)
{
    vdouble taken = v_like(is_bulk, 0.0);
    if (has_fast) {
        taken = binding_rate(k->buffers[BUFFER_ATP], u[SPECIES_C], u[SPECIES_ATP]) *
                (has_cytosol * k->fast_dt);
        u[SPECIES_ATP] += taken;
    }
    if (has_slow) {
        const vdouble dt = has_cytosol * k->slow_dt,
                      pumped = uptake_rate(k, u[SPECIES_C], u[SPECIES_S]) * (is_bulk * k->slow_dt);
#pragma GCC unroll 3
        for (int of = SPECIES_CMDN; of < SPECIES; of++) {
            const vdouble rate = binding_rate(k->buffers[of - SPECIES_ATP], u[SPECIES_C], u[of]);
            u[of] = v_fma(rate, dt, u[of]);
            taken = v_fma(rate, dt, taken);
        }
        u[SPECIES_S] = v_fma(pumped, k->per_gamma, u[SPECIES_S]);
        taken += pumped;
    }
    u[SPECIES_C] -= taken;
}

/* What calsequestrin binds in a step. It is too fast for an explicit one. */
LANE_INLINE vdouble store_binding(const spark_constants *k, vdouble s, vdouble q)
{
    const buffer_rates buffer = k->buffers[BUFFER_CSQN];
    return binding_rate(buffer, s, q) * k->store_dt /
           v_fma(v_fma(s + (buffer.total - q), buffer.on, buffer.off), k->store_dt, 1.0);
}

/* The exact exchange through one face of an open RyR. Returns the amount, in µM nm^3. */
static inline double release(const spark_constants *k, double *c, double *s)
{
    const double amount = (*s - *c) * k->exchanged_nm3;
    *c += amount * k->per_cleft_nm3;
    *s -= amount * k->per_store_nm3;
    return amount;
}

#endif
