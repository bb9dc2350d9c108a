/* Dealing a rank's tissue out to its workers. */
#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "tissue/crew_state.h"

/* For a model's tables, the logs and the like. */
static const double small_arrays_bytes = 4e6;

/* A speed is measured over so many steps at least. */
enum { LEAST_REVIEWED_STEPS = 4 };

static double resolved_cell_bytes(const dealt_kind *dealt)
{
    return dealt->kind->model->courier->cell_bytes(dealt->kind->cells);
}

static int64_t slab_pieces(const tissue_state *run)
{
    const tissue_plan *plan = &run->plan;
    for (int i = 0; i < plan->kind_count; i++)
        if (!plan->kinds[i].model->is_resolved)
            return groups_of(run_nodes(run).end - plan->kinds->roster.origin, plan_grain(plan));
    return 0;
}

/* On a device: of all the tissue, and what a share may need beyond its part of that. */
typedef struct {
    double whole_bytes, extra_bytes;
    double slab_nodes, extra_nodes;
} device_need;

static device_need need_of(const crew *self)
{
    const tissue_state *run = self->run;
    device_need need = {0, small_arrays_bytes};
    for (const dealt_kind *dealt = run->dealt; dealt < run->dealt + run->dealt_count; dealt++) {
        need.whole_bytes += resolved_cell_bytes(dealt) * (double)dealt->kind->roster.cell_count;
        need.extra_bytes += self->set->count > 1 ? resolved_cell_bytes(dealt) : 0;
    }
    if (!crew_has_slabs(self))
        return need;
    need.slab_nodes = (double)range_length(run_nodes(run));
    need.extra_nodes = (double)plan_grain(&run->plan);
    need.whole_bytes += slab_node_bytes(&run->plan) * need.slab_nodes;
    need.extra_bytes += slab_node_bytes(&run->plan) * need.extra_nodes +
                        8.0 * sizeof(double) * (double)run->plan.coupling.reach;
    return need;
}

static double free_bytes_of(const crew *self, int worker)
{
    return device_set_free_bytes(self->set, worker, self->run->head.memory_bytes);
}

/* A slab's arrays are each in one piece, and its places have 31 bits. */
static void find_room(crew *self, int worker, device_need need)
{
    const device *on = self->set->workers[worker].device;
    double *of_resolved = &self->works[WORK_OF_RESOLVED].room[worker],
           *of_slabs = &self->works[WORK_OF_SLABS].room[worker];
    *of_resolved = *of_slabs =
        on ? fmax(0, (free_bytes_of(self, worker) - need.extra_bytes) / fmax(need.whole_bytes, 1))
           : 1;
    if (!on)
        return;
    const tissue_state *run = self->run;
    const double most_bytes = (double)device_facts_of(on)->max_buffer_bytes;
    for (int i = 0; i < run->dealt_count; i++)
        if (resolved_cell_bytes(&run->dealt[i]) > most_bytes)
            *of_resolved = 0;
    if (!crew_has_slabs(self))
        return;
    const double places = fmin(most_bytes / slab_widest_node_bytes(&run->plan), 2e9);
    *of_slabs = fmax(
        0, fmin(*of_slabs, (places - need.extra_nodes - 2.0 * (double)run->plan.coupling.reach) /
                               need.slab_nodes));
}

static myo_status check_room(const crew *self, device_need need, myo_error *error)
{
    double free_bytes = 0, room[CREW_WORKS] = {0};
    for (int i = 0; i < self->set->count; i++) {
        free_bytes += free_bytes_of(self, i);
        for (int work = 0; work < CREW_WORKS; work++)
            room[work] += self->works[work].room[i];
    }
    if (room[WORK_OF_RESOLVED] >= 1 && room[WORK_OF_SLABS] >= 1)
        return MYO_OK;
    const double bytes = need.whole_bytes + need.extra_bytes * self->set->count;
    return FAIL(
        error, MYO_UNAVAILABLE,
        "the tissue needs %s on %.200s, which has %s%s; share it, as with --device cpu+%.200s",
        number_bytes(bytes).text, text_string(&self->set->label), number_bytes(free_bytes).text,
        bytes <= free_bytes ? ", but not in large enough pieces" : "",
        text_string(&self->set->label));
}

myo_status crew_open(tissue_state *run, const machine *use, myo_error *error)
{
    if (!use->devices)
        return MYO_OK;
    crew *self = run->crew = malloc(sizeof *self);
    if (!self)
        return FAIL_NO_MEMORY(error);
    *self = (crew){run, *use, use->devices};
    use->devices->is_accepted = true;
    for (int i = 0; i < run->dealt_count; i++)
        self->works[WORK_OF_RESOLVED].pieces =
            greater(self->works[WORK_OF_RESOLVED].pieces, run->dealt[i].kind->roster.cell_count);
    self->works[WORK_OF_SLABS].pieces = slab_pieces(run);
    const device_need need = need_of(self);
    for (int i = 0; i < self->set->count; i++) {
        find_room(self, i, need);
        for (balance *work = self->works; work < self->works + CREW_WORKS; work++)
            work->speed[work->workers++] = self->set->workers[i].factor;
    }
    return check_room(self, need, error);
}

static void dismiss(crew *self)
{
    for (int i = 0; i < self->errand_count; i++)
        if (self->errands[i].lot)
            self->errands[i].dealt->kind->model->courier->close(self->errands[i].lot);
    for (int i = 0; i < self->slab_count; i++)
        slab_close(&self->slabs[i]);
    free(self->errands);
    self->errands = NULL;
    self->errand_count = self->slab_count = 0;
    self->is_out = false;
}

void crew_close(crew *self)
{
    if (self)
        dismiss(self);
    free(self);
}

/* In as many lots as the device's largest buffer asks for. */
static myo_status send_resolved(crew *self, const dealt_kind *dealt, device *to, team_range range,
                                myo_error *error)
{
    const int64_t most = (int64_t)fmax(
        1, fmin((double)device_facts_of(to)->max_buffer_bytes / resolved_cell_bytes(dealt), 1e9));
    for (int64_t first = range.begin; first < range.end; first += most) {
        errand *longer = realloc(self->errands, sizeof *longer * (size_t)(self->errand_count + 1));
        if (!longer)
            return FAIL_NO_MEMORY(error);
        self->errands = longer;
        errand *next = &longer[self->errand_count++];
        *next = (errand){dealt};
        const lot_request request = {
            {dealt->kind->cells, to, {first, lesser(first + most, range.end)}}};
        TRY(dealt->kind->model->courier->send(&request, &next->lot, error));
    }
    return MYO_OK;
}

/* Every kind is dealt in the same proportions. */
static myo_status deal_resolved(crew *self, dealt_kind *dealt, myo_error *error)
{
    const balance *work = &self->works[WORK_OF_RESOLVED];
    const double cells_per_piece =
        (double)dealt->kind->roster.cell_count / (double)greater(work->pieces, 1);
    team_range range = {0};
    dealt->host_cells = 0;
    for (int i = 0; i < self->set->count; i++) {
        range = (team_range){range.end, llround((double)work->ends[i] * cells_per_piece)};
        if (self->set->workers[i].device)
            TRY(send_resolved(self, dealt, self->set->workers[i].device, range, error));
        else
            dealt->host_cells = range.end;
    }
    dealt->work = division_for(dealt->kind->cells, dealt->host_cells, &self->machine);
    return MYO_OK;
}

static myo_status deal_slabs(crew *self, myo_error *error)
{
    tissue_state *run = self->run;
    const team_range own = run_nodes(run);
    team_range nodes = self->host_nodes = (team_range){own.begin, own.begin};
    for (int i = 0; i < self->set->count; i++) {
        const int64_t end = run->plan.kinds->roster.origin +
                            self->works[WORK_OF_SLABS].ends[i] * plan_grain(&run->plan);
        nodes = range_overlap(own, (team_range){nodes.end, end});
        if (!self->set->workers[i].device)
            self->host_nodes = nodes;
        else if (nodes.begin < nodes.end)
            TRY(slab_open(&self->slabs[self->slab_count++], run, self->set->workers[i].device,
                          nodes, error));
    }
    (void)coupling_take_in(&run->plan.coupling, run->head.step * run_sweeps_per_step(run),
                           self->host_nodes.begin, self->host_nodes.end);
    return MYO_OK;
}

static myo_status deal(crew *self, myo_error *error)
{
    for (int work = 0; work < CREW_WORKS; work++)
        balance_deal(&self->works[work]);
    self->dealt_step = self->reviewed_step = self->run->head.step;
    self->lost_seconds = 0;
    self->deals++;
    for (int i = 0; i < self->run->dealt_count; i++)
        TRY(deal_resolved(self, &self->run->dealt[i], error));
    if (crew_has_slabs(self))
        TRY(deal_slabs(self, error));
    self->is_out = true;
    return device_set_wait(self->set, error);
}

/* A new deal pays once the old one has lost more time than dealing takes. The first steps of one
 * are not measured, as a driver may compile in them. */
static bool new_deal_pays(crew *self)
{
    const int64_t steps = self->run->head.step - self->reviewed_step;
    const bool were_first = self->reviewed_step == self->dealt_step;
    if (self->set->count == 1 || self->set->has_factors ||
        steps < (were_first ? 1 : LEAST_REVIEWED_STEPS))
        return false;
    self->reviewed_step += steps;
    double gain_seconds = 0;
    for (balance *work = self->works; work < self->works + CREW_WORKS; work++)
        if (were_first)
            balance_skip(work);
        else
            gain_seconds += balance_review(work, steps);
    self->lost_seconds = gain_seconds > 0 ? self->lost_seconds + gain_seconds * (double)steps : 0;
    return self->lost_seconds > self->deal_seconds;
}

myo_status crew_prepare(crew *self, myo_error *error)
{
    if (!self || (self->is_out && !new_deal_pays(self)))
        return MYO_OK;
    const double began = clock_seconds();
    const bool was_out = self->is_out; /* the first deal compiles too */
    TRY(crew_recall(self, error));
    TRY(deal(self, error));
    self->deal_seconds = was_out ? clock_seconds() - began : 0;
    return MYO_OK;
}

myo_status crew_fetch(crew *self, myo_error *error)
{
    if (!self)
        return MYO_OK;
    for (int i = 0; self->is_ahead && i < self->errand_count; i++)
        self->errands[i].dealt->kind->model->courier->fetch(self->errands[i].lot);
    for (int i = 0; self->is_ahead && i < self->slab_count; i++) {
        slab_fetch_voltages(&self->slabs[i], self->run->head.step);
        slab_fetch_cells(&self->slabs[i]);
        slab_fetch_map(&self->slabs[i]);
    }
    self->is_ahead = false;
    return device_set_wait(self->set, error);
}

myo_status crew_recall(crew *self, myo_error *error)
{
    TRY(crew_fetch(self, error));
    if (self)
        dismiss(self);
    return MYO_OK;
}

myo_status crew_status(const crew *self, myo_error *error)
{
    return self ? ranks_agree(run_ranks(self->run), device_set_wait(self->set, error), error)
                : MYO_OK;
}
