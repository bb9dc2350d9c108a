/* The look of the page. */
#ifndef REPORT_STYLE_H
#define REPORT_STYLE_H

#define STYLE_FONT "'Helvetica Neue',Helvetica,Arial,sans-serif"
#define STYLE_INK "#1b2430"
#define STYLE_QUIET_INK "#566070"
#define STYLE_RULE "#e3e6ea"
#define STYLE_AXIS "#8a93a0"
#define STYLE_ACCENT "#0072b2"

/* In pixels: a figure's width, by its report_width, when the page has all the room it wants. */
extern const double style_figure_widths[];

extern const char style_sheet[];

#endif
