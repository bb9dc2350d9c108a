/* What the kinds of figure need from the page. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "report/canvas.h"
#include "report/report.h"

/* Draws on a canvas whose width is given, and sets its height. */
typedef void figure_painter(canvas *sheet, const void *content);

/* A figure that is wider than a phone is drawn a second time, narrow, so that its text stays
 * legible there without any script. */
void page_add_figure(report *page, const report_figure *figure, figure_painter *paint,
                     const void *content);

/* The same, with the HTML of a movie's controls and frames under the drawing, if it is not NULL.
 * The page then gets the script that plays it. */
void page_add_player(report *page, const report_figure *figure, figure_painter *paint,
                     const void *content, const text *player);

#endif
