/* The life of a batch of dyad cells: choosing its kernels, sizing it, and its initial state. */
#include "dyad/dyad.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/pages.h"
#include "dyad/batch.h"
#include "dyad/limits.h"

static void describe(text *out)
{
    dyad_setup_describe(out);
    text_add(out, "\n");
    dyad_variables_describe(out);
}

static void choose_kernels(const cells_request *request, dyad_batch *batch)
{
    static const dyad_kernel *const mixed[ISA_COUNT] = {ISA_TABLE(dyad_kernel_mixed)};
    static const dyad_kernel *const doubled[ISA_COUNT] = {ISA_TABLE(dyad_kernel_double)};
    static membrane_stage *const gates[ISA_COUNT] = {ISA_TABLE(membrane_advance_gates)};
    static membrane_stage *const ions[ISA_COUNT] = {ISA_TABLE(membrane_advance_ions)};
    const bool tuned =
        request->machine.variant == VARIANT_TUNED || request->machine.variant == VARIANT_EAGER;
    const lane_isa isa = tuned ? request->machine.isa : ISA_GENERIC;
    batch->kernel = !tuned                                   ? &dyad_kernel_plain
                    : request->precision == PRECISION_DOUBLE ? doubled[isa]
                                                             : mixed[isa];
    batch->is_single = batch->kernel == mixed[isa];
    batch->advance_gates = gates[isa];
    batch->advance_ions = ions[isa];
}

static void announce(dyad_batch *batch)
{
    const dyad_setup *typical = &batch->design.typical;
    const dyad_grid *grid = &typical->grid;
    cells *head = &batch->head;
    head->model = &dyad_model;
    dyad_variables_announce(
        head, typical->maps[CHANNEL_LTYPE].counts || typical->maps[CHANNEL_RYR].counts,
        batch->interior_fields);
    for (int axis = 0; axis < 3; axis++) {
        head->interior.size[axis] = grid->size[axis];
        head->interior.spacing_um[axis] = typical->p.h;
    }
    const size_t setup_bytes = batch->design.recipe.field_count > 0 ? sizeof(dyad_setup) : 0;
    head->memory_bytes =
        (double)batch->count * (double)(batch->cell_bytes + sizeof(dyad_cell) + setup_bytes) +
        (double)batch->machine.threads * (double)batch->workspace_bytes;
    head->cell_volume_mm3 = typical->v_cell;
    head->step_seconds = 5e-7 + 6e-9 * grid->count;
    /* Cells share the membrane's vectors, which matters only where their dyads cost little. */
    head->grain = grid->count < 2000 ? MEMBRANE_GROUP : 1;
    head->sharing_threads =
        batch->kernel->sharing_threads ? batch->kernel->sharing_threads(grid) : 1;
    head->has_steep_dads = true;
    head->caution = "The published dyad cell is overloaded with calcium. Only a refractory timer "
                    "(t_ref) keeps it quiet between beats, and it fires by itself soon after its "
                    "RyRs recover.";
}

static void close_batch(cells *head)
{
    dyad_batch *batch = (dyad_batch *)head;
    for (int thread = 0; batch->workspaces && thread < batch->machine.threads; thread++)
        free(batch->workspaces[thread]);
    free(batch->workspaces);
    free(batch->profiles);
    free(batch->dyads);
    free(batch->cell);
    free(batch->setups);
    dyad_design_free(&batch->design);
    free(batch);
}

static myo_status configure(doc_node *cell, const cells_request *request, cells **out,
                            myo_error *error)
{
    *out = NULL;
    dyad_batch *batch = calloc(1, sizeof *batch);
    if (!batch)
        return FAIL_NO_MEMORY(error);
    const myo_status status = dyad_design_read(cell, request, &batch->design, error);
    if (status != MYO_OK) {
        close_batch(&batch->head);
        return status;
    }
    batch->machine = request->machine;
    batch->count = request->count;
    batch->census = request->census;
    choose_kernels(request, batch);
    batch->cell_bytes = batch->kernel->cell_bytes(grid_of(batch));
    batch->workspace_bytes = batch->kernel->workspace_bytes(grid_of(batch));
    announce(batch);
    *out = &batch->head;
    return MYO_OK;
}

/* Gives each cell its node and its setup. */
static myo_status place_cells(dyad_batch *batch, myo_error *error)
{
    const dyad_recipe *recipe = &batch->design.recipe;
    const dyad_setup *setup = &batch->design.typical;
    dyad_setup *unused = batch->setups;
    double values[CELLS_MAX_FIELDS] = {0};
    for (int64_t cell = 0; cell < batch->count; cell++) {
        const int64_t node = census_node(batch->census, cell);
        bool is_new = false;
        for (int f = 0; f < recipe->field_count; f++) {
            const double value = recipe->fields[f].by_node->values[node];
            is_new |= cell == 0 || value != values[f];
            values[f] = value;
        }
        if (is_new) {
            dyad_setup_for(&batch->design, values, unused);
            setup = unused++;
            TRY(dyad_limits_check_cell(&batch->design, setup, node, error));
        }
        batch->cell[cell] = (dyad_cell){.setup = setup, .node = node};
    }
    return MYO_OK;
}

static void start_cell(dyad_batch *batch, int64_t cell)
{
    dyad_cell *whole = &batch->cell[cell];
    const dyad_setup *setup = whole->setup;
    const dyad_parameters *p = &setup->p;
    whole->membrane[ION_NA] = p->Na_i_0;
    whole->membrane[ION_K] = p->K_i_0;
    for (int gate = 0; gate < ION_NA; gate++)
        whole->membrane[gate] = dyad_membrane_states[gate].initial;

    const bool quiet = setup->start == START_QUIET;
    const double inhibited = quiet ? 1 : p->K_inh / (p->K_inh + p->c_jsr_0);
    const bool drawn = !quiet && batch->machine.variant != VARIANT_PLAIN_EXPECTED;
    const random_stream stream = {setup->seed, (uint64_t)whole->node, 0, DRAW_INITIAL_C2};
    dyad_state state = {p->c_i_0,
                        p->c_ss_0,
                        p->c_ds_0,
                        p->c_jsr_0,
                        p->c_nsr_0,
                        p->trap_0,
                        .fired_step = quiet ? setup->quiet_fired_step : NEVER_FIRED};
    void *dyads = memset(dyads_of(batch, cell), 0, batch->cell_bytes);
    for (int index = 0; index < setup->grid.count; index++) {
        const int ryrs = dyad_channels(setup, CHANNEL_RYR, index);
        state.ryr[RYR_C2] =
            drawn ? binomial_sample(ryrs, inhibited, &stream, (uint32_t)index) : ryrs * inhibited;
        state.ryr[RYR_C1] = ryrs - state.ryr[RYR_C2];
        batch->kernel->put(&setup->grid, dyads, index, &state);
    }
}

/* Each thread is the first to touch its part, which places it in the memory nearest to it. */
static void start_share(const team_member *self, void *context)
{
    dyad_batch *batch = context;
    for (int thread = self->rank; thread < batch->machine.threads; thread += self->size)
        if (batch->kernel->prepare_workspace)
            batch->kernel->prepare_workspace(&batch->design.typical, batch->workspaces[thread]);
    const team_range own = team_share(self, batch->count);
    for (int64_t cell = own.begin; cell < own.end; cell++)
        start_cell(batch, cell);
}

static myo_status start(cells *head, double *V_mV, myo_error *error)
{
    dyad_batch *batch = (dyad_batch *)head;
    const size_t threads = (size_t)batch->machine.threads;
    if (head->memory_bytes >= (double)PTRDIFF_MAX)
        return FAIL_NO_MEMORY(error);
    batch->cell = pages_allocate((size_t)batch->count * sizeof *batch->cell);
    batch->dyads = pages_allocate((size_t)batch->count * batch->cell_bytes);
    batch->profiles = calloc(threads, sizeof *batch->profiles);
    batch->workspaces = calloc(threads, sizeof *batch->workspaces);
    if (!batch->cell || !batch->dyads || !batch->profiles || !batch->workspaces)
        return FAIL_NO_MEMORY(error);
    for (size_t thread = 0; thread < threads; thread++) {
        batch->workspaces[thread] = pages_allocate(batch->workspace_bytes);
        if (!batch->workspaces[thread])
            return FAIL_NO_MEMORY(error);
    }
    if (batch->design.recipe.field_count > 0) {
        batch->setups = pages_allocate((size_t)batch->count * sizeof *batch->setups);
        if (!batch->setups)
            return FAIL_NO_MEMORY(error);
    }
    TRY(place_cells(batch, error));
    team_run((int)greater(lesser(batch->count, batch->machine.threads), 1), start_share, batch);
    for (int64_t cell = 0; cell < batch->count; cell++)
        V_mV[cell] = batch->cell[cell].setup->p.V_0;
    return MYO_OK;
}

void dyad_resize_ryrs(dyad_state *state, int from, int to)
{
    double counted = 0, given = 0;
    for (int s = 0; s < RYR_STATES; s++) {
        counted += state->ryr[s];
        const double due = from > 0 ? round(counted * to / from) : s >= RYR_C2 ? to : 0;
        state->ryr[s] = due - given;
        given = due;
    }
}

static void copy_cell(cells *to, int64_t to_cell, const cells *from, int64_t from_cell,
                      int64_t from_step, double V_mV)
{
    (void)V_mV;
    dyad_batch *receiver = (dyad_batch *)to;
    const dyad_batch *source = (const dyad_batch *)from;
    const dyad_grid *grid = grid_of(receiver);
    dyad_cell *whole = &receiver->cell[to_cell];
    memcpy(whole->membrane, source->cell[from_cell].membrane, sizeof whole->membrane);
    memcpy(whole->sample, source->cell[from_cell].sample, sizeof whole->sample);
    for (int index = 0; index < grid->count; index++) {
        dyad_state state;
        source->kernel->get(grid, dyads_of(source, from_cell), index, &state);
        const int had = dyad_channels(source->cell[from_cell].setup, CHANNEL_RYR, index);
        const int has = dyad_channels(whole->setup, CHANNEL_RYR, index);
        if (had != has)
            dyad_resize_ryrs(&state, had, has);
        const int64_t fired_step = state.fired_step - from_step;
        state.fired_step = fired_step < NEVER_FIRED ? NEVER_FIRED : (int32_t)fired_step;
        receiver->kernel->put(grid, dyads_of(receiver, to_cell), index, &state);
    }
    if (whole->watched)
        dyad_watch(to, to_cell);
}

const cell_model dyad_model = {
    .name = "dyad",
    .summary = "human ventricular myocyte with a grid of stochastic calcium release units",
    .default_dt_ms = DYAD_REFERENCE_DT_MS,
    .is_resolved = true,
    .describe = describe,
    .configure = configure,
    .start = start,
    .advance = dyad_advance,
    .advance_together = dyad_advance_together,
    .copy_cell = copy_cell,
    .archive = dyad_archive,
    .recall = dyad_recall,
    .watch = dyad_watch,
    .sample = dyad_sample_cell,
    .sample_interior = dyad_sample_interior,
    .find_fault = dyad_find_fault,
    .hash = dyad_hash,
    .section_shares = dyad_section_shares,
    .courier = &dyad_courier,
    .close = close_batch,
};
