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

#endif
