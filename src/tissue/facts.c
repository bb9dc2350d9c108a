#include "tissue/facts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "grid/vector.h"
#include "tissue/portrait.h"

enum { MOST_ASKED = 1 << 15 };

/* Where the depth grows; without one, away from the long axis. */
static void find_outward(const geometry *tissue, int64_t node, double outward[3])
{
    const anatomy *parts = &tissue->anatomy;
    const grid_node place = body_place_of(&tissue->body, node);
    for (int axis = 0; axis < 3; axis++) {
        outward[axis] = parts->depth ? 0
                                     : grid_position_mm(&tissue->body.grid, place.at[axis]) -
                                           parts->base_mm[axis];
        int sides = 0;
        for (int way = -1; parts->depth && way <= 1; way += 2) {
            grid_node beside = place;
            beside.at[axis] += way;
            const int64_t other = body_find(&tissue->body, beside);
            sides += other >= 0;
            outward[axis] +=
                other < 0 ? 0 : way * (double)(parts->depth[other] - parts->depth[node]);
        }
        outward[axis] /= sides == 2 ? 2 : 1;
    }
    double up[3];
    portrait_long_axis(tissue, up);
    const double rise = parts->depth ? 0 : vector_dot(outward, up);
    for (int axis = 0; axis < 3; axis++)
        outward[axis] -= rise * up[axis];
}

/* In the plane of the wall, from the way round the heart; positive in a right-handed helix. */
static float helix_degrees(const geometry *tissue, int64_t node)
{
    const float *given = tissue->anatomy.fibres[node];
    const double fibre[3] = {given[0], given[1], given[2]};
    double up[3], outward[3], around[3], upward[3];
    portrait_long_axis(tissue, up);
    find_outward(tissue, node, outward);
    vector_cross(up, outward, around);
    vector_cross(outward, around, upward);
    const double rise = vector_dot(fibre, upward) / sqrt(vector_dot(outward, outward));
    return (float)(atan(rise / vector_dot(fibre, around)) * 180 / M_PI);
}

static int last_region(const geometry *tissue, int64_t node)
{
    int index = tissue->region_count - 1;
    while (index >= 0 && !geometry_region_holds(tissue, index, node))
        index--;
    return index;
}

static float fact_at(const node_facts *self, node_fact fact, int64_t node)
{
    switch (fact) {
    case FACT_MATTER:
        return self->tissue->matter ? (float)self->tissue->matter[node] : MATTER_MUSCLE;
    case FACT_LAST_REGION:
        return (float)(1 + last_region(self->tissue, node));
    case FACT_HELIX_DEGREES:
        return helix_degrees(self->tissue, node);
    case FACT_ACTIVATION_MS:
        return (float)self->activation_ms[node];
    case FACT_REPOLARISATION_MS:
        return (float)(self->activation_ms[node] + self->APD_ms[node]);
    case FACT_APD_MS:
        return self->APD_ms[node];
    }
    return NAN;
}

/* One with no nodes ends the enquiry. */
typedef struct {
    node_fact fact;
    int count;
} question;

typedef struct {
    int64_t nodes[MOST_ASKED];
    union {
        float values[MOST_ASKED];
        int64_t words[MOST_ASKED / 2];
    };
} sheet;

/* Collective. A value has bits only on its node's rank, so the sums of the words have them all. */
static myo_status take_question(const node_facts *self, question *asked, sheet *form,
                                myo_error *error)
{
    const partition *part = &self->tissue->part;
    TRY(ranks_broadcast(part->ranks, 0, asked, sizeof *asked, error));
    TRY(ranks_broadcast(part->ranks, 0, form->nodes, sizeof *form->nodes * (size_t)asked->count,
                        error));
    const int words = (asked->count + 1) / 2;
    memset(form->words, 0, sizeof *form->words * (size_t)words);
    for (int i = 0; i < asked->count; i++)
        if (partition_owns(part, form->nodes[i]))
            form->values[i] = fact_at(self, asked->fact, form->nodes[i]);
    return ranks_combine_integers(part->ranks, RANKS_SUM, form->words, (size_t)words, error);
}

myo_status facts_ask(const node_facts *self, node_fact fact, const int64_t *nodes, int64_t count,
                     float *out, myo_error *error)
{
    sheet *form = malloc(sizeof *form);
    myo_status status = form ? MYO_OK : FAIL_NO_MEMORY(error);
    for (int64_t done = 0; status == MYO_OK && done < count; done += MOST_ASKED) {
        question asked = {fact, (int)lesser(count - done, MOST_ASKED)};
        memcpy(form->nodes, nodes + done, sizeof *nodes * (size_t)asked.count);
        status = take_question(self, &asked, form, error);
        for (int i = 0; status == MYO_OK && i < asked.count; i++)
            out[done + i] = nodes[done + i] < 0 ? NAN : form->values[i];
    }
    free(form);
    return status;
}

myo_status facts_enquire(const node_facts *self, facts_work *work, void *context, myo_error *error)
{
    if (ranks_is_first(self->tissue->part.ranks))
        TRY(work(context, error));
    sheet *form = malloc(sizeof *form);
    myo_status status = form ? MYO_OK : FAIL_NO_MEMORY(error);
    question asked = {0};
    while (status == MYO_OK && (status = take_question(self, &asked, form, error)) == MYO_OK &&
           asked.count > 0)
        continue;
    free(form);
    return status;
}
