#include "tissue/delegates.h"

#include <math.h>
#include <string.h>

#include "base/bounds.h"
#include "base/ranks.h"

/* Passes each reading on, and notes the field. */
typedef struct {
    field_reader head;
    field_reader *inner;
    delegates *notes;
} field_witness;

static myo_status read_and_note(field_reader *self, doc_node *value, const key_spec *spec,
                                const cell_field **out, myo_error *error)
{
    const field_witness *witness = (const field_witness *)self;
    delegates *notes = witness->notes;
    TRY(witness->inner->read(witness->inner, value, spec, out, error));
    for (int i = 0; i < notes->field_count; i++)
        if (notes->fields[i] == *out)
            return MYO_OK;
    if ((*out)->least < (*out)->greatest && notes->field_count < CELLS_MAX_FIELDS)
        notes->fields[notes->field_count++] = *out;
    return MYO_OK;
}

static myo_status find_fields(doc_node *cell, const cells_request *request, delegates *out,
                              myo_error *error)
{
    field_witness witness = {{read_and_note}, request->fields, out};
    cells_request watched = *request;
    watched.count = 1;
    watched.fields = &witness.head;
    cells *batch;
    TRY(request->model->configure(cell, &watched, &batch, error));
    batch->model->close(batch);
    return MYO_OK;
}

static void find_place(const delegates *all, int64_t node, float *place)
{
    for (int i = 0; i < all->field_count; i++) {
        const cell_field *field = all->fields[i];
        place[i] = (float)((field->values[node] - field->least) / (field->greatest - field->least));
    }
}

/* The greatest difference in any field. */
static float distance_to(const delegates *all, int delegate, const float *place)
{
    float greatest = 0;
    for (int i = 0; i < all->field_count; i++) {
        const float gap = fabsf(place[i] - all->places[delegate][i]);
        greatest = gap > greatest ? gap : greatest;
    }
    return greatest;
}

static int nearest_to(const delegates *all, const float *place)
{
    int best = 0;
    float least = INFINITY;
    for (int i = 0; i < all->count; i++) {
        const float distance = distance_to(all, i, place);
        if (distance < least) {
            least = distance;
            best = i;
        }
    }
    return best;
}

/* Takes each cell that has no delegate within `reach` (the leader algorithm of Hartigan 1975), so
 * that even one odd cell is heard. Returns false if that takes too many. */
static bool add_within(delegates *all, int64_t cell_count, int most, float reach)
{
    int last = 0; /* neighbours are alike as a rule */
    for (int64_t cell = 0; cell < cell_count; cell++) {
        const int64_t node = census_node(all->electorate, cell);
        float place[CELLS_MAX_FIELDS] = {0};
        find_place(all, node, place);
        if (all->count > 0 && distance_to(all, last, place) > reach)
            last = nearest_to(all, place);
        if (all->count > 0 && distance_to(all, last, place) <= reach)
            continue;
        if (all->count == most)
            return false;
        last = all->count++;
        all->nodes[last] = node;
        memcpy(all->places[last], place, sizeof place);
    }
    return true;
}

/* The ranks take turns, so that the cells are heard in the order of their nodes. */
static myo_status choose_within(delegates *all, const cells_request *request, int most, float reach,
                                bool *suffices, myo_error *error)
{
    myo_ranks *ranks = request->machine.ranks;
    const int64_t heard = all->field_count > 0 ? request->count : lesser(request->count, 1);
    all->count = 0;
    *suffices = true;
    for (int rank = 0; *suffices && rank < ranks_count(ranks); rank++) {
        if (rank == ranks_index(ranks))
            *suffices = add_within(all, heard, most, reach);
        TRY(ranks_broadcast(ranks, rank, suffices, sizeof *suffices, error));
        TRY(ranks_broadcast(ranks, rank, all->nodes, sizeof *all - offsetof(delegates, nodes),
                            error));
    }
    return MYO_OK;
}

static int64_t node_of_delegate(const cell_census *self, int64_t cell)
{
    return ((const delegates *)self)->nodes[cell];
}

myo_status delegates_choose(doc_node *cell, const cells_request *request, int most, delegates *out,
                            myo_error *error)
{
    *out = (delegates){{node_of_delegate}, request->census};
    if (request->fields)
        TRY(find_fields(cell, request, out, error));
    bool suffices = false;
    float reach = 0;
    while (!suffices) {
        TRY(choose_within(out, request, most, reach, &suffices, error));
        reach = reach > 0 ? 1.25f * reach : 1.0f / (float)most;
    }
    for (int i = 0; request->machine.ranks && request->fields && i < out->count; i++)
        TRY(request->fields->fetch(request->fields, out->nodes[i], error));
    return MYO_OK;
}

int delegate_of(const delegates *all, int64_t cell)
{
    if (all->count == 1)
        return 0;
    float place[CELLS_MAX_FIELDS] = {0};
    find_place(all, census_node(all->electorate, cell), place);
    return nearest_to(all, place);
}
