/* Passes over the groups of nodes in which no voltage has crossed a level, which is nearly all. */
#include "measure/activation.h"

#include <string.h>

#include "lane/lane.h"

enum { GROUP_NODES = 2 * LANE_GROUP, GROUP_VECTORS = GROUP_NODES / LANE_DOUBLES };

LANE_INLINE vwide sign_change(vdouble before, vdouble after)
{
    return v_bits_of_double(before) ^ v_bits_of_double(after);
}

LANE_INLINE bool any_sign_bit(vwide bits)
{
    uint64_t each[LANE_DOUBLES], any = 0;
    memcpy(each, &bits, sizeof each);
    for (int lane = 0; lane < LANE_DOUBLES; lane++)
        any |= each[lane];
    return any >> 63;
}

void LANE_NAME(activation_kernel)(activation_map *map, const double *V_mV, int64_t begin,
                                  int64_t end, double from_ms, double to_ms)
{
    /* A voltage that equals a level has crossed it. These forms then give +0, even for V = -0. */
    const double minus_up_mV = 0 - map->levels.activation_mV;
    const double down_mV = map->levels.repolarisation_mV + 0;
    double *previous_mV = map->previous_mV;
    for (; begin + GROUP_NODES <= end; begin += GROUP_NODES) {
        vwide crossed = {0};
        vdouble after[GROUP_VECTORS];
        for (int64_t i = 0; i < GROUP_VECTORS; i++) {
            const vdouble before = v_load(previous_mV + begin + i * LANE_DOUBLES);
            after[i] = v_load(V_mV + begin + i * LANE_DOUBLES);
            crossed |= sign_change(before + minus_up_mV, after[i] + minus_up_mV) |
                       sign_change(down_mV - before, down_mV - after[i]);
        }
        if (any_sign_bit(crossed)) {
            activation_map_update_each(map, V_mV, begin, begin + GROUP_NODES, from_ms, to_ms);
            continue;
        }
        for (int64_t i = 0; i < GROUP_VECTORS; i++)
            v_store(previous_mV + begin + i * LANE_DOUBLES, after[i]);
    }
    if (begin < end)
        activation_map_update_each(map, V_mV, begin, end, from_ms, to_ms);
}
