#include "report/canvas.h"

#include <string.h>

#include "formats/xml.h"
#include "report/style.h"

enum { FONT_SIZE = 14, TITLE_SIZE = 16, SUBSCRIPT_SIZE = 11, TICK = 5, MOST_MARKS = 64 };

/* Of the font size: the drop from the middle of a digit to its baseline. */
static const double baseline = 0.35;
/* How much wider a title is than other text, being larger and bold. */
static const double title_widening = 1.1 * TITLE_SIZE / FONT_SIZE;

static const char *const anchors[] = {[ALIGN_START] = "",
                                      [ALIGN_MIDDLE] = " text-anchor=\"middle\"",
                                      [ALIGN_END] = " text-anchor=\"end\""};

/* Roughly as in Arial. */
static double character_width(const char *character)
{
    if (strchr("MWmw%@", *character) || strncmp(character, "…", strlen("…")) == 0)
        return 0.95 * FONT_SIZE;
    if (strchr("Ifijlrt ,", *character))
        return 0.33 * FONT_SIZE;
    return (*character >= 'A' && *character <= 'Z' ? 0.78 : 0.56) * FONT_SIZE;
}

canvas canvas_begin(double width, const char *title)
{
    canvas sheet = {.title = title, .width = width};
    text_printf(&sheet.svg, "<text y=\"%.1f\" font-size=\"%d\" font-weight=\"700\">",
                CANVAS_TITLE + baseline * FONT_SIZE, TITLE_SIZE);
    xml_add_shortened(&sheet.svg, title, width / title_widening, character_width);
    text_add(&sheet.svg, "</text>\n");
    return sheet;
}

void canvas_finish(canvas *sheet, text *out)
{
    const double height = ceil(sheet->height);
    text_printf(out,
                "<svg xmlns=\"http://www.w3.org/2000/svg\" "
                "xmlns:xlink=\"http://www.w3.org/1999/xlink\" width=\"%g\" height=\"%g\" "
                "viewBox=\"0 0 %g %g\" font-family=\"" STYLE_FONT "\" font-size=\"%d\" "
                "fill=\"" STYLE_INK "\" role=\"img\" aria-label=\"",
                sheet->width, height, sheet->width, height, FONT_SIZE);
    xml_add(out, sheet->title);
    text_printf(out, "\">\n<rect width=\"%g\" height=\"%g\" fill=\"#fff\"/>\n", sheet->width,
                height);
    text_add(out, text_string(&sheet->svg));
    text_add(out, "</svg>\n");
    out->failed |= sheet->svg.failed;
    text_free(&sheet->svg);
}

double canvas_text_width(const char *string)
{
    return xml_width(string, character_width);
}

double canvas_title_width(const canvas *sheet)
{
    return canvas_text_width(sheet->title) * title_widening;
}

static void add_text(canvas *sheet, double x, double y, alignment align, double room,
                     const char *attributes, const char *string)
{
    text_printf(&sheet->svg, "<text x=\"%.1f\" y=\"%.1f\"%s%s>", x, y + baseline * FONT_SIZE,
                anchors[align], attributes);
    xml_add_shortened(&sheet->svg, string, room, character_width);
    text_add(&sheet->svg, "</text>\n");
}

void canvas_text(canvas *sheet, double x, double y, alignment align, double room,
                 const char *string)
{
    add_text(sheet, x, y, align, room, "", string);
}

void canvas_rectangle(canvas *sheet, double x, double y, double width, double height,
                      const char *colour)
{
    text_printf(&sheet->svg,
                "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>\n", x, y,
                width, height, colour);
}

/* Writes a length, which is never negative, to a tenth and backwards from `end`. A plot has
 * thousands, and printf would take most of the report's time. */
static char *prepend_length(char *end, double length)
{
    unsigned tenths = (unsigned)lrint(10 * length);
    if (tenths % 10) {
        *--end = (char)('0' + tenths % 10);
        *--end = '.';
    }
    do {
        tenths /= 10;
        *--end = (char)('0' + tenths % 10);
    } while (tenths >= 10);
    return end;
}

void path_add(text *path, char command, double x, double y)
{
    char buffer[32];
    char *const end = buffer + sizeof buffer;
    char *start = prepend_length(end, y);
    *--start = ' ';
    start = prepend_length(start, x);
    *--start = command;
    text_add_bytes(path, start, (size_t)(end - start));
}

static double widest_label(const scale *ruler)
{
    double widest = 0;
    for (int i = 0; i < ruler->count; i++)
        widest = fmax(widest, canvas_text_width(scale_label(ruler, i).text));
    return widest;
}

double canvas_panel_height(const canvas *sheet)
{
    return sheet->width > style_figure_widths[REPORT_THIRD] ? 240 : 170;
}

double canvas_axis_room(const scale *ruler)
{
    return fmax(CANVAS_AXIS, widest_label(ruler) + 28);
}

scale canvas_fit_x(const report_axis *axis, span data, double width)
{
    const double usual_gap = 46;
    const scale usual = scale_fit(axis, data, fmin(width / usual_gap, 12), false);
    const double needed = widest_label(&usual) + 14;
    if (width * usual.step / (usual.high - usual.low) >= needed)
        return usual;
    return scale_fit(axis, data, width / needed, false);
}

static void add_axis_label(canvas *sheet, double x, double y, int degrees, const report_axis *axis)
{
    text_printf(&sheet->svg,
                "<text class=\"axis\" transform=\"translate(%.1f %.1f) rotate(%d)\" y=\"%.1f\"%s>",
                x, y, degrees, baseline * FONT_SIZE, anchors[ALIGN_MIDDLE]);
    xml_add(&sheet->svg, axis->label ? axis->label : "");
    const int drop = axis->subscript ? 3 : 0;
    if (axis->subscript) {
        text_printf(&sheet->svg, "<tspan dy=\"%d\" font-size=\"%d\">", drop, SUBSCRIPT_SIZE);
        xml_add(&sheet->svg, axis->subscript);
        text_add(&sheet->svg, "</tspan>");
    }
    if (axis->unit && *axis->unit) {
        text_printf(&sheet->svg, "<tspan dy=\"%d\"> (", -drop);
        xml_add(&sheet->svg, axis->unit);
        text_add(&sheet->svg, ")</tspan>");
    }
    text_add(&sheet->svg, "</text>\n");
}

static void add_tick(canvas *sheet, double x, double y, char direction, int length)
{
    text_printf(&sheet->svg, "<path d=\"M%.1f %.1f%c%d\" stroke=\"" STYLE_AXIS "\"/>", x, y,
                direction, length);
}

static void add_tick_label(canvas *sheet, double x, double y, alignment align, const char *label)
{
    add_text(sheet, x, y, align, sheet->width, " fill=\"" STYLE_QUIET_INK "\"", label);
}

void canvas_x_axis(canvas *sheet, const panel *area, const report_axis *axis)
{
    const double bottom = area->top + area->height;
    add_tick(sheet, area->left, bottom, 'h', (int)lround(area->width));
    for (int i = 0; i < area->x.count; i++) {
        const double x = panel_x(area, scale_tick(&area->x, i));
        const number_text label = scale_label(&area->x, i);
        add_tick(sheet, x, bottom, 'v', TICK);
        add_tick_label(sheet, fmin(x, sheet->width - canvas_text_width(label.text) / 2),
                       bottom + 15, ALIGN_MIDDLE, label.text);
    }
    add_axis_label(sheet, area->left + area->width / 2, bottom + 35, 0, axis);
}

void canvas_y_axis(canvas *sheet, const panel *area, const report_axis *axis, side where)
{
    const double edge = where == SIDE_LEFT ? area->left : area->left + area->width;
    for (int i = 0; i < area->y.count; i++) {
        const double y = panel_y(area, scale_tick(&area->y, i));
        add_tick(sheet, edge, y, 'h', where * TICK);
        add_tick_label(sheet, edge + where * (TICK + 3), y,
                       where == SIDE_LEFT ? ALIGN_END : ALIGN_START, scale_label(&area->y, i).text);
    }
    const double offset =
        where == SIDE_LEFT ? 9 - canvas_axis_room(&area->y) : widest_label(&area->y) + 19;
    add_axis_label(sheet, edge + offset, area->top + area->height / 2, -90, axis);
}

typedef struct {
    double left, middle, width;
    alignment align;
} label_box;

static bool is_free(label_box box, const label_box *taken, int count)
{
    for (int i = 0; i < count; i++)
        if (box.left < taken[i].left + taken[i].width && taken[i].left < box.left + box.width &&
            fabs(box.middle - taken[i].middle) < FONT_SIZE + 2)
            return false;
    return true;
}

/* Below and to the right of the mark, or else above and to the left, which both clear a rising
 * curve; but always within the panel's height. */
static label_box place_label(const panel *area, double x, double y, const char *label)
{
    const double gap = 8, wanted = fmin(canvas_text_width(label), 160);
    const double right = area->left + area->width - x - gap, left = x - gap - area->left;
    const bool to_right = right >= fmin(wanted, left);
    const double width = fmin(wanted, to_right ? right : left);
    const double middle = fmax(area->top + gap + 1, fmin(to_right ? y + gap : y - gap,
                                                         area->top + area->height - gap - 2));
    return (label_box){to_right ? x + gap : x - gap - width, middle, width,
                       to_right ? ALIGN_START : ALIGN_END};
}

static bool is_inside(const panel *area, const report_mark *mark)
{
    return mark->x >= area->x.low && mark->x <= area->x.high && mark->y >= area->y.low &&
           mark->y <= area->y.high;
}

void canvas_marks(canvas *sheet, const panel *area, const report_mark *marks, int count)
{
    label_box taken[MOST_MARKS];
    int labels = 0;
    for (int i = 0, drawn = 0; i < count && drawn < MOST_MARKS; i++) {
        if (!is_inside(area, &marks[i]))
            continue;
        drawn++;
        const double x = panel_x(area, marks[i].x), y = panel_y(area, marks[i].y);
        text_printf(&sheet->svg,
                    "<circle class=\"mark\" cx=\"%.1f\" cy=\"%.1f\" r=\"4\" fill=\"#fff\" "
                    "stroke=\"" STYLE_INK "\" stroke-width=\"1.5\"/>\n",
                    x, y);
        if (!marks[i].label)
            continue;
        const label_box box = place_label(area, x, y, marks[i].label);
        if (!is_free(box, taken, labels))
            continue;
        taken[labels++] = box;
        /* A white outline under the text keeps it legible on any colour. */
        const double anchor = box.align == ALIGN_START ? box.left : box.left + box.width;
        add_text(sheet, anchor, box.middle, box.align, box.width,
                 " stroke=\"#fff\" stroke-width=\"3.5\" stroke-linejoin=\"round\"", marks[i].label);
        canvas_text(sheet, anchor, box.middle, box.align, box.width, marks[i].label);
    }
}
