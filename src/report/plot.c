/* Line plots. */
#include "report/page.h"
#include "report/style.h"

enum { RIGHT_MARGIN = 16, SWATCH = 21, ENTRY_GAP = 6 };

/* Okabe and Ito's colours, which stay distinct to colour-blind readers. A grey stands in for their
 * yellow, which is too faint on white. */
static const char *const series_colours[REPORT_MAX_SERIES] = {
    STYLE_ACCENT, "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"};

typedef struct {
    int64_t index;
    double x, y;
} point;

static point point_at(const report_series *series, int64_t index)
{
    const int64_t at = index * (series->stride ? series->stride : 1);
    const double x = series->x ? series->x[at] : series->x_first + series->x_step * (double)index;
    return (point){index, x, series->y[at]};
}

static bool is_shown(point at, const report_axis *x_axis)
{
    const double slack = 1e-9 * (x_axis->high - x_axis->low);
    return is_drawable(at.x) && is_drawable(at.y) &&
           (slack <= 0 || (at.x >= x_axis->low - slack && at.x <= x_axis->high + slack));
}

/* The points that fall in one column of pixels. Its first, lowest, highest and last draw the same
 * picture as all of them, so a path has at most four points a column however long the series. */
typedef struct {
    long pixel; /* negative while it holds no point */
    point first, lowest, highest, last;
    bool after_gap;
} column;

static void add_column(text *path, const panel *area, const column *points, bool dots)
{
    if (points->pixel < 0)
        return;
    const bool rising = points->lowest.index < points->highest.index;
    const point kept[] = {points->first, rising ? points->lowest : points->highest,
                          rising ? points->highest : points->lowest, points->last};
    for (int i = 0; i < COUNT_OF(kept); i++) {
        if (i > 0 && kept[i].index == kept[i - 1].index)
            continue;
        const bool starts = dots || (i == 0 && points->after_gap);
        path_add(path, starts ? 'M' : 'L', panel_x(area, kept[i].x), panel_y(area, kept[i].y));
        if (starts)
            text_add(path, "h.01"); /* with round caps, a point that stands alone is then a dot */
    }
}

static void add_path(text *path, const panel *area, const report_series *series,
                     const report_axis *x_axis)
{
    column points = {.pixel = -1};
    bool gap = true;
    for (int64_t i = 0; i < series->count; i++) {
        const point at = point_at(series, i);
        if (!is_shown(at, x_axis)) {
            gap = true;
            continue;
        }
        const long pixel = (long)panel_x(area, at.x);
        if (pixel != points.pixel) {
            add_column(path, area, &points, series->dots);
            points = (column){pixel, at, at, at, at, gap};
        }
        if (at.y < points.lowest.y)
            points.lowest = at;
        if (at.y > points.highest.y)
            points.highest = at;
        points.last = at;
        gap = false;
    }
    add_column(path, area, &points, series->dots);
}

static bool is_dotted(const report_series *series)
{
    return series->dots || series->count == 1;
}

static void begin_stroke(canvas *sheet, const char *role, const report_series *series, int index)
{
    text_printf(
        &sheet->svg,
        "<path class=\"%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"%d\" "
        "stroke-linecap=\"round\" stroke-linejoin=\"round\" d=\"",
        role, series_colours[(series->colour > 0 ? series->colour - 1 : index) % REPORT_MAX_SERIES],
        is_dotted(series) ? 7 : 2);
}

static double label_room(const report_series *series)
{
    return fmin(canvas_text_width(series->label), 140);
}

/* Beside the title if it fits there, or else in rows under it. Returns where the panel begins. */
static double draw_legend(canvas *sheet, const report_series *series, int count)
{
    double width = 0;
    for (int i = 0; i < count; i++)
        width += series[i].label ? SWATCH + label_room(&series[i]) + ENTRY_GAP : 0;
    const bool beside = width == 0 || canvas_title_width(sheet) + width <= sheet->width;
    double x = beside ? sheet->width - width : 0, y = beside ? CANVAS_TITLE : CANVAS_TOP;
    for (int i = 0; i < count; i++) {
        if (!series[i].label)
            continue;
        const double room = label_room(&series[i]);
        if (x + SWATCH + room > sheet->width) {
            x = 0;
            y += CANVAS_LINE;
        }
        begin_stroke(sheet, "key", &series[i], i);
        path_add(&sheet->svg, 'M', x + (is_dotted(&series[i]) ? 10 : 4), y);
        text_add(&sheet->svg, is_dotted(&series[i]) ? "h.01\"/>" : "h12\"/>");
        canvas_text(sheet, x + SWATCH, y, ALIGN_START, room, series[i].label);
        x += SWATCH + room + ENTRY_GAP;
    }
    return y + CANVAS_TOP - CANVAS_TITLE;
}

typedef struct {
    const report_plot *plot;
    int series_count;
    span x, y; /* of the points that are shown */
} measured_plot;

static measured_plot measure(const report_plot *plot)
{
    const int count = plot->series_count;
    measured_plot found = {plot, count < REPORT_MAX_SERIES ? count : REPORT_MAX_SERIES, SPAN_EMPTY,
                           SPAN_EMPTY};
    for (int s = 0; s < found.series_count; s++) {
        for (int64_t i = 0; i < plot->series[s].count; i++) {
            const point at = point_at(&plot->series[s], i);
            if (is_shown(at, &plot->x)) {
                span_include(&found.x, at.x);
                span_include(&found.y, at.y);
            }
        }
    }
    for (int i = 0; i < plot->mark_count; i++)
        span_include(&found.y, plot->marks[i].y);
    return found;
}

static void draw_grid(canvas *sheet, const panel *area)
{
    text_add(&sheet->svg, "<path stroke=\"" STYLE_RULE "\" d=\"M0 0");
    for (int i = 0; i < area->y.count; i++) {
        const double y = panel_y(area, scale_tick(&area->y, i));
        path_add(&sheet->svg, 'M', area->left, y);
        path_add(&sheet->svg, 'L', area->left + area->width, y);
    }
    text_add(&sheet->svg, "\"/>\n");
}

static void paint_plot(canvas *sheet, const void *content)
{
    const measured_plot *found = content;
    const report_plot *plot = found->plot;
    panel area = {.top = draw_legend(sheet, plot->series, found->series_count) + 0.5,
                  .height = canvas_panel_height(sheet)};
    area.y = scale_fit(&plot->y, found->y, area.height / 32, true);
    area.left = canvas_axis_room(&area.y);
    /* Across the whole page, a plot's x axis lines up with that of an image above or below it. */
    const bool full = sheet->width == style_figure_widths[REPORT_FULL];
    area.width = sheet->width - area.left - (full ? CANVAS_BAR + CANVAS_AXIS : RIGHT_MARGIN);
    area.x = canvas_fit_x(&plot->x, found->x, area.width);
    sheet->height = area.top + area.height + CANVAS_BOTTOM;

    const bool empty = found->x.low > found->x.high;
    if (empty) {
        area.y.count = 0;
        canvas_text(sheet, area.left + area.width / 2, area.top + area.height / 2, ALIGN_MIDDLE,
                    area.width, "No data");
    }
    draw_grid(sheet, &area);
    canvas_x_axis(sheet, &area, &plot->x);
    canvas_y_axis(sheet, &area, &plot->y, SIDE_LEFT);
    /* Last to first, so that where they coincide the first is the one seen. */
    for (int s = found->series_count - 1; s >= 0 && !empty; s--) {
        begin_stroke(sheet, "series", &plot->series[s], s);
        add_path(&sheet->svg, &area, &plot->series[s], &plot->x);
        text_add(&sheet->svg, "\"/>\n");
    }
    canvas_marks(sheet, &area, plot->marks, plot->mark_count);
}

void report_add_plot(report *page, const report_plot *plot)
{
    const measured_plot found = measure(plot);
    page_add_figure(page, &plot->figure, paint_plot, &found);
}
