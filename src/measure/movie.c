#include "measure/movie.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PIXELS = 256 * 256, LONGEST_SIDE = 1024 };
/* Only even levels are used: they are 1.1 mV apart, and compress much better than all would. */
enum { TOP_STEP = MOVIE_TOP_LEVEL / 2 };

static const double lowest_mV = -90, highest_mV = 50;

static voltage_movie laid_out(const grid *box)
{
    voltage_movie out = {.box = *box, .view = plane_of(box), .looks_per_frame = 1};
    const int64_t *size = out.view.size;
    for (int64_t factor = 1;; factor++) {
        for (int side = 0; side < 2; side++) {
            const int64_t needed = groups_of(size[side], LONGEST_SIDE);
            out.merged[side] = factor > needed ? factor : needed;
        }
        out.columns = (int)groups_of(size[0], out.merged[0]);
        out.rows = (int)groups_of(size[1], out.merged[1]);
        if (out.columns * out.rows <= MOST_PIXELS)
            return out;
    }
}

static size_t frame_bytes(const voltage_movie *self)
{
    return (size_t)self->columns * (size_t)self->rows;
}

double movie_bytes(const grid *box)
{
    const voltage_movie empty = laid_out(box);
    return (double)frame_bytes(&empty) * MOVIE_MAX_FRAMES;
}

double movie_default_every_ms(double duration_ms)
{
    /* Even intervals fall on the times at which tips are looked for. */
    const double shortest_ms = duration_ms / (MOVIE_MAX_FRAMES - 2);
    return shortest_ms <= 1 ? 1 : 2 * ceil(shortest_ms / 2);
}

static size_t frame_words(const voltage_movie *self)
{
    return frame_bytes(self) / sizeof *self->frame + 1;
}

static myo_status begin(voltage_movie *self, const partition *part, voltage_scale units,
                        double every_ms, myo_error *error)
{
    self->part = part;
    self->every_ms = every_ms;
    self->low = voltage_level(units, lowest_mV);
    self->high = voltage_level(units, highest_mV);
    self->levels = malloc((movie_is_kept(self) ? frame_bytes(self) * MOVIE_MAX_FRAMES : 0) + 1);
    self->frame = calloc(frame_words(self), sizeof *self->frame);
    return self->levels && self->frame ? MYO_OK : FAIL_NO_MEMORY(error);
}

myo_status movie_start(voltage_movie *self, const grid *box, const partition *part,
                       voltage_scale units, double every_ms, myo_error *error)
{
    *self = laid_out(box);
    int64_t *next = self->pixel_nodes = malloc(sizeof *next * frame_bytes(self));
    if (!next)
        return FAIL_NO_MEMORY(error);
    for (int j = 0; j < self->rows; j++)
        for (int i = 0; i < self->columns; i++)
            *next++ = grid_index(box, plane_place(&self->view, movie_pixel_middle(self, 0, i),
                                                  movie_pixel_middle(self, 1, j)));
    return begin(self, part, units, every_ms, error);
}

myo_status movie_start_nodes(voltage_movie *self, const int64_t *nodes, int count,
                             const partition *part, voltage_scale units, double every_ms,
                             myo_error *error)
{
    *self = (voltage_movie){.nodes = nodes, .columns = count, .rows = 1, .looks_per_frame = 1};
    return begin(self, part, units, every_ms, error);
}

static void drop_every_other_frame(voltage_movie *self)
{
    const size_t bytes = frame_bytes(self);
    self->count /= 2;
    self->every_ms *= 2;
    self->looks_per_frame *= 2;
    for (size_t frame = 1; movie_is_kept(self) && frame < (size_t)self->count; frame++)
        memcpy(self->levels + frame * bytes, self->levels + 2 * frame * bytes, bytes);
}

static uint8_t level_of(double steps)
{
    const double floored = steps + 0.5 > 0 ? steps + 0.5 : 0;
    return (uint8_t)(2 * (int)(floored < TOP_STEP ? floored : TOP_STEP));
}

/* A pixel is 0 on all ranks but one, so their frames add up to the whole. */
static myo_status take_frame(const voltage_movie *self, const double *V_mV, myo_error *error)
{
    const double low = self->low, per_mV = TOP_STEP / (self->high - low);
    const team_range own = self->part ? self->part->own : (team_range){0, INT64_MAX};
    const int64_t *nodes = self->nodes ? self->nodes : self->pixel_nodes;
    const size_t pixels = frame_bytes(self);
    uint8_t *restrict levels = (uint8_t *)self->frame;
    self->frame[frame_words(self) - 1] = 0;
    for (size_t i = 0; i < pixels; i++)
        levels[i] = range_holds(own, nodes[i]) ? level_of((V_mV[nodes[i]] - low) * per_mV) : 0;
    return ranks_combine_integers(self->part ? self->part->ranks : NULL, RANKS_SUM, self->frame,
                                  frame_words(self), error);
}

myo_status movie_add(voltage_movie *self, const double *V_mV, myo_error *error)
{
    if (self->looks++ != self->count * self->looks_per_frame)
        return MYO_OK;
    TRY(take_frame(self, V_mV, error));
    if (self->count == MOVIE_MAX_FRAMES)
        drop_every_other_frame(self);
    if (movie_is_kept(self))
        memcpy(self->levels + frame_bytes(self) * (size_t)self->count, self->frame,
               frame_bytes(self));
    self->count++;
    return MYO_OK;
}

void movie_free(voltage_movie *self)
{
    free(self->levels);
    free(self->frame);
    free(self->pixel_nodes);
    *self = (voltage_movie){0};
}
