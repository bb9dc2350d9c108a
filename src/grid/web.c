#include "grid/web.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/pages.h"
#include "lane/lane.h"

/* A packed link is at most MOST_QUANTA before it is rounded, and a neighbour's quantum at most
 * MOST_CONTRAST times a node's own. Together they fit in 15 bits. */
enum { MOST_QUANTA = 32000, MOST_CONTRAST = 512, HALF_WORD = 1 << 16 };

typedef struct {
    web *out;
    int64_t strand_room;
    bool has_failed;

    /* For packing. A node's quantum is the coarsest one over a power of two. */
    float *strongest; /* link of each node, and then its quantum over the coarsest */
    double strongest_of_all;
} weaver;

static size_t group_bytes(const web *self)
{
    return web_real_bytes(self) * LANE_GROUP *
           (size_t)web_group_rows(self->directions, self->is_packed);
}

static void *slot_of(const web *self, int64_t node, int row)
{
    return (char *)self->groups + group_bytes(self) * (size_t)(node / LANE_GROUP) +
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
    for (float *own = job->strongest; own < job->strongest + job->out->count; own++) {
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

static myo_status weave(weaver *job, const link_table *table, myo_error *error)
{
    web *out = job->out;
    out->directions = table->directions;
    if (out->directions == LINK_DIRECTIONS && !out->is_double) {
        job->strongest = calloc((size_t)out->count, sizeof *job->strongest);
        if (!job->strongest)
            return FAIL_NO_MEMORY(error);
        link_table_walk(table, note_strongest, job);
        out->is_packed = choose_quanta(job);
    }
    const size_t bytes = group_bytes(out) * (size_t)groups_of(out->count, LANE_GROUP);
    out->groups = pages_allocate(bytes);
    begin_strand(job, 0);
    if (!out->groups || job->has_failed)
        return FAIL_NO_MEMORY(error);
    memset(out->groups, 0, bytes);
    link_table_walk(table, add_node, job);
    begin_strand(job, out->count);
    out->strand_count--;
    return job->has_failed || out->reach > INT32_MAX ? FAIL_NO_MEMORY(error) : MYO_OK;
}

myo_status web_build(const body *nodes, tensor_field tensors, bool is_double, web *out,
                     myo_error *error)
{
    *out = (web){nodes->count, .is_double = is_double, .reach = 1};
    weaver job = {out};
    link_table table;
    myo_status status = link_table_build(nodes, tensors, &table, error);
    if (status == MYO_OK)
        status = weave(&job, &table, error);
    free(job.strongest);
    link_table_free(&table);
    return status;
}

double web_bytes_at_most(const body *nodes, bool is_double)
{
    const int directions = nodes->grid.size[2] > 1 ? LINK_DIRECTIONS : FLAT_LINK_DIRECTIONS;
    return web_bytes(&(web){nodes->count, directions, is_double}) +
           (double)nodes->count * link_table_node_bytes(directions);
}

double web_bytes(const web *self)
{
    return (double)self->count * (double)group_bytes(self) / LANE_GROUP +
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
    free(self->groups);
    free(self->strands);
    *self = (web){0};
}
