/* The parts of a body that share no face. */
#ifndef ANATOMY_PIECES_H
#define ANATOMY_PIECES_H

#include "formats/mesh.h"
#include "grid/body.h"

myo_status pieces_count(const body *nodes, int64_t *count, myo_error *error);

/* The same, and the number of nodes in the largest piece. */
myo_status pieces_measure(const body *nodes, int64_t *count, int64_t *largest, myo_error *error);

/* Of the chosen elements, which are joined if they share a point. */
myo_status pieces_count_mesh(const mesh *file, const bool *is_chosen, int64_t *count,
                             myo_error *error);

#endif
