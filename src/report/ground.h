/* What is drawn over an image of tissue: its holes, its scar and the outlines of its regions. */
#ifndef REPORT_GROUND_H
#define REPORT_GROUND_H

#include "report/canvas.h"

/* It adds their keys below the drawing. */
void ground_draw(canvas *sheet, const panel *area, const report_image *image);

#endif
