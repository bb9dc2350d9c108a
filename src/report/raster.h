/* An image's values at a size that suits a page, and as PNG. */
#ifndef REPORT_RASTER_H
#define REPORT_RASTER_H

#include "base/text.h"
#include "report/scale.h"

#define RASTER_MISSING_COLOUR "#d0d4d9"

/* Rows from the bottom up; a missing value is NaN. */
typedef struct {
    float *values; /* NULL if there was no memory; the caller frees it */
    int columns, rows;
} raster;

/* The image's values, with neighbours merged where it has more columns or rows than this. */
raster raster_reduce(const report_image *image, int most_columns, int most_rows);

/* Adds the picture as a data URI. The scale's limits take the two ends of the colour map. */
void raster_add_png(text *out, const raster *picture, const scale *ruler, report_colours map);

#endif
