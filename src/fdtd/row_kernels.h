/* The text of rows.h's kernels, for one precision. H and then E are taken a row at a time, so the
 * fields are swept once. */
#ifndef FDTD_ROW_KERNELS_H
#define FDTD_ROW_KERNELS_H

#include "fdtd/equations.h"
#include "fdtd/rows.h"

typedef struct {
    const yee_fields *fields;
    int64_t row, plane;
    real *nodes;
    const uint32_t *block_numbers;
} yee_row;

LANE_INLINE yee_row row_of(const yee_fields *self, int64_t row, int64_t plane)
{
    const yee_layout *at = &self->layout;
    return (yee_row){self, row, plane, (real *)self->values + yee_place(at, row, plane, 0),
                     self->block_numbers +
                         yee_row_number(at, row, plane) * (at->pitch / YEE_GROUP)};
}

LANE_INLINE const real *profile_of(const yee_fields *self, int axis, int which)
{
    return (const real *)self->profiles + yee_profile(&self->layout, axis, which);
}

LANE_INLINE const real *block_at(const real *blocks, const uint32_t *numbers, int64_t column)
{
    return blocks + (size_t)numbers[(size_t)column / YEE_GROUP] * YEE_BLOCK +
           (size_t)column % YEE_GROUP;
}

LANE_INLINE void absorb_columns(yee_row line, int field, int axis, int64_t begin, int64_t end)
{
    const yee_layout *at = &line.fields->layout;
    const yee_strides by = strides_of(at);
    const int64_t stride = yee_memory_stride(at, axis), index = axis == 1   ? line.row
                                                                : axis == 2 ? line.plane
                                                                            : 0;
    const real *keep =
        profile_of(line.fields, axis, field == YEE_E ? PROFILE_E_KEEP : PROFILE_H_KEEP) + index;
    const real *gain =
                   profile_of(line.fields, axis, field == YEE_E ? PROFILE_E_GAIN : PROFILE_H_GAIN) +
                   index,
               *blocks = line.fields->blocks;
    const vreal keeps = v_real(*keep), gains = v_real(*gain);
    real *memory = (real *)line.fields->values +
                   yee_memory_place(at, axis, begin, line.row, line.plane) +
                   (field == YEE_E ? 0 : 2 * stride);
    for (int64_t i = begin; i < end; i += LANE_REALS, memory += LANE_REALS)
        absorb(line.nodes + i, by, field, axis, memory, stride,
               axis == 0 ? v_load(keep + i) : keeps, axis == 0 ? v_load(gain + i) : gains,
               block_at(blocks, line.block_numbers, i));
}

/* The layers, and then the sources and the probes. */
LANE_INLINE void finish_row(yee_row line, int field, const yee_step *step)
{
    const yee_fields *self = line.fields;
    const yee_layer *layers = self->layout.layers;
    if (layers[0].low_end > 0) {
        absorb_columns(line, field, 0, 0, layers[0].low_end);
        absorb_columns(line, field, 0, layers[0].high_begin, layers[0].high_end);
    }
    if (layer_holds(layers[1], line.row))
        absorb_columns(line, field, 1, 0, self->plan->box.size[0] + 1);
    if (layer_holds(layers[2], line.plane))
        absorb_columns(line, field, 2, 0, self->plan->box.size[0] + 1);
    const int32_t *first = self->first_contacts +
                           2 * yee_row_number(&self->layout, line.row, line.plane) +
                           (field == YEE_H);
    for (int32_t i = first[0]; i < first[1]; i++)
        make_contact(self->contacts[i], self->values, step->signals, step->samples);
}

static void sum_row(yee_row line, const yee_step *step)
{
    const yee_layout at = line.fields->layout;
    for (int frequency = 0; frequency < at.frequencies; frequency++) {
        real *sums =
            (real *)line.fields->sums + yee_sum_place(&at, frequency, line.row, line.plane);
        const vreal cosine = v_real(step->turns[frequency][0]),
                    sine = v_real(step->turns[frequency][1]);
        for (int64_t i = 0; i < at.pitch; i += LANE_REALS)
            add_to_sums(line.nodes + i, at.pitch, sums + i, cosine, sine);
    }
}

static void advance_plane(const yee_fields *self, const yee_patch *part, int64_t plane)
{
    const yee_strides by = strides_of(&self->layout);
    const double *side_m = self->plan->box.side_m;
    const vector_triple per = {v_real(1 / side_m[0]), v_real(1 / side_m[1]), v_real(1 / side_m[2])};
    const real *rate_x = profile_of(self, 0, PROFILE_H_RATE),
               *rate_y = profile_of(self, 1, PROFILE_H_RATE), *blocks = self->blocks;
    const vreal rate_z = v_real(profile_of(self, 2, PROFILE_H_RATE)[plane]);
    const int64_t columns = self->plan->box.size[0] + 1;
    const bool adds_to_sums = part->step->adds_to_sums && plane >= self->layout.first_summed &&
                              plane < self->layout.end_summed;
    const real *ahead =
        (const real *)self->values + yee_place(&self->layout, 0, plane, 0) + part->ahead;
    for (int64_t row = part->h_rows.begin; row < part->e_rows.end;
         row++, ahead += part->ahead_per_row) {
        const yee_row line = row_of(self, row, plane);
        if (row < part->h_rows.end) {
            const vreal rate = v_real(rate_y[row]);
            for (int64_t i = 0; i < columns; i += LANE_REALS) {
                __builtin_prefetch(ahead + i, 0, 2);
                store_triple(line.nodes + YEE_H * by.component + i, by.component,
                             next_magnetic(line.nodes + i, by,
                                           (vector_triple){v_load(rate_x + i), rate, rate_z}));
            }
            finish_row(line, YEE_H, part->step);
        }
        if (row < part->e_rows.begin)
            continue;
        for (int64_t i = 0; i < columns; i += LANE_REALS)
            store_triple(
                line.nodes + i, by.component,
                next_electric(line.nodes + i, by, per, block_at(blocks, line.block_numbers, i)));
        finish_row(line, YEE_E, part->step);
        if (adds_to_sums)
            sum_row(line, part->step);
    }
}

/* The relative permittivity times the square of E, in units of dt / (2 eps0). */
LANE_INLINE vreal electric_term(const real *e, const real *keep)
{
    return v_load(e) * v_load(e) * (v_load(keep) + (real)1) /
           v_at_least(v_load(keep + YEE_BLOCK / 2), (real)1e-30);
}

static double plane_energy(const yee_fields *self, int64_t plane)
{
    const yee_strides by = strides_of(&self->layout);
    const real *rate_x = profile_of(self, 0, PROFILE_H_RATE),
               *rate_y = profile_of(self, 1, PROFILE_H_RATE),
               *rate_z = profile_of(self, 2, PROFILE_H_RATE);
    double electric = 0, magnetic = 0;
    for (int64_t row = 0; row < self->layout.rows; row++) {
        const yee_row line = row_of(self, row, plane);
        lane_sum of_e = {0}, of_h = {0};
        FOR_LANES (i, self->layout.pitch, LANE_REALS) {
            const real *e = line.nodes + i, *h = e + YEE_H * by.component,
                       *block = block_at(self->blocks, line.block_numbers, i);
            const vector_triple next = next_magnetic(
                e, by,
                (vector_triple){v_load(rate_x + i), v_real(rate_y[row]), v_real(rate_z[plane])});
            lane_sum_add(&of_h, i,
                         next.x * v_load(h) + next.y * v_load(h + by.component) +
                             next.z * v_load(h + 2 * by.component));
            lane_sum_add(&of_e, i,
                         electric_term(e, block) +
                             electric_term(e + by.component, block + YEE_GROUP) +
                             electric_term(e + 2 * by.component, block + YEE_GROUP + YEE_GROUP));
        }
        electric += lane_sum_total(&of_e);
        magnetic += lane_sum_total(&of_h);
    }
    return (electric * self->plan->dt_s / 2 + magnetic * MU_0) * box_cell_m3(&self->plan->box) / 2;
}

#endif
