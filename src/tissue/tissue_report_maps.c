/* The maps of activation, repolarisation and APD of a cable, a sheet or a slab. */
#include <stdlib.h>

#include "report/scale.h"
#include "tissue/slice.h"
#include "tissue/tissue_report.h"

enum { MOST_MARKS = 32, MOST_LABELS = 12 };

static const char *const axis_names[] = {"x", "y", "z"};

typedef struct {
    const char *name, *label, *meaning;
    const float *ms;
    double least_span_ms;
} time_map;

typedef struct {
    const tissue_results *results;
    report *page;
    time_map map;
    int axes[3], dimensions; /* the axes longest first, and how many have more than one node */
    grid_node middle;        /* which all cuts and the profile pass through */
    report_axis time;        /* the same for all cuts */
} map_view;

report_axis tissue_report_axis(const grid *box, int axis)
{
    const double low_mm = grid_position_mm(box, 0) - box->spacing_mm / 2;
    return (report_axis){axis_names[axis], "mm", low_mm,
                         low_mm + (double)box->size[axis] * box->spacing_mm};
}

plane_title tissue_report_title(const char *what, const grid *box, const grid_plane *view)
{
    plane_title title;
    if (box->size[view->normal] == 1)
        portable_snprintf(title.text, sizeof title.text, "%s", what);
    else
        portable_snprintf(title.text, sizeof title.text, "%s at %s = %g mm", what,
                          axis_names[view->normal], grid_position_mm(box, view->layer));
    return title;
}

/* NaN where there is no node. */
static float time_at(const map_view *view, grid_node place)
{
    const tissue_results *results = view->results;
    const int64_t node = results->tissue ? body_find(&results->tissue->body, place)
                                         : grid_index(&results->grid, place);
    return node < 0 ? NAN : view->map.ms[node];
}

/* Of the times in the middle cut across an axis. */
static span span_of_cut(const map_view *view, int normal)
{
    const grid_plane cut = plane_across(&view->results->grid, normal);
    span times = SPAN_EMPTY;
    for (int64_t j = 0; j < cut.size[1]; j++)
        for (int64_t i = 0; i < cut.size[0]; i++)
            span_include(&times, time_at(view, plane_place(&cut, i, j)));
    return times;
}

/* Whether the times differ mostly across a slab's wall, which its main cut does not show. */
static bool is_transmural(const map_view *view)
{
    const span shown = span_of_cut(view, view->axes[2]);
    const span wall = span_of_cut(view, view->axes[1]);
    return view->dimensions == 3 &&
           wall.high - wall.low > fmax(2 * (shown.high - shown.low), view->map.least_span_ms);
}

static map_view view_of(const tissue_results *results, report *page, time_map map)
{
    const int64_t *size = results->grid.size;
    map_view view = {results, page, map, .time = {map.label, "ms", INFINITY, -INFINITY}};
    for (int axis = 0; axis < 3; axis++) {
        int place = axis;
        for (; place > 0 && size[view.axes[place - 1]] < size[axis]; place--)
            view.axes[place] = view.axes[place - 1];
        view.axes[place] = axis;
        view.dimensions += size[axis] > 1;
        view.middle.at[axis] = size[axis] / 2;
    }
    for (int normal = 0; normal < 3; normal++) {
        const span times = span_of_cut(&view, normal);
        view.time.low = fmin(view.time.low, times.low);
        view.time.high = fmax(view.time.high, times.high);
    }
    if (view.time.high < view.time.low + map.least_span_ms && isfinite(view.time.low))
        view.time.high = view.time.low + map.least_span_ms;
    return view;
}

static double position_mm(const map_view *view, grid_node node, int axis)
{
    return grid_position_mm(&view->results->grid, node.at[axis]);
}

static int marked_probes(const tissue_results *results)
{
    return results->probe_count < MOST_MARKS ? results->probe_count : MOST_MARKS;
}

/* A crowd of labels would hide the map. */
static const char *mark_label(const tissue_results *results, int probe)
{
    return results->probe_count <= MOST_LABELS ? results->probes[probe].name : NULL;
}

/* Takes the image's values from the nodes of a cut, and shows what else lies in it. */
static myo_status add_sliced(const map_view *view, const grid_plane *cut, report_image image,
                             myo_error *error)
{
    tissue_slice slice = {0};
    const int64_t points = cut->size[0] * cut->size[1];
    float *values = malloc(sizeof *values * (size_t)points);
    const myo_status status =
        values ? slice_make(view->results->tissue, cut, &slice, error) : FAIL_NO_MEMORY(error);
    if (status == MYO_OK) {
        for (int64_t i = 0; i < points; i++)
            values[i] = slice.nodes[i] < 0 ? NAN : view->map.ms[slice.nodes[i]];
        image.values = values;
        image.stride[0] = 1;
        image.stride[1] = cut->size[0];
        image.ground = slice_ground(&slice);
        report_add_image(view->page, &image);
    }
    slice_free(&slice);
    free(values);
    return status;
}

static myo_status add_cut(const map_view *view, int normal, report_width width, const char *caption,
                          myo_error *error)
{
    const tissue_results *results = view->results;
    const grid *box = &results->grid;
    const grid_plane cut = plane_across(box, normal);
    const int across = cut.axes[0], up = cut.axes[1];
    char name[32], what[32];
    portable_snprintf(name, sizeof name, view->dimensions == 3 ? "%s-%s%s" : "%s%.0s%.0s",
                      view->map.name, axis_names[across], axis_names[up]);
    portable_snprintf(what, sizeof what, "%s map", view->map.label);
    const plane_title title = tissue_report_title(what, box, &cut);
    report_mark marks[MOST_MARKS];
    /* Where labels would overlap the earlier one shows, so probes in the cut come first. */
    int mark_count = 0;
    for (int is_apart = 0; is_apart < 2; is_apart++) {
        for (int i = 0; i < marked_probes(results); i++) {
            const grid_node node = results->probes[i].node;
            if ((node.at[normal] != cut.layer) == is_apart)
                marks[mark_count++] =
                    (report_mark){mark_label(results, i), position_mm(view, node, across),
                                  position_mm(view, node, up)};
        }
    }
    const bool is_activation = view->map.ms == results->activation_ms;
    report_image image = {{name, title.text, caption, width},
                          .x = tissue_report_axis(box, across),
                          .y = tissue_report_axis(box, up),
                          .colour = view->time,
                          .size = {cut.size[0], cut.size[1]},
                          .stride = {cut.stride[0], cut.stride[1]},
                          .to_scale = true,
                          .isolines = view->map.ms != results->APD_ms,
                          .missing = is_activation ? "not activated" : "no whole beat",
                          .marks = marks,
                          .mark_count = mark_count};
    if (slice_is_needed(results->tissue))
        return add_sliced(view, &cut, image, error);
    image.values = view->map.ms + cut.first;
    report_add_image(view->page, &image);
    return MYO_OK;
}

/* The time along the longest axis, or through the wall, with the probes that lie on that line. */
static myo_status add_profile(const map_view *view, const report_figure *figure, myo_error *error)
{
    const tissue_results *results = view->results;
    const grid *box = &results->grid;
    const int axis = view->axes[is_transmural(view) ? 2 : 0];
    double *times_ms = malloc((size_t)box->size[axis] * sizeof *times_ms);
    if (!times_ms)
        return FAIL_NO_MEMORY(error);
    grid_node node = view->middle;
    for (node.at[axis] = 0; node.at[axis] < box->size[axis]; node.at[axis]++)
        times_ms[node.at[axis]] = time_at(view, node);

    report_mark marks[MOST_MARKS];
    int mark_count = 0;
    for (int i = 0; i < marked_probes(results); i++) {
        const probe_results *probe = &results->probes[i];
        node.at[axis] = probe->node.at[axis];
        if (grid_index(box, node) == grid_index(box, probe->node))
            marks[mark_count++] = (report_mark){
                mark_label(results, i), position_mm(view, node, axis), times_ms[node.at[axis]]};
    }
    const report_series line = {.count = box->size[axis],
                                .x_first = grid_position_mm(box, 0),
                                .x_step = box->spacing_mm,
                                .y = times_ms};
    report_add_plot(view->page,
                    &(report_plot){*figure,
                                   tissue_report_axis(box, axis),
                                   {view->map.label, "ms", .least_span = view->map.least_span_ms},
                                   &line,
                                   1,
                                   marks,
                                   mark_count});
    free(times_ms);
    return MYO_OK;
}

static myo_status add_map(const map_view *view, report_width width, myo_error *error)
{
    if (view->dimensions > 1)
        return add_cut(view, view->axes[2], width, view->map.meaning, error);
    char title[64];
    portable_snprintf(title, sizeof title, "%s along the cable", view->map.label);
    return add_profile(view, &(report_figure){view->map.name, title, view->map.meaning, width},
                       error);
}

int tissue_report_map_count(const tissue_results *results)
{
    for (int64_t i = 0; results->APD_ms && i < tissue_report_nodes(results); i++)
        if (!isnan(results->APD_ms[i]))
            return 3;
    return 1;
}

static myo_status add_wall(const map_view *view, myo_error *error)
{
    char name[32], title[64];
    portable_snprintf(name, sizeof name, "%s-profile", view->map.name);
    portable_snprintf(title, sizeof title, "%s through the wall", view->map.label);
    TRY(add_cut(view, view->axes[1], REPORT_HALF, NULL, error));
    return add_profile(view, &(report_figure){name, title, NULL, REPORT_HALF}, error);
}

myo_status tissue_report_maps(const tissue_results *results, report *page, report_width width,
                              myo_error *error)
{
    char rise[96], fall[96];
    portable_snprintf(rise, sizeof rise, "When each node first rose through %s mV.",
                      tissue_report_level(results->levels.activation_mV).text);
    portable_snprintf(fall, sizeof fall, "When it next fell through %s mV.",
                      tissue_report_level(results->levels.repolarisation_mV).text);
    const time_map maps[] = {
        {"activation", "Activation", rise, results->activation_ms},
        {"repolarisation", "Repolarisation", fall, results->repolarisation_ms},
        {"APD", "APD", "The time from the one to the other.", results->APD_ms, 2}};
    const int count = tissue_report_map_count(results);
    map_view views[COUNT_OF(maps)] = {0};
    for (int i = 0; i < count; i++) {
        views[i] = view_of(results, page, maps[i]);
        TRY(add_map(&views[i], width, error));
    }
    const map_view *activation = &views[0];
    if (activation->dimensions < 3)
        return MYO_OK;
    TRY(add_cut(activation, activation->axes[1], REPORT_THIRD,
                "Probes are projected onto each cut.", error));
    TRY(add_cut(activation, activation->axes[0], REPORT_THIRD, NULL, error));
    TRY(add_profile(activation,
                    &(report_figure){"activation-profile",
                                     is_transmural(activation) ? "Activation through the wall"
                                                               : "Activation along the centre line",
                                     NULL, REPORT_THIRD},
                    error));
    for (int i = 1; i < count; i++)
        if (is_transmural(&views[i]))
            TRY(add_wall(&views[i], error));
    return MYO_OK;
}
