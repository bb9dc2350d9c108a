/* Maps that grow RyR by RyR into irregular clusters, after Baddeley et al. (2009). */
#include <stdlib.h>
#include <strings.h>

#include "base/bounds.h"
#include "solver/solver.h"
#include "sparks/chance.h"
#include "sparks/sites.h"

enum { LARGEST_UNIT = 150, CLUSTER_REACH = 3, DRAWS_PER_UNIT = 1000, MOST_UNITS = 20000 };

typedef struct {
    int like;
    double units_per_um2, apart_nm, mean_ryrs, new_cluster;
    int64_t seed;
} growth_keys;

static const char *const map_names[] = {"healthy", "failing", NULL};
static const growth_keys usual_maps[] = {{0, 1.5, 600, 50, 0.1}, {1, 2.25, 450, 32, 0.2}};

static const key_spec growth_table[] = {
    {"like", KEY_CHOICE, offsetof(growth_keys, like), .fallback = "healthy", .choices = map_names,
     .help = "Gives the values that are left out."},
    {"density", KEY_NUMBER, offsetof(growth_keys, units_per_um2), "1/um^2", NULL, KEY_POSITIVE,
     "Of release units: 1.5 or 2.25 in a µm².", .optional = true},
    {"apart", KEY_NUMBER, offsetof(growth_keys, apart_nm), "nm", NULL, KEY_NOT_NEGATIVE,
     "The least distance between their first RyRs: 600 or 450 nm.", .optional = true},
    {"mean_ryrs", KEY_NUMBER, offsetof(growth_keys, mean_ryrs), NULL, NULL, KEY_POSITIVE,
     "Of the exponential law of a unit's size, which ends at 150: 50 or 32.", .optional = true},
    {"new_cluster", KEY_NUMBER, offsetof(growth_keys, new_cluster), NULL, NULL, KEY_BETWEEN,
     "The chance that a RyR begins a cluster of its own: 0.1 or 0.2.", 0, 1, .optional = true},
    {"seed", KEY_INTEGER, offsetof(growth_keys, seed), NULL, NULL, KEY_NOT_NEGATIVE,
     "Of the map alone. Left out, it is the study's.", .optional = true},
};

typedef struct {
    int64_t x, y;
} site;

typedef struct {
    growth_keys keys;
    site_map *map;
    uint64_t stream, draws;
    site unit[LARGEST_UNIT];
    int count;
} grower;

static double draw(grower *self)
{
    return chance_uniform((uint64_t)self->keys.seed, CHANCE_OF_GROWTH, self->stream, self->draws++);
}

static void put_ryr(const grower *self, site at)
{
    self->map->has_ryr[at.y * self->map->size[0] + at.x] = true;
}

/* Returns how many were found room for. */
static int64_t sow(grower *self, site *firsts, int64_t wanted)
{
    const double apart = self->keys.apart_nm / self->map->pitch_nm;
    int64_t count = 0;
    for (int64_t tries = 0; count < wanted && tries < DRAWS_PER_UNIT * lesser(wanted, 1000);
         tries++) {
        const int64_t x = (int64_t)(draw(self) * (double)self->map->size[0]),
                      y = (int64_t)(draw(self) * (double)self->map->size[1]);
        bool is_clear = !sites_have_ryr(self->map, x, y);
        for (const site *other = firsts; is_clear && other < firsts + count; other++)
            is_clear = (double)((other->x - x) * (other->x - x) +
                                (other->y - y) * (other->y - y)) >= apart * apart;
        if (is_clear)
            put_ryr(self, firsts[count++] = (site){x, y});
    }
    return count;
}

static bool is_within_reach(site a, site b)
{
    return llabs(a.x - b.x) <= CLUSTER_REACH && llabs(a.y - b.y) <= CLUSTER_REACH;
}

/* A site beside the unit counts once for each edge that they share, and one for a new cluster once,
 * for the first RyR that it is near. */
static bool is_candidate(const grower *self, int ryr, site at, bool is_new)
{
    const site_map *map = self->map;
    if (!sites_contain(map, at.x, at.y) || sites_have_ryr(map, at.x, at.y))
        return false;
    if (!is_new)
        return llabs(at.x - self->unit[ryr].x) + llabs(at.y - self->unit[ryr].y) == 1;
    bool is_free = !sites_have_ryr(map, at.x - 1, at.y) && !sites_have_ryr(map, at.x + 1, at.y) &&
                   !sites_have_ryr(map, at.x, at.y - 1) && !sites_have_ryr(map, at.x, at.y + 1);
    for (int earlier = 0; is_free && earlier < ryr; earlier++)
        is_free = !is_within_reach(at, self->unit[earlier]);
    return is_free;
}

/* Counts the candidates, and adds the one of that number to the unit. */
static int visit_candidates(grower *self, bool is_new, int chosen)
{
    const int reach = is_new ? CLUSTER_REACH : 1;
    int count = 0;
    for (int ryr = 0; ryr < self->count; ryr++)
        for (int64_t y = self->unit[ryr].y - reach; y <= self->unit[ryr].y + reach; y++)
            for (int64_t x = self->unit[ryr].x - reach; x <= self->unit[ryr].x + reach; x++)
                if (is_candidate(self, ryr, (site){x, y}, is_new) && count++ == chosen) {
                    put_ryr(self, self->unit[self->count++] = (site){x, y});
                    return count;
                }
    return count;
}

static bool add_ryr(grower *self, bool is_new)
{
    const int count = visit_candidates(self, is_new, -1);
    return count > 0 && visit_candidates(self, is_new, (int)(draw(self) * count)) > 0;
}

static void grow_unit(grower *self, site first)
{
    const double size = fmin(LARGEST_UNIT, ceil(-self->keys.mean_ryrs * v_log_double(draw(self))));
    self->unit[0] = first;
    self->count = 1;
    while (self->count < size &&
           ((draw(self) < self->keys.new_cluster && add_ryr(self, true)) || add_ryr(self, false)))
        ;
}

static myo_status read_keys(doc_node *key, uint64_t seed, growth_keys *out, myo_error *error)
{
    const bool is_map = doc_type_of(key) == DOC_MAP;
    doc_node *like = is_map ? doc_find(key, "like") : key;
    int index = 0;
    if (like)
        TRY(key_read_value(like, &growth_table[0], &index, error));
    *out = usual_maps[index];
    out->seed = (int64_t)seed;
    return is_map ? keys_read(key, (key_table)KEY_TABLE(growth_table), out, error) : MYO_OK;
}

myo_status sites_grow(doc_node *key, uint64_t seed, uint64_t stream, site_map *map,
                      myo_error *error)
{
    grower self = {.map = map, stream};
    TRY(read_keys(key, seed, &self.keys, error));
    const double area_um2 =
                     (double)(map->size[0] * map->size[1]) * map->pitch_nm * map->pitch_nm / 1e6,
                 wanted = round(self.keys.units_per_um2 * area_um2);
    if (wanted < 1 || wanted > MOST_UNITS)
        return DOC_FAIL(
            key, error,
            "makes %.9g release units in the plane's %.3g µm², and must make from 1 to %d; "
            "change the box or the density, or list the plane's ryrs",
            wanted, area_um2, MOST_UNITS);
    site *firsts = calloc((size_t)wanted, sizeof *firsts);
    if (!firsts)
        return FAIL_NO_MEMORY(error);
    const int64_t count = sow(&self, firsts, (int64_t)wanted);
    if ((double)count < wanted)
        doc_warn(key, "found room for only %lld of %.0f release units", (long long)count, wanted);
    for (int64_t i = 0; i < count; i++)
        grow_unit(&self, firsts[i]);
    free(firsts);
    return MYO_OK;
}

void sites_describe_growth(text *out)
{
    solver_describe_keys("planes.N.grow", (key_table)KEY_TABLE(growth_table), out);
}
