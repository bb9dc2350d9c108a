/* The values that a rank needs of nodes that others own. Each message is a range of an array by
 * node, so nothing is packed. */
#ifndef GRID_HALO_H
#define GRID_HALO_H

#include "grid/partition.h"

typedef struct {
    int rank;
    team_range sent, received; /* either may be empty */
} halo_partner;

/* Zero is the empty one. */
typedef struct {
    myo_ranks *ranks;
    halo_partner *partners;
    int count;
} halo;

/* Collective. `wanted` may hold the rank's own nodes, and may be empty. It needs halo_close also
 * after a failure. */
myo_status halo_open(halo *self, const partition *part, team_range wanted, myo_error *error);
void halo_close(halo *self);

/* Begins the exchange of an array that has `size` bytes for each node; ranks_wait ends it. */
void halo_post(const halo *self, void *array, size_t size);

/* Collective: the whole exchange. */
myo_status halo_fill(const halo *self, void *array, size_t size, myo_error *error);

/* Collective: makes a partial array hold the wanted nodes, with the values that their owners have.
 */
myo_status halo_fetch(const partition *part, team_range wanted, void *array, size_t size,
                      myo_error *error);

/* Collective: the same, and gives back the memory of all other nodes. Accepts NULL. */
myo_status halo_move(const partition *part, team_range wanted, void *array, size_t size,
                     myo_error *error);

/* Collective: halo_move for an array that only the first rank has, and has whole. */
myo_status halo_deal_out(const partition *part, void *array, size_t size, myo_error *error);

#endif
