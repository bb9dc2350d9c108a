#include "ionic/variety.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/own.h"

enum { VOLTAGE_SLOT = -1 };

typedef struct {
    expr *roots;
    int *slots; /* among the states, where each root goes */
    int count;
} own_values;

static void add_if_own(own_values *all, const compiled_model *model, expr root, int slot)
{
    if (!uses_own_parameter(model->system->graph, root, model->is_own))
        return;
    all->roots[all->count] = root;
    all->slots[all->count++] = slot;
}

myo_status variety_apply(const cell_variety *variety, const compiled_model *model,
                         const program *code, int64_t count, void *states, double *V_mV,
                         myo_error *error)
{
    const ode_system *system = model->system;
    expr_graph *graph = system->graph;
    const int most = system->state_count + model->own_terms.count + 1;
    own_values all = {walk_allocate(graph, most, sizeof(expr)),
                      walk_allocate(graph, most, sizeof(int))};
    if (all.roots && all.slots) {
        add_if_own(&all, model, system->initial_voltage, VOLTAGE_SLOT);
        for (int i = 0; i < system->state_count; i++)
            add_if_own(&all, model, system->initials[i], i);
        for (int i = 0; i < model->own_terms.count; i++)
            add_if_own(&all, model, model->own_terms.list[i], compiled_own_slot(model, code) + i);
    }
    expr_walk walk = walk_from(graph, all.roots, all.count);
    double *nodes = walk_allocate(graph, walk.count, sizeof *nodes);
    double *own = walk_allocate(graph, system->parameter_count, sizeof *own);
    if (own)
        memcpy(own, model->parameters, sizeof *own * (size_t)system->parameter_count);
    for (int64_t cell = 0; !graph->out_of_memory && cell < count; cell++) {
        variety->parameters_of(variety, cell, own);
        walk_evaluate(graph, &walk, leaf_lookup, &(leaf_values){own}, nodes);
        for (int i = 0; i < all.count; i++) {
            const double value = nodes[walk.place[all.roots[i]]];
            if (all.slots[i] == VOLTAGE_SLOT)
                V_mV[cell] = value;
            else
                set_number(code, states, slot_index(code, ARRAY_STATES, all.slots[i], cell), value);
        }
    }
    free(own);
    free(nodes);
    walk_free(&walk);
    free(all.slots);
    free(all.roots);
    return expr_status(graph, system->name, error);
}
