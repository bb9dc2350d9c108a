#include "tissue/stages.h"

#include <math.h>

#include "base/number.h"

void sweep_note_fault(sweep *job, int64_t step, fault_kind kind, int64_t node)
{
    const cell_kind *owner = plan_kind_at(&job->run->plan, node);
    const int64_t moment = moment_of(step, kind);
    pthread_mutex_lock(&job->lock);
    if (moment < job->fault_moment || (moment == job->fault_moment && node < job->fault_node)) {
        job->fault_moment = moment;
        job->fault_node = node;
        if (!owner ||
            !owner->cells->model->find_fault(owner->cells, roster_cell_at(&owner->roster, node),
                                             job->fault_name, sizeof job->fault_name))
            portable_snprintf(job->fault_name, sizeof job->fault_name, "%s",
                              kind == FAULT_IN_CELL ? "V" : "a recorded value");
    }
    pthread_mutex_unlock(&job->lock);
}

static myo_status share_fault(sweep *job, myo_error *error)
{
    const partition *part = &job->run->plan.tissue.part;
    int64_t moment = job->fault_moment;
    TRY(ranks_combine_integers(part->ranks, RANKS_LEAST, &moment, 1, error));
    if (moment == INT64_MAX)
        return MYO_OK;
    if (job->fault_moment != moment)
        job->fault_node = INT64_MAX;
    job->fault_moment = moment;
    TRY(ranks_combine_integers(part->ranks, RANKS_LEAST, &job->fault_node, 1, error));
    return ranks_broadcast(part->ranks, partition_owner(part, job->fault_node), job->fault_name,
                           sizeof job->fault_name, error);
}

void sweep_agree_on_fault(sweep *job)
{
    job->status = share_fault(job, &job->cause);
}

void stage_check(sweep *job, int64_t step, const double *V_mV, team_range nodes)
{
    for (int64_t i = nodes.begin; i < nodes.end; i++)
        if (!isfinite(V_mV[i])) {
            sweep_note_fault(job, step, FAULT_IN_CELL, i);
            return;
        }
}

int stage_first_probe_from(const tissue_state *run, int64_t node)
{
    int low = 0, high = run->plan.record.probe_count;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (run->probe_order[middle].node < node)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void stage_measure(sweep *job, int64_t step, const double *V_mV, team_range nodes, bool at_once)
{
    tissue_state *run = job->run;
    const timeline *time = &run->plan.time;
    activation_map_update(&run->map, V_mV, nodes.begin, nodes.end, timeline_ms(time, step),
                          timeline_ms(time, step + 1));
    const probe_place *end = run->probe_order + run->plan.record.probe_count;
    for (const probe_place *each = run->probe_order + stage_first_probe_from(run, nodes.begin);
         each < end && each->node < nodes.end; each++) {
        if (!probe_sample(each->probe, step + 1, V_mV[each->node]))
            sweep_note_fault(job, step, FAULT_IN_SAMPLE, each->node);
        else if (at_once)
            probe_catch_up(each->probe, step + 1);
    }
}
