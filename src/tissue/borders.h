/* The voltages that cross between ranks: one exchange before each sweep of diffusion.
 *
 * Every rank makes the same exchanges in the same order, whatever its schedule. Only the member of
 * rank 0 of a team may call these, and all are trivial for a process alone. */
#ifndef TISSUE_BORDERS_H
#define TISSUE_BORDERS_H

#include "grid/coupling.h"
#include "grid/halo.h"

/* Zero is the empty one. */
typedef struct {
    halo around;
    const coupling *links;
    team_range inner;  /* the rank's nodes that neither read another's nor are read by one */
    int64_t next_turn; /* the first whose exchange has not begun */
} borders;

/* Collective. It needs borders_close also after a failure. */
myo_status borders_open(borders *self, const partition *part, const coupling *links,
                        myo_error *error);
void borders_close(borders *self);

static inline bool borders_exist(const borders *self)
{
    return self->around.ranks != NULL;
}

/* Begins the exchange for the sweep of a turn, unless it has begun. The nodes outside `inner` must
 * be ready for that sweep. */
void borders_post(borders *self, int64_t turn);

static inline bool borders_have_arrived(const borders *self)
{
    return ranks_poll(self->around.ranks);
}

static inline void borders_wait(const borders *self)
{
    ranks_wait(self->around.ranks);
}

/* A whole exchange outside their sequence, for a look at the field before the cells change it. */
void borders_refresh(const borders *self, int64_t turn);

/* For a rank that stopped at a fault, while others go on to `end_turn`. It sends them NaN, so that
 * they record nothing which a stale voltage has touched. */
void borders_catch_up(borders *self, int64_t end_turn);

#endif
