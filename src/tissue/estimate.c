#include "tissue/estimate.h"

myo_status estimate_load(const solver *self, int ranks, solver_load *out, myo_error *error)
{
    (void)error;
    *out = (solver_load){self->memory_bytes / ranks};
    return MYO_OK;
}
