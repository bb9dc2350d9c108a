/* The membrane on the processor, with a cell in each lane. */
#include "dyad/membrane_currents.h"
#include "dyad/membrane_gates.h"

void LANE_NAME(membrane_advance_gates)(const dyad_setup *setup, membrane_group *group)
{
    FOR_LANES (cell, group->count, LANE_DOUBLES) {
        vdouble y[MEMBRANE_STATES], drive[DRIVE_COUNT];
        for (int i = 0; i < MEMBRANE_STATES; i++)
            y[i] = v_load(group->state[i] + cell);
        advance_gates(setup, v_load(group->V + cell), y, drive);
        for (int gate = 0; gate < ION_NA; gate++)
            v_store(group->state[gate] + cell, y[gate]);
        for (int i = 0; i < DRIVE_COUNT; i++)
            v_store(group->drive[i] + cell, drive[i]);
    }
}

void LANE_NAME(membrane_advance_ions)(const dyad_setup *setup, membrane_group *group)
{
    FOR_LANES (cell, group->count, LANE_DOUBLES) {
        cell_lanes c;
        vdouble mean[FEEDBACK_COUNT], current[CURRENT_COUNT];
        c.V = v_load(group->V + cell);
        for (int i = 0; i < MEMBRANE_STATES; i++)
            c.y[i] = v_load(group->state[i] + cell);
        for (int i = 0; i < FEEDBACK_COUNT; i++)
            mean[i] = v_load(group->mean[i] + cell);
        advance_ions(setup, mean, v_load(group->stimulus + cell), &c, current);
        for (int i = 0; i < CURRENT_COUNT; i++)
            v_store(group->current[i] + cell, current[i]);
        v_store(group->V + cell, c.V);
        v_store(group->state[ION_NA] + cell, c.y[ION_NA]);
        v_store(group->state[ION_K] + cell, c.y[ION_K]);
    }
}
