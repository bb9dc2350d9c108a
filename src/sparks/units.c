/* What follows from the planes' sites: the list of RyRs, their clusters and units, and the walls.
 */
#include <stdlib.h>

#include "sparks/geometry.h"

enum { UNIT_REACH = 3 };

/* Spreads the marks of a line by `pad` on both sides. A mark that was there is 1, and a new one 2.
 */
static void widen(uint8_t *line, int64_t count, int64_t stride, int64_t pad)
{
    for (int64_t i = 0, last = -pad - 1, next = count + pad; i < count; i++) {
        const int64_t back = count - 1 - i;
        last = line[i * stride] == 1 ? i : last;
        next = line[back * stride] == 1 ? back : next;
        if (i - last <= pad && !line[i * stride])
            line[i * stride] = 2;
        if (next - back <= pad && !line[back * stride])
            line[back * stride] = 2;
    }
    for (int64_t i = 0; i < count; i++)
        line[i * stride] = line[i * stride] > 0;
}

static void lay_footprint(const spark_geometry *self, int64_t pad, spark_plane *plane)
{
    const int64_t *size = self->footprint_size;
    for (const spark_ryr *ryr = self->ryrs + plane->first_ryr; ryr < self->ryrs + plane->end_ryr;
         ryr++)
        plane->footprint[ryr->y * size[0] + ryr->x] = 1;
    for (int64_t y = 0; y < size[1]; y++)
        widen(plane->footprint + y * size[0], size[0], 1, pad);
    for (int64_t x = 0; x < size[0]; x++)
        widen(plane->footprint + x, size[1], size[0], pad);
    for (int64_t i = 0; i < size[0] * size[1]; i++)
        plane->covered_sites += plane->footprint[i];
}

/* Room for the search through one plane. */
typedef struct {
    int32_t *ryr_at; /* by site */
    int32_t *waiting;
} search;

/* Gives a RyR's number to all that it is joined to, by edges or within a unit's reach. */
static void spread_number(const spark_geometry *self, const search *room, int32_t first,
                          bool is_unit)
{
    const site_map *sites = &self->planes[self->ryrs[first].plane].sites;
    const int reach = is_unit ? UNIT_REACH : 1;
    room->waiting[0] = first;
    for (int32_t count = 1; count > 0;) {
        const spark_ryr from = self->ryrs[room->waiting[--count]];
        for (int64_t y = from.y - reach; y <= from.y + reach; y++)
            for (int64_t x = from.x - reach; x <= from.x + reach; x++) {
                if (!sites_have_ryr(sites, x, y) || (!is_unit && x != from.x && y != from.y))
                    continue;
                const int32_t index = room->ryr_at[y * sites->size[0] + x];
                int32_t *number = is_unit ? &self->ryrs[index].unit : &self->ryrs[index].cluster;
                if (*number < 0)
                    room->waiting[count++] = index;
                *number = is_unit ? from.unit : from.cluster;
            }
    }
}

static void list_plane(spark_geometry *self, const search *room, spark_plane *plane)
{
    const site_map *sites = &plane->sites;
    plane->first_ryr = self->ryr_count;
    for (int64_t site = 0; site < sites->size[0] * sites->size[1]; site++)
        if (sites->has_ryr[site]) {
            room->ryr_at[site] = self->ryr_count;
            self->ryrs[self->ryr_count++] =
                (spark_ryr){(int32_t)(site % sites->size[0]), (int32_t)(site / sites->size[0]),
                            (int32_t)(plane - self->planes), -1, -1};
        }
    plane->end_ryr = self->ryr_count;
    for (int32_t i = plane->first_ryr; i < plane->end_ryr; i++) {
        if (self->ryrs[i].unit < 0) {
            self->ryrs[i].unit = self->unit_count++;
            spread_number(self, room, i, true);
        }
        if (self->ryrs[i].cluster < 0) {
            self->ryrs[i].cluster = self->cluster_count++;
            spread_number(self, room, i, false);
        }
    }
}

static myo_status locate_units(spark_geometry *self, myo_error *error)
{
    if (!(self->units = calloc((size_t)self->unit_count + 1, sizeof *self->units)))
        return FAIL_NO_MEMORY(error);
    for (const spark_ryr *ryr = self->ryrs; ryr < self->ryrs + self->ryr_count; ryr++) {
        release_unit *unit = &self->units[ryr->unit];
        unit->plane = ryr->plane;
        unit->ryrs++;
        for (int axis = 0; axis < 3; axis++)
            unit->at_nm[axis] += ryr_position_nm(self, ryr, axis);
    }
    for (release_unit *unit = self->units; unit < self->units + self->unit_count; unit++)
        for (int axis = 0; axis < 3; axis++)
            unit->at_nm[axis] /= unit->ryrs;
    return MYO_OK;
}

myo_status spark_geometry_survey(spark_geometry *self, int64_t pad, myo_error *error)
{
    const size_t site_count =
        self->plane_count > 0 ? (size_t)(self->footprint_size[0] * self->footprint_size[1]) : 1;
    size_t count = 1;
    for (spark_plane *plane = self->planes; plane < self->planes + self->plane_count; plane++) {
        for (int64_t site = 0; site < plane->sites.size[0] * plane->sites.size[1]; site++)
            count += plane->sites.has_ryr[site];
        if (!(plane->footprint = calloc(site_count, 1)))
            return FAIL_NO_MEMORY(error);
    }
    const search room = {calloc(site_count, sizeof(int32_t)), calloc(count, sizeof(int32_t))};
    self->ryrs = calloc(count, sizeof *self->ryrs);
    const bool has_memory = room.ryr_at && room.waiting && self->ryrs;
    for (int i = 0; has_memory && i < self->plane_count; i++) {
        list_plane(self, &room, &self->planes[i]);
        lay_footprint(self, pad, &self->planes[i]);
    }
    free(room.ryr_at);
    free(room.waiting);
    return has_memory ? locate_units(self, error) : FAIL_NO_MEMORY(error);
}
