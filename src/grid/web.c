#include "grid/web.h"

#include <math.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "grid/halo.h"
#include "lane/lane.h"

/* A packed link is at most MOST_QUANTA before it is rounded, and a neighbour's quantum at most
 * MOST_CONTRAST times a node's own. Together they fit in 15 bits. */
enum { MOST_QUANTA = 32000, MOST_CONTRAST = 512, HALF_WORD = 1 << 16 };

typedef struct {
    web *out;
    const partition *part;
    int64_t strand_room;
    bool has_failed;

    /* For packing. A node's quantum is the coarsest one over a power of two. */
    float *strongest; /* link of each node, and then its quantum over the coarsest */
    double strongest_of_all;
} weaver;

size_t web_group_bytes(const web *self)
{
    return web_real_bytes(self) * LANE_GROUP *
           (size_t)web_group_rows(self->directions, self->is_packed);
}

static void *slot_of(const web *self, int64_t node, int row)
{
    return (char *)self->groups + web_group_bytes(self) * (size_t)(node / LANE_GROUP) +
           web_real_bytes(self) * (size_t)((int64_t)row * LANE_GROUP + node % LANE_GROUP);
}

static void put_real(const web *self, int64_t node, int row, double value)
{
    if (self->is_double)
        *(double *)slot_of(self, node, row) = value;
    else
        *(float *)slot_of(self, node, row) = (float)value;
}

static void note_strongest(void *context, const node_links *at)
{
    weaver *job = context;
    double strongest = 0;
    for (int k = 0; k < 2 * LINK_DIRECTIONS; k++)
        strongest = fabs(at->conductance[k]) > strongest ? fabs(at->conductance[k]) : strongest;
    job->strongest[at->node] = (float)strongest;
    job->strongest_of_all = fmax(job->strongest_of_all, strongest);
}

/* Returns false if some nodes conduct too little beside others for their links to be packed. */
static bool choose_quanta(weaver *job)
{
    const team_range nodes = job->out->own;
    for (float *own = job->strongest + nodes.begin; own < job->strongest + nodes.end; own++) {
        float share = 1;
        while (*own > 0 && *own <= job->strongest_of_all * share / 2) {
            share /= 2;
            if (share * MOST_CONTRAST < 1)
                return false;
        }
        *own = share;
    }
    return true;
}

/* Both ends of a link get the same value, a multiple of the coarser of their quanta. It is rounded
 * up, as to add to a link can only add to dissipation. */
static void pack_links(const weaver *job, node_links *at)
{
    const double coarsest = job->strongest_of_all > 0 ? job->strongest_of_all / MOST_QUANTA : 1;
    const double own = job->strongest[at->node];
    int32_t quanta[2 * LINK_DIRECTIONS] = {0};
    for (int k = 0; k < 2 * LINK_DIRECTIONS; k++) {
        if (at->conductance[k] == 0)
            continue;
        const double other = job->strongest[at->other[k]];
        const double share = other > own ? other : own;
        const double rounded = ceil(at->conductance[k] / (coarsest * share) - 1e-6) * share;
        quanta[k] = (int32_t)(rounded / own);
        at->conductance[k] = rounded * coarsest;
    }
    put_real(job->out, at->node, 0, coarsest * own / HALF_WORD / at->volume);
    for (int k = 0; k < 2 * LINK_DIRECTIONS; k += 2)
        *(uint32_t *)slot_of(job->out, at->node, 1 + k / 2) =
            (uint32_t)quanta[k] << 16 | (uint16_t)quanta[k + 1];
}

static void begin_strand(weaver *job, int64_t node)
{
    web *out = job->out;
    if (out->strand_count == job->strand_room) {
        web_strand *grown =
            realloc(out->strands, sizeof *grown * (size_t)(2 * job->strand_room + 64));
        job->has_failed |= !grown;
        if (!grown)
            return;
        job->strand_room = 2 * job->strand_room + 64;
        out->strands = grown;
    }
    out->strands[out->strand_count++] = (web_strand){node};
}

/* A distance of 0 is one that no node of the strand needs. */
static void join_strand(weaver *job, const node_links *at)
{
    web *out = job->out;
    web_strand needs = {at->node};
    const int32_t *settled = out->strands[out->strand_count - 1].distances;
    bool agrees = true;
    for (int k = 0; k < 2 * (out->directions - 1); k++) {
        const int64_t distance = at->conductance[k + 2] == 0 ? 0 : at->other[k + 2] - at->node;
        out->reach = greater(out->reach, distance);
        needs.distances[k] = (int32_t)distance;
        agrees &= settled[k] == 0 || distance == 0 || settled[k] == distance;
    }
    if (!agrees)
        begin_strand(job, at->node);
    for (int k = 0; k < COUNT_OF(needs.distances); k++)
        out->strands[out->strand_count - 1].distances[k] |= needs.distances[k];
}

static void add_node(void *context, const node_links *exact)
{
    weaver *job = context;
    web *out = job->out;
    node_links at = *exact;
    if (out->is_packed) {
        pack_links(job, &at);
    } else {
        put_real(out, at.node, 0, 1 / at.volume);
        for (int k = 0; k < 2 * out->directions; k++)
            put_real(out, at.node, 1 + k, at.conductance[k]);
    }
    double circle = 0; /* Gershgorin's: its centre and its radius */
    for (int k = 0; k < 2 * out->directions; k++)
        circle += at.conductance[k] + fabs(at.conductance[k]);
    out->fastest_decay_mm2_per_ms = fmax(out->fastest_decay_mm2_per_ms, circle / at.volume);
    join_strand(job, &at);
}

static myo_status try_packing(weaver *job, const link_table *table, myo_error *error)
{
    const partition *part = job->part;
    job->strongest = partition_allocate(part, sizeof *job->strongest);
    if (!job->strongest)
        return FAIL_NO_MEMORY(error);
    link_table_walk(table, note_strongest, job);
    TRY(ranks_combine_reals(part->ranks, RANKS_GREATEST, &job->strongest_of_all, 1, error));
    bool is_too_varied = !choose_quanta(job);
    TRY(ranks_any(part->ranks, &is_too_varied, error));
    job->out->is_packed = !is_too_varied;
    return halo_fetch(part, part->held, job->strongest, sizeof *job->strongest, error);
}

static bool allocate_groups(web *self, int64_t count, int threads)
{
    const size_t size = web_group_bytes(self);
    const team_range own = {self->own.begin / LANE_GROUP, groups_of(self->own.end, LANE_GROUP)};
    self->groups = partial_allocate(size * (size_t)groups_of(count, LANE_GROUP),
                                    size * (size_t)own.begin, size * (size_t)own.end);
    if (self->groups)
        partition_spread_out(own, self->groups, size, threads);
    return self->groups;
}

static myo_status weave(weaver *job, const link_table *table, int threads, myo_error *error)
{
    web *out = job->out;
    myo_ranks *ranks = job->part->ranks;
    out->directions = table->directions;
    if (out->directions == LINK_DIRECTIONS && !out->is_double)
        TRY(try_packing(job, table, error));
    begin_strand(job, out->own.begin / LANE_GROUP * LANE_GROUP);
    if (!allocate_groups(out, job->part->count, threads) || job->has_failed)
        return FAIL_NO_MEMORY(error);
    link_table_walk(table, add_node, job);
    begin_strand(job, out->own.end);
    out->strand_count--;
    TRY(ranks_combine_integers(ranks, RANKS_GREATEST, &out->reach, 1, error));
    TRY(ranks_combine_reals(ranks, RANKS_GREATEST, &out->fastest_decay_mm2_per_ms, 1, error));
    return job->has_failed || out->reach > INT32_MAX ? FAIL_NO_MEMORY(error) : MYO_OK;
}

myo_status web_build(const web_request *request, web *out, myo_error *error)
{
    *out = (web){request->part->own, .is_double = request->is_double, .reach = 1};
    weaver job = {out, request->part};
    link_table table;
    myo_status status =
        link_table_build(request->nodes, request->part, request->tensors, &table, error);
    if (status == MYO_OK)
        status = weave(&job, &table, request->threads, error);
    partial_free(job.strongest);
    link_table_free(&table);
    return status;
}

double web_bytes_at_most(const grid *box, team_range own, bool is_double)
{
    const int directions = box->size[2] > 1 ? LINK_DIRECTIONS : FLAT_LINK_DIRECTIONS;
    return web_bytes(&(web){own, directions, is_double}) +
           (double)range_length(own) * link_table_node_bytes(directions);
}

double web_bytes(const web *self)
{
    return (double)range_length(self->own) * (double)web_group_bytes(self) / LANE_GROUP +
           (double)self->strand_count * sizeof(web_strand);
}

const web_strand *web_strand_of(const web *self, int64_t node)
{
    int64_t low = 0, high = self->strand_count - 1;
    while (low < high) {
        const int64_t middle = (low + high + 1) / 2;
        if (self->strands[middle].first <= node)
            low = middle;
        else
            high = middle - 1;
    }
    return &self->strands[low];
}

void web_free(web *self)
{
    partial_free(self->groups);
    free(self->strands);
    *self = (web){0};
}
