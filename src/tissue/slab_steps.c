/* The steps of a slab. The cells at its edges react first, so that their voltages travel while the
 * inner ones react and diffuse. */
#include <string.h>

#include "tissue/schedule.h"
#include "tissue/slab.h"

static bool has_neighbours(const slab *self)
{
    return range_length(self->nodes) < self->run->plan.tissue.body.count;
}

/* At the low side, 0, or the high one. */
static team_range outer_nodes(const slab *self, int side)
{
    return side == 0 ? (team_range){self->nodes.begin, self->inner.begin}
                     : (team_range){self->inner.end, self->nodes.end};
}

static team_range halo_nodes(const slab *self, int side)
{
    const tissue_plan *plan = &self->run->plan;
    const int64_t first = side == 0 ? self->nodes.begin - plan->coupling.reach : self->nodes.end;
    return range_overlap((team_range){first, first + plan->coupling.reach},
                         (team_range){0, plan->tissue.body.count});
}

/* Those that the neighbours read. */
static team_range edge_nodes(const slab *self, int side)
{
    const int64_t reach =
        range_length(halo_nodes(self, side)) > 0 ? self->run->plan.coupling.reach : 0;
    const int64_t first = side == 0 ? self->nodes.begin : self->nodes.end - reach;
    return range_overlap((team_range){first, first + reach}, self->nodes);
}

/* Some nodes of a turn's field: on the host, on their way, and on the device. */
typedef struct {
    char *field, *staged;
    size_t offset, bytes;
} crossing;

static crossing crossing_of(const slab *self, int64_t turn, int side, bool is_halo)
{
    const coupling *links = &self->run->plan.coupling;
    const team_range nodes = is_halo ? halo_nodes(self, side) : edge_nodes(self, side);
    const size_t size = coupling_value_bytes(links);
    return (crossing){coupling_field(links, turn) + size * (size_t)nodes.begin,
                      (char *)self->staging + size * (size_t)((2 * is_halo + side) * links->reach),
                      size * (size_t)slab_place(self, nodes.begin),
                      size * (size_t)range_length(nodes)};
}

void slab_begin_pass(const slab *self, int64_t step)
{
    const tissue_state *run = self->run;
    const double *V_mV = run_voltages(run, step * run_sweeps_per_step(run));
    for (int k = 0; k < run->plan.kind_count; k++) {
        const slab_kind *own = &self->kinds[k];
        if (own->voltages.count == 0)
            continue;
        const double *owed_mV = schedule_owed(run, &run->plan.kinds[k]);
        double *values = own->voltages.rows;
        for (int32_t i = 0; i < own->voltages.count; i++)
            values[i] = owed_mV ? owed_mV[own->cells.begin + i]
                                : V_mV[self->stencil.origin + own->places[i]];
        device_upload(self->device, DEVICE_MAIN, own->voltages.table, 0, values,
                      sizeof *values * (size_t)own->voltages.count);
    }
}

static device_field field_of(const slab *self, slab_turn now)
{
    const int64_t turn = slab_turn_number(self->run, now);
    const team_range stimulated = range_overlap(self->nodes, self->run->stimulated);
    device_field field = {
        {now.row}, self->V[turn & 1], self->copies[turn & 1], self->stimulus, self->fault};
    if (field.copy)
        field.now.copy_bytes = (int32_t)coupling_value_bytes(&self->run->plan.coupling);
    if (stimulated.begin < stimulated.end) {
        field.now.first_stimulated = slab_place(self, stimulated.begin);
        field.now.end_of_stimulated = slab_place(self, stimulated.end);
    }
    return field;
}

static void settle_resolved(const slab *self, slab_turn now)
{
    const tissue_plan *plan = &self->run->plan;
    const device_field field = field_of(self, now);
    for (int k = 0; k < plan->kind_count; k++) {
        const device_tap *own = &self->kinds[k].voltages;
        const double dt_ms = kind_is_slow(&plan->kinds[k]) ? plan->time.dt_ms : 0;
        DEVICE_LAUNCH(self->device, DEVICE_MAIN, self->settle,
                      device_grid_over((size_t)own->count, SLAB_GROUP_SIZE),
                      FIELD_ARGUMENTS(&field), DEVICE_VALUE(own->count), DEVICE_BUFFER(own->places),
                      DEVICE_BUFFER(own->table), DEVICE_VALUE(dt_ms));
    }
}

static void react(const slab *self, slab_turn now, team_range nodes)
{
    const tissue_plan *plan = &self->run->plan;
    const device_field field = field_of(self, now);
    for (int k = 0; now.substep == 0 && k < plan->kind_count; k++) {
        const cell_kind *kind = &plan->kinds[k];
        const team_range range = roster_cells_at(&kind->roster, nodes);
        const int64_t end = kind_steps_before(kind, now.step + 1);
        for (int64_t step = kind_steps_before(kind, now.step);
             self->kinds[k].lot && range.begin < range.end && step < end; step++)
            kind->model->courier->advance(self->kinds[k].lot, step, range, &field);
    }
}

static void diffuse(const slab *self, slab_turn now, team_range nodes)
{
    const tissue_state *run = self->run;
    const int64_t turn = slab_turn_number(run, now), next = turn + (run_sweeps_per_step(run) > 0);
    const slab_sweep job = {slab_place(self, nodes.begin),
                            slab_place(self, nodes.end),
                            now.row,
                            slab_turn_ends_step(run, now),
                            timeline_ms(&run->plan.time, now.step),
                            timeline_ms(&run->plan.time, now.step + 1),
                            run->map.levels};
    DEVICE_LAUNCH(
        self->device, DEVICE_MAIN, self->diffuse,
        device_grid_over((size_t)range_length(nodes), SLAB_GROUP_SIZE),
        STENCIL_ARGUMENTS(self, turn), DEVICE_VALUE(job), DEVICE_BUFFER(self->copies[next & 1]),
        DEVICE_BUFFER(self->V[next & 1]), DEVICE_BUFFER(self->fault), DEVICE_BUFFER(self->map[0]),
        DEVICE_BUFFER(self->map[1]), DEVICE_BUFFER(self->map[2]), DEVICE_BUFFER(self->map[3]),
        DEVICE_BUFFER(self->map[4]), DEVICE_BUFFER(self->map[5]));
}

void slab_begin_turn(const slab *self, slab_turn now)
{
    const int64_t turn = slab_turn_number(self->run, now);
    if (now.substep == 0)
        settle_resolved(self, now);
    if (has_neighbours(self)) {
        for (int side = 0; side < 2; side++)
            react(self, now, outer_nodes(self, side));
        device_follow(self->device, DEVICE_OUTWARD, DEVICE_MAIN);
        for (int side = 0; side < 2; side++) {
            const crossing edge = crossing_of(self, turn, side, false);
            device_download(self->device, DEVICE_OUTWARD, edge.staged, slab_field(self, turn),
                            edge.offset, edge.bytes);
        }
    }
    react(self, now, self->inner);
    diffuse(self, now, self->inner);
}

void slab_give_edges(const slab *self, int64_t turn)
{
    (void)device_wait(self->device, DEVICE_OUTWARD, NULL);
    for (int side = 0; side < 2; side++) {
        const crossing edge = crossing_of(self, turn, side, false);
        memcpy(edge.field, edge.staged, edge.bytes);
    }
}

void slab_take_halos(const slab *self, int64_t turn)
{
    for (int side = 0; side < 2; side++) {
        const crossing around = crossing_of(self, turn, side, true);
        memcpy(around.staged, around.field, around.bytes);
        device_upload(self->device, DEVICE_INWARD, slab_field(self, turn), around.offset,
                      around.staged, around.bytes);
    }
    device_follow(self->device, DEVICE_MAIN, DEVICE_INWARD);
}

static const cell_courier *courier_of(const cell_lot *lot)
{
    return lot->batch->model->courier;
}

void slab_end_turn(const slab *self, slab_turn now)
{
    const tissue_state *run = self->run;
    for (int side = 0; side < 2; side++)
        diffuse(self, now, outer_nodes(self, side));
    if (!slab_turn_ends_step(run, now))
        return;
    tap_read(&self->probe_voltages, self->V[(now.step + 1) * run_sweeps_per_step(run) & 1],
             now.row);
    for (const slab_kind *own = self->kinds; own < self->kinds + run->plan.kind_count; own++)
        if (own->lot)
            courier_of(own->lot)->log(own->lot, now.row);
}

static void sample_probes(const slab *self, sweep *job, int64_t step, int row)
{
    const tissue_state *run = self->run;
    for (const slab_kind *own = self->kinds; own < self->kinds + run->plan.kind_count; own++)
        if (own->lot)
            courier_of(own->lot)->replay(own->lot, row);
    for (int32_t i = 0; i < self->probe_voltages.count; i++) {
        const probe_place *each = &run->probe_order[self->probes.begin + i];
        if (!probe_sample(each->probe, step + 1,
                          ((const double *)tap_row(&self->probe_voltages, row))[i]))
            sweep_note_fault(job, step, FAULT_IN_SAMPLE, each->node);
    }
}

void slab_end_pass(const slab *self, sweep *job, team_range steps)
{
    const tissue_state *run = self->run;
    const int64_t turn = steps.end * run_sweeps_per_step(run);
    const int rows = (int)range_length(steps);
    const slab_kind *end = self->kinds + run->plan.kind_count;
    for (const slab_kind *own = self->kinds; own < end; own++) {
        if (own->lot)
            courier_of(own->lot)->download_log(own->lot, rows);
        tap_read(&own->voltages, self->V[turn & 1], 0);
        tap_download(&own->voltages, 1);
    }
    tap_download(&self->probe_voltages, rows);
    device_download(self->device, DEVICE_MAIN, self->fault_words, self->fault, 0,
                    sizeof(int32_t[FAULT_WORDS]));
    if (device_wait_all(self->device, NULL) != MYO_OK) {
        sweep_note_fault(job, steps.begin, FAULT_IN_CELL, self->nodes.begin);
    } else if (self->fault_words[FAULTY_STEP] != INT32_MAX) {
        slab_fetch_cells(self);
        sweep_note_fault(job, steps.begin + self->fault_words[FAULTY_STEP], FAULT_IN_CELL,
                         self->stencil.origin + self->fault_words[FAULTY_PLACE]);
    }
    for (const slab_kind *own = self->kinds; own < end; own++)
        for (int32_t i = 0; i < own->voltages.count; i++)
            run_voltages(run, turn)[self->stencil.origin + own->places[i]] =
                ((const double *)own->voltages.rows)[i];
    for (int64_t step = steps.begin;
         step < steps.end && moment_of(step, FAULT_IN_CELL) < sweep_fault_moment(job); step++)
        sample_probes(self, job, step, (int)(step - steps.begin));
}
