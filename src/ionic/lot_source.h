/* What a device needs of a population's model: its kernel, and the tables that it reads. */
#ifndef IONIC_LOT_SOURCE_H
#define IONIC_LOT_SOURCE_H

#include "device/device.h"
#include "ionic/lot_gpu.h"
#include "ionic/population_state.h"

/* Zero is the empty one. */
typedef struct {
    device_kernel *step;
    device_buffer *levels, *constants, *function_constants, *batches;
    int32_t renewal_constants;
    int32_t step_moments; /* the values that one step reads, over all levels and substeps */
} lot_model;

static inline int lot_level_count(const population *all)
{
    return adapts(all) ? LOT_LEVELS : 1;
}

static inline const stepper *lot_stepper(const population *all, int level)
{
    return level == 0 ? &all->whole : &all->adapter.levels[level - 1];
}

static inline int lot_substeps(const population *all, int level)
{
    return level == 0 ? 1 : all->adapter.substeps[level - 1];
}

static inline size_t lot_real_bytes(const population *all)
{
    return all->code->is_double ? sizeof(double) : sizeof(float);
}

/* It needs lot_model_close also after a failure. */
myo_status lot_model_open(lot_model *self, const population *all, device *on, myo_error *error);
void lot_model_close(lot_model *self, device *on);

#endif
