/* From the media of the cells to the coefficients of the edges. */
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/hash.h"
#include "base/pages.h"
#include "fdtd/fields.h"

/* One of the four around an edge. It may be outside the box. */
static void edge_cell(const int64_t node[3], int axis, int corner, int64_t cell[3])
{
    cell[axis] = node[axis];
    cell[(axis + 1) % 3] = node[(axis + 1) % 3] - corner % 2;
    cell[(axis + 2) % 3] = node[(axis + 2) % 3] - corner / 2;
}

/* `planes` has the media of the cells below and above the node, or is NULL. */
static edge_medium mean_around(const fdtd_plan *plan, const int64_t node[3], int axis,
                               uint8_t *const *planes)
{
    const int64_t *size = plan->box.size;
    edge_medium sum = {0};
    int count = 0;
    for (int corner = 0; corner < 4; corner++) {
        int64_t cell[3];
        bool is_inside = true;
        edge_cell(node, axis, corner, cell);
        for (int i = 0; i < 3; i++) {
            const bool is_within = cell[i] >= 0 && cell[i] < size[i];
            is_inside &= is_within;
            sum.is_metal |= !is_within && plan->walls[i] != WALL_MAGNETIC;
        }
        if (!is_inside)
            continue;
        const uint8_t found = planes ? planes[cell[2] == node[2]][cell[1] * size[0] + cell[0]]
                                     : objects_at(&plan->objects, cell);
        sum.permittivity += plan->media.list[found].permittivity;
        sum.S_per_m += plan->media.list[found].S_per_m;
        sum.is_metal |= found == MEDIUM_METAL;
        count++;
    }
    return count > 0 ? (edge_medium){sum.permittivity / count, sum.S_per_m / count, sum.is_metal}
                     : (edge_medium){1, 0, true};
}

edge_medium edge_medium_of(const fdtd_plan *plan, const int64_t node[3], int axis)
{
    return mean_around(plan, node, axis, NULL);
}

typedef struct {
    yee_fields *fields;
    uint8_t *planes[2];
    text blocks;
    uint32_t *table; /* by hash: a block's number and 1, or 0 */
    size_t table_size;
} block_maker;

static bool has_port(const edge_source *source, const int64_t node[3])
{
    return source->ohms > 0 && source->node[1] == node[1] && source->node[2] == node[2];
}

static void fill_block(const block_maker *self, const int64_t first[3], void *block)
{
    const fdtd_plan *plan = self->fields->plan;
    for (int axis = 0; axis < 3; axis++) {
        double port_S_per_m[YEE_GROUP] = {0};
        for (const edge_source *each = plan->sources; each < plan->sources + plan->source_count;
             each++)
            if (has_port(each, first) && each->axis == axis &&
                each->node[0] / YEE_GROUP == first[0] / YEE_GROUP)
                port_S_per_m[each->node[0] % YEE_GROUP] += plan->box.side_m[axis] *
                                                           plan->box.side_m[axis] /
                                                           (each->ohms * box_cell_m3(&plan->box));
        for (int64_t lane = 0; lane < YEE_GROUP; lane++) {
            const edge_medium edge = mean_around(
                plan, (const int64_t[]){first[0] + lane, first[1], first[2]}, axis, self->planes);
            const double gain = plan->dt_s / (EPSILON_0 * edge.permittivity),
                         loss = (edge.S_per_m + port_S_per_m[lane]) * gain / 2;
            real_set(self->fields, block, (int64_t)axis * YEE_GROUP + lane,
                     edge.is_metal ? 0 : (1 - loss) / (1 + loss));
            real_set(self->fields, block, YEE_BLOCK / 2 + (int64_t)axis * YEE_GROUP + lane,
                     edge.is_metal ? 0 : gain / (1 + loss));
        }
    }
}

/* That which has the block, or the empty one for it. */
static uint32_t *entry_of(const block_maker *self, const char *block)
{
    const size_t bytes = YEE_BLOCK * self->fields->real_bytes;
    uint64_t hash = 0;
    for (size_t i = 0; i < bytes; i += sizeof hash) {
        uint64_t word;
        memcpy(&word, block + i, sizeof word);
        hash = hash_mix(hash ^ word);
    }
    for (;; hash++) {
        uint32_t *entry = &self->table[hash & (self->table_size - 1)];
        if (!*entry || memcmp(self->blocks.bytes + (*entry - 1) * bytes, block, bytes) == 0)
            return entry;
    }
}

static myo_status keep_block(block_maker *self, const char *block, uint32_t *number,
                             myo_error *error)
{
    const size_t bytes = YEE_BLOCK * self->fields->real_bytes, count = self->blocks.length / bytes;
    if (2 * count >= self->table_size) {
        free(self->table);
        self->table_size = count > 0 ? 2 * self->table_size : 64;
        if (count > INT32_MAX || !(self->table = calloc(self->table_size, sizeof *self->table)))
            return FAIL_NO_MEMORY(error);
        for (size_t i = 0; i < count; i++)
            *entry_of(self, self->blocks.bytes + i * bytes) = (uint32_t)i + 1;
    }
    uint32_t *entry = entry_of(self, block);
    if (!*entry) {
        text_add_bytes(&self->blocks, block, bytes);
        *entry = (uint32_t)count + 1;
    }
    *number = *entry - 1;
    return text_status(&self->blocks, error);
}

/* Whether a group has the same surroundings as that of the row before, as most have. */
static bool repeats(const block_maker *self, const int64_t first[3])
{
    const fdtd_plan *plan = self->fields->plan;
    const int64_t *size = plan->box.size;
    const team_range columns =
        range_overlap((team_range){0, size[0]}, (team_range){first[0] - 1, first[0] + YEE_GROUP});
    bool is_same = first[1] > 1 && first[1] < size[1];
    for (int i = 0; is_same && range_length(columns) > 0 && i < 4; i++) {
        const uint8_t *row = self->planes[i % 2] + (first[1] - i / 2) * size[0] + columns.begin;
        is_same = memcmp(row, row - size[0], (size_t)range_length(columns)) == 0;
    }
    for (const edge_source *each = plan->sources;
         is_same && each < plan->sources + plan->source_count; each++)
        is_same =
            !has_port(each, first) && !has_port(each, (const int64_t[]){0, first[1] - 1, first[2]});
    return is_same;
}

static myo_status number_groups(block_maker *self, myo_error *error)
{
    const yee_fields *fields = self->fields;
    const int64_t groups = fields->layout.pitch / YEE_GROUP;
    uint32_t *number = fields->block_numbers;
    objects_fill_plane(&fields->plan->objects, fields->held.begin - 1, self->planes[1]);
    for (int64_t plane = fields->held.begin; plane < fields->held.end; plane++) {
        uint8_t *spare = self->planes[0];
        self->planes[0] = self->planes[1];
        objects_fill_plane(&fields->plan->objects, plane, self->planes[1] = spare);
        for (int64_t i = 0; i < groups * fields->layout.rows; i++, number++) {
            const int64_t first[3] = {i % groups * YEE_GROUP, i / groups, plane};
            if (repeats(self, first)) {
                *number = number[-groups];
                continue;
            }
            union {
                float floats[YEE_BLOCK];
                double doubles[YEE_BLOCK];
            } block = {{0}};
            fill_block(self, first, &block);
            TRY(keep_block(self, (const char *)&block, number, error));
        }
    }
    return MYO_OK;
}

myo_status fields_make_blocks(yee_fields *self, myo_error *error)
{
    const size_t plane_cells = (size_t)(self->plan->box.size[0] * self->plan->box.size[1]);
    uint8_t *planes = calloc(2, plane_cells);
    self->block_numbers = calloc((size_t)fields_group_count(self), sizeof *self->block_numbers);
    block_maker maker = {self, {planes, planes ? planes + plane_cells : NULL}};
    myo_status status =
        planes && self->block_numbers ? number_groups(&maker, error) : FAIL_NO_MEMORY(error);
    if (status == MYO_OK && (self->blocks = pages_allocate(maker.blocks.length)))
        memcpy(self->blocks, text_string(&maker.blocks), maker.blocks.length);
    else if (status == MYO_OK)
        status = FAIL_NO_MEMORY(error);
    self->block_count = (int64_t)(maker.blocks.length / (YEE_BLOCK * self->real_bytes));
    text_free(&maker.blocks);
    free(maker.table);
    free(planes);
    return status;
}
