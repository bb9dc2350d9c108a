/* How a web lies in memory, for processors and devices alike. */
#ifndef GRID_WEB_LAYOUT_H
#define GRID_WEB_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

/* The three axes, and two diagonals in each plane. */
enum { LINK_DIRECTIONS = 9, FLAT_LINK_DIRECTIONS = 4 };

/* It ends where the next begins. Distances are in the order of node_links, but leave out those
 * along x, which are always 1 and -1. */
typedef struct {
    int64_t first;
    int32_t distances[2 * (LINK_DIRECTIONS - 1)];
} web_strand;

static inline int web_group_rows(int directions, bool is_packed)
{
    return 1 + (is_packed ? 1 : 2) * directions;
}

#endif
