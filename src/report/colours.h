/* Colour maps in which equal steps of value look equal, also in grey and to colour-blind eyes. */
#ifndef REPORT_COLOURS_H
#define REPORT_COLOURS_H

#include "report/report.h"

typedef struct {
    uint8_t red, green, blue;
} srgb;

/* The colour at a fraction, from 0 to 1, of the way along a map. */
srgb colour_at(report_colours map, double fraction);

#endif
