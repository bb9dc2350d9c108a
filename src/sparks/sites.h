/* The lattice of one Z-plane, and the ways to put RyRs on it. */
#ifndef SPARKS_SITES_H
#define SPARKS_SITES_H

#include "formats/keys.h"

typedef struct {
    int64_t size[2]; /* the sites that lie wholly in the box */
    double pitch_nm;
    uint8_t *has_ryr; /* x fastest */
} site_map;

static inline bool sites_contain(const site_map *map, int64_t x, int64_t y)
{
    return x >= 0 && y >= 0 && x < map->size[0] && y < map->size[1];
}

static inline bool sites_have_ryr(const site_map *map, int64_t x, int64_t y)
{
    return sites_contain(map, x, y) && map->has_ryr[y * map->size[0] + x];
}

/* Each adds to a map. This reads a list of sites and blocks, or one block. With `among`, a block
 * takes only the RyRs of that map, and a site must be one of them. */
myo_status sites_read(doc_node *key, const site_map *among, site_map *map, myo_error *error);

/* A CSV of positions, or a TIFF mask. `pixel_nm` is 0 unless the study gives it. */
myo_status sites_read_file(doc_node *key, double pixel_nm, const double offset_nm[2], site_map *map,
                           myo_error *error);

/* `stream` tells the planes of one seed apart. */
myo_status sites_grow(doc_node *key, uint64_t seed, uint64_t stream, site_map *map,
                      myo_error *error);
void sites_describe_growth(text *out);

#endif
