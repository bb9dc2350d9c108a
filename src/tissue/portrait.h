/* How a solid anatomy is shown: upright along its long axis, from outside and in two cuts. */
#ifndef TISSUE_PORTRAIT_H
#define TISSUE_PORTRAIT_H

#include "report/scene.h"
#include "tissue/facts.h"

enum { PORTRAIT_SURFACE, PORTRAIT_CUTS, PORTRAIT_SCENES };

/* Zero is the empty one. */
typedef struct {
    scene scenes[PORTRAIT_SCENES];
    int64_t *nodes; /* the lists of both, one after the other */
    int node_count;
} portrait;

typedef enum { PORTRAIT_FOR_MOVIE, PORTRAIT_FOR_PRINT } portrait_grain;

/* Whether it is no box, and too thick to be shown by its middle plane. */
bool portrait_suits(const geometry *tissue);

/* Of length 1, from the apex to the base. */
void portrait_long_axis(const geometry *tissue, double up[3]);

/* For both grains, with a movie of so many frames. */
double portrait_bytes(const geometry *tissue, int frame_count);

/* Within facts_enquire. `out` needs portrait_free also after a failure. */
myo_status portrait_make(const node_facts *facts, portrait_grain grain, portrait *out,
                         myo_error *error);

/* Where a scene's nodes begin in the joint list. */
static inline int portrait_first(const portrait *self, int which)
{
    return which == PORTRAIT_SURFACE ? 0 : self->scenes[PORTRAIT_SURFACE].node_count;
}

void portrait_free(portrait *self);

#endif
