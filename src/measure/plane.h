/* The plane of a box in which waves are watched: its middle, across the thinnest axis. */
#ifndef MEASURE_PLANE_H
#define MEASURE_PLANE_H

#include "base/ranks.h"
#include "device/team.h"
#include "grid/grid.h"

/* Node (i, j) of the plane is node first + i * stride[0] + j * stride[1] of the box. */
typedef struct {
    int axes[2], normal; /* a cable runs along axes[0] */
    int64_t layer;       /* the plane's place along the normal */
    int64_t first, size[2], stride[2];
} grid_plane;

/* The rows of a plane that a rank looks after. They may be none. */
typedef struct {
    myo_ranks *ranks;
    team_range rows;
} plane_share;

static inline grid_plane plane_across(const grid *box, int normal)
{
    int across = normal == 0 ? 1 : 0, up = normal == 2 ? 1 : 2;
    if (box->size[across] == 1 && box->size[up] > 1) {
        const int thin = across;
        across = up;
        up = thin;
    }
    const int64_t layer = box->size[normal] / 2;
    return (grid_plane){{across, up},
                        normal,
                        layer,
                        layer * grid_stride(box, normal),
                        {box->size[across], box->size[up]},
                        {grid_stride(box, across), grid_stride(box, up)}};
}

static inline grid_node plane_place(const grid_plane *view, int64_t i, int64_t j)
{
    grid_node place = {{0}};
    place.at[view->axes[0]] = i;
    place.at[view->axes[1]] = j;
    place.at[view->normal] = view->layer;
    return place;
}

/* Those rows and so many more on each side, unless they are none. */
static inline team_range plane_rows_around(const grid_plane *view, team_range rows, int64_t below,
                                           int64_t above)
{
    const team_range around = {rows.begin - below, rows.end + above};
    return range_length(rows) > 0 ? range_overlap(around, (team_range){0, view->size[1]}) : rows;
}

/* The same plane, for values that have been gathered from it row by row. */
static inline grid_plane plane_packed(grid_plane view)
{
    view.first = 0;
    view.stride[0] = 1;
    view.stride[1] = view.size[0];
    return view;
}

static inline grid_plane plane_of(const grid *box)
{
    int thinnest = 2;
    for (int axis = 1; axis >= 0; axis--)
        if (box->size[axis] < box->size[thinnest])
            thinnest = axis;
    return plane_across(box, thinnest);
}

#endif
