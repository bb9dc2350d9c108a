/* A slab's part of the ECG. The host sums the blocks that its ends cut through. */
#include <stdlib.h>
#include <string.h>

#include "base/pages.h"
#include "tissue/slab.h"

static lead_field *field_of(const slab *self)
{
    return ecg_lead_field(self->run->plan.ecg);
}

static int64_t first_block(const slab *self)
{
    return groups_of(self->nodes.begin, LEAD_BLOCK_NODES);
}

static int64_t end_block(const slab *self)
{
    return self->nodes.end == self->run->plan.tissue.body.count
               ? groups_of(self->nodes.end, LEAD_BLOCK_NODES)
               : self->nodes.end / LEAD_BLOCK_NODES;
}

static void mark_blocks(const slab *self, bool are_given)
{
    for (int64_t block = self->leads.blocks.begin; block < self->leads.blocks.end; block++)
        field_of(self)->is_given[block - field_of(self)->blocks.begin] = are_given;
}

static size_t sum_count(const slab *self)
{
    return (size_t)(range_length(self->leads.blocks) * field_of(self)->count);
}

static myo_status send_blocks(slab *self, lead_block *shapes, float (*points)[3], myo_error *error)
{
    slab_leads *leads = &self->leads;
    const size_t bytes = sizeof *shapes * (size_t)range_length(leads->blocks);
    memset(shapes, 0, bytes);
    for (int64_t i = 0; i < range_length(leads->blocks); i++)
        lead_field_describe(field_of(self), leads->blocks.begin + i, &shapes[i],
                            points + i * field_of(self)->count);
    TRY(device_allocate_copy(self->device, shapes, bytes, &leads->shapes, error));
    TRY(device_allocate_copy(self->device, points, sizeof *points * sum_count(self), &leads->points,
                             error));
    return device_allocate(self->device, sizeof(double) * sum_count(self), &leads->sums, error);
}

myo_status slab_leads_open(slab *self, device_program *program, myo_error *error)
{
    if (!field_of(self) || first_block(self) >= end_block(self))
        return MYO_OK;
    self->leads.blocks = (team_range){first_block(self), end_block(self)};
    mark_blocks(self, true);
    TRY(device_find_kernel(program, "sum_leads", DEVICE_OTHER, &self->leads.sum, error));
    lead_block *shapes = pages_allocate(sizeof *shapes * (size_t)range_length(self->leads.blocks));
    float(*points)[3] = calloc(sum_count(self) + 1, sizeof *points);
    const myo_status status =
        shapes && points ? send_blocks(self, shapes, points, error) : FAIL_NO_MEMORY(error);
    free(shapes);
    free(points);
    return status;
}

void slab_leads_close(const slab *self)
{
    mark_blocks(self, false);
    device_free(self->device, self->leads.shapes);
    device_free(self->device, self->leads.points);
    device_free(self->device, self->leads.sums);
}

void slab_leads_give_field(const slab *self, int64_t turn)
{
    const int64_t reach = self->run->plan.coupling.reach;
    if (ecg_has_map(self->run->plan.ecg)) {
        slab_download_field(self, turn, self->nodes);
        (void)device_wait(self->device, DEVICE_MAIN, NULL);
        return;
    }
    if (self->nodes.begin > 0)
        slab_download_field(
            self, turn,
            range_overlap(self->nodes,
                          (team_range){0, first_block(self) * LEAD_BLOCK_NODES + reach}));
    if (self->nodes.end < self->run->plan.tissue.body.count)
        slab_download_field(
            self, turn,
            range_overlap(self->nodes,
                          (team_range){end_block(self) * LEAD_BLOCK_NODES - reach, INT64_MAX}));
    (void)device_wait(self->device, DEVICE_MAIN, NULL);
}

void slab_leads_sum(const slab *self, int64_t turn)
{
    const slab_leads *leads = &self->leads;
    lead_field *field = field_of(self);
    if (leads->sum) {
        const int32_t begin = slab_place(self, leads->blocks.begin * LEAD_BLOCK_NODES),
                      end = slab_place(self, self->nodes.end), points = field->count;
        const device_grid blocks = {{(size_t)range_length(leads->blocks)}, {SLAB_GROUP_SIZE}};
        DEVICE_LAUNCH(self->device, DEVICE_MAIN, leads->sum, blocks, STENCIL_ARGUMENTS(self, turn),
                      DEVICE_VALUE(begin), DEVICE_VALUE(end), DEVICE_VALUE(points),
                      DEVICE_BUFFER(leads->shapes), DEVICE_BUFFER(leads->points),
                      DEVICE_BUFFER(leads->sums));
        device_download(self->device, DEVICE_MAIN,
                        field->sums + (leads->blocks.begin - field->blocks.begin) * points,
                        leads->sums, 0, sizeof(double) * sum_count(self));
    }
    (void)device_wait_all(self->device, NULL);
}
