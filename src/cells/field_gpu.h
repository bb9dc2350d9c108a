/* A slab of tissue on a device, as the kernels that change its voltages see it. A node's place is
 * its index in the slab's arrays. */
#ifndef CELLS_FIELD_GPU_H
#define CELLS_FIELD_GPU_H

#include <stdint.h>

typedef struct {
    int32_t step;       /* from the start of the pass */
    int32_t copy_bytes; /* of a value in the copy that diffusion reads; 0 if there is none */
    int32_t first_stimulated, end_of_stimulated; /* places; the stimulus is right only there */
} field_step;

/* The first step in which a voltage stopped being finite, and the lowest such place. Both are
 * INT32_MAX until then, and no later step does anything. */
enum { FAULTY_STEP, FAULTY_PLACE, FAULT_WORDS };

#ifdef LANE_GPU
#define FIELD_PARAMETERS                                                                           \
    field_step now, GPU_GLOBAL double *restrict V_mV, GPU_GLOBAL char *restrict copy,              \
        GPU_GLOBAL const double *restrict stimulus_A_per_F, GPU_GLOBAL int32_t *fault

LANE_INLINE double stimulus_at(field_step now, GPU_GLOBAL const double *field, int32_t place)
{
    return place >= now.first_stimulated && place < now.end_of_stimulated ? field[place] : 0;
}

/* Readies a voltage that a cell has changed for diffusion. */
LANE_INLINE void hand_over(field_step now, GPU_GLOBAL double *V_mV, GPU_GLOBAL char *copy,
                           GPU_GLOBAL int32_t *fault, int32_t place, double new_mV)
{
    V_mV[place] = new_mV;
    if (now.copy_bytes == sizeof(float))
        ((GPU_GLOBAL float *)copy)[place] = (float)new_mV;
    else if (now.copy_bytes == sizeof(double))
        ((GPU_GLOBAL double *)copy)[place] = new_mV;
    if (!(fabs(new_mV) <= DBL_MAX)) {
        gpu_atomic_min(fault + FAULTY_STEP, now.step);
        gpu_atomic_min(fault + FAULTY_PLACE, place);
    }
}
#endif

#endif
