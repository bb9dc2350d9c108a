/* Images, with axes and a colour bar. */
#include "report/image.h"

#include <stdlib.h>

#include "report/ground.h"
#include "report/isolines.h"
#include "report/raster.h"

enum {
    MOST_COLUMNS = 1024,
    MOST_ROWS = 384,
    BAR_WIDTH = 12,
    SHORTEST_BAR = 112,
    SHORTEST_SIDE = 70,
    FEWEST_SMOOTHED = 64 /* columns and rows; in a coarser map, each node shows */
};

typedef struct {
    const report_image *image;
    const image_overlay *overlay;
    scale colour;
    bool has_values, has_gaps;
    text picture, bar; /* data URIs */
} coloured_image;

void image_draw(canvas *sheet, const char *role, const panel *area, const text *uri, bool smooth)
{
    const char *const blocky =
        "image-rendering=\"optimizeSpeed\" style=\"image-rendering:pixelated\" ";
    text_printf(&sheet->svg,
                "<image class=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" "
                "preserveAspectRatio=\"none\" %sxlink:href=\"",
                role, area->left, area->top, area->width, area->height, smooth ? "" : blocky);
    text_add(&sheet->svg, text_string(uri));
    text_add(&sheet->svg, "\"/>\n");
    sheet->svg.failed |= uri->failed;
}

void image_draw_key(canvas *sheet, double left, const char *colour, const char *meaning)
{
    canvas_rectangle(sheet, left, sheet->height + 2, BAR_WIDTH, BAR_WIDTH, colour);
    canvas_text(sheet, left + BAR_WIDTH + 6, sheet->height + 8, ALIGN_START,
                sheet->width - left - BAR_WIDTH - 6, meaning);
    sheet->height += CANVAS_LINE;
}

static panel lay_out(const canvas *sheet, const coloured_image *coloured)
{
    const report_image *image = coloured->image;
    panel area = {.top = CANVAS_TOP, .height = canvas_panel_height(sheet)};
    area.y = scale_fit(&image->y, SPAN_EMPTY, area.height / 32, false);
    area.left = canvas_axis_room(&area.y);
    area.width = sheet->width - area.left - CANVAS_BAR - canvas_axis_room(&coloured->colour);
    if (image->to_scale) {
        const double shape = (image->y.high - image->y.low) / (image->x.high - image->x.low);
        const double tallest = fmax(area.height, area.width);
        area.height = round(fmax(SHORTEST_SIDE, fmin(area.width * shape, tallest)));
        area.width = round(fmin(area.width, fmax(SHORTEST_SIDE, area.height / shape)));
        area.y = scale_fit(&image->y, SPAN_EMPTY, area.height / 32, false);
        area.left = canvas_axis_room(&area.y);
    }
    area.x = canvas_fit_x(&image->x, SPAN_EMPTY, area.width);
    return area;
}

static void paint_image(canvas *sheet, const void *content)
{
    const coloured_image *coloured = content;
    const report_image *image = coloured->image;
    const panel area = lay_out(sheet, coloured);
    sheet->height = area.top + fmax(area.height + CANVAS_BOTTOM, SHORTEST_BAR + CANVAS_LINE / 2.0);
    image_draw(sheet, "picture", &area, &coloured->picture,
               image->to_scale && image->size[0] >= FEWEST_SMOOTHED &&
                   image->size[1] >= FEWEST_SMOOTHED);
    if (image->isolines)
        isolines_draw(sheet, &area, image, &coloured->colour);
    ground_draw(sheet, &area, image);
    canvas_x_axis(sheet, &area, &image->x);
    canvas_y_axis(sheet, &area, &image->y, SIDE_LEFT);
    canvas_marks(sheet, &area, image->marks, image->mark_count);

    if (coloured->has_values && !image->without_bar) {
        const panel bar = {area.left + area.width + CANVAS_BAR - BAR_WIDTH, area.top, BAR_WIDTH,
                           fmax(area.height, SHORTEST_BAR), .y = coloured->colour};
        image_draw(sheet, "colour-bar", &bar, &coloured->bar, false);
        canvas_y_axis(sheet, &bar, &image->colour, SIDE_RIGHT);
    }
    if (coloured->has_gaps)
        image_draw_key(sheet, area.left, RASTER_MISSING_COLOUR,
                       image->missing ? image->missing : "no data");
    if (coloured->overlay)
        coloured->overlay->paint(sheet, &area, coloured->overlay->content);
}

void image_add_colour_bar(text *out, report_colours map)
{
    float ramp[255];
    for (int i = 0; i < COUNT_OF(ramp); i++)
        ramp[i] = (float)i;
    raster_add_png(out, &(raster){ramp, 1, COUNT_OF(ramp)}, &(scale){0, COUNT_OF(ramp) - 1}, map);
}

static void colour_in(coloured_image *coloured, const raster *picture)
{
    const report_image *image = coloured->image;
    span range = SPAN_EMPTY;
    for (int i = 0; i < picture->columns * picture->rows; i++) {
        span_include(&range, picture->values[i]);
        coloured->has_gaps |= isnan(picture->values[i]) != 0;
    }
    coloured->has_values = range.low <= range.high;
    coloured->colour = scale_fit(&image->colour, range, 6, false);
    raster_add_png(&coloured->picture, picture, &coloured->colour, image->colours);
    image_add_colour_bar(&coloured->bar, image->colours);
}

void image_add(report *page, const report_image *image, const image_overlay *overlay)
{
    const raster picture = raster_reduce(image, MOST_COLUMNS, MOST_ROWS);
    coloured_image coloured = {image, overlay, .colour = {0, 1, 1}};
    if (picture.values)
        colour_in(&coloured, &picture);
    else
        coloured.picture.failed = true;
    page_add_player(page, &image->figure, paint_image, &coloured, overlay ? overlay->player : NULL);
    text_free(&coloured.picture);
    text_free(&coloured.bar);
    free(picture.values);
}

void report_add_image(report *page, const report_image *image)
{
    image_add(page, image, NULL);
}
