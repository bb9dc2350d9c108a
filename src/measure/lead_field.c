#include "measure/lead_field.h"

#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "lane/lane.h"

myo_status lead_field_start(lead_field *self, const coupling *links, const lead_point *points,
                            int count, myo_error *error)
{
    static lead_kernel *const kernels[ISA_COUNT] = {ISA_TABLE(lead_kernel)};
    const team_range own = links->own;
    *self = (lead_field){
        links,
        points,
        count,
        kernels[links->request.isa],
        {groups_of(own.begin, LEAD_BLOCK_NODES), groups_of(own.end, LEAD_BLOCK_NODES)}};
    self->sums = malloc(sizeof *self->sums * (size_t)(range_length(self->blocks) * count + 1));
    self->totals = malloc(sizeof *self->totals * ((size_t)count + 1));
    self->is_given = calloc((size_t)range_length(self->blocks) + 1, sizeof *self->is_given);
    if (!self->sums || !self->totals || !self->is_given)
        return FAIL_NO_MEMORY(error);
    const partition *part = links->request.part;
    if (!part || !part->ranks)
        return MYO_OK;
    const int64_t end = lesser(self->blocks.end * LEAD_BLOCK_NODES, part->count);
    self->lent_rates =
        partial_allocate(sizeof(double) * (size_t)part->count, sizeof(double) * (size_t)own.begin,
                         sizeof(double) * (size_t)end);
    if (!self->lent_rates)
        return FAIL_NO_MEMORY(error);
    const team_range wanted = {own.end, range_length(self->blocks) > 0 ? end : own.end};
    return halo_open(&self->around, part, wanted, error);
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
static grid_node fill_block(lead_block *block, const body *nodes, int64_t begin,
                            const double *rates)
{
    const int64_t end = lesser(begin + LEAD_BLOCK_NODES, nodes->count);
    const grid_node origin = body_place_of(nodes, begin);
    block->count = 0;
    for (int64_t index = body_run_of(nodes, begin); begin + block->count < end; index++) {
        const body_run run = body_run_within(nodes, index, begin, end);
        add_nodes(block, &nodes->grid, origin, run.start, (int)run.length, rates);
    }
    for (; block->count % LANE_GROUP; block->count++) {
        block->source[block->count] = 0;
        for (int axis = 0; axis < 3; axis++)
            block->place[axis][block->count] = 0;
    }
    return origin;
}

static myo_status lend_rates(const lead_field *self, int64_t turn, myo_error *error)
{
    const team_range own = self->links->own;
    const int64_t end = lesser(self->blocks.begin * LEAD_BLOCK_NODES, own.end);
    if (own.begin < end)
        coupling_rates(self->links, turn, own.begin, end, self->lent_rates + own.begin);
    return halo_fill(&self->around, self->lent_rates, sizeof(double), error);
}

void lead_field_place(const lead_field *self, lead_point point, grid_node origin, float place[3])
{
    const grid *box = &self->links->request.nodes->grid;
    for (int axis = 0; axis < 3; axis++)
        place[axis] =
            (float)((point.mm[axis] - grid_position_mm(box, origin.at[axis])) / box->spacing_mm);
}

grid_node lead_field_fill(const lead_field *self, int64_t turn, int64_t index, lead_block *block)
{
    const body *nodes = self->links->request.nodes;
    const int64_t begin = index * LEAD_BLOCK_NODES, own_end = self->links->own.end;
    const int64_t end = lesser(begin + LEAD_BLOCK_NODES, nodes->count);
    double rates[LEAD_BLOCK_NODES];
    coupling_rates(self->links, turn, begin, lesser(end, own_end), rates);
    for (int64_t node = own_end; self->lent_rates && node < end; node++)
        rates[node - begin] = self->lent_rates[node];
    return fill_block(block, nodes, begin, rates);
}

static void sum_block(const lead_field *self, int64_t turn, int64_t index, double *sums)
{
    lead_block block;
    const grid_node origin = lead_field_fill(self, turn, index, &block);
    for (int i = 0; i < self->count; i++) {
        float place[3];
        lead_field_place(self, self->points[i], origin, place);
        sums[i] = self->kernel(&block, place);
    }
}

grid_node lead_field_shape(const lead_field *self, int64_t index, lead_block *block)
{
    double ones[LEAD_BLOCK_NODES];
    for (int i = 0; i < LEAD_BLOCK_NODES; i++)
        ones[i] = 1;
    return fill_block(block, self->links->request.nodes, index * LEAD_BLOCK_NODES, ones);
}

void lead_field_describe(const lead_field *self, int64_t index, lead_block *block,
                         float (*places)[3])
{
    const grid_node origin = lead_field_shape(self, index, block);
    for (int i = 0; i < self->count; i++)
        lead_field_place(self, self->points[i], origin, places[i]);
}

static myo_status add_blocks(lead_field *self, double *integrals, myo_error *error)
{
    const double h_mm = self->links->request.nodes->grid.spacing_mm;
    memset(self->totals, 0, sizeof *self->totals * (size_t)self->count);
    for (int64_t index = 0; index < range_length(self->blocks); index++)
        for (int i = 0; i < self->count; i++)
            exact_sum_add(&self->totals[i], self->sums[index * self->count + i]);
    TRY(exact_sums_combine(self->around.ranks, self->totals, (size_t)self->count, error));
    for (int i = 0; i < self->count; i++)
        integrals[i] = exact_sum_value(&self->totals[i]) * h_mm * h_mm;
    return MYO_OK;
}

myo_status lead_field_integrate(lead_field *self, const team_member *member, int64_t turn,
                                double *integrals, myo_error *error)
{
    if (self->lent_rates) {
        if (member->rank == 0)
            (void)lend_rates(self, turn, NULL); /* the next collective call fails likewise */
        team_barrier(member);
    }
    const team_range mine = team_share(member, range_length(self->blocks));
    for (int64_t index = mine.begin; index < mine.end; index++)
        if (!self->is_given[index])
            sum_block(self, turn, self->blocks.begin + index, self->sums + index * self->count);
    team_barrier(member);
    return member->rank == 0 ? add_blocks(self, integrals, error) : MYO_OK;
}

void lead_field_free(lead_field *self)
{
    free(self->sums);
    free(self->totals);
    free(self->is_given);
    halo_close(&self->around);
    partial_free(self->lent_rates);
    *self = (lead_field){0};
}
