/* Drawing one figure as SVG: text, paths, axes and marks. Lengths are in pixels; y runs down. */
#ifndef REPORT_CANVAS_H
#define REPORT_CANVAS_H

#include "base/text.h"
#include "report/scale.h"

enum {
    CANVAS_TITLE = 11,  /* the middle of the title */
    CANVAS_TOP = 34,    /* the room that the title takes */
    CANVAS_BOTTOM = 46, /* the room that the x axis takes */
    CANVAS_AXIS = 62,   /* the room that an upright axis usually takes */
    CANVAS_BAR = 24,    /* the room that a colour bar takes, without its axis */
    CANVAS_LINE = 20    /* from one line of text to the next */
};

typedef struct {
    text svg;
    const char *title;
    double width, height;
} canvas;

canvas canvas_begin(double width, const char *title);

/* Adds the whole drawing to `out` as one svg element, and frees it. */
void canvas_finish(canvas *sheet, text *out);

typedef enum { ALIGN_START, ALIGN_MIDDLE, ALIGN_END } alignment;

/* An estimate, on the generous side: the reader's fonts are not known. */
double canvas_text_width(const char *string);
double canvas_title_width(const canvas *sheet);

/* A line of text whose middle is at height y, shortened to fit `room`. */
void canvas_text(canvas *sheet, double x, double y, alignment align, double room,
                 const char *string);

void canvas_rectangle(canvas *sheet, double x, double y, double width, double height,
                      const char *colour);

/* Adds a command such as 'M' or 'L', with its point, to path data. */
void path_add(text *path, char command, double x, double y);

/* The rectangle that holds the data, and what its sides stand for. */
typedef struct {
    double left, top, width, height;
    scale x, y;
} panel;

static inline double panel_x(const panel *area, double value)
{
    return area->left + area->width * scale_fraction(&area->x, value);
}

static inline double panel_y(const panel *area, double value)
{
    return area->top + area->height * (1 - scale_fraction(&area->y, value));
}

/* The usual height of a panel, so that neighbours align. */
double canvas_panel_height(const canvas *sheet);

/* CANVAS_AXIS, so that panels align, or more if the labels are long. */
double canvas_axis_room(const scale *ruler);

/* A horizontal scale whose labels do not touch. */
scale canvas_fit_x(const report_axis *axis, span data, double width);

typedef enum { SIDE_LEFT = -1, SIDE_RIGHT = 1 } side;

void canvas_x_axis(canvas *sheet, const panel *area, const report_axis *axis);
void canvas_y_axis(canvas *sheet, const panel *area, const report_axis *axis, side where);

/* Marks outside the panel are left out, and so are labels that would cover one another. */
void canvas_marks(canvas *sheet, const panel *area, const report_mark *marks, int count);

#endif
