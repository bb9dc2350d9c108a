/* The parts of a body that share no face. */
#ifndef ANATOMY_PIECES_H
#define ANATOMY_PIECES_H

#include "grid/body.h"

myo_status pieces_count(const body *nodes, int64_t *count, myo_error *error);

#endif
