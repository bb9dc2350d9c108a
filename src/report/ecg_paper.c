#include "report/ecg_paper.h"

#include "base/bounds.h"
#include "report/page.h"
#include "report/style.h"

enum {
    GAIN_STRIPS = 6,
    STRIP_SQUARES = 4, /* in height */
    SMALL_SQUARES = 5, /* along a side of a large one */
    COLUMN_GAP = 24,
    LEAST_COLUMN = 400
};

static const double square_pixels = 24;

/* The least of 1, 2, 2.5 and 5 times a power of ten that is no less than the value. */
static double round_up(double value)
{
    static const double steps[] = {1, 2, 2.5, 5};
    const double decade = pow(10, floor(log10(value)));
    for (int i = 0; i < COUNT_OF(steps); i++)
        if (steps[i] * decade >= value * (1 - 1e-9))
            return steps[i] * decade;
    return 10 * decade;
}

static span strip_span(const ecg_paper *paper, int strip)
{
    span range = {0, 0};
    for (int64_t i = 0; i < paper->samples; i++)
        span_include(&range, paper->strips[strip].mV[i]);
    return range;
}

/* In mV for a large square. */
static double gain_of(const ecg_paper *paper, int strip)
{
    const int first = strip - strip % GAIN_STRIPS;
    double widest_mV = 1e-6;
    for (int i = first; i < first + GAIN_STRIPS; i++) {
        const span range = strip_span(paper, i);
        widest_mV = fmax(widest_mV, range.high - range.low);
    }
    return round_up(widest_mV / STRIP_SQUARES);
}

/* Lines `across` and `down` pixels apart. */
static void draw_rules(canvas *sheet, const panel *area, double across, double down,
                       const char *colour)
{
    text_printf(&sheet->svg, "<path stroke=\"%s\" stroke-width=\".7\" d=\"", colour);
    for (int i = 0; i * across <= area->width + 0.01; i++) {
        path_add(&sheet->svg, 'M', area->left + i * across, area->top);
        text_printf(&sheet->svg, "v%.1f", area->height);
    }
    for (int i = 0; i * down <= area->height + 0.01; i++) {
        path_add(&sheet->svg, 'M', area->left, area->top + i * down);
        text_printf(&sheet->svg, "h%.1f", area->width);
    }
    text_add(&sheet->svg, "\"/>\n");
}

/* Where samples crowd, only the two extremes of each pixel are drawn. */
static void draw_strip(canvas *sheet, const panel *area, const ecg_paper *paper, int strip,
                       double middle)
{
    const float *mV = paper->strips[strip].mV;
    const span range = strip_span(paper, strip);
    const double pixels_per_mV = square_pixels / gain_of(paper, strip);
    const double zero = middle + pixels_per_mV * (range.low + range.high) / 2;
    const int64_t crowd = greater((int64_t)((double)paper->samples / area->width), 1);
    text_add(&sheet->svg, "<path class=\"series\" fill=\"none\" stroke=\"" STYLE_INK
                          "\" stroke-width=\"1.4\" stroke-linejoin=\"round\" d=\"");
    for (int64_t begin = 0; begin < paper->samples; begin += crowd) {
        int64_t lowest = begin, highest = begin;
        for (int64_t i = begin; i < lesser(begin + crowd, paper->samples); i++) {
            lowest = mV[i] < mV[lowest] ? i : lowest;
            highest = mV[i] > mV[highest] ? i : highest;
        }
        const int64_t kept[] = {lesser(lowest, highest), greater(lowest, highest)};
        for (int i = 0; i < (lowest == highest ? 1 : 2); i++)
            path_add(&sheet->svg, begin + i == 0 ? 'M' : 'L',
                     panel_x(area, paper->first_ms + (double)kept[i] * paper->every_ms),
                     zero - pixels_per_mV * mV[kept[i]]);
    }
    text_add(&sheet->svg, "\"/>\n");
}

static void draw_name(canvas *sheet, double x, double y, const char *name)
{
    const double width = canvas_text_width(name) + 8;
    canvas_rectangle(sheet, x, y, width, CANVAS_LINE - 2, "#fff");
    canvas_text(sheet, x + width / 2, y + CANVAS_LINE / 2.0 - 1, ALIGN_MIDDLE, width, name);
}

/* Returns where it ends. */
static double draw_column(canvas *sheet, panel area, const ecg_paper *paper, int first, int count)
{
    const double length_ms = (double)greater(paper->samples - 1, 1) * paper->every_ms;
    const double square_ms = round_up(0.8 * length_ms * square_pixels / area.width);
    const double across = area.width * square_ms / length_ms;
    const double pitch = STRIP_SQUARES * square_pixels;
    const report_axis time_axis = {"Time", "ms", paper->first_ms, paper->first_ms + length_ms};
    char legend[80];
    portable_snprintf(legend, sizeof legend, "A large square is %g ms by %g mV", square_ms,
                      gain_of(paper, first));
    canvas_text(sheet, area.left, area.top + 6, ALIGN_START, area.width, legend);
    area.top += CANVAS_LINE;
    area.height = count * pitch + square_pixels;
    area.x = canvas_fit_x(&time_axis, SPAN_EMPTY, area.width);
    canvas_rectangle(sheet, area.left, area.top, area.width, area.height, "#fffafa");
    draw_rules(sheet, &area, across / SMALL_SQUARES, square_pixels / SMALL_SQUARES, "#fbe4e4");
    draw_rules(sheet, &area, across, square_pixels, "#efaaaa");
    for (int i = 0; i < count; i++) {
        const double top = area.top + square_pixels / 2 + i * pitch;
        draw_name(sheet, area.left + 3, top - 6, paper->strips[first + i].name);
        draw_strip(sheet, &area, paper, first + i, top + pitch / 2);
    }
    canvas_x_axis(sheet, &area, &time_axis);
    return area.top + area.height + CANVAS_BOTTOM;
}

static void paint_paper(canvas *sheet, const void *content)
{
    const ecg_paper *paper = content;
    const double margin = 16; /* for the first label of time */
    const bool beside = sheet->width >= 2 * LEAST_COLUMN;
    const int count = paper->strip_count / 2;
    panel area = {.left = margin, .top = CANVAS_TOP};
    area.width = beside ? (sheet->width - COLUMN_GAP) / 2 - margin - 1 : sheet->width - margin - 1;
    const double bottom = draw_column(sheet, area, paper, 0, count);
    if (beside)
        area.left += (sheet->width + COLUMN_GAP) / 2;
    else
        area.top = bottom + CANVAS_LINE / 2.0;
    sheet->height = draw_column(sheet, area, paper, count, count);
}

void report_add_ecg_paper(report *page, const ecg_paper *paper)
{
    page_add_figure(page, &paper->figure, paint_paper, paper);
}
