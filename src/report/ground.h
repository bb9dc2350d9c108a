/* What is drawn over an image of tissue: its holes, its scar and the outlines of its regions. */
#ifndef REPORT_GROUND_H
#define REPORT_GROUND_H

#include "report/canvas.h"

/* Returns whether any of it is inert. */
bool ground_draw(canvas *sheet, const panel *area, const report_ground *ground);

#endif
