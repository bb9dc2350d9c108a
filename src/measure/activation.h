/* Each node's first activation, and how long it lasted. */
#ifndef MEASURE_ACTIVATION_H
#define MEASURE_ACTIVATION_H

#include <stdint.h>

#include "base/error.h"

/* Times are NaN until the event has happened. */
typedef struct {
    int64_t count;
    double *activation_ms; /* the first rise through 0 mV */
    float *APD_ms;         /* from then to the first fall through -70 mV */
    double *previous_mV;
} activation_map;

double activation_map_bytes(int64_t count);
myo_status activation_map_start(activation_map *map, int64_t count, const double *V_mV,
                                myo_error *error);

/* Takes in the nodes [begin, end) after a step. Disjoint ranges may be updated at once. */
void activation_map_update(activation_map *map, const double *V_mV, int64_t begin, int64_t end,
                           double from_ms, double to_ms);

/* The time of that fall. */
static inline double activation_map_repolarisation_ms(const activation_map *map, int64_t node)
{
    return map->activation_ms[node] + map->APD_ms[node];
}

int64_t activation_map_activated(const activation_map *map);

/* Accepts a map that is all zero, or that failed to start. */
void activation_map_free(activation_map *map);

#endif
