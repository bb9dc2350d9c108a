#include "measure/lead_map.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/pages.h"
#include "dense/gemm.h"

/* The weights of so many points stay in the second cache. */
enum { POINTS_AT_ONCE = 72 };

/* Blocks are added as integers, which have no order. base/exact_sum.h would be 23 times as large.
 */
typedef struct fixed_sum {
    int64_t whole, fraction, not_finite;
} fixed_sum;

/* The limit of a term, and the inverse of the fraction's unit. They leave room for 2^23 blocks. */
static const float fixed_scale = 0x1p40f;

static void fixed_add(fixed_sum *sum, float term)
{
    if (!(fabsf(term) < fixed_scale)) {
        sum->not_finite++;
        return;
    }
    const int64_t whole = (int64_t)term;
    sum->whole += whole;
    sum->fraction += (int64_t)((term - (float)whole) * fixed_scale);
}

static double fixed_value(fixed_sum sum)
{
    return sum.not_finite ? NAN : (double)sum.whole + (double)sum.fraction / fixed_scale;
}

/* A thread's weights, their product with the sources, and the product's own room. */
static size_t room_floats(void)
{
    return (size_t)POINTS_AT_ONCE * (LEAD_BLOCK_NODES + LEAD_MAP_FRAMES) +
           gemm_room_floats(POINTS_AT_ONCE, LEAD_MAP_FRAMES);
}

double lead_map_bytes(int count, int threads)
{
    const double entries = (double)count * LEAD_MAP_FRAMES;
    return threads * (sizeof(float) * (double)room_floats() + sizeof(fixed_sum) * entries) +
           sizeof(double) * entries;
}

myo_status lead_map_start(lead_map *self, const lead_field *field, const lead_point *points,
                          int count, int threads, myo_error *error)
{
    const size_t entries = (size_t)count * LEAD_MAP_FRAMES;
    const size_t nodes = (size_t)greater(range_length(field->blocks), 1) * LEAD_BLOCK_NODES;
    *self = (lead_map){field,
                       points,
                       count,
                       threads,
                       pages_allocate(sizeof(float) * LEAD_MAP_FRAMES * nodes),
                       pages_allocate(sizeof(float) * room_floats() * (size_t)threads),
                       malloc(sizeof(fixed_sum) * entries * (size_t)threads),
                       malloc(sizeof(double) * entries)};
    return self->sources && self->rooms && self->sums && self->integrals ? MYO_OK
                                                                         : FAIL_NO_MEMORY(error);
}

static float *sources_of(const lead_map *self, int64_t index, int frame)
{
    return self->sources + (index * LEAD_MAP_FRAMES + frame) * LEAD_BLOCK_NODES;
}

void lead_map_hold(lead_map *self, const team_member *member, int64_t turn, int frame)
{
    const team_range blocks = self->field->blocks, mine = team_share(member, range_length(blocks));
    for (int64_t index = mine.begin; index < mine.end; index++) {
        lead_block block;
        (void)lead_field_fill(self->field, turn, blocks.begin + index, &block);
        memcpy(sources_of(self, index, frame), block.source, sizeof(float) * (size_t)block.count);
    }
}

static void add_block(const lead_map *self, int64_t index, int frames, float *room, fixed_sum *sums)
{
    static lead_weigher *const weighers[ISA_COUNT] = {ISA_TABLE(lead_weigher)};
    const lead_field *field = self->field;
    const lane_isa isa = field->links->request.isa;
    float *const weights = room, *const terms = weights + (size_t)POINTS_AT_ONCE * LEAD_BLOCK_NODES;
    lead_block block;
    const grid_node origin = lead_field_shape(field, field->blocks.begin + index, &block);
    for (int64_t first = 0; first < self->count; first += POINTS_AT_ONCE) {
        const int64_t count = lesser(POINTS_AT_ONCE, self->count - first);
        for (int64_t i = 0; i < count; i++) {
            float place[3];
            lead_field_place(field, self->points[first + i], origin, place);
            weighers[isa](&block, place, weights + i * LEAD_BLOCK_NODES);
        }
        const gemm_product product = {.m = count,
                                      .n = frames,
                                      .k = block.count,
                                      .alpha = 1,
                                      .a = {weights, LEAD_BLOCK_NODES, 1},
                                      .b = {sources_of(self, index, 0), 1, LEAD_BLOCK_NODES},
                                      .c = terms,
                                      .c_row_step = frames};
        gemm_multiply_alone(&product, isa, terms + (size_t)POINTS_AT_ONCE * LEAD_MAP_FRAMES);
        for (int64_t i = 0; i < count * frames; i++)
            fixed_add(&sums[first * frames + i], terms[i]);
    }
}

static myo_status add_threads(lead_map *self, int threads, int frames, myo_error *error)
{
    const int64_t entries = (int64_t)self->count * frames;
    fixed_sum *sums = self->sums;
    for (int thread = 1; thread < threads; thread++)
        for (int64_t i = 0; i < entries; i++) {
            const fixed_sum *other = &sums[thread * entries + i];
            sums[i].whole += other->whole;
            sums[i].fraction += other->fraction;
            sums[i].not_finite += other->not_finite;
        }
    TRY(ranks_combine_integers(self->field->around.ranks, RANKS_SUM, (int64_t *)sums,
                               (size_t)entries * sizeof *sums / sizeof(int64_t), error));
    const double h_mm = self->field->links->request.nodes->grid.spacing_mm;
    for (int64_t i = 0; i < entries; i++)
        self->integrals[i % frames * self->count + i / frames] = fixed_value(sums[i]) * h_mm * h_mm;
    return MYO_OK;
}

myo_status lead_map_integrate(lead_map *self, const team_member *member, int frames,
                              myo_error *error)
{
    const team_member worker = {NULL, member->rank, (int)lesser(member->size, self->threads)};
    if (worker.rank < worker.size) {
        const size_t entries = (size_t)self->count * (size_t)frames, rank = (size_t)worker.rank;
        fixed_sum *sums = memset(self->sums + rank * entries, 0, sizeof *sums * entries);
        const team_range mine = team_share(&worker, range_length(self->field->blocks));
        for (int64_t index = mine.begin; index < mine.end; index++)
            add_block(self, index, frames, self->rooms + rank * room_floats(), sums);
    }
    team_barrier(member);
    return member->rank == 0 ? add_threads(self, worker.size, frames, error) : MYO_OK;
}

void lead_map_free(lead_map *self)
{
    free(self->sources);
    free(self->rooms);
    free(self->sums);
    free(self->integrals);
    *self = (lead_map){0};
}
