/* Each node's first activation, how long it lasted, and those that followed. */
#ifndef MEASURE_ACTIVATION_H
#define MEASURE_ACTIVATION_H

#include <stdint.h>

#include "base/error.h"
#include "grid/partition.h"
#include "lane/isa.h"
#include "measure/activation_node.h"

#define ACTIVATION_USUAL_LEVELS ((activation_levels){0, -70})

typedef struct activation_map activation_map;

typedef void activation_kernel(activation_map *map, const double *V_mV, int64_t begin, int64_t end,
                               double from_ms, double to_ms);
ISA_DECLARE(activation_kernel, activation_kernel);

/* Times are NaN until the event has happened. The arrays are from partition_allocate. */
struct activation_map {
    myo_ranks *ranks;
    int64_t count;         /* of all ranks */
    team_range own;        /* the nodes that this rank measures */
    double *activation_ms; /* the first rise through the level of activation */
    float *APD_ms;         /* from then to the first fall through the level of repolarisation */
    double *latest_ms;     /* the latest activation; a rise counts only after such a fall */
    float *activations;    /* how many there have been */
    bool *is_active;       /* it has not repolarised since */
    double *previous_mV;
    activation_levels levels;
    activation_kernel *kernel;
};

double activation_map_bytes(int64_t count);

/* The levels are 0 and -70 mV, unless activation_map_use gives others before the first update. */
myo_status activation_map_start(activation_map *map, const partition *part, const double *V_mV,
                                int threads, myo_error *error);
void activation_map_use(activation_map *map, activation_levels levels, lane_isa isa);

/* Takes in the nodes [begin, end) after a step. Disjoint ranges may be updated at once. */
static inline void activation_map_update(activation_map *map, const double *V_mV, int64_t begin,
                                         int64_t end, double from_ms, double to_ms)
{
    map->kernel(map, V_mV, begin, end, from_ms, to_ms);
}

/* For the kernels: the same, one node at a time. */
void activation_map_update_each(activation_map *map, const double *V_mV, int64_t begin, int64_t end,
                                double from_ms, double to_ms);

/* For a run that failed: forgets what happened from `t_ms` on, which only some nodes have seen.
 * Later activations cannot be undone one by one, so their times and counts all become NaN. */
void activation_map_rewind(activation_map *map, double t_ms);

/* The end of the node's first action potential. */
static inline double activation_map_repolarisation_ms(const activation_map *map, int64_t node)
{
    return map->activation_ms[node] + map->APD_ms[node];
}

/* Among this rank's nodes. */
int64_t activation_map_activated(const activation_map *map);

/* Accepts a map that is all zero, or that failed to start. */
void activation_map_free(activation_map *map);

#endif
