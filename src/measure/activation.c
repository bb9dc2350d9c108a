#include "measure/activation.h"

#include <math.h>

double activation_map_bytes(int64_t count)
{
    return (double)count * (double)(3 * sizeof(double) + 2 * sizeof(float) + sizeof(bool));
}

typedef struct {
    activation_map *map;
    const partition *part;
    const double *V_mV;
} beginning;

/* Each thread is the first to touch its part, which places it in the memory nearest to it. */
static void start_share(const team_member *self, void *context)
{
    const beginning *job = context;
    activation_map *map = job->map;
    const team_range own = partition_share(job->part, self);
    for (int64_t i = own.begin; i < own.end; i++) {
        map->activation_ms[i] = map->latest_ms[i] = map->APD_ms[i] = NAN;
        map->previous_mV[i] = job->V_mV[i];
    }
}

myo_status activation_map_start(activation_map *map, const partition *part, const double *V_mV,
                                int threads, myo_error *error)
{
    *map = (activation_map){.ranks = part->ranks,
                            .count = part->count,
                            .own = part->own,
                            .activation_ms = partition_allocate(part, sizeof(double)),
                            .APD_ms = partition_allocate(part, sizeof(float)),
                            .latest_ms = partition_allocate(part, sizeof(double)),
                            .activations = partition_allocate(part, sizeof(float)),
                            .is_active = partition_allocate(part, sizeof(bool)),
                            .previous_mV = partition_allocate(part, sizeof(double))};
    if (!map->activation_ms || !map->APD_ms || !map->latest_ms || !map->activations ||
        !map->is_active || !map->previous_mV)
        return FAIL_NO_MEMORY(error);
    team_run(threads, start_share, &(beginning){map, part, V_mV});
    activation_map_use(map, ACTIVATION_USUAL_LEVELS, ISA_GENERIC);
    return MYO_OK;
}

void activation_map_use(activation_map *map, activation_levels levels, lane_isa isa)
{
    static activation_kernel *const kernels[ISA_COUNT] = {ISA_TABLE(activation_kernel)};
    map->levels = levels;
    map->kernel = kernels[isa];
}

void activation_map_update_each(activation_map *map, const double *V_mV, int64_t begin, int64_t end,
                                double from_ms, double to_ms)
{
    const activation_levels levels = map->levels;
    for (int64_t i = begin; i < end; i++) {
        const double from = map->previous_mV[i], to = V_mV[i];
        map->previous_mV[i] = to;
        if (!activation_rises(levels, from, to) && !activation_falls(levels, from, to))
            continue;
        const node_beats before = {map->activation_ms[i], map->latest_ms[i], map->APD_ms[i],
                                   map->activations[i], map->is_active[i]};
        const node_beats after = activation_after(before, levels, from_ms, from, to_ms, to);
        map->activation_ms[i] = after.activation_ms;
        map->latest_ms[i] = after.latest_ms;
        map->APD_ms[i] = after.APD_ms;
        map->activations[i] = after.activations;
        map->is_active[i] = after.is_active;
    }
}

void activation_map_rewind(activation_map *map, double t_ms)
{
    for (int64_t i = map->own.begin; i < map->own.end; i++) {
        if (!(activation_map_repolarisation_ms(map, i) < t_ms))
            map->APD_ms[i] = NAN;
        if (!(map->activation_ms[i] < t_ms))
            map->activation_ms[i] = NAN;
        map->latest_ms[i] = map->activations[i] = NAN;
    }
}

int64_t activation_map_activated(const activation_map *map)
{
    int64_t activated = 0;
    for (int64_t i = map->own.begin; i < map->own.end; i++)
        activated += !isnan(map->activation_ms[i]);
    return activated;
}

void activation_map_free(activation_map *map)
{
    partial_free(map->activation_ms);
    partial_free(map->APD_ms);
    partial_free(map->latest_ms);
    partial_free(map->activations);
    partial_free(map->is_active);
    partial_free(map->previous_mV);
    *map = (activation_map){0};
}
