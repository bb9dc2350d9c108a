/* Breadth first, from a state at the edge of the graph (Cuthill and McKee 1969). */
#include "markov/ordering.h"

#include <stdlib.h>
#include <string.h>

#include "markov/layout.h"

/* A shorter vector, or a narrower band of one, stays in the cache anyway. */
enum { CACHED_STATES = 1 << 14, WORTHWHILE_GAIN = 4 };

typedef struct {
    const flow_matrix *flows;
    int64_t *out_starts;
    int32_t *targets, *queue, *places; /* a place is -1 until the state is met */
    int64_t met;
} graph_search;

static void list_targets(graph_search *self)
{
    const flow_matrix *flows = self->flows;
    for (int64_t i = 0; i < flows->starts[flows->count]; i++)
        self->out_starts[flows->sources[i] + 2]++;
    for (int64_t state = 0; state < flows->count; state++)
        self->out_starts[state + 2] += self->out_starts[state + 1];
    for (int64_t state = 0; state < flows->count; state++)
        for (int64_t i = flows->starts[state]; i < flows->starts[state + 1]; i++)
            self->targets[self->out_starts[flows->sources[i] + 1]++] = (int32_t)state;
}

static void meet(graph_search *self, int32_t state)
{
    if (self->places[state] < 0) {
        self->places[state] = (int32_t)self->met;
        self->queue[self->met++] = state;
    }
}

static void spread_from(graph_search *self, int32_t first)
{
    const flow_matrix *flows = self->flows;
    int64_t next = self->met;
    for (meet(self, first); next < self->met; next++) {
        const int32_t state = self->queue[next];
        for (int64_t i = flows->starts[state]; i < flows->starts[state + 1]; i++)
            meet(self, flows->sources[i]);
        for (int64_t i = self->out_starts[state]; i < self->out_starts[state + 1]; i++)
            meet(self, self->targets[i]);
    }
}

static void number_all(graph_search *self)
{
    memset(self->places, -1, sizeof *self->places * (size_t)self->flows->count);
    for (int32_t state = 0; state < self->flows->count; state++) {
        if (self->places[state] >= 0)
            continue;
        const int64_t before = self->met;
        spread_from(self, state);
        const int32_t farthest = self->queue[self->met - 1];
        while (self->met > before)
            self->places[self->queue[--self->met]] = -1;
        spread_from(self, farthest);
    }
}

/* Between the two states of a move. */
static double mean_distance(const flow_matrix *flows, const int32_t *places)
{
    double sum = 0;
    for (int64_t state = 0; state < flows->count; state++)
        for (int64_t i = flows->starts[state]; i < flows->starts[state + 1]; i++)
            sum += (double)llabs(places ? (int64_t)places[flows->sources[i]] - places[state]
                                        : flows->sources[i] - state);
    return sum / (double)(flows->starts[flows->count] + 1);
}

myo_status ordering_find(const flow_matrix *flows, int32_t **places, myo_error *error)
{
    *places = NULL;
    bool suits_slices;
    TRY(layout_suits_slices(flows, &suits_slices, error));
    const double distance = suits_slices ? 0 : mean_distance(flows, NULL);
    if (distance < CACHED_STATES)
        return MYO_OK;
    const size_t count = (size_t)flows->count;
    graph_search search = {flows, calloc(count + 2, sizeof(int64_t)),
                           calloc((size_t)flows->starts[count], sizeof(int32_t)),
                           calloc(count, sizeof(int32_t)), calloc(count, sizeof(int32_t))};
    const bool has_memory = search.out_starts && search.targets && search.queue && search.places;
    if (has_memory) {
        list_targets(&search);
        number_all(&search);
    }
    if (has_memory && WORTHWHILE_GAIN * mean_distance(flows, search.places) < distance)
        *places = search.places;
    else
        free(search.places);
    free(search.out_starts);
    free(search.targets);
    free(search.queue);
    return has_memory ? MYO_OK : FAIL_NO_MEMORY(error);
}
