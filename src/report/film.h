/* A movie's frames and controls, for the script that plays it. */
#ifndef REPORT_FILM_H
#define REPORT_FILM_H

#include "report/canvas.h"

/* Frame i is at i * every_ms. */
typedef struct {
    int count, still;
    double every_ms;
    double most_bytes; /* frames are left out evenly to keep to about this */
    void (*add_picture)(text *out, const void *content, int frame); /* as a data URI */
    const void *content;
    void (*add_tips)(text *out, const void *content, int frame); /* as ",x,y,clockwise"; or NULL */
} film;

/* The HTML for page_add_player. */
void film_add_player(text *out, const film *movie);

/* The still's time, in line with the title, which the script then keeps up to date. */
void film_draw_time(canvas *sheet, double right, const film *movie);

#endif
