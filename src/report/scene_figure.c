/* A scene as a figure: a picture of colours under one of light, so that a movie changes only the
 * first. */
#include <stdlib.h>

#include "report/film.h"
#include "report/image.h"
#include "report/raster.h"
#include "report/scene.h"
#include "report/style.h"

enum { BAR_WIDTH = 12, TALLEST = 420, TALLEST_BAR = 220, SHORTEST_BAR = 96, MOST_CLASS_KEYS = 16 };

static const srgb class_colours[] = {{0xe3, 0xc9, 0xc0}, {0x00, 0x72, 0xb2}, {0xe6, 0x9f, 0x00},
                                     {0x00, 0x9e, 0x73}, {0xcc, 0x79, 0xa7}, {0x56, 0xb4, 0xe9},
                                     {0xd5, 0x5e, 0x00}, {0xf0, 0xe4, 0x42}};

typedef struct {
    const report_scene *picture;
    const film *movie; /* or NULL */
    scale colour;
    bool has_gaps;
    text colours, light, bar; /* data URIs */
} drawn_scene;

static size_t pixel_count(const scene *views)
{
    return (size_t)views->columns * (size_t)views->rows;
}

/* Only the first class has the first colour. */
static srgb class_colour(int index)
{
    return class_colours[index == 0 ? 0 : 1 + (index - 1) % (COUNT_OF(class_colours) - 1)];
}

static void draw_scale_bar(canvas *sheet, double right, double y, double mm_per_px)
{
    const double longest_mm = 0.1 * right * mm_per_px, decade = pow(10, floor(log10(longest_mm)));
    const double mm = decade * (longest_mm >= 5 * decade ? 5 : longest_mm >= 2 * decade ? 2 : 1);
    char label[32];
    portable_snprintf(label, sizeof label, "%g mm", mm);
    canvas_rectangle(sheet, right - mm / mm_per_px, y - 1.5, mm / mm_per_px, 3, STYLE_INK);
    canvas_text(sheet, right - mm / mm_per_px - 6, y, ALIGN_END, sheet->width, label);
}

static void draw_keys(canvas *sheet, const drawn_scene *drawn)
{
    const report_scene *picture = drawn->picture;
    for (int i = 0; i < picture->class_count && i < MOST_CLASS_KEYS; i++) {
        const srgb colour = class_colour(i);
        char code[8];
        portable_snprintf(code, sizeof code, "#%02x%02x%02x", colour.red, colour.green,
                          colour.blue);
        image_draw_key(sheet, 0, code, picture->classes[i]);
    }
    if (drawn->has_gaps)
        image_draw_key(sheet, 0, RASTER_MISSING_COLOUR, picture->missing);
    if (picture->lit->shows_inert)
        image_draw_key(sheet, 0, RASTER_INERT_COLOUR, "scar or fibrosis");
}

static void paint_scene(canvas *sheet, const void *content)
{
    const drawn_scene *drawn = content;
    const report_scene *picture = drawn->picture;
    const scene *lit = picture->lit, *coloured = picture->coloured;
    const double room = sheet->width - CANVAS_BAR - canvas_axis_room(&drawn->colour);
    const double zoom = fmin(room / lit->columns, (double)TALLEST / lit->rows);
    const panel area = {0,
                        CANVAS_TOP - 6,
                        zoom * lit->columns,
                        zoom * lit->rows,
                        {0, lit->columns},
                        {0, lit->rows}};
    /* The colours stay just within the light, whose white hides their edge. */
    const double coarse = zoom * coloured->pixel_mm / lit->pixel_mm;
    const panel under = {0, area.top + (area.height - coarse * coloured->rows) / 2,
                         coarse * coloured->columns, coarse * coloured->rows};
    image_draw(sheet, "picture", &under, &drawn->colours, true);
    image_draw(sheet, "light", &area, &drawn->light, true);
    text_printf(&sheet->svg,
                "<rect y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"none\" stroke=\"#fff\" "
                "stroke-width=\"4\"/>\n",
                area.top, area.width, area.height);
    canvas_marks(sheet, &area, picture->marks, picture->mark_count);
    const double bottom = area.top + area.height;
    for (int i = 0; i < lit->panel_count; i++) {
        const scene_panel *view = &lit->panels[i];
        canvas_text(sheet, zoom * (view->first_column + view->columns / 2.0), bottom + 8,
                    ALIGN_MIDDLE, zoom * view->columns + CANVAS_LINE, view->view.label);
    }
    const double bar_height = fmin(fmax(area.height - 24, SHORTEST_BAR), TALLEST_BAR);
    const panel bar = {area.width + CANVAS_BAR - BAR_WIDTH,
                       area.top + fmax((area.height - bar_height) / 2, 12), BAR_WIDTH, bar_height,
                       .y = drawn->colour};
    if (drawn->bar.length > 0) {
        image_draw(sheet, "colour-bar", &bar, &drawn->bar, false);
        canvas_y_axis(sheet, &bar, &picture->colour, SIDE_RIGHT);
    }
    const double foot = fmax(bottom, bar.top + bar.height) + CANVAS_LINE;
    draw_scale_bar(sheet, bar.left + BAR_WIDTH, foot + 8, lit->pixel_mm / zoom);
    sheet->height = foot;
    draw_keys(sheet, drawn);
    sheet->height = fmax(sheet->height, foot + CANVAS_LINE);
    if (drawn->movie)
        film_draw_time(sheet, area.width, drawn->movie);
}

/* NaN where most of the weight has no value. */
static float blend_values(const report_scene *picture, const scene_blend *blend)
{
    double sum = 0, present = 0, absent = 0;
    for (int i = 0; i < SCENE_CORNERS && blend->weights[i] > 0; i++) {
        const double value = picture->values[blend->entries[i]];
        if (isnan(value)) {
            absent += blend->weights[i];
        } else if (!(picture->jump > 0 && present > 0 &&
                     fabs(value - sum / present) > picture->jump)) {
            sum += blend->weights[i] * value;
            present += blend->weights[i];
        }
    }
    return present > absent ? (float)(sum / present) : NAN;
}

/* The gentler side, as the other may be the edge of something in front. */
static double slope_at(const float *value, int stride)
{
    return fmin(fabs((double)value[stride] - *value), fabs((double)*value - value[-stride]));
}

/* How much of a pixel an isoline covers. Lines that would crowd fade out. */
static double isoline_at(const drawn_scene *drawn, const float *value)
{
    const double step = drawn->colour.step / 2;
    const double slope = hypot(slope_at(value, 1), slope_at(value, drawn->picture->lit->columns));
    if (!(slope > 0))
        return 0;
    const double pixels_away = fabs(*value - step * round(*value / step)) / slope;
    return fmin(fmax(1.2 - pixels_away, 0), 1) * fmin(fmax(step / slope / 4 - 0.5, 0), 1);
}

/* `values` has one for each pixel, and is NULL if there are no isolines. */
static void add_light(drawn_scene *drawn, const float *values)
{
    const scene *lit = drawn->picture->lit;
    const size_t pixels = pixel_count(lit), columns = (size_t)lit->columns;
    raster_tint *tints = malloc(sizeof *tints * pixels);
    for (size_t i = 0; tints && i < pixels; i++) {
        double gain = lit->lights[i].gain, glow = lit->lights[i].glow;
        if (values && gain > 0 && i >= columns && i + columns < pixels) {
            const double white = 0.7 * isoline_at(drawn, values + i) * gain;
            gain -= white;
            glow += white;
        }
        tints[i] = (raster_tint){(uint8_t)(gain < 255 ? fmin(255 * glow / (255 - gain), 255) : 0),
                                 (uint8_t)(255 - gain)};
    }
    if (tints)
        raster_add_tints(&drawn->light, tints, lit->columns, lit->rows);
    drawn->light.failed |= !tints;
    free(tints);
}

static void finish(report *page, drawn_scene *drawn, const text *player)
{
    page_add_player(page, &drawn->picture->figure, paint_scene, drawn, player);
    text_free(&drawn->colours);
    text_free(&drawn->light);
    text_free(&drawn->bar);
}

static void colour_in(drawn_scene *drawn, float *values, uint8_t *levels)
{
    const report_scene *picture = drawn->picture;
    const scene *coloured = picture->coloured;
    span range = SPAN_EMPTY;
    for (size_t i = 0; i < pixel_count(coloured); i++) {
        values[i] = blend_values(picture, &coloured->blends[i]);
        span_include(&range, values[i]);
        drawn->has_gaps |= isnan(values[i]) && coloured->blends[i].weights[0] > 0;
    }
    drawn->colour = scale_fit(&picture->colour, range, 6, false);
    raster_palette palette = raster_palette_of(picture->colours);
    for (int i = 0; i < picture->class_count && i < RASTER_MISSING; i++)
        palette.colours[i] = class_colour(i);
    for (size_t i = 0; i < pixel_count(coloured); i++)
        levels[i] =
            isnan(values[i]) ? RASTER_MISSING
            : picture->classes
                ? (uint8_t)lrintf(values[i])
                : (uint8_t)lrint(RASTER_TOP_LEVEL * scale_fraction(&drawn->colour, values[i]));
    raster_add_levels(&drawn->colours, levels, coloured->columns, coloured->rows, &palette);
    if (!picture->classes && range.low <= range.high)
        image_add_colour_bar(&drawn->bar, picture->colours);
    add_light(drawn, picture->isolines ? values : NULL);
}

void report_add_scene(report *page, const report_scene *picture)
{
    drawn_scene drawn = {picture, .colour = {0, 1, 1}};
    float *values = calloc(pixel_count(picture->coloured), sizeof *values);
    uint8_t *levels = malloc(pixel_count(picture->coloured));
    if (values && levels)
        colour_in(&drawn, values, levels);
    else
        drawn.colours.failed = true;
    free(values);
    free(levels);
    finish(page, &drawn, NULL);
}

static void add_frame(text *out, const void *content, int frame)
{
    const report_scene_movie *movie = content;
    const scene *coloured = movie->picture.coloured;
    const uint8_t *of_nodes = movie->levels + frame * movie->frame_stride;
    uint8_t *levels = malloc(pixel_count(coloured));
    for (size_t pixel = 0; levels && pixel < pixel_count(coloured); pixel++) {
        const scene_blend *blend = &coloured->blends[pixel];
        uint32_t sum = 0;
        for (int i = 0; i < SCENE_CORNERS && blend->weights[i] > 0; i++)
            sum += (uint32_t)blend->weights[i] * of_nodes[blend->entries[i]];
        /* To the nearest even level, as they came. */
        levels[pixel] = (uint8_t)((sum + (1 << 16)) >> 17 << 1);
    }
    const raster_palette palette = raster_palette_of(movie->picture.colours);
    if (levels)
        raster_add_levels(out, levels, coloured->columns, coloured->rows, &palette);
    out->failed |= !levels;
    free(levels);
}

void report_add_scene_movie(report *page, const report_scene_movie *movie)
{
    const film frames = {movie->count,      movie->still, movie->every_ms,
                         movie->most_bytes, add_frame,    movie};
    drawn_scene drawn = {&movie->picture, &frames,
                         scale_fit(&movie->picture.colour, SPAN_EMPTY, 6, false)};
    text player = {0};
    film_add_player(&player, &frames);
    add_frame(&drawn.colours, movie, movie->still);
    image_add_colour_bar(&drawn.bar, movie->picture.colours);
    add_light(&drawn, NULL);
    finish(page, &drawn, &player);
    text_free(&player);
}
