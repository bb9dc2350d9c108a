/* Maps within a cell: dyads that have their own numbers of L-type channels and of RyRs. All the
 * cells of a batch share one set of maps. */
#ifndef DYAD_MAPS_H
#define DYAD_MAPS_H

#include <stdint.h>

#include "dyad/grid.h"
#include "formats/document.h"

typedef enum { CHANNEL_LTYPE, CHANNEL_RYR, CHANNEL_KINDS } channel_kind;

/* As keys, columns and arrays call them. */
extern const char *const dyad_channel_names[CHANNEL_KINDS];

enum { UNMAPPED = -1 }; /* the dyad has the number that the cell's parameters give */

/* Zero maps nothing. */
typedef struct {
    int16_t *counts; /* by dyad_index */
    int mapped, most;
    int64_t total; /* the last two are over the mapped dyads */
} channel_map;

static inline int channel_map_at(const channel_map *map, int index, int64_t usual)
{
    return map->counts && map->counts[index] != UNMAPPED ? map->counts[index] : (int)usual;
}

/* Reads the list `maps` of a study's cell into zeroed maps, which need dyad_maps_free also after a
 * failure. */
myo_status dyad_maps_read(doc_node *list, const dyad_grid *grid, uint64_t seed,
                          channel_map maps[CHANNEL_KINDS], myo_error *error);
void dyad_maps_free(channel_map maps[CHANNEL_KINDS]);

/* Writes the keys of an entry as Markdown. */
void dyad_maps_describe(text *out);

#endif
