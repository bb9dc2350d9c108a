/* Images with more drawn on them. */
#ifndef REPORT_IMAGE_H
#define REPORT_IMAGE_H

#include "report/page.h"

typedef struct {
    void (*paint)(canvas *sheet, const panel *area, const void *content); /* may add height */
    const void *content;
    const text *player; /* as for page_add_player; or NULL */
} image_overlay;

/* The overlay may be NULL. */
void image_add(report *page, const report_image *image, const image_overlay *overlay);

/* Draws a picture that is given as a data URI. Its role is its class. */
void image_draw(canvas *sheet, const char *role, const panel *area, const text *uri, bool smooth);

/* Adds a line below the drawing that says what a colour means. */
void image_draw_key(canvas *sheet, double left, const char *colour, const char *meaning);

/* Adds an upright ramp as a data URI. */
void image_add_colour_bar(text *out, report_colours map);

#endif
