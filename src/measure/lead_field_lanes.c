#include "measure/lead_field.h"

#include "measure/lead_term.h"

enum { GROUP_VECTORS = LANE_GROUP / LANE_FLOATS };

double LANE_NAME(lead_kernel)(const lead_block *block, const float place[3])
{
    vfloat sums[GROUP_VECTORS] = {0};
    FOR_LANES (group, block->count, LANE_GROUP) {
        for (int i = 0; i < GROUP_VECTORS; i++) {
            const int at = group + i * LANE_FLOATS;
            const vfloat x = v_load(block->place[0] + at) - place[0];
            const vfloat y = v_load(block->place[1] + at) - place[1];
            const vfloat z = v_load(block->place[2] + at) - place[2];
            sums[i] += lead_term(v_load(block->source + at), x, y, z);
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
