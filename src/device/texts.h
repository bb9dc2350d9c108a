/* The kernels' text, which is embedded in the library. */
#ifndef DEVICE_TEXTS_H
#define DEVICE_TEXTS_H

#include "base/text.h"

typedef struct {
    const char *path, *content; /* the path is under src/ */
} device_text;

/* An empty row ends it. */
extern const device_text device_texts[];

/* Writes lane/lane_gpu.h and the source, with each embedded file in the place of its #include, and
 * no other #include. */
void device_texts_expand(const char *source, text *out);

#endif
