/* Curves of equal value over an image. */
#ifndef REPORT_ISOLINES_H
#define REPORT_ISOLINES_H

#include "report/canvas.h"

/* Draws them at each tick of the colour scale and halfway between. A field so rough that they
 * would hide it gets none. */
void isolines_draw(canvas *sheet, const panel *area, const report_image *image,
                   const scale *colour);

#endif
