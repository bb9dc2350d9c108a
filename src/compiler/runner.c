#include "compiler/runner.h"

#include <stdlib.h>
#include <string.h>

#include "base/pages.h"
#include "lane/real.h"

static void evaluate_list(const runner *self, const expr_list *wanted, const expr_walk *walk,
                          const leaf_values *given, double *nodes, void *values)
{
    walk_evaluate(self->routine->graph, walk, leaf_lookup, given, nodes);
    for (int i = 0; i < wanted->count; i++)
        set_number(&self->routine->code, values, (size_t)i, nodes[walk->place[wanted->list[i]]]);
}

myo_status runner_open(runner *self, const routine *code, const kernel *made,
                       const double *parameters, double dt_ms, myo_error *error)
{
    expr_graph *graph = code->graph;
    *self = (runner){code,
                     made,
                     {parameters, .dt_ms = dt_ms},
                     walk_allocate(graph, code->constants.count, sizeof(double)),
                     .moment = walk_from(graph, code->moment.list, code->moment.count)};
    expr_walk walk = walk_from(graph, code->constants.list, code->constants.count);
    double *nodes = walk_allocate(graph, walk.count, sizeof *nodes);
    if (!graph->out_of_memory)
        evaluate_list(self, &code->constants, &walk, &self->given, nodes, self->constants);
    free(nodes);
    walk_free(&walk);
    return graph->out_of_memory ? FAIL_NO_MEMORY(error) : MYO_OK;
}

void runner_close(runner *self)
{
    free(self->constants);
    walk_free(&self->moment);
}

/* Whole cache lines, so that no two threads share one. */
static void *zeroed(size_t bytes)
{
    void *room = pages_allocate(bytes + LANE_ALIGNMENT);
    return room ? memset(room, 0, bytes) : NULL;
}

myo_status runner_room_open(runner_room *room, const runner *user, int count, myo_error *error)
{
    const program *code = &user->routine->code;
    *room = (runner_room){zeroed(array_bytes(code, ARRAY_STATES, count)),
                          zeroed(array_bytes(code, ARRAY_EXCHANGE, count)),
                          zeroed(sizeof(double) * (size_t)code->slots[ARRAY_MOMENT]),
                          zeroed(kernel_scratch_bytes(user->kernel)),
                          zeroed(sizeof(double) * (size_t)user->moment.count)};
    if (!room->states || !room->exchange || !room->moment || !room->scratch || !room->moment_nodes)
        return FAIL_NO_MEMORY(error);
    return MYO_OK;
}

void runner_room_close(runner_room *room)
{
    free(room->states);
    free(room->exchange);
    free(room->moment);
    free(room->scratch);
    free(room->moment_nodes);
}

void runner_set_moment(const runner *self, runner_room *room, double t_ms, int64_t step)
{
    leaf_values now = self->given;
    now.t_ms = t_ms;
    now.dither = dither_of_step((uint32_t)step);
    evaluate_list(self, &self->routine->moment, &self->moment, &now, room->moment_nodes,
                  room->moment);
}

void runner_run(const runner *self, runner_room *room, void *states, int count)
{
    const kernel_arrays arrays = {self->constants, room->moment, states ? states : room->states,
                                  room->exchange, self->rows};
    kernel_run(self->kernel, &arrays, count, room->scratch);
}
