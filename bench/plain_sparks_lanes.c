/* It is compiled for each instruction set, so that the compiler can use the widest vectors. */
#include <string.h>

#include "lane/lane.h"
#include "plain_sparks.h"

static void close_walls(const plain_sparks *box, double *u)
{
    const int64_t *count = box->plan->box.voxels, row = box->strides[1], layer = box->strides[2];
    for (double *z = u + layer; z <= u + count[2] * layer; z += layer) {
        for (double *y = z + row; y <= z + count[1] * row; y += row) {
            y[0] = y[1];
            y[count[0] + 1] = y[count[0]];
        }
        memcpy(z, z + row, sizeof *u * (size_t)row);
        memcpy(z + (count[1] + 1) * row, z + count[1] * row, sizeof *u * (size_t)row);
    }
    memcpy(u, u + layer, sizeof *u * (size_t)layer);
    memcpy(u + (count[2] + 1) * layer, u + count[2] * layer, sizeof *u * (size_t)layer);
}

static void diffuse(const plain_sparks *box, const double *restrict u, double *restrict next,
                    double share)
{
    const int64_t row = box->strides[1], layer = box->strides[2], end = box->strides[3] - layer;
#pragma omp simd
    for (int64_t i = layer; i < end; i++)
        next[i] = u[i] + share * (u[i - 1] + u[i + 1] + u[i - row] + u[i + row] + u[i - layer] +
                                  u[i + layer] - 6 * u[i]);
}

static void bind_buffer(int64_t count, buffer_rates buffer, double dt_ms, double *restrict c,
                        double *restrict bound)
{
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
        const double change =
            dt_ms * (buffer.on * c[i] * (buffer.total - bound[i]) - buffer.off * bound[i]);
        bound[i] += change;
        c[i] -= change;
    }
}

static void pump(int64_t count, spark_constants k, double *restrict c, double *restrict s)
{
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
        const double c2 = c[i] * c[i], s2 = s[i] * s[i];
        const double change =
            k.slow_dt * ((k.pump_c * c2 - k.pump_s * s2) / (k.a3 * c2 + k.a4 * s2 + k.a5) -
                         k.leak * (s[i] - c[i]));
        c[i] -= change;
        s[i] += change * k.per_gamma;
    }
}

void LANE_NAME(plain_sparks_advance)(plain_sparks *box, int steps)
{
    const spark_plan *plan = box->plan;
    double **u = box->fields;
    for (int step = 0; step < steps; step++) {
        for (int of = 0; of < MOBILE_SPECIES; of++) {
            double *old = u[of];
            close_walls(box, old);
            diffuse(box, old, box->spare,
                    plan->constants.diffusion_dt[of] / (plan->box.voxel_nm * plan->box.voxel_nm));
            u[of] = box->spare;
            box->spare = old;
        }
        const int64_t first = box->strides[2], count = box->strides[3] - 2 * first;
        for (int of = SPECIES_ATP; of < SPECIES; of++)
            bind_buffer(count, plan->p.buffers[of - SPECIES_ATP], plan->time.dt_ms,
                        u[SPECIES_C] + first, u[of] + first);
        pump(count, plan->constants, u[SPECIES_C] + first, u[SPECIES_S] + first);
        u[SPECIES_C][plain_sparks_place(box, plan->source)] += plan->constants.source_uM;
    }
}

void LANE_NAME(plain_triad)(double *arrays, int64_t length)
{
#pragma omp simd
    for (int64_t i = 0; i < length; i++)
        arrays[i] = arrays[length + i] + 3 * arrays[2 * length + i];
}
