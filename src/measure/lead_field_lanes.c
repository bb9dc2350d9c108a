#include "measure/lead_field.h"

#include "lane/lane.h"

enum { GROUP_VECTORS = LANE_GROUP / LANE_FLOATS };

/* The mean of 1 / r over a unit cube is 2.38 at its centre, and less everywhere else. */
static const float least_square = 1 / (2.38f * 2.38f);

double LANE_NAME(lead_kernel)(const lead_block *block, const float place[3])
{
    vfloat sums[GROUP_VECTORS] = {0};
    FOR_LANES (group, block->count, LANE_GROUP) {
        for (int i = 0; i < GROUP_VECTORS; i++) {
            const int at = group + i * LANE_FLOATS;
            const vfloat x = v_load(block->place[0] + at) - place[0];
            const vfloat y = v_load(block->place[1] + at) - place[1];
            const vfloat z = v_load(block->place[2] + at) - place[2];
            const vfloat square = v_fma(z, z, v_fma(y, y, x * x));
            sums[i] += v_load(block->source + at) / v_sqrt(v_at_least(square, least_square));
        }
    }
    float each[LANE_GROUP];
    for (int64_t i = 0; i < GROUP_VECTORS; i++)
        v_store(each + i * LANE_FLOATS, sums[i]);
    double total = 0;
    for (int i = 0; i < LANE_GROUP; i++)
        total += each[i];
    return total;
}
