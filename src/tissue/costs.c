#include "tissue/costs.h"

#include <math.h>

#include "base/clock.h"
#include "measure/activation.h"

enum { ORDINARY_CELLS = 256, SAMPLE_SIDE = 128, SWEEPS = 20, STEPS_BETWEEN_LOOKS = 16 };

/* A beat is cut short if all the kinds together would take longer. */
static const double most_seconds = 2;
static const double beat_ms = 500, pulse_from_ms = 10, pulse_ms = 1, pulse_A_per_F = 50;

typedef struct {
    cells *batch;
    const cells_request *request;
    double allowed_seconds, cell_seconds;
    double V_mV[ORDINARY_CELLS];
} beat_trial;

static void time_beat(const team_member *self, void *context)
{
    beat_trial *job = context;
    const cells_request *request = job->request;
    double pulse[ORDINARY_CELLS];
    for (int i = 0; i < ORDINARY_CELLS; i++)
        pulse[i] = pulse_A_per_F;
    const int64_t pulse_steps = (int64_t)ceil(pulse_ms / request->dt_ms);
    const double began = clock_seconds();
    int64_t step = 0;
    do {
        const int64_t in_pulse = step - request->first_stimulus_step;
        job->batch->model->advance(job->batch, self, step, 0, request->count, job->V_mV,
                                   in_pulse >= 0 && in_pulse < pulse_steps ? pulse : NULL);
    } while (++step < request->steps &&
             (step % STEPS_BETWEEN_LOOKS || clock_seconds() - began < job->allowed_seconds));
    job->cell_seconds = (clock_seconds() - began) / (double)(step * request->count);
}

typedef struct {
    cell_census census;
    int64_t node;
} one_place;

static int64_t the_one_node(const cell_census *self, int64_t cell)
{
    (void)cell;
    return ((const one_place *)self)->node;
}

static myo_status time_kind(const cell_kind *kind, double allowed_seconds, double *seconds,
                            myo_error *error)
{
    const one_place first = {{the_one_node}, kind->first_node};
    cells_request request = kind->request;
    request.count = kind->model->is_resolved ? 1 : ORDINARY_CELLS;
    request.census = &first.census;
    request.machine.threads = 1;
    request.steps = (int64_t)ceil(beat_ms / kind->dt_ms);
    request.first_stimulus_step = (int64_t)(pulse_from_ms / kind->dt_ms);
    beat_trial job = {NULL, &request, allowed_seconds};
    TRY(kind->model->configure(kind->key, &request, &job.batch, error));
    const myo_status status = job.batch->model->start(job.batch, job.V_mV, error);
    if (status == MYO_OK)
        team_run(1, time_beat, &job);
    job.batch->model->close(job.batch);
    *seconds = job.cell_seconds * (double)kind->own_steps / (double)kind->tissue_steps;
    return status;
}

typedef struct {
    const tissue_plan *plan;
    coupling links;
    activation_map map;
    double node_seconds;
} sweep_trial;

static void time_sweeps(const team_member *self, void *context)
{
    (void)self;
    sweep_trial *job = context;
    const int64_t count = job->map.count;
    double began = clock_seconds();
    for (int turn = 0; turn < SWEEPS; turn++) {
        (void)coupling_take_in(&job->links, turn, 0, count);
        (void)coupling_sweep(&job->links, turn, 0, count);
    }
    double seconds = (clock_seconds() - began) * (double)job->plan->diffusion_substeps;
    began = clock_seconds();
    for (int turn = 0; turn < SWEEPS; turn++)
        activation_map_update(&job->map, job->links.V[0], 0, count, turn, turn + 1);
    seconds += clock_seconds() - began;
    job->node_seconds = seconds / (double)(SWEEPS * count);
}

/* The sample's nodes have the tensors of some in the middle of the tissue. */
static diffusion_tensor sampled_tensor(const void *context, int64_t node)
{
    const tissue_plan *plan = context;
    return geometry_tensor_at(&plan->tissue,
                              plan->sample.own.begin + node % range_length(plan->sample.own));
}

static myo_status run_sweep_trial(sweep_trial *job, myo_error *error)
{
    const tissue_plan *plan = job->plan;
    grid box = plan->tissue.body.grid;
    for (int axis = 0; axis < 3; axis++) /* large enough to leave the cache, if the tissue is */
        box.size[axis] = lesser(box.size[axis], box.size[2] == 1 ? 8 * SAMPLE_SIDE
                                                : axis == 0      ? SAMPLE_SIDE
                                                                 : SAMPLE_SIDE / 2);
    const body nodes = body_of_box(box);
    const partition whole = partition_whole(nodes.count);
    coupling_request request = plan->coupling.request;
    request.nodes = &nodes;
    request.tensors = (tensor_field){sampled_tensor, plan};
    request.part = NULL;
    TRY(coupling_open(&job->links, &request, error));
    TRY(coupling_start(&job->links, plan->time.dt_ms / (double)plan->diffusion_substeps, error));
    TRY(activation_map_start(&job->map, &whole, job->links.V[0], 1, error));
    activation_map_use(&job->map, ACTIVATION_USUAL_LEVELS, request.isa);
    team_run(1, time_sweeps, job);
    return MYO_OK;
}

myo_status costs_measure(const tissue_plan *plan, step_costs *out, myo_error *error)
{
    for (int i = 0; i < plan->kind_count; i++)
        TRY(time_kind(&plan->kinds[i], most_seconds / plan->kind_count, &out->cell_seconds[i],
                      error));
    sweep_trial job = {plan};
    const myo_status status = run_sweep_trial(&job, error);
    activation_map_free(&job.map);
    coupling_close(&job.links);
    out->node_seconds = job.node_seconds;
    return status;
}
