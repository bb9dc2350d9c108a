/* Numbers of channels by dyad, from a table or an image. */
#ifndef DYAD_MAP_FILES_H
#define DYAD_MAP_FILES_H

#include "dyad/maps.h"

typedef struct {
    const char *path;
    const dyad_grid *grid;
    double times;                   /* a factor, after which values are rounded; 0 for neither */
    int16_t *counts[CHANNEL_KINDS]; /* by dyad_index and all UNMAPPED, or NULL if not wanted */
    bool found[CHANNEL_KINDS];      /* the file has a column or an array for it */
} map_file;

/* Fills in the counts that the file has. It must have one of those that are wanted. */
myo_status map_file_read(map_file *file, myo_error *error);

/* The same for a table, and what it shares with images: the names of what is wanted, for messages,
 * and the keeping of one value, which fails if that is no count. */
myo_status map_table_read(map_file *file, myo_error *error);
const char *map_file_wanted(const map_file *file);
bool map_file_keep(map_file *file, channel_kind kind, int index, double value);

#endif
