/* Diffusivities that a study gives as conduction velocities. */
#ifndef TISSUE_WISHES_H
#define TISSUE_WISHES_H

#include "tissue/plan.h"

/* Tunes each with the kind of cell that most of its nodes have. The steps must be settled. */
myo_status wishes_grant(tissue_plan *plan, cells_request common, myo_error *error);

/* Writes the answers to a checkpoint, or reads them in place of the trials, which a later version
 * might end elsewhere. */
myo_status wishes_archive(geometry *tissue, archive *file, myo_error *error);

#endif
