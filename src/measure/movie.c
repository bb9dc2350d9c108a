#include "measure/movie.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PIXELS = 256 * 256, LONGEST_SIDE = 1024 };
/* Only even levels are used: they are 1.1 mV apart, and compress much better than all would. */
enum { TOP_STEP = MOVIE_TOP_LEVEL / 2 };

static const double lowest_mV = -90, highest_mV = 50;

static int64_t parts(int64_t size, int64_t part)
{
    return (size + part - 1) / part;
}

static voltage_movie laid_out(const grid *box)
{
    voltage_movie out = {.box = *box, .view = plane_of(box), .looks_per_frame = 1};
    const int64_t *size = out.view.size;
    for (int64_t factor = 1;; factor++) {
        for (int side = 0; side < 2; side++) {
            const int64_t needed = parts(size[side], LONGEST_SIDE);
            out.merged[side] = factor > needed ? factor : needed;
        }
        out.columns = (int)parts(size[0], out.merged[0]);
        out.rows = (int)parts(size[1], out.merged[1]);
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

static myo_status begin(voltage_movie *self, voltage_scale units, double every_ms, myo_error *error)
{
    self->every_ms = every_ms;
    self->low = voltage_level(units, lowest_mV);
    self->high = voltage_level(units, highest_mV);
    self->levels = malloc(frame_bytes(self) * MOVIE_MAX_FRAMES + 1);
    return self->levels ? MYO_OK : FAIL_NO_MEMORY(error);
}

myo_status movie_start(voltage_movie *self, const grid *box, voltage_scale units, double every_ms,
                       myo_error *error)
{
    *self = laid_out(box);
    return begin(self, units, every_ms, error);
}

myo_status movie_start_nodes(voltage_movie *self, const int64_t *nodes, int count,
                             voltage_scale units, double every_ms, myo_error *error)
{
    *self = (voltage_movie){.nodes = nodes, .columns = count, .rows = 1, .looks_per_frame = 1};
    return begin(self, units, every_ms, error);
}

static void drop_every_other_frame(voltage_movie *self)
{
    const size_t bytes = frame_bytes(self);
    self->count /= 2;
    self->every_ms *= 2;
    self->looks_per_frame *= 2;
    for (size_t frame = 1; frame < (size_t)self->count; frame++)
        memcpy(self->levels + frame * bytes, self->levels + 2 * frame * bytes, bytes);
}

/* The node in the middle of a pixel. */
static int64_t offset_of(const voltage_movie *self, int side, int pixel)
{
    const int64_t node = pixel * self->merged[side] + self->merged[side] / 2;
    const int64_t last = self->view.size[side] - 1;
    return (node < last ? node : last) * self->view.stride[side];
}

static uint8_t level_of(double steps)
{
    const double floored = steps + 0.5 > 0 ? steps + 0.5 : 0;
    return (uint8_t)(2 * (int)(floored < TOP_STEP ? floored : TOP_STEP));
}

static void fill_frame(const voltage_movie *self, const double *V_mV, uint8_t *restrict levels)
{
    const double low = self->low, per_mV = TOP_STEP / (self->high - low);
    int64_t in_row[LONGEST_SIDE];
    const int columns = self->columns;
    for (int i = 0; i < columns && !self->nodes; i++)
        in_row[i] = offset_of(self, 0, i);
    const int64_t *offsets = self->nodes ? self->nodes : in_row;
    for (int j = 0; j < self->rows; j++) {
        const double *row = V_mV + self->view.first + offset_of(self, 1, j);
        for (int i = 0; i < columns; i++)
            *levels++ = level_of((row[offsets[i]] - low) * per_mV);
    }
}

void movie_add(voltage_movie *self, const double *V_mV)
{
    if (self->looks++ != self->count * self->looks_per_frame)
        return;
    if (self->count == MOVIE_MAX_FRAMES)
        drop_every_other_frame(self);
    fill_frame(self, V_mV, self->levels + frame_bytes(self) * (size_t)self->count++);
}

void movie_free(voltage_movie *self)
{
    free(self->levels);
    *self = (voltage_movie){0};
}
