/* What lies behind a myo_ranks. */
#ifndef BASE_RANKS_STATE_H
#define BASE_RANKS_STATE_H

#include "base/transport.h"

typedef struct {
    myo_status status;
    myo_error cause;
} ranks_failure;

struct myo_ranks {
    const transport *mpi;
    transport_job *job;
    transport_place place;
    double processor_share;
    bool is_crowded;     /* it has less than a processor to itself */
    ranks_failure known; /* to all ranks, and not yet settled */
};

#endif
