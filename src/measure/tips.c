#include "measure/tips.h"

#include <math.h>
#include <stdlib.h>

static const double shortest_life_ms = 10;
/* A tip drifts no faster than a wave, but it can leap along a line of block. */
static const double fastest_mm_per_ms = 1, longest_leap_mm = 8;

bool tips_are_possible(const grid *box)
{
    return plane_of(box).size[1] > 1;
}

double tips_bytes(void)
{
    return sizeof(singularity) * (double)SINGULARITIES_MAX +
           sizeof(tip_path) * 2.0 * SINGULARITIES_MAX + sizeof(tip_point) * (double)TIPS_MAX_POINTS;
}

myo_status tips_start(tip_tracker *self, const grid *box, const plane_share *share,
                      voltage_scale units, double every_ms, myo_error *error)
{
    *self = (tip_tracker){.every_ms = every_ms,
                          .back_seen_ms = -INFINITY,
                          .alive = malloc(sizeof(tip_path) * SINGULARITIES_MAX),
                          .next_alive = malloc(sizeof(tip_path) * SINGULARITIES_MAX),
                          .points = malloc(sizeof(tip_point) * TIPS_MAX_POINTS),
                          .looks_per_point = 1};
    if (!self->alive || !self->next_alive || !self->points)
        return FAIL_NO_MEMORY(error);
    return singularities_start(&self->finder, box, share, units, error);
}

/* Squared; infinite between opposite chiralities. */
static double separation_mm2(const singularity *a, const singularity *b)
{
    const double dx = a->x_mm - b->x_mm, dy = a->y_mm - b->y_mm;
    return a->chirality == b->chirality ? dx * dx + dy * dy : INFINITY;
}

/* The path that a singularity continues, which is so if each is the other's nearest; or NULL. */
static const tip_path *path_to(const tip_tracker *self, const singularity *found)
{
    const double reach_mm = longest_leap_mm + fastest_mm_per_ms * self->every_ms;
    double nearest_mm2 = reach_mm * reach_mm;
    const tip_path *nearest = NULL;
    for (int i = 0; i < self->alive_count; i++) {
        const double mm2 = separation_mm2(&self->alive[i].latest.at, found);
        if (mm2 < nearest_mm2) {
            nearest_mm2 = mm2;
            nearest = &self->alive[i];
        }
    }
    for (int i = 0; nearest && i < self->finder.count; i++) {
        const singularity *rival = &self->finder.list[i];
        const double mm2 = separation_mm2(&nearest->latest.at, rival);
        if (mm2 < nearest_mm2 || (mm2 == nearest_mm2 && rival < found))
            return NULL;
    }
    return nearest;
}

static void come_of_age(tip_tracker *self, tip_path *path)
{
    self->paths++;
    for (int64_t i = self->point_count - 1; i >= 0 && self->points[i].look >= path->born; i--)
        if (self->points[i].path == path->latest.path)
            self->points[i].path = self->paths;
    path->latest.path = self->paths;
    self->sightings += path->latest.look - path->born;
}

static tip_path follow(tip_tracker *self, const singularity *found)
{
    const tip_path *from = path_to(self, found);
    tip_path path = from ? *from : (tip_path){self->looks, {.path = -++self->births}};
    path.latest.look = self->looks;
    path.latest.at = *found;
    const int64_t life = self->looks - path.born;
    if (path.latest.path < 0 && (double)life * self->every_ms >= shortest_life_ms * (1 - 1e-9))
        come_of_age(self, &path);
    if (path.latest.path > 0) {
        self->sightings++;
        self->longest_life = life > self->longest_life ? life : self->longest_life;
    }
    return path;
}

static int64_t greatest_count(const tip_tracker *self)
{
    int64_t greatest = self->greatest_before_thinning, count = 0;
    for (int64_t i = 0; i < self->point_count; i++) {
        if (i > 0 && self->points[i].look != self->points[i - 1].look)
            count = 0;
        count += self->points[i].path > 0;
        greatest = count > greatest ? count : greatest;
    }
    return greatest;
}

/* Drops the looks that are no longer kept, and the singularities that died young. */
static void sift_points(tip_tracker *self)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < self->point_count; i++) {
        const tip_point point = self->points[i];
        const double age_ms = (double)(self->looks - point.look) * self->every_ms;
        if (point.look % self->looks_per_point == 0 &&
            (point.path > 0 || age_ms <= shortest_life_ms))
            self->points[kept++] = point;
    }
    self->point_count = kept;
}

static void make_room(tip_tracker *self)
{
    self->greatest_before_thinning = greatest_count(self);
    sift_points(self);
    while (self->point_count > TIPS_MAX_POINTS * 3 / 4) {
        self->looks_per_point *= 2;
        sift_points(self);
    }
}

myo_status tips_add(tip_tracker *self, const double *V_mV, myo_error *error)
{
    TRY(singularities_find(&self->finder, V_mV, error));
    const double now_ms = (double)self->looks * self->every_ms;
    if (self->finder.saw_back)
        self->back_seen_ms = now_ms;
    /* A tip joins a front to a back. On a coarse grid, a front that stalls between two nodes can
     * seem to retreat, though neither of them repolarises. */
    if (now_ms - self->back_seen_ms > shortest_life_ms)
        self->finder.count = 0;
    tip_path *const followed = self->next_alive;
    for (int i = 0; i < self->finder.count; i++)
        followed[i] = follow(self, &self->finder.list[i]);
    self->next_alive = self->alive;
    self->alive = followed;
    self->alive_count = self->finder.count;

    if (self->point_count + self->alive_count > TIPS_MAX_POINTS)
        make_room(self);
    for (int i = 0; i < self->alive_count && self->looks % self->looks_per_point == 0; i++)
        self->points[self->point_count++] = self->alive[i].latest;
    self->looks++;
    return MYO_OK;
}

tip_totals tips_totals(const tip_tracker *self)
{
    tip_totals totals = {.greatest = greatest_count(self),
                         .paths = self->paths,
                         .mean = (double)self->sightings / (double)self->looks,
                         .longest_life_ms =
                             self->paths > 0 ? (double)self->longest_life * self->every_ms : NAN};
    for (int i = 0; i < self->alive_count; i++)
        totals.at_end += self->alive[i].latest.path > 0;
    totals.greatest = totals.at_end > totals.greatest ? totals.at_end : totals.greatest;
    return totals;
}

void tips_free(tip_tracker *self)
{
    singularities_free(&self->finder);
    free(self->alive);
    free(self->next_alive);
    free(self->points);
    *self = (tip_tracker){0};
}
