/* Marching squares, on the centres of the pixels. */
#include "report/isolines.h"

#include <stdlib.h>

#include "report/raster.h"

enum { MOST_SAMPLES = 128, MOST_PATH_BYTES = 150000 };

typedef struct {
    double x, y, value;
} sample;

static int clamp(int index, int count)
{
    if (index < 0)
        return 0;
    return index < count ? index : count - 1;
}

/* One index beyond either end gives the outer pixel's value at the edge, so that lines reach it. */
static sample sample_at(const raster *grid, const panel *area, int i, int j)
{
    const double across = fmin(fmax((i + 0.5) / grid->columns, 0), 1);
    const double up = fmin(fmax((j + 0.5) / grid->rows, 0), 1);
    return (sample){area->left + across * area->width, area->top + (1 - up) * area->height,
                    grid->values[clamp(j, grid->rows) * grid->columns + clamp(i, grid->columns)]};
}

/* Going round a square crosses a level 0, 2 or 4 times; each pair of crossings is joined. */
static void add_crossings(text *path, const sample corners[4], double level)
{
    int crossings = 0;
    for (int k = 0; k < 4; k++) {
        const sample from = corners[k], to = corners[(k + 1) % 4];
        if ((from.value < level) == (to.value < level))
            continue;
        const double t = (level - from.value) / (to.value - from.value);
        path_add(path, crossings++ % 2 ? 'L' : 'M', from.x + t * (to.x - from.x),
                 from.y + t * (to.y - from.y));
    }
}

static void add_square(text *path, const sample corners[4], const scale *colour)
{
    span range = SPAN_EMPTY;
    for (int k = 0; k < 4; k++) {
        if (isnan(corners[k].value))
            return;
        span_include(&range, corners[k].value);
    }
    for (int half = -1; half < 2 * colour->count; half++) {
        const double level = scale_tick(colour, 0) + half * colour->step / 2;
        if (level > range.low && level <= range.high)
            add_crossings(path, corners, level);
    }
}

void isolines_draw(canvas *sheet, const panel *area, const report_image *image, const scale *colour)
{
    const raster grid = raster_reduce(image, MOST_SAMPLES, MOST_SAMPLES);
    text path = {.failed = !grid.values};
    for (int j = -1; j < grid.rows && !path.failed && path.length <= MOST_PATH_BYTES; j++) {
        for (int i = -1; i < grid.columns; i++) {
            const sample corners[4] = {
                sample_at(&grid, area, i, j), sample_at(&grid, area, i + 1, j),
                sample_at(&grid, area, i + 1, j + 1), sample_at(&grid, area, i, j + 1)};
            add_square(&path, corners, colour);
        }
    }
    if (path.length > 0 && path.length <= MOST_PATH_BYTES)
        text_printf(&sheet->svg,
                    "<path class=\"isolines\" fill=\"none\" stroke=\"#fff\" opacity=\".7\" "
                    "stroke-linecap=\"round\" d=\"%s\"/>\n",
                    text_string(&path));
    sheet->svg.failed |= path.failed;
    text_free(&path);
    free(grid.values);
}
