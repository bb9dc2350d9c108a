#include "report/ground.h"

#include <stdlib.h>

#include "base/bounds.h"
#include "report/image.h"
#include "report/raster.h"

enum { MOST_SIDE = 768, FEWEST_PIXELS = 256, MOST_PATH_BYTES = 60000 };

static int pixels_for(int64_t size)
{
    return (int)(size > MOST_SIDE ? MOST_SIDE : size * greater(1, FEWEST_PIXELS / size));
}

static bool draw_kinds(canvas *sheet, const panel *area, const report_ground *ground)
{
    static const raster_tint tint_of[] = {[GROUND_MUSCLE] = {0, 0},
                                          [GROUND_INERT] = {RASTER_INERT_GREY, 255},
                                          [GROUND_OUTSIDE] = {255, 255}};
    const int64_t *size = ground->size;
    const int columns = pixels_for(size[0]), rows = pixels_for(size[1]);
    raster_tint *tints = malloc(sizeof *tints * (size_t)columns * (size_t)rows);
    text uri = {.failed = !tints};
    bool has[COUNT_OF(tint_of)] = {0};
    for (int i = 0; tints && i < columns * rows; i++) {
        const uint8_t kind =
            ground->kinds[i / columns * size[1] / rows * size[0] + i % columns * size[0] / columns];
        tints[i] = tint_of[kind];
        has[kind] = true;
    }
    if (has[GROUND_INERT] || has[GROUND_OUTSIDE]) {
        raster_add_tints(&uri, tints, columns, rows);
        image_draw(sheet, "ground", area, &uri,
                   columns == MOST_SIDE || rows == MOST_SIDE || (double)size[0] > area->width);
    }
    sheet->svg.failed |= uri.failed;
    text_free(&uri);
    free(tints);
    return has[GROUND_INERT];
}

static void add_corner(text *path, char command, const panel *area, const report_ground *ground,
                       const int64_t at[2])
{
    path_add(path, command, area->left + area->width * (double)at[0] / (double)ground->size[0],
             area->top + area->height * (1 - (double)at[1] / (double)ground->size[1]));
}

/* The borders that lie across an axis, each as long as it runs straight. */
static void add_borders(text *path, const panel *area, const report_ground *ground, int axis)
{
    const int64_t *size = ground->size, step = axis == 0 ? 1 : size[0];
    int64_t at[2];
    for (at[axis] = 1; at[axis] < size[axis] && path->length <= MOST_PATH_BYTES; at[axis]++) {
        bool is_drawing = false;
        for (at[!axis] = 0; at[!axis] <= size[!axis]; at[!axis]++) {
            const int64_t point = at[0] + at[1] * size[0];
            const bool is_border =
                at[!axis] < size[!axis] && ground->zones[point] != ground->zones[point - step];
            if (is_border != is_drawing)
                add_corner(path, is_border ? 'M' : 'L', area, ground, at);
            is_drawing = is_border;
        }
    }
}

/* Returns whether it drew any. Zones so ragged that their outlines would hide the image get none.
 */
static bool draw_zones(canvas *sheet, const panel *area, const report_ground *ground,
                       const char *colour)
{
    text path = {0};
    add_borders(&path, area, ground, 0);
    add_borders(&path, area, ground, 1);
    const bool is_drawn = path.length > 0 && path.length <= MOST_PATH_BYTES;
    if (is_drawn)
        text_printf(&sheet->svg,
                    "<path class=\"regions\" fill=\"none\" stroke=\"%s\" stroke-width=\"1.2\" "
                    "stroke-linecap=\"square\" d=\"%s\"/>\n",
                    colour, text_string(&path));
    sheet->svg.failed |= path.failed;
    text_free(&path);
    return is_drawn;
}

void ground_draw(canvas *sheet, const panel *area, const report_image *image)
{
    /* Neither occurs in its colour map. */
    const char *outline = image->colours == REPORT_BLUE_TO_YELLOW ? "#ff5a1f" : "#00b3d6";
    const report_ground *ground = &image->ground;
    if (ground->zones && draw_zones(sheet, area, ground, outline))
        image_draw_key(sheet, area->left, outline, "edge of a region");
    if (ground->kinds && draw_kinds(sheet, area, ground))
        image_draw_key(sheet, area->left, RASTER_INERT_COLOUR, "scar or fibrosis");
}
