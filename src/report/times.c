/* Bars that show where a run's time went. */
#include "report/page.h"
#include "report/style.h"

enum { ROW = 26, BAR = 14, GAP = 10, SECONDS_ROOM = 68, SHARE_ROOM = 52 };

typedef struct {
    const char *const *names;
    const double *seconds;
    int count;
} times;

static double usable(double seconds)
{
    return is_drawable(seconds) && seconds > 0 ? seconds : 0;
}

static number_text duration_text(double seconds)
{
    const bool brief = seconds < 0.9995;
    const double value = brief ? 1000 * seconds : seconds;
    const int decimals = report_decimals(fmax(value, 1), 3);
    number_text out;
    portable_snprintf(out.text, sizeof out.text, "%s %s", report_number(value, decimals).text,
                      brief ? "ms" : "s");
    return out;
}

static void paint_times(canvas *sheet, const void *content)
{
    const times *parts = content;
    double total = 0, name_room = 0;
    for (int i = 0; i < parts->count; i++) {
        total += usable(parts->seconds[i]);
        name_room = fmax(name_room, canvas_text_width(parts->names[i]));
    }
    name_room = fmin(name_room, 0.42 * sheet->width);
    const double bar_room = sheet->width - name_room - 2 * GAP - SECONDS_ROOM - SHARE_ROOM;
    for (int i = 0; i < parts->count; i++) {
        const double y = CANVAS_TOP + (i + 0.25) * ROW, seconds = usable(parts->seconds[i]);
        canvas_text(sheet, 0, y, ALIGN_START, name_room, parts->names[i]);
        canvas_rectangle(sheet, name_room + GAP, y - BAR / 2.0, bar_room, BAR, "#f0f2f5");
        canvas_rectangle(sheet, name_room + GAP, y - BAR / 2.0,
                         seconds > 0 ? bar_room * seconds / total : 0, BAR, STYLE_ACCENT);
        canvas_text(sheet, sheet->width - SHARE_ROOM, y, ALIGN_END, SECONDS_ROOM + GAP,
                    duration_text(seconds).text);
        char share[16];
        portable_snprintf(share, sizeof share, "%.0f %%", seconds > 0 ? 100 * seconds / total : 0);
        canvas_text(sheet, sheet->width, y, ALIGN_END, SHARE_ROOM, share);
    }
    sheet->height = CANVAS_TOP + parts->count * ROW;
}

void report_add_times(report *page, const report_figure *figure, const char *const *names,
                      const double *seconds, int count)
{
    page_add_figure(page, figure, paint_times, &(times){names, seconds, count});
}
