/* The pictures of a solid anatomy: its surface in 3D, and cuts through its wall. */
#include <stdlib.h>

#include "grid/vector.h"
#include "report/scale.h"
#include "tissue/makeup.h"
#include "tissue/tissue_report.h"

enum { MOST_MARKED_PROBES = 12, MOST_MARKS = MOST_MARKED_PROBES * SCENE_MOST_VIEWS };

/* With the still pictures, the page stays under 10 MB. */
static const double movie_bytes_of[PORTRAIT_SCENES] = {3.6e6, 1.4e6};

typedef struct {
    const tissue_results *results;
    report *page;
    portrait print;
    float *values; /* for each node in its list */
    report_mark marks[PORTRAIT_SCENES][MOST_MARKS];
    int mark_counts[PORTRAIT_SCENES];
} heart_pictures;

static void locate_probes(heart_pictures *self, int which)
{
    const tissue_results *results = self->results;
    const scene *views = &self->print.scenes[which];
    for (int i = 0; i < results->probe_count && i < MOST_MARKED_PROBES; i++) {
        for (int view = 0; view < views->panel_count; view++) {
            report_mark mark = {results->probes[i].name};
            if (scene_locate(views, &results->tissue->body, view, results->probes[i].node, &mark.x,
                             &mark.y))
                self->marks[which][self->mark_counts[which]++] = mark;
        }
    }
}

/* Fills in the scenes, the width, and the name and title that go with the cuts. */
static report_scene placed(const heart_pictures *self, int which, report_scene picture,
                           plane_title words[2])
{
    const bool is_cut = which == PORTRAIT_CUTS;
    portable_snprintf(words[0].text, sizeof words[0].text, "%s%s", picture.figure.name,
                      is_cut ? "-cuts" : "");
    portable_snprintf(words[1].text, sizeof words[1].text, "%s%s", picture.figure.title,
                      is_cut ? " in the wall" : " on the surface");
    picture.figure = (report_figure){words[0].text, words[1].text, picture.figure.caption,
                                     is_cut ? REPORT_HALF : REPORT_FULL};
    picture.lit = picture.coloured = &self->print.scenes[which];
    picture.values = self->values + portrait_first(&self->print, which);
    return picture;
}

static void add_still(const heart_pictures *self, int which, report_scene picture)
{
    plane_title words[2];
    picture = placed(self, which, picture, words);
    report_add_scene(self->page, &picture);
}

static void add_movies(const heart_pictures *self)
{
    const tissue_results *results = self->results;
    const voltage_movie *movie = results->movie;
    const report_scene voltage = {{"movie", "Voltage"},
                                  .colour = {"V", "mV", movie->low, movie->high},
                                  .colours = REPORT_BLUE_TO_FIRE};
    const int still = tissue_report_still_frame(results);
    for (int which = 0; which < PORTRAIT_SCENES; which++) {
        plane_title words[2];
        report_scene_movie shown = {placed(self, which, voltage, words),
                                    movie->levels + portrait_first(results->filmed, which),
                                    movie->columns,
                                    movie->count,
                                    still,
                                    movie->every_ms,
                                    movie_bytes_of[which]};
        shown.picture.coloured = &results->filmed->scenes[which];
        if (which == PORTRAIT_CUTS)
            shown.picture.figure.caption = "The short axis is halfway up, seen from the apex.";
        report_add_scene_movie(self->page, &shown);
    }
}

/* Takes the values of the nodes that can be seen, and gives an axis that spans them. A node that
 * just missed the level in the first beat is activated in a later one, and must not set the scale.
 */
static report_axis take_values(const heart_pictures *self, const float *of_nodes, report_axis axis)
{
    for (int i = 0; i < self->print.node_count; i++)
        self->values[i] = of_nodes[self->print.nodes[i]];
    const span range = span_of_most(self->values, self->print.node_count);
    axis.low = range.low;
    axis.high = range.high;
    if (axis.low > axis.high)
        axis.low = axis.high = 0;
    axis.high = fmax(axis.high, axis.low + axis.least_span);
    return axis;
}

static void add_times(const heart_pictures *self)
{
    const tissue_results *results = self->results;
    const bool has_APD = tissue_report_map_count(results) > 1;
    char rise[128], fall[128];
    portable_snprintf(rise, sizeof rise,
                      "When each node first rose through %s mV. The white lines are isochrones.",
                      tissue_report_level(results->levels.activation_mV).text);
    portable_snprintf(fall, sizeof fall, "From activation to the next fall through %s mV.",
                      tissue_report_level(results->levels.repolarisation_mV).text);
    for (int which = 0; which < PORTRAIT_SCENES; which++) {
        const bool is_first = which == PORTRAIT_SURFACE;
        add_still(self, which,
                  (report_scene){{"activation", "Activation", is_first ? rise : NULL},
                                 .colour = take_values(self, results->activation_ms,
                                                       (report_axis){"Activation", "ms"}),
                                 .isolines = true,
                                 .missing = "not activated",
                                 .marks = self->marks[which],
                                 .mark_count = self->mark_counts[which]});
        if (has_APD)
            add_still(
                self, which,
                (report_scene){{"APD", "APD", is_first ? fall : NULL},
                               .colour = take_values(self, results->APD_ms,
                                                     (report_axis){"APD", "ms", .least_span = 2}),
                               .missing = "no whole beat"});
    }
}

static void add_frequency(const heart_pictures *self)
{
    const tissue_results *results = self->results;
    const plane_title caption = tissue_report_frequency_caption(results);
    report_add_scene(self->page,
                     &(report_scene){{"frequency", "Dominant frequency", caption.text, REPORT_FULL},
                                     &results->filmed->scenes[PORTRAIT_SURFACE],
                                     &self->print.scenes[PORTRAIT_SURFACE],
                                     results->frequency.Hz,
                                     tissue_report_frequency_axis(results),
                                     .missing = "no rhythm"});
}

/* Where the depth grows; without one, away from the long axis. */
static void find_outward(const geometry *tissue, int64_t node, double outward[3])
{
    const anatomy *parts = &tissue->anatomy;
    const grid_node place = body_place_of(&tissue->body, node);
    for (int axis = 0; axis < 3; axis++) {
        outward[axis] = parts->depth ? 0
                                     : grid_position_mm(&tissue->body.grid, place.at[axis]) -
                                           parts->base_mm[axis];
        int sides = 0;
        for (int way = -1; parts->depth && way <= 1; way += 2) {
            grid_node beside = place;
            beside.at[axis] += way;
            const int64_t other = body_find(&tissue->body, beside);
            sides += other >= 0;
            outward[axis] +=
                other < 0 ? 0 : way * (double)(parts->depth[other] - parts->depth[node]);
        }
        outward[axis] /= sides == 2 ? 2 : 1;
    }
    double up[3];
    portrait_long_axis(tissue, up);
    const double rise = parts->depth ? 0 : vector_dot(outward, up);
    for (int axis = 0; axis < 3; axis++)
        outward[axis] -= rise * up[axis];
}

/* In the plane of the wall, from the way round the heart; positive in a right-handed helix. */
static float helix_degrees(const geometry *tissue, int64_t node)
{
    const float *given = tissue->anatomy.fibres[node];
    const double fibre[3] = {given[0], given[1], given[2]};
    double up[3], outward[3], around[3], upward[3];
    portrait_long_axis(tissue, up);
    find_outward(tissue, node, outward);
    vector_cross(up, outward, around);
    vector_cross(outward, around, upward);
    const double rise = vector_dot(fibre, upward) / sqrt(vector_dot(outward, outward));
    return (float)(atan(rise / vector_dot(fibre, around)) * 180 / M_PI);
}

static void add_fibres(const heart_pictures *self)
{
    for (int i = portrait_first(&self->print, PORTRAIT_CUTS); i < self->print.node_count; i++)
        self->values[i] = helix_degrees(self->results->tissue, self->print.nodes[i]);
    add_still(self, PORTRAIT_CUTS,
              (report_scene){
                  {"fibres", "Fibres",
                   "Their angle to the way round the heart, positive in a right-handed helix."},
                  .colour = {"Helix angle", "°", -90, 90},
                  .jump = 90,
                  .missing = "no direction"});
}

static void add_regions(const heart_pictures *self)
{
    const tissue_results *results = self->results;
    const char *names[REGIONS_MAX + 1] = {"in no region"};
    for (int i = 0; i < results->region_count; i++)
        names[i + 1] = results->regions[i].name;
    for (int i = portrait_first(&self->print, PORTRAIT_CUTS); i < self->print.node_count; i++)
        self->values[i] = (float)(1 + makeup_last_region(results->tissue, self->print.nodes[i]));
    add_still(self, PORTRAIT_CUTS,
              (report_scene){{"regions", "Regions", "Where they overlap, the later one shows."},
                             .jump = 0.5,
                             .classes = names,
                             .class_count = results->region_count + 1});
}

static myo_status add_pictures(heart_pictures *self, myo_error *error)
{
    const tissue_results *results = self->results;
    TRY(portrait_make(results->tissue, PORTRAIT_FOR_PRINT, &self->print, error));
    self->values = malloc(sizeof *self->values * ((size_t)self->print.node_count + 1));
    if (!self->values)
        return FAIL_NO_MEMORY(error);
    for (int which = 0; which < PORTRAIT_SCENES; which++)
        locate_probes(self, which);

    if (results->movie || results->probe_count > 0)
        report_section(self->page, "Voltage");
    if (results->movie)
        add_movies(self);
    if (results->probe_count > 0)
        tissue_report_voltage(results, self->page, results->movie ? REPORT_HALF : REPORT_FULL);
    TRY(ecg_report(results->ecg, self->page, error));
    report_section(self->page, "Maps");
    if (results->frequency.Hz)
        add_frequency(self);
    add_times(self);
    if (results->tissue->anatomy.fibres)
        add_fibres(self);
    if (results->region_count > 0)
        add_regions(self);
    return MYO_OK;
}

myo_status tissue_report_heart(const tissue_results *results, report *page, myo_error *error)
{
    heart_pictures self = {results, page};
    const myo_status status = add_pictures(&self, error);
    portrait_free(&self.print);
    free(self.values);
    return status;
}
