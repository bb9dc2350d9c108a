#include "ionic/population.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/pages.h"
#include "compiler/hold.h"
#include "device/team.h"
#include "ionic/population_state.h"
#include "lane/float_mode.h"

/* What a batch can count on keeping in the caches, alone and beside resolved cells. */
enum { CACHED_BYTES = 8 << 20, SHARED_CACHED_BYTES = 1 << 20 };

static myo_status prepare_renewal(population *all, myo_error *error)
{
    const routine *renewal = &all->model->renewal;
    const double dt_ms = all->request.dt_ms;
    all->steps_per_renewal = (int64_t)fmax(1, fmin(HOLD_MS / dt_ms + 1e-9, INT32_MAX));
    TRY(kernel_open_interpreted(&renewal->code, all->request.machine.isa, &all->renewal_kernel,
                                error));
    return runner_open(&all->renewal, renewal, all->renewal_kernel, all->model->parameters, dt_ms,
                       error);
}

static myo_status prepare(population *all, myo_error *error)
{
    const ode_system *system = all->model->system;
    const population_request *request = &all->request;
    const lane_isa isa = request->machine.isa;
    const routine *step = &all->model->steps[request->is_double ? ROUTINE_DOUBLE : ROUTINE_MIXED];
    all->code = &step->code;
    all->initial = walk_allocate(system->graph, all->code->slots[ARRAY_STATES], sizeof(double));
    if (!all->initial)
        return FAIL_NO_MEMORY(error);
    const double *parameters = all->model->parameters;
    const expr_list *own = &all->model->own_terms;
    all->initial_mV = initial_state(system, parameters, all->initial);
    for (int i = 0; i < own->count; i++)
        all->initial[compiled_own_slot(all->model, all->code) + i] =
            expr_evaluate(system->graph, own->list[i], leaf_lookup, &(leaf_values){parameters});

    TRY((request->machine.variant == VARIANT_TUNED ? kernel_open : kernel_open_interpreted)(
        all->code, isa, &all->kernel, error));
    const stepper_setting setting = {all->model, step, all->kernel,
                                     parameters, isa,  request->machine.threads};
    TRY(stepper_open(&all->whole, &setting, request->dt_ms, error));
    if (adapts(all))
        TRY(adapter_open(&all->adapter, &setting, request->dt_ms, request->most_substeps, error));
    if (!request->is_double && all->model->renewal.code.store_count > 0)
        TRY(prepare_renewal(all, error));
    return observer_open(all->model, request->variety, isa, &all->observer, error);
}

myo_status population_open(const compiled_model *model, const population_request *request,
                           population **out, myo_error *error)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return FAIL_NO_MEMORY(error);
    (*out)->model = model;
    (*out)->request = *request;
    const float_mode callers = float_mode_enter();
    const myo_status status = prepare(*out, error);
    float_mode_leave(callers);
    if (status != MYO_OK) {
        population_close(*out);
        *out = NULL;
    }
    return status;
}

population_facts population_facts_of(const population *all)
{
    const program *code = all->code;
    const kernel_origin origin = kernel_origin_of(all->kernel);
    const double cell_bytes = (double)array_bytes(code, ARRAY_STATES, LANE_GROUP) / LANE_GROUP +
                              (adapts(all) ? 2 * sizeof(float) : 0);
    const double instruction_seconds = code->is_double ? 1.5e-10 : 3e-11;
    return (population_facts){
        .memory_bytes = cell_bytes * (double)(all->request.count + LANE_GROUP),
        .step_seconds = instruction_seconds * code->count * (origin == KERNEL_INTERPRETED ? 2 : 1),
        .origin = origin,
        .setback = kernel_setback(all->kernel)};
}

/* Each thread is the first to touch its part, which places it in the memory nearest to it. */
static void start_share(const team_member *self, void *context)
{
    const population *all = context;
    const program *code = all->code;
    const team_range groups = team_share(self, (all->request.count + LANE_GROUP - 1) / LANE_GROUP);
    for (int64_t cell = groups.begin * LANE_GROUP; cell < groups.end * LANE_GROUP; cell++)
        for (int i = 0; i < code->slots[ARRAY_STATES]; i++)
            set_number(code, all->states, slot_index(code, ARRAY_STATES, i, cell), all->initial[i]);
}

myo_status population_start(population *all, double *V_mV, myo_error *error)
{
    const int64_t count = all->request.count;
    const int threads = all->request.machine.threads;
    if (population_facts_of(all).memory_bytes >= (double)PTRDIFF_MAX)
        return FAIL_NO_MEMORY(error);
    all->threads = pages_allocate(sizeof(thread_room) * (size_t)threads);
    if (!all->threads)
        return FAIL_NO_MEMORY(error);
    memset(all->threads, 0, sizeof(thread_room) * (size_t)threads);
    for (thread_room *own = all->threads; own < all->threads + threads; own++) {
        TRY(stepper_room_open(&own->room, &all->whole, (int)(own - all->threads), error));
        if (all->renewal_kernel)
            TRY(runner_room_open(&own->renewal, &all->renewal, STRIP_CELLS, error));
        if (adapts(all))
            TRY(adapt_room_open(&own->queues, all->code, error));
    }
    all->states = pages_allocate(array_bytes(all->code, ARRAY_STATES, count) + LANE_ALIGNMENT);
    if (!all->states)
        return FAIL_NO_MEMORY(error);
    if (array_bytes(all->code, ARRAY_STATES, count) >
        (all->request.shares_caches ? SHARED_CACHED_BYTES : CACHED_BYTES))
        all->fetched_bytes = array_bytes(all->code, ARRAY_STATES, STRIP_CELLS);
    team_run(count > (int64_t)STRIP_CELLS * threads ? threads : 1, start_share, all);
    for (int64_t cell = 0; cell < count; cell++)
        V_mV[cell] = all->initial_mV;
    if (all->request.variety)
        TRY(variety_apply(all->request.variety, all->model, all->code, count, all->states, V_mV,
                          error));
    return adapts(all) ? adapter_start(&all->adapter, count, V_mV, error) : MYO_OK;
}

/* The kernel is too long for the processor to look past it, so states that are not in a cache
 * would keep it waiting. */
static void fetch_ahead(const population *all, const char *states)
{
    for (size_t i = 0; i < all->fetched_bytes; i += CACHE_LINE)
        __builtin_prefetch(states + 2 * all->fetched_bytes + i);
}

/* `renewal` is NULL unless the held terms are due. */
static void advance_strip(const population *all, const adapt_pass *pass, runner_room *renewal,
                          int64_t first, int count, double *V_mV, const double *stimulus_A_per_F)
{
    void *states = (char *)all->states + array_bytes(all->code, ARRAY_STATES, first);
    fetch_ahead(all, states);
    if (renewal)
        runner_run(&all->renewal, renewal, states, count);
    if (adapts(all))
        adapt_advance(pass, first, count, V_mV, stimulus_A_per_F);
    else
        stepper_advance(&all->whole, pass->room, states, count, V_mV, stimulus_A_per_F);
}

void population_advance(population *all, int thread, int64_t step, int64_t first, int64_t count,
                        double *V_mV, const double *stimulus_A_per_F)
{
    thread_room *own = &all->threads[thread];
    const adapt_pass pass = {&all->adapter, &all->whole, &own->queues,
                             &own->room,    all->states, step};
    stepper_begin(&all->whole, &own->room, step);
    runner_room *renewal =
        all->renewal_kernel && step % all->steps_per_renewal == 0 ? &own->renewal : NULL;
    const int ragged = (int)(count % LANE_GROUP);
    const int64_t whole = count - ragged;
    for (int64_t i = 0; i < whole; i += STRIP_CELLS)
        advance_strip(all, &pass, renewal, first + i,
                      (int)(whole - i < STRIP_CELLS ? whole - i : STRIP_CELLS), V_mV + i,
                      stimulus_A_per_F ? stimulus_A_per_F + i : NULL);

    /* The last cell also fills the rest of its group. */
    double last_mV[LANE_GROUP], last_A_per_F[LANE_GROUP];
    if (ragged) {
        for (int i = 0; i < LANE_GROUP; i++) {
            const int64_t cell = whole + (i < ragged ? i : ragged - 1);
            last_mV[i] = V_mV[cell];
            last_A_per_F[i] = stimulus_A_per_F ? stimulus_A_per_F[cell] : 0;
        }
        advance_strip(all, &pass, renewal, first + whole, ragged, last_mV, last_A_per_F);
    }
    if (adapts(all))
        adapt_finish(&pass);
    for (int i = 0; i < ragged; i++)
        V_mV[whole + i] = last_mV[i];
}

void population_copy_cell(population *to, int64_t to_cell, const population *from,
                          int64_t from_cell)
{
    const program *code = to->code;
    for (int i = 0; i < compiled_own_slot(to->model, code); i++)
        set_number(code, to->states, slot_index(code, ARRAY_STATES, i, to_cell),
                   population_state(from, from_cell, i));
    if (adapts(to)) {
        to->adapter.last_mV[to_cell] = from->adapter.last_mV[from_cell];
        to->adapter.stir[to_cell] = from->adapter.stir[from_cell];
    }
}

population_store population_store_of(population *all)
{
    return (population_store){all->code, all->states, all->adapter.last_mV, all->adapter.stir};
}

void population_settle(population *all, bool lacks_held_terms)
{
    const int64_t count = all->request.count;
    for (int64_t cell = count; cell % LANE_GROUP != 0; cell++)
        population_copy_cell(all, cell, all, count - 1);
    const float_mode callers = float_mode_enter();
    for (int64_t i = 0; lacks_held_terms && all->renewal_kernel && i < count; i += STRIP_CELLS)
        runner_run(&all->renewal, &all->threads->renewal,
                   (char *)all->states + array_bytes(all->code, ARRAY_STATES, i),
                   (int)(count - i < STRIP_CELLS ? count - i : STRIP_CELLS));
    float_mode_leave(callers);
}

double population_state(const population *all, int64_t cell, int state)
{
    return number_at(all->code, all->states, slot_index(all->code, ARRAY_STATES, state, cell));
}

void population_observe(const population *all, int64_t cell, int64_t step, double V_mV, int count,
                        double *values)
{
    observer_read(all->observer, all->code, all->states, cell, (double)step * all->request.dt_ms,
                  V_mV, count, values);
}

uint64_t population_hash(const population *all, int64_t cell, int64_t key)
{
    uint64_t hash = (uint64_t)key;
    for (int i = 0; i < all->code->slots[ARRAY_STATES]; i++)
        hash = hash_double(hash, population_state(all, cell, i));
    if (adapts(all))
        hash = hash_double(hash_double(hash, all->adapter.last_mV[cell]), all->adapter.stir[cell]);
    return hash;
}

void population_close(population *all)
{
    if (!all)
        return;
    for (int i = 0; all->threads && i < all->request.machine.threads; i++) {
        stepper_room_close(&all->threads[i].room);
        runner_room_close(&all->threads[i].renewal);
        adapt_room_close(&all->threads[i].queues);
    }
    free(all->threads);
    free(all->states);
    observer_close(all->observer);
    runner_close(&all->renewal);
    kernel_close(all->renewal_kernel);
    adapter_close(&all->adapter);
    stepper_close(&all->whole);
    kernel_close(all->kernel);
    free(all->initial);
    free(all);
}
