/* TIFF images, through libtiff. It is loaded when first needed, as it brings seven more libraries
 * that would slow every start. */
#ifndef FORMATS_TIFF_H
#define FORMATS_TIFF_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* MYO_UNAVAILABLE if the library is missing. */
myo_status tiff_load(myo_error *error);

/* The first page of a file, with a pixel set wherever its stored value is not 0. */
typedef struct {
    int64_t size[2];
    double pixel_nm[2]; /* 0 if the file does not say */
    uint8_t *is_set;    /* row after row, from the first in the file; the caller frees it */
    bool has_more_pages;
} tiff_mask;

myo_status tiff_read_mask(const char *path, tiff_mask *out, myo_error *error);

/* A row for each line. The sizes are written as ImageJ reads them. */
myo_status tiff_write_line_scan(const char *path, const uint16_t *counts, int64_t pixels,
                                int64_t lines, double pixel_um, double line_ms, myo_error *error);

#endif
