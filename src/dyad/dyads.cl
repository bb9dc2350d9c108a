/* The dyads on a device. A group takes a cell, strip by strip, and reads and writes it once.
 * Diffusion trails the reaction through a small ring, which stays in the cache. */
#include "dyad/cell_step_gpu.h"
#include "dyad/group.h"
#include "dyad/sums_gpu.h"
#include "dyad/tuned_equations.h"
#include "lane/binomial_gpu.h"

typedef struct {
    dyad_inputs cell;
    philox_words random[STEP_DRAWS][RANDOM_BLOCK_CALLS];
    strip_sums sums;
} group_room;

LANE_INLINE random_stream stream_of(GPU_LOCAL const dyad_inputs *cell, int32_t step, int draw)
{
    const random_stream stream = {cell->seed, cell->node, (uint32_t)step, (uint8_t)draw};
    return stream;
}

/* A call serves eight dyads, so the group shares them out. */
LANE_INLINE void make_random(GPU_LOCAL group_room *room, int32_t step, int strip)
{
    for (int i = gpu_local_id(0); i < STEP_DRAWS * RANDOM_BLOCK_CALLS; i += STRIP) {
        const int draw = i / RANDOM_BLOCK_CALLS, call = i % RANDOM_BLOCK_CALLS;
        const random_stream stream = stream_of(&room->cell, step, draw);
        room->random[draw][call] = philox(
            random_counter(&stream, RANDOM_COARSE, (uint32_t)(strip * RANDOM_BLOCK_CALLS + call)),
            stream.seed);
    }
}

LANE_INLINE int pool_of(uint32_t pools, int pool)
{
    return (int)(pools >> 8 * pool & 0xff);
}

/* Makes the draws [first, end), and returns the channels that moved, by their new pool. */
LANE_INLINE uint32_t move_channels(GPU_LOCAL const group_room *room, int32_t step, uint32_t dyad,
                                   const gating *now, int first, int end, uint32_t *staying)
{
    uint32_t arrivals = 0;
#pragma unroll
    for (int draw = first; draw < end; draw++) {
        const int n = pool_of(*staying, draw_from(draw));
        if (n == 0)
            continue;
        const real p = exit_probability(&room->cell.k, draw_exit(draw), now);
        const uint32_t word =
            room->random[draw][random_call_of(dyad % STRIP)].word[random_word_of(dyad)];
        const uint32_t coarse = word >> dyad % 2 * 16 & UINT16_MAX;
        if (!binomial_may_succeed(n, (float)p, coarse))
            continue;
        const uint32_t moved =
            (uint32_t)binomial_draw(n, draw_exit(draw) == EXIT_CLOSING ? room->cell.closing : p,
                                    coarse, stream_of(&room->cell, step, draw), dyad);
        *staying -= moved << 8 * draw_from(draw);
        arrivals += moved << 8 * draw_to(draw);
    }
    return arrivals;
}

/* Writes the fields that diffuse to the ring, and the others in place. */
LANE_INLINE void react(GPU_LOCAL group_room *room, lot_shape shape, GPU_GLOBAL dyad_group *groups,
                       GPU_GLOBAL real *ring, uint32_t ltype_channels, uint32_t dyad)
{
    GPU_LOCAL const constants *k = &room->cell.k;
    GPU_GLOBAL dyad_group *group = groups + dyad / LANE_GROUP;
    const uint32_t at = dyad % LANE_GROUP, item = dyad % STRIP;
    const calcium now = {group->c_i[at], group->c_ss[at], group->c_ds[at], group->c_jsr[at],
                         group->c_nsr[at]};
    const uint32_t old_ryrs = (uint32_t)group->ryr[at];
    int32_t fired_step = group->fired_step[at];
    real trap = group->trap[at];
    const real nca = advance_nca(k, now.c_ds, group->nca[at]);
    const real active = advance_camk(k, now.c_ds, &trap);
    group->trap[at] = trap;
    group->nca[at] = nca;
    room->sums.terms[MEAN_CAMK][item] = active;
    if (pool_of(old_ryrs, RYR_O1) > room->cell.firing_threshold)
        group->fired_step[at] = fired_step = shape.step;

    const gating gates = {phosphorylated_share(k, active), nca, now.c_ds, now.c_jsr,
                          (real)(room->cell.recovery_step - fired_step)};
    const uint32_t open =
        move_channels(room, shape.step, dyad, &gates, DRAW_LTYPE, STEP_DRAWS, &ltype_channels);
    uint32_t ryrs = old_ryrs;
    const uint32_t arrivals = move_channels(room, shape.step, dyad, &gates, 0, DRAW_LTYPE, &ryrs);
    ryrs += arrivals;
    if (ryrs != old_ryrs)
        group->ryr[at] = (int32_t)ryrs;

    const real ltype_open = ltype_weighted(k, (real)pool_of(open, 0), (real)pool_of(open, 1));
    calcium next;
    real bulk_NaCa, pump, CaL, junction_NaCa;
    advance_bulk(k, &now, gates.phi, &next, &bulk_NaCa, &pump);
    advance_junction(k, &now, (real)pool_of(ryrs, RYR_O1), ltype_open, &next, &CaL, &junction_NaCa);
    group->c_ds[at] = next.c_ds;
    group->c_jsr[at] = next.c_jsr;
    ring += dyad & (uint32_t)(shape.ring - 1);
    ring[FIELD_C_I * shape.ring] = next.c_i;
    ring[FIELD_C_SS * shape.ring] = next.c_ss;
    ring[FIELD_C_NSR * shape.ring] = next.c_nsr;
    room->sums.terms[MEAN_L_OPEN][item] = ltype_open;
    room->sums.terms[MEAN_ICAL][item] = CaL;
    room->sums.terms[MEAN_INACA][item] = bulk_NaCa;
    room->sums.terms[MEAN_ICAB][item] = now.c_i;
    room->sums.terms[MEAN_IPCA][item] = pump;
    room->sums.later[dyad % TILE] = junction_NaCa;
}

/* Places in the ring. Beyond a wall stands the dyad itself, which passes nothing. */
typedef struct {
    uint32_t own, below[3], above[3];
} ring_places;

LANE_INLINE real outflow_in(GPU_GLOBAL const real *field, const ring_places *at,
                            GPU_LOCAL const real *weight)
{
    neighbours weights, around;
    for (int axis = 0; axis < 3; axis++) {
        weights.below[axis] = weights.above[axis] = weight[axis];
        around.below[axis] = field[at->below[axis]];
        around.above[axis] = field[at->above[axis]];
    }
    return outflow(&weights, field[at->own], &around);
}

LANE_INLINE void diffuse(GPU_LOCAL const dyad_inputs *cell, lot_shape shape,
                         GPU_GLOBAL dyad_group *groups, GPU_GLOBAL const real *ring, uint32_t dyad)
{
    const uint32_t mask = (uint32_t)shape.ring - 1, in_plane = dyad % (uint32_t)shape.plane;
    const uint32_t strides[4] = {1, (uint32_t)shape.row, (uint32_t)shape.plane,
                                 (uint32_t)shape.dyads};
    const uint32_t within[3] = {in_plane % (uint32_t)shape.row, in_plane, dyad};
    ring_places at;
    at.own = dyad & mask;
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t stride = strides[axis];
        at.below[axis] = (within[axis] >= stride ? dyad - stride : dyad) & mask;
        at.above[axis] = (within[axis] + stride < strides[axis + 1] ? dyad + stride : dyad) & mask;
    }
    GPU_GLOBAL const real *c_i = ring + FIELD_C_I * shape.ring;
    GPU_GLOBAL const real *c_ss = ring + FIELD_C_SS * shape.ring;
    GPU_GLOBAL const real *c_nsr = ring + FIELD_C_NSR * shape.ring;
    const real new_c_i =
        after_buffered_outflow(&cell->k.myoplasm, c_i[at.own], outflow_in(c_i, &at, cell->cytosol));
    const real new_c_ss = after_buffered_outflow(&cell->k.submembrane, c_ss[at.own],
                                                 outflow_in(c_ss, &at, cell->cytosol));
    const real new_c_nsr = c_nsr[at.own] - outflow_in(c_nsr, &at, cell->sr);
    GPU_GLOBAL dyad_group *group = groups + dyad / LANE_GROUP;
    group->c_i[dyad % LANE_GROUP] = new_c_i;
    group->c_ss[dyad % LANE_GROUP] = new_c_ss;
    group->c_nsr[dyad % LANE_GROUP] = new_c_nsr;
}

LANE_INLINE int64_t first_group_of(lot_shape shape, int64_t cell)
{
    return cell * ((shape.dyads + LANE_GROUP - 1) / LANE_GROUP);
}

/* `ltype_map` is NULL, or has each dyad's channels, with less than 0 for the cell's usual number.
 */
GPU_KERNEL void step_dyads(lot_shape shape, GPU_GLOBAL cell_step *restrict steps,
                           GPU_GLOBAL dyad_group *restrict all_groups, GPU_GLOBAL real *rings,
                           GPU_GLOBAL const int16_t *restrict ltype_map)
{
    GPU_SHARED group_room room;
    const int64_t cell = gpu_group_id(0);
    const int item = gpu_local_id(0), strips = (shape.dyads + STRIP - 1) / STRIP;
    GPU_GLOBAL dyad_group *groups = all_groups + first_group_of(shape, cell);
    GPU_GLOBAL real *ring = rings + cell * DIFFUSING_FIELDS * shape.ring;
    double total = 0;
    if (item == 0)
        room.cell = steps[cell].inputs;
    for (int strip = 0; strip <= strips + shape.lag; strip++) {
        const bool has_terms = strip > 0 && strip <= strips;
        const int dyad = strip * STRIP + item, trailing = dyad - (shape.lag + 1) * STRIP;
        gpu_barrier();
        if (has_terms)
            add_strip(&room.sums, FEEDBACK_COUNT, MEAN_INACA, strip - 1, strips);
        if (trailing >= 0 && trailing < shape.dyads)
            diffuse(&room.cell, shape, groups, ring, (uint32_t)trailing);
        if (strip < strips)
            make_random(&room, shape.step, strip);
        gpu_barrier();
        if (has_terms)
            total += close_strip(&room.sums, FEEDBACK_COUNT, strip - 1, strips);
        if (dyad < shape.dyads) {
            const int mapped = ltype_map ? ltype_map[dyad] : -1;
            react(&room, shape, groups, ring,
                  (uint32_t)(mapped < 0 ? room.cell.ltype_channels : mapped), (uint32_t)dyad);
        } else {
            for (int which = 0; which < FEEDBACK_COUNT; which++)
                room.sums.terms[which][item] = 0;
            room.sums.later[dyad % TILE] = 0;
        }
    }
    if (item < FEEDBACK_COUNT)
        steps[cell].totals[item] = total;
}

/* A group for each watched cell. The samples follow the stimuli and voltages in the exchange. */
GPU_KERNEL void sum_dyads(lot_shape shape, GPU_GLOBAL const int32_t *restrict watched,
                          GPU_GLOBAL const dyad_group *restrict all_groups,
                          GPU_GLOBAL double *restrict exchange)
{
    GPU_SHARED strip_sums sums;
    const int item = gpu_local_id(0), at = item % LANE_GROUP,
              strips = (shape.dyads + STRIP - 1) / STRIP;
    GPU_GLOBAL const dyad_group *groups =
        all_groups + first_group_of(shape, watched[gpu_group_id(0)]);
    double total = 0;
    for (int strip = 0; strip < strips; strip++) {
        const int dyad = strip * STRIP + item;
        const bool exists = dyad < shape.dyads;
        GPU_GLOBAL const dyad_group *group = groups + (exists ? dyad / LANE_GROUP : 0);
        const real terms[STATE_MEANS] = {
            group->c_i[at],   group->c_ds[at],  group->c_ss[at],
            group->c_jsr[at], group->c_nsr[at], (real)pool_of((uint32_t)group->ryr[at], RYR_O1),
            group->trap[at]};
        for (int which = 0; which < STATE_MEANS; which++)
            sums.terms[which][item] = exists ? terms[which] : 0;
        gpu_barrier();
        add_strip(&sums, STATE_MEANS, NO_LATER_TERMS, strip, strips);
        gpu_barrier();
        total += close_strip(&sums, STATE_MEANS, strip, strips);
    }
    GPU_GLOBAL lot_sample *samples = (GPU_GLOBAL lot_sample *)(exchange + 2 * (int64_t)shape.cells);
    if (item < STATE_MEANS)
        samples[gpu_group_id(0)].totals[item] = total;
}
