/* The report: one self-contained page, with each of its figures also as a file.
 *
 * A solver adds its content from top to bottom. Everything is drawn or copied at once, so nothing
 * passed in has to outlive the call. All strings are plain UTF-8 and are escaped here. A failed
 * allocation is remembered and comes back from report_write. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/number.h"

typedef struct report report;

/* The subtitle may be NULL. On failure *out is NULL. */
myo_status report_open(const char *title, const char *subtitle, report **out, myo_error *error);

/* Writes FOLDER/report.html and FOLDER/figures/NAME.svg. The folder must exist. */
myo_status report_write(const report *page, const char *folder, myo_error *error);

/* Removes the page and the figures that it shows. Other pictures there are the user's. */
void report_remove(const char *folder);

/* Accepts NULL. */
void report_close(report *page);

/* ---- The head of the page: these go above the first section whenever they are added ---- */

/* A headline number, such as ("APD90", "ms", "%.0f", 291.4). The unit may be NULL. */
void report_fact(report *page, const char *label, const char *unit, const char *format, ...)
    PRINTF_LIKE(4, 5);

typedef enum {
    REPORT_NOTE,    /* something to know about the model or the study */
    REPORT_WARNING, /* the results may not be what was meant, or are not complete */
    REPORT_FAILURE  /* the run went wrong */
} report_severity;

/* The gravest notices come first. */
void report_notice(report *page, report_severity severity, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* ---- Text ---- */

/* A number as it is set in print: a true minus sign, and a dash if it is not finite. */
number_text report_number(double value, int decimals);

/* The decimals that show a value to this many significant digits. */
int report_decimals(double value, int digits);

void report_section(report *page, const char *format, ...) PRINTF_LIKE(2, 3);
void report_paragraph(report *page, const char *format, ...) PRINTF_LIKE(2, 3);

/* Text whose lines and spaces matter, such as the study. */
void report_preformatted(report *page, const char *content);

/* ---- Tables: name the columns, then give the cells row by row ---- */

typedef struct {
    const char *label;
    const char *unit; /* or NULL */
    bool is_text;     /* set to the left; numbers are set to the right */
} report_column;

enum { REPORT_MAX_COLUMNS = 32 };

/* Begins a table, which ends at the next thing added that is not a cell. */
void report_table(report *page, const report_column *columns, int column_count);
void report_cell(report *page, const char *format, ...) PRINTF_LIKE(2, 3);

/* A cell that holds report_number(value, decimals). */
void report_number_cell(report *page, double value, int decimals);

/* ---- Figures: consecutive ones share rows ---- */

typedef enum { REPORT_FULL, REPORT_HALF, REPORT_THIRD } report_width;

typedef struct {
    const char *name; /* of the file, without its extension; it is made safe and unique */
    const char *title;
    const char *caption; /* on the page only; or NULL */
    report_width width;
} report_figure;

typedef struct {
    const char *label;
    const char *unit;      /* or NULL */
    double low, high;      /* leave them equal to fit the data */
    bool whole;            /* it counts something, so ticks fall on whole numbers */
    const char *subscript; /* of the label: the "Na" of a current "I"; or NULL */
    double least_span; /* limits that fit the data reach this far up, so that a drift looks small */
} report_axis;

/* A labelled point. */
typedef struct {
    const char *label; /* or NULL */
    double x, y;
} report_mark;

/* A line through points in order of x. It has a gap wherever a value is not finite. */
typedef struct {
    const char *label; /* for the legend; or NULL */
    int64_t count;
    const double *x; /* or NULL for x_first, x_first + x_step, ... */
    double x_first, x_step;
    const double *y;
    int64_t stride; /* values from one point to the next, in x and in y; 0 means 1 */
    bool dots;      /* mark the points and do not join them */
    int colour;     /* from 1; or 0 for that of its place in the plot */
} report_series;

/* Colours stay distinct up to this many series, and a plot draws no more. */
enum { REPORT_MAX_SERIES = 8 };

typedef struct {
    report_figure figure;
    report_axis x, y;
    const report_series *series;
    int series_count;
    const report_mark *marks;
    int mark_count;
} report_plot;

/* A long series is thinned to what can be seen, and keeps its extremes. */
void report_add_plot(report *page, const report_plot *plot);

typedef enum {
    REPORT_BLUE_TO_YELLOW, /* for times and most other things */
    REPORT_BLACK_TO_FIRE,  /* for signals on a dark ground, as in a microscope */
    REPORT_BLUE_TO_FIRE,   /* for signals on a shaded surface, where black would hide the shape */
    REPORT_PALE_GREYS      /* for a ground on which lines are drawn */
} report_colours;

typedef enum { GROUND_MUSCLE, GROUND_INERT, GROUND_OUTSIDE } report_ground_kind;

/* What lies under an image, on a grid of its own that spans it: rows from the bottom up. What is
 * not muscle hides the image, and there is a line wherever the zone changes. */
typedef struct {
    const uint8_t *kinds, *zones; /* either may be NULL */
    int64_t size[2];
} report_ground;

/* The value in column i and row j is values[i * stride[0] + j * stride[1]]. Row 0 is at the
 * bottom. The limits of x and y are the outer edges of the pixels, and must be given. */
typedef struct {
    report_figure figure;
    report_axis x, y, colour;
    const float *values;
    int64_t size[2], stride[2];
    report_colours colours;
    bool to_scale;       /* x and y have the same unit, and are drawn alike where there is room */
    bool keep_peaks;     /* a large image is reduced by its maxima instead of its means */
    bool isolines;       /* at the ticks of the colour bar, and halfway between them */
    const char *missing; /* what a value that is not finite means: "not activated"; or NULL */
    const report_mark *marks;
    int mark_count;
    bool without_bar;
    report_ground ground;
} report_image;

void report_add_image(report *page, const report_image *image);

/* The tip of a spiral wave, in the units of an image's axes. A list of them is in order of group.
 */
typedef struct {
    int64_t group; /* its frame in a movie, or its path */
    double x, y;
    bool clockwise;
} report_tip;

/* Frame i is at i * every_ms. Levels 0 to 254 span the limits of the image's colour axis, which
 * must be given. */
typedef struct {
    report_image image;    /* of the frame `still`, for print, for the file and without scripts */
    const uint8_t *levels; /* frame after frame, each of the image's size, rows from the bottom */
    int count, still;
    double every_ms;
    const report_tip *tips;
    int64_t tip_count;
} report_movie;

/* Frames are left out evenly if all of them would take more than 7.5 MB. */
void report_add_movie(report *page, const report_movie *movie);

/* Joins the tips of each path, over an image. */
void report_add_paths(report *page, const report_image *ground, const report_tip *tips,
                      int64_t count);

/* A bar for each part of the run, with its time and its share of the total. */
void report_add_times(report *page, const report_figure *figure, const char *const *names,
                      const double *seconds, int count);

#endif
