/* The pictures of a solid anatomy: its surface in 3D, and cuts through its wall. */
#include <stdlib.h>

#include "report/scale.h"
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

/* Takes the values of the nodes that can be seen, from those of a scene on. */
static myo_status take_values(const heart_pictures *self, node_fact fact, int which,
                              myo_error *error)
{
    const int first = portrait_first(&self->print, which);
    return facts_ask(&self->results->facts, fact, self->print.nodes + first,
                     self->print.node_count - first, self->values + first, error);
}

/* A node that just missed the level in the first beat is activated in a later one, and must not set
 * the scale. */
static report_axis spanning_values(const heart_pictures *self, report_axis axis)
{
    const span range = span_of_most(self->values, self->print.node_count);
    axis.low = range.low;
    axis.high = range.high;
    if (axis.low > axis.high)
        axis.low = axis.high = 0;
    axis.high = fmax(axis.high, axis.low + axis.least_span);
    return axis;
}

static myo_status add_times(const heart_pictures *self, myo_error *error)
{
    const tissue_results *results = self->results;

    char rise[128], fall[128];
    portable_snprintf(rise, sizeof rise,
                      "When each node first rose through %s mV. The white lines are isochrones.",
                      tissue_report_level(results->levels.activation_mV).text);
    portable_snprintf(fall, sizeof fall, "From activation to the next fall through %s mV.",
                      tissue_report_level(results->levels.repolarisation_mV).text);
    for (int which = 0; which < PORTRAIT_SCENES; which++) {
        const bool is_first = which == PORTRAIT_SURFACE;
        TRY(take_values(self, FACT_ACTIVATION_MS, PORTRAIT_SURFACE, error));
        add_still(self, which,
                  (report_scene){{"activation", "Activation", is_first ? rise : NULL},
                                 .colour = spanning_values(self, (report_axis){"Activation", "ms"}),
                                 .isolines = true,
                                 .missing = "not activated",
                                 .marks = self->marks[which],
                                 .mark_count = self->mark_counts[which]});
        if (!results->has_APD)
            continue;
        TRY(take_values(self, FACT_APD_MS, PORTRAIT_SURFACE, error));
        add_still(self, which,
                  (report_scene){
                      {"APD", "APD", is_first ? fall : NULL},
                      .colour = spanning_values(self, (report_axis){"APD", "ms", .least_span = 2}),
                      .missing = "no whole beat"});
    }
    return MYO_OK;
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

static myo_status add_fibres(const heart_pictures *self, myo_error *error)
{
    TRY(take_values(self, FACT_HELIX_DEGREES, PORTRAIT_CUTS, error));
    add_still(self, PORTRAIT_CUTS,
              (report_scene){
                  {"fibres", "Fibres",
                   "Their angle to the way round the heart, positive in a right-handed helix."},
                  .colour = {"Helix angle", "°", -90, 90},
                  .jump = 90,
                  .missing = "no direction"});
    return MYO_OK;
}

static myo_status add_regions(const heart_pictures *self, myo_error *error)
{
    const tissue_results *results = self->results;
    const char *names[REGIONS_MAX + 1] = {"in no region"};
    for (int i = 0; i < results->region_count; i++)
        names[i + 1] = results->regions[i].name;
    TRY(take_values(self, FACT_LAST_REGION, PORTRAIT_CUTS, error));
    add_still(self, PORTRAIT_CUTS,
              (report_scene){{"regions", "Regions", "Where they overlap, the later one shows."},
                             .jump = 0.5,
                             .classes = names,
                             .class_count = results->region_count + 1});
    return MYO_OK;
}

static myo_status add_pictures(heart_pictures *self, myo_error *error)
{
    const tissue_results *results = self->results;
    TRY(portrait_make(&results->facts, PORTRAIT_FOR_PRINT, &self->print, error));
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
    TRY(add_times(self, error));
    if (results->tissue->anatomy.fibres)
        TRY(add_fibres(self, error));
    return results->region_count > 0 ? add_regions(self, error) : MYO_OK;
}

myo_status tissue_report_heart(const tissue_results *results, report *page, myo_error *error)
{
    heart_pictures self = {results, page};
    const myo_status status = add_pictures(&self, error);
    portrait_free(&self.print);
    free(self.values);
    return status;
}
