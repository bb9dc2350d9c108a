#include "measure/activation.h"

#include <math.h>
#include <stdlib.h>

#include "measure/crossing.h"

static const double activated_mV = 0, repolarised_mV = -70;

double activation_map_bytes(int64_t count)
{
    return (double)count * (double)(2 * sizeof(double) + sizeof(float));
}

myo_status activation_map_start(activation_map *map, int64_t count, const double *V_mV,
                                myo_error *error)
{
    *map = (activation_map){.count = count,
                            .activation_ms = malloc(sizeof(double) * (size_t)count),
                            .APD_ms = malloc(sizeof(float) * (size_t)count),
                            .previous_mV = malloc(sizeof(double) * (size_t)count)};
    if (!map->activation_ms || !map->APD_ms || !map->previous_mV)
        return FAIL_NO_MEMORY(error);
    for (int64_t i = 0; i < count; i++) {
        map->activation_ms[i] = map->APD_ms[i] = NAN;
        map->previous_mV[i] = V_mV[i];
    }
    return MYO_OK;
}

void activation_map_update(activation_map *map, const double *V_mV, int64_t begin, int64_t end,
                           double from_ms, double to_ms)
{
    for (int64_t i = begin; i < end; i++) {
        const double from = map->previous_mV[i], to = V_mV[i];
        map->previous_mV[i] = to;
        if (from < activated_mV && to >= activated_mV && isnan(map->activation_ms[i]))
            map->activation_ms[i] = crossing_ms(from_ms, from, to_ms, to, activated_mV);
        if (from > repolarised_mV && to <= repolarised_mV && isnan(map->APD_ms[i]))
            map->APD_ms[i] = (float)(crossing_ms(from_ms, from, to_ms, to, repolarised_mV) -
                                     map->activation_ms[i]);
    }
}

int64_t activation_map_activated(const activation_map *map)
{
    int64_t activated = 0;
    for (int64_t i = 0; i < map->count; i++)
        activated += !isnan(map->activation_ms[i]);
    return activated;
}

void activation_map_free(activation_map *map)
{
    free(map->activation_ms);
    free(map->APD_ms);
    free(map->previous_mV);
    *map = (activation_map){0};
}
