/* Where a crew's time goes. */
#include <math.h>

#include "tissue/crew_state.h"

static double seconds_of(const device *on)
{
    return device_busy_seconds(on) + device_seconds(on, DEVICE_TRANSFER);
}

void crew_start_clocks(crew *self)
{
    for (int i = device_set_has_cpu(self->set); i < self->set->count; i++)
        self->booked_seconds[i] = seconds_of(self->set->workers[i].device);
    self->is_ahead = true;
}

void crew_stop_clocks(crew *self, crew_work work)
{
    for (int i = device_set_has_cpu(self->set); i < self->set->count; i++)
        balance_book(&self->works[work], i,
                     seconds_of(self->set->workers[i].device) - self->booked_seconds[i]);
}

void crew_book_host(crew *self, crew_work work, double *total)
{
    const double seconds = clock_seconds() - self->host_since;
    if (device_set_has_cpu(self->set)) {
        balance_book(&self->works[work], 0, seconds);
        *total += seconds;
    }
}

static void summarise_worker(const crew *self, int index, double host_diffusion_seconds,
                             summary_map out)
{
    const device_worker *worker = &self->set->workers[index];
    const device *on = worker->device;
    const balance *resolved = &self->works[WORK_OF_RESOLVED], *slabs = &self->works[WORK_OF_SLABS];
    summary_text(out, "device", device_worker_label(worker));
    summary_text(out, "name", on ? device_facts_of(on)->name : NULL);
    summary_number(out, "dyad_cell_share",
                   resolved->pieces > 0 ? balance_share(resolved, index) : NAN);
    summary_number(out, "node_share", slabs->pieces > 0 ? balance_share(slabs, index) : NAN);
    summary_number(out, "busy_seconds", resolved->busy_seconds[index] + slabs->busy_seconds[index]);
    summary_number(out, "reaction_seconds",
                   on ? device_seconds(on, DEVICE_REACTION) : self->host_reaction_seconds);
    summary_number(out, "diffusion_seconds",
                   on ? device_seconds(on, DEVICE_DIFFUSION) : host_diffusion_seconds);
    summary_number(out, "transfer_seconds", on ? device_seconds(on, DEVICE_TRANSFER) : 0);
}

void crew_summarise(const crew *self, double host_diffusion_seconds, summary_map out)
{
    if (!self)
        return;
    const summary_map list = summary_add_list(out, "devices");
    for (int i = 0; i < self->set->count; i++)
        summarise_worker(
            self, i, crew_has_slabs(self) ? self->host_diffusion_seconds : host_diffusion_seconds,
            summary_add_map(list, NULL));
    summary_integer(out, "deals", self->deals);
}

void crew_phase_seconds(const crew *self, double seconds[PHASE_COUNT])
{
    if (!crew_has_slabs(self))
        return;
    seconds[PHASE_CELLS] = self->host_reaction_seconds;
    seconds[PHASE_DIFFUSION] = self->host_diffusion_seconds;
    seconds[PHASE_MEASUREMENT] *= rounds_per_timed(self->run);
    seconds[PHASE_EXCHANGE] *= rounds_per_timed(self->run);
    for (int i = device_set_has_cpu(self->set); i < self->set->count; i++) {
        const device *on = self->set->workers[i].device;
        seconds[PHASE_CELLS] += device_seconds(on, DEVICE_REACTION);
        seconds[PHASE_DIFFUSION] += device_seconds(on, DEVICE_DIFFUSION);
        seconds[PHASE_MEASUREMENT] += device_seconds(on, DEVICE_OTHER);
        seconds[PHASE_EXCHANGE] += device_seconds(on, DEVICE_TRANSFER);
    }
}
