#include "anatomy/fibre_rule.h"

#include <stdlib.h>

#include "anatomy/direction_sum.h"
#include "anatomy/landmarks.h"
#include "anatomy/sources.h"
#include "anatomy/walk.h"
#include "grid/halo.h"

myo_status fibre_rules_prepare(const fibre_rules *rules, int64_t count, anatomy *self,
                               myo_error *error)
{
    if (rules->fibres.is_used && !(self->fibres = anatomy_array(self, count, sizeof *self->fibres)))
        return FAIL_NO_MEMORY(error);
    if (rules->sheets.is_used && !(self->sheets = anatomy_array(self, count, sizeof *self->sheets)))
        return FAIL_NO_MEMORY(error);
    return MYO_OK;
}

static triple turn(triple from, triple towards, const angle_rule *rule, double depth)
{
    const double angle = (rule->endo_deg + depth * (rule->epi_deg - rule->endo_deg)) * M_PI / 180;
    return triple_plus(triple_times(cos(angle), from), sin(angle), towards);
}

void fibre_rules_apply(const fibre_rules *rules, triple outward, triple upward, int64_t node,
                       anatomy *self)
{
    const double depth = self->depth[node];
    const double hand = self->space == SPACE_LAS ? -1 : 1; /* its axes are a mirror image */
    if (rules->fibres.is_used) {
        /* Seen from the base, `around` runs anticlockwise: a positive angle is a right-handed
         * helix. */
        const triple up = triple_across(upward, outward),
                     around = triple_times(hand, triple_cross(up, outward));
        triple_store_floats(turn(around, up, &rules->fibres, depth), self->fibres[node]);
    }
    if (rules->sheets.is_used) {
        const triple fibre = TRIPLE_OF(self->fibres[node]), out = triple_across(outward, fibre);
        triple_store_floats(
            turn(out, triple_times(hand, triple_cross(out, fibre)), &rules->sheets, depth),
            self->sheets[node]);
    }
}

/* The slope of the depth follows every step of a ragged surface, so it is averaged on a coarser
 * lattice. The slopes on the two sides of the septum are opposed, so they are averaged without
 * their signs, which are then put back. */
typedef struct {
    direction_sum unsigned_sum;
    triple sum;
} slope_average;

static triple slope_at(const body *nodes, const float *depth, node_walk walk)
{
    triple slope;
    for (int axis = 0; axis < 3; axis++) {
        int64_t ends[2];
        for (int side = 0; side < 2; side++) {
            grid_node next = walk.place;
            next.at[axis] += 2 * side - 1;
            const int64_t node = body_find(nodes, next);
            ends[side] = node < 0 ? walk.node : node;
        }
        const bool is_central = ends[0] != walk.node && ends[1] != walk.node;
        slope.at[axis] = (depth[ends[1]] - depth[ends[0]]) / (is_central ? 2.0 : 1.0);
    }
    return slope;
}

/* In spacings: about a third of the wall, whose thickness shows in the lengths of the runs. */
static double averaging_step(const body *nodes)
{
    const double run = (double)nodes->count / (double)nodes->run_count;
    const double for_memory = cbrt((double)grid_count(&nodes->grid) / (double)nodes->count * 8);
    return fmax(fmax(2, for_memory), body_is_box(nodes) ? 0 : run / 4);
}

myo_status fibre_rules_fill(const fibre_rules *rules, const body *nodes, const partition *part,
                            anatomy *self, myo_error *error)
{
    TRY(fibre_rules_prepare(rules, nodes->count, self, error));
    const double step = averaging_step(nodes);
    /* These add to the points of the lattice that the own nodes read. Its other pages stay unused.
     */
    const int64_t layers = (int64_t)ceil(2 * step);
    const team_range around = partition_around(nodes, part->own, layers);
    TRY(halo_fetch(part, partition_around(nodes, part->own, layers + 1), self->depth,
                   sizeof *self->depth, error));
    grid lattice = {0};
    for (int axis = 0; axis < 3; axis++)
        lattice.size[axis] = (int64_t)((double)nodes->grid.size[axis] / step) + 2;
    slope_average *averages = calloc((size_t)grid_count(&lattice), sizeof *averages);
    if (!averages)
        return FAIL_NO_MEMORY(error);
    FOR_NODES_IN (walk, nodes, around) {
        const triple slope = slope_at(nodes, self->depth, walk), unit = triple_unit(slope);
        const double steepness = triple_length(slope);
        const lattice_cell cell =
            lattice_cell_around(triple_times(1 / step, TRIPLE_OF(walk.place.at)));
        for (int i = 0; i < 8; i++) {
            slope_average *near = &averages[grid_index(&lattice, lattice_corner(cell.low, i))];
            direction_sum_add(&near->unsigned_sum, cell.weights[i] * steepness, unit);
            near->sum = triple_plus(near->sum, cell.weights[i], slope);
        }
    }
    const triple upward = landmarks_upward(self);
    FOR_NODES_IN (walk, nodes, part->own) {
        const lattice_cell cell =
            lattice_cell_around(triple_times(1 / step, TRIPLE_OF(walk.place.at)));
        slope_average here = {0};
        for (int i = 0; i < 8; i++) {
            const slope_average *near =
                &averages[grid_index(&lattice, lattice_corner(cell.low, i))];
            for (int row = 0; row < 3; row++)
                here.unsigned_sum.rows[row] = triple_plus(
                    here.unsigned_sum.rows[row], cell.weights[i], near->unsigned_sum.rows[row]);
            here.sum = triple_plus(here.sum, cell.weights[i], near->sum);
        }
        const triple normal = direction_sum_main(here.unsigned_sum);
        const triple rising =
            triple_plus(triple_unit(slope_at(nodes, self->depth, walk)),
                        1 / fmax(direction_sum_trace(&here.unsigned_sum), 1e-30), here.sum);
        fibre_rules_apply(rules, triple_times(triple_dot(normal, rising) < 0 ? -1 : 1, normal),
                          upward, walk.node, self);
    }
    free(averages);
    return MYO_OK;
}
