/* The voltage in the middle plane over a run of any length, as small 8-bit frames. When it is
 * full it drops every other frame. */
#ifndef MEASURE_MOVIE_H
#define MEASURE_MOVIE_H

#include "base/bounds.h"
#include "base/error.h"
#include "grid/partition.h"
#include "measure/plane.h"
#include "measure/voltage_scale.h"

enum { MOVIE_MAX_FRAMES = 402, MOVIE_TOP_LEVEL = 254 };

/* All zero is a movie that was not started. Frame i is at i * every_ms. */
typedef struct {
    grid box;
    grid_plane view;
    const partition *part; /* or NULL */
    int64_t *pixel_nodes;  /* -1 for none; those of the view, unless the caller changes them */
    const int64_t *nodes;  /* if not NULL, a frame is one row of just these, and has no view */
    int64_t merged[2];     /* nodes to a pixel */
    int columns, rows;     /* a cable has one row */
    int count;
    double every_ms;
    double low, high; /* the voltages of level 0 and of MOVIE_TOP_LEVEL */
    uint8_t *levels;  /* frame after frame, rows from the bottom up; see movie_is_kept */
    int64_t *frame;   /* the next one, in whole words */
    int64_t looks, looks_per_frame;
} voltage_movie;

double movie_bytes(const grid *box);

/* A whole number of ms at which the run fills at most one movie. */
double movie_default_every_ms(double duration_ms);

myo_status movie_start(voltage_movie *self, const grid *box, const partition *part,
                       voltage_scale units, double every_ms, myo_error *error);

/* The same for chosen nodes of a body. The list outlives the movie. */
myo_status movie_start_nodes(voltage_movie *self, const int64_t *nodes, int count,
                             const partition *part, voltage_scale units, double every_ms,
                             myo_error *error);

/* Only the first rank has the frames. */
static inline bool movie_is_kept(const voltage_movie *self)
{
    return !self->part || ranks_is_first(self->part->ranks);
}

/* Where the middle of a pixel lies along a side of the view. */
static inline int64_t movie_pixel_middle(const voltage_movie *self, int side, int pixel)
{
    return lesser(pixel * self->merged[side] + self->merged[side] / 2, self->view.size[side] - 1);
}

/* Collective. Takes the voltages by node. Call it at t = 0 and at each multiple of the interval. */
myo_status movie_add(voltage_movie *self, const double *V_mV, myo_error *error);

/* Accepts a movie that is all zero, or that failed to start. */
void movie_free(voltage_movie *self);

#endif
