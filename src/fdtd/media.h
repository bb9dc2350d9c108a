/* The materials of a study: the built-in ones, and its own. */
#ifndef FDTD_MEDIA_H
#define FDTD_MEDIA_H

#include <stdint.h>

#include "formats/keys.h"

enum { MEDIUM_VACUUM, MEDIUM_METAL, MOST_MEDIA = 255 };

typedef struct {
    const char *name;
    double permittivity; /* relative */
    double S_per_m, kg_per_m3;
    bool is_tissue; /* its constants are those of one frequency */
    bool is_used;
} medium;

typedef struct {
    medium list[MOST_MEDIA];
    int count;
    bool has_frequency;
} media;

/* Reads the study's `materials`, which may be NULL. Tissues are taken at `Hz`, which is 0 if the
 * study names no frequency. */
myo_status media_read(doc_node *map, double Hz, media *out, myo_error *error);

/* The one that a key names. */
myo_status media_find(media *self, doc_node *key, uint8_t *out, myo_error *error);

/* The shortest in those that are used, in m. */
double media_wavelength(const media *self, double Hz, const medium **densest);

void media_describe(text *out);

#endif
