/* An image's values at a size that suits a page, and as PNG. */
#ifndef REPORT_RASTER_H
#define REPORT_RASTER_H

#include "base/text.h"
#include "report/colours.h"
#include "report/scale.h"

#define RASTER_MISSING_COLOUR "#d0d4d9"
#define RASTER_INERT_COLOUR "#8c8c8c"

enum { RASTER_TOP_LEVEL = 254, RASTER_MISSING = 255, RASTER_INERT_GREY = 0x8c };

/* Rows from the bottom up; a missing value is NaN. */
typedef struct {
    float *values; /* NULL if there was no memory; the caller frees it */
    int columns, rows;
} raster;

/* The image's values, with neighbours merged where it has more columns or rows than this. */
raster raster_reduce(const report_image *image, int most_columns, int most_rows);

/* Levels 0 to 254 of a colour map, and then the colour of what is missing. */
typedef struct {
    srgb colours[256];
} raster_palette;

raster_palette raster_palette_of(report_colours map);

/* Adds a picture of levels, rows from the bottom up, as a data URI. */
void raster_add_levels(text *out, const uint8_t *levels, int columns, int rows,
                       const raster_palette *palette);

/* A grey that is laid over a picture. */
typedef struct {
    uint8_t grey, opacity;
} raster_tint;

/* The same for a picture of those. */
void raster_add_tints(text *out, const raster_tint *tints, int columns, int rows);

/* Adds the picture as a data URI. The scale's limits take the two ends of the colour map. */
void raster_add_png(text *out, const raster *picture, const scale *ruler, report_colours map);

#endif
