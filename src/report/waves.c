/* The movie, and the paths of spiral tips. */
#include "report/film.h"
#include "report/image.h"
#include "report/raster.h"
#include "report/style.h"

enum { MOST_MOVIE_BYTES = 7500000, MOST_TIPS_IN_A_FRAME = 256 };

/* By whether the wave turns clockwise. */
static const char *const senses[] = {"tip, anticlockwise", "clockwise"};
static const char *const tip_colours[] = {"#56b4e9", "#fff"};
static const char *const path_colours[] = {STYLE_ACCENT, "#d55e00"};

static void draw_tip(canvas *sheet, double x, double y, bool clockwise)
{
    text_printf(&sheet->svg,
                "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"4.5\" fill=\"%s\" stroke=\"" STYLE_INK
                "\" stroke-width=\"1.5\"/>",
                x, y, tip_colours[clockwise]);
}

static void draw_stroke(canvas *sheet, double x, double y, bool clockwise)
{
    canvas_rectangle(sheet, x - 6, y - 1.5, 12, 3, path_colours[clockwise]);
}

static void draw_key(canvas *sheet, const panel *area,
                     void (*draw_symbol)(canvas *, double, double, bool))
{
    double x = area->left + 6;
    for (int clockwise = 0; clockwise < 2; clockwise++) {
        const double width = canvas_text_width(senses[clockwise]);
        draw_symbol(sheet, x, sheet->height + 8, clockwise);
        canvas_text(sheet, x + 12, sheet->height + 8, ALIGN_START, width, senses[clockwise]);
        x += width + 26;
    }
    sheet->height += CANVAS_LINE;
}

static void paint_still(canvas *sheet, const panel *area, const void *content)
{
    const film *frames = content;
    const report_movie *movie = frames->content;
    film_draw_time(sheet, area->left + area->width, frames);
    text_add(&sheet->svg, "<defs>");
    draw_tip(sheet, 0, 0, false);
    draw_tip(sheet, 0, 0, true);
    text_add(&sheet->svg, "</defs><g class=\"tips\">");
    for (int64_t i = 0, drawn = 0; i < movie->tip_count; i++) {
        const report_tip *tip = &movie->tips[i];
        if (tip->group == movie->still && drawn++ < MOST_TIPS_IN_A_FRAME)
            draw_tip(sheet, panel_x(area, tip->x), panel_y(area, tip->y), tip->clockwise);
    }
    text_add(&sheet->svg, "</g>\n");
    if (movie->tip_count > 0)
        draw_key(sheet, area, draw_tip);
}

static long thousandths(const report_axis *axis, double value)
{
    return lrint(1000 * (value - axis->low) / (axis->high - axis->low));
}

static void add_picture(text *out, const void *content, int frame)
{
    const report_movie *movie = content;
    const int columns = (int)movie->image.size[0], rows = (int)movie->image.size[1];
    const raster_palette palette = raster_palette_of(movie->image.colours);
    raster_add_levels(out, movie->levels + (ptrdiff_t)frame * columns * rows, columns, rows,
                      &palette);
}

static void add_tips(text *out, const void *content, int frame)
{
    const report_movie *movie = content;
    for (int64_t i = 0, listed = 0; i < movie->tip_count && movie->tips[i].group <= frame; i++) {
        const report_tip *tip = &movie->tips[i];
        if (tip->group == frame && listed++ < MOST_TIPS_IN_A_FRAME)
            text_printf(out, ",%ld,%ld,%d", thousandths(&movie->image.x, tip->x),
                        thousandths(&movie->image.y, tip->y), tip->clockwise);
    }
}

void report_add_movie(report *page, const report_movie *movie)
{
    const film frames = {movie->count, movie->still, movie->every_ms, MOST_MOVIE_BYTES,
                         add_picture,  movie,        add_tips};
    text player = {0};
    film_add_player(&player, &frames);
    image_add(page, &movie->image, &(image_overlay){paint_still, &frames, &player});
    text_free(&player);
}

typedef struct {
    const report_tip *tips;
    int64_t count;
} tip_list;

static void paint_paths(canvas *sheet, const panel *area, const void *content)
{
    const tip_list *list = content;
    const int64_t few = 1500;
    for (int clockwise = 0; clockwise < 2; clockwise++) {
        text_printf(&sheet->svg,
                    "<path class=\"paths\" fill=\"none\" stroke=\"%s\" stroke-width=\"%g\" "
                    "stroke-linecap=\"round\" stroke-linejoin=\"round\" d=\"M0 0",
                    path_colours[clockwise], list->count <= few ? 1.2 : 0.9);
        for (int64_t i = 0; i < list->count; i++) {
            const report_tip *tip = &list->tips[i];
            if (tip->clockwise == clockwise)
                path_add(&sheet->svg, i > 0 && tip[-1].group == tip->group ? 'L' : 'M',
                         panel_x(area, tip->x), panel_y(area, tip->y));
        }
        text_add(&sheet->svg, "\"/>\n");
    }
    draw_key(sheet, area, draw_stroke);
}

void report_add_paths(report *page, const report_image *ground, const report_tip *tips,
                      int64_t count)
{
    image_add(page, ground, &(image_overlay){paint_paths, &(tip_list){tips, count}});
}
