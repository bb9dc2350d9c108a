/* What a step adds to one node of an activation map, for processors and devices alike. */
#ifndef MEASURE_ACTIVATION_NODE_H
#define MEASURE_ACTIVATION_NODE_H

#include <math.h>
#include <stdbool.h>

#include "measure/crossing.h"

typedef struct {
    double activation_mV, repolarisation_mV;
} activation_levels;

/* As in activation_map. */
typedef struct {
    double activation_ms, latest_ms;
    float APD_ms, activations;
    bool is_active;
} node_beats;

static inline bool activation_rises(activation_levels levels, double from_mV, double to_mV)
{
    return from_mV < levels.activation_mV && to_mV >= levels.activation_mV;
}

static inline bool activation_falls(activation_levels levels, double from_mV, double to_mV)
{
    return from_mV > levels.repolarisation_mV && to_mV <= levels.repolarisation_mV;
}

static inline node_beats activation_after(node_beats node, activation_levels levels, double from_ms,
                                          double from_mV, double to_ms, double to_mV)
{
    if (activation_rises(levels, from_mV, to_mV) && !node.is_active) {
        node.latest_ms = crossing_ms(from_ms, from_mV, to_ms, to_mV, levels.activation_mV);
        if (isnan(node.activation_ms))
            node.activation_ms = node.latest_ms;
        node.activations++;
        node.is_active = true;
    }
    if (activation_falls(levels, from_mV, to_mV) && node.is_active) {
        const double t_ms = crossing_ms(from_ms, from_mV, to_ms, to_mV, levels.repolarisation_mV);
        if (isnan(node.APD_ms))
            node.APD_ms = (float)(t_ms - node.activation_ms);
        node.is_active = false;
    }
    return node;
}

#endif
