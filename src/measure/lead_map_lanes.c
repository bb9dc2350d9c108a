#include "measure/lead_map.h"

#include "measure/lead_term.h"

void LANE_NAME(lead_weigher)(const lead_block *block, const float place[3], float *weights)
{
    const vfloat one = (vfloat){0} + 1.0f;
    const float x = place[0], y = place[1], z = place[2];
    FOR_LANES (at, block->count, LANE_FLOATS)
        v_store(weights + at,
                lead_term(one, v_load(block->place[0] + at) - x, v_load(block->place[1] + at) - y,
                          v_load(block->place[2] + at) - z));
}
