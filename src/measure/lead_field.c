#include "measure/lead_field.h"

#include <stdlib.h>

#include "base/bounds.h"
#include "lane/lane.h"

static int64_t block_count(const body *nodes)
{
    return groups_of(nodes->count, LEAD_BLOCK_NODES);
}

double lead_field_bytes(const body *nodes, int count)
{
    return (double)sizeof(double) * (double)block_count(nodes) * count;
}

myo_status lead_field_start(lead_field *self, const body *nodes, const lead_point *points,
                            int count, lane_isa isa, myo_error *error)
{
    static lead_kernel *const kernels[ISA_COUNT] = {ISA_TABLE(lead_kernel)};
    *self = (lead_field){nodes, points, count, kernels[isa],
                         malloc((size_t)lead_field_bytes(nodes, count))};
    return self->sums ? MYO_OK : FAIL_NO_MEMORY(error);
}

/* A node on a wall has half a voxel along that axis. A cable or a sheet is a whole voxel thick. */
static float voxel_share(const grid *box, int axis, int64_t at)
{
    const bool is_outer = box->size[axis] > 1 && (at == 0 || at == box->size[axis] - 1);
    return box->walls == WALLS_AT_NODES && is_outer ? 0.5f : 1;
}

/* Adds the nodes of a part of a run. */
static void add_nodes(lead_block *block, const grid *box, grid_node origin, grid_node start,
                      int length, const double *rates)
{
    const int first = block->count, last = first + length - 1;
    const float share = voxel_share(box, 1, start.at[1]) * voxel_share(box, 2, start.at[2]);
    float place[3];
    for (int axis = 0; axis < 3; axis++)
        place[axis] = (float)(start.at[axis] - origin.at[axis]);
    for (int i = first; i <= last; i++) {
        block->place[0][i] = place[0] + (float)(i - first);
        block->place[1][i] = place[1];
        block->place[2][i] = place[2];
        block->source[i] = share * (float)rates[i];
    }
    block->source[first] = share * voxel_share(box, 0, start.at[0]) * (float)rates[first];
    block->source[last] =
        share * voxel_share(box, 0, start.at[0] + length - 1) * (float)rates[last];
    block->count += length;
}

/* Returns the place of the block's first node. */
static grid_node fill_block(lead_block *block, const body *nodes, const coupling *links,
                            int64_t turn, int64_t begin)
{
    const int64_t end = lesser(begin + LEAD_BLOCK_NODES, nodes->count);
    const grid_node origin = body_place_of(nodes, begin);
    double rates[LEAD_BLOCK_NODES];
    coupling_rates(links, turn, begin, end, rates);
    block->count = 0;
    for (int64_t index = body_run_of(nodes, begin); begin + block->count < end; index++) {
        body_run run = body_run_at(nodes, index);
        const int64_t node = begin + block->count;
        run.start.at[0] += node - run.first;
        add_nodes(block, &nodes->grid, origin, run.start,
                  (int)(lesser(run.first + run.length, end) - node), rates);
    }
    for (; block->count % LANE_GROUP; block->count++) {
        block->source[block->count] = 0;
        for (int axis = 0; axis < 3; axis++)
            block->place[axis][block->count] = 0;
    }
    return origin;
}

void lead_field_integrate(lead_field *self, const team_member *member, const coupling *links,
                          int64_t turn, double *integrals)
{
    const grid *box = &self->nodes->grid;
    const int64_t blocks = block_count(self->nodes);
    const team_range mine = team_share(member, blocks);
    for (int64_t index = mine.begin; index < mine.end; index++) {
        lead_block block;
        const grid_node origin =
            fill_block(&block, self->nodes, links, turn, index * LEAD_BLOCK_NODES);
        for (int i = 0; i < self->count; i++) {
            float place[3];
            for (int axis = 0; axis < 3; axis++)
                place[axis] =
                    (float)((self->points[i].mm[axis] - grid_position_mm(box, origin.at[axis])) /
                            box->spacing_mm);
            self->sums[index * self->count + i] = self->kernel(&block, place);
        }
    }
    team_barrier(member);
    for (int i = 0; member->rank == 0 && i < self->count; i++) {
        double total = 0;
        for (int64_t index = 0; index < blocks; index++)
            total += self->sums[index * self->count + i];
        integrals[i] = total * box->spacing_mm * box->spacing_mm;
    }
}

void lead_field_free(lead_field *self)
{
    free(self->sums);
    *self = (lead_field){0};
}
