/* The maps of activation, repolarisation and APD of a cable, a sheet or a slab. */
#include <stdlib.h>

#include "base/bounds.h"
#include "report/scale.h"
#include "tissue/slice.h"
#include "tissue/tissue_report.h"

enum { MOST_MARKS = 32, MOST_LABELS = 12, MOST_PROFILE_POINTS = 1 << 16 };

static const char *const axis_names[] = {"x", "y", "z"};

typedef struct {
    const char *name, *label, *meaning;
    node_fact fact;
    double least_span_ms;
} time_map;

typedef struct {
    const tissue_results *results;
    report *page;
    time_map map;
    const tissue_slice *cuts; /* through the middle, across each axis */
    span spans[3];            /* of their times */
    float *ms;                /* room for any of them */
    int axes[3], dimensions;  /* the axes longest first, and how many have more than one node */
    grid_node middle;         /* which all cuts and the profile pass through */
    report_axis time;         /* the same for all cuts */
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

/* Leaves those of a cut in `ms`. */
static myo_status take_times(const map_view *view, int normal, myo_error *error)
{
    const tissue_slice *cut = &view->cuts[normal];
    return facts_ask(&view->results->facts, view->map.fact, cut->nodes, cut->size[0] * cut->size[1],
                     view->ms, error);
}

/* Whether the times differ mostly across a slab's wall, which its main cut does not show. */
static bool is_transmural(const map_view *view)
{
    const span shown = view->spans[view->axes[2]];
    const span wall = view->spans[view->axes[1]];
    return view->dimensions == 3 &&
           wall.high - wall.low > fmax(2 * (shown.high - shown.low), view->map.least_span_ms);
}

static void order_axes(map_view *view)
{
    const int64_t *size = view->results->grid.size;
    for (int axis = 0; axis < 3; axis++) {
        int place = axis;
        for (; place > 0 && size[view->axes[place - 1]] < size[axis]; place--)
            view->axes[place] = view->axes[place - 1];
        view->axes[place] = axis;
        view->dimensions += size[axis] > 1;
        view->middle.at[axis] = size[axis] / 2;
    }
}

static myo_status turn_to_map(map_view *view, time_map map, myo_error *error)
{
    view->map = map;
    view->time = (report_axis){map.label, "ms", INFINITY, -INFINITY};
    for (int normal = 0; normal < 3; normal++) {
        span *times = &view->spans[normal];
        *times = SPAN_EMPTY;
        TRY(take_times(view, normal, error));
        for (int64_t i = 0; i < view->cuts[normal].size[0] * view->cuts[normal].size[1]; i++)
            span_include(times, view->ms[i]);
        view->time.low = fmin(view->time.low, times->low);
        view->time.high = fmax(view->time.high, times->high);
    }
    if (view->time.high < view->time.low + map.least_span_ms && isfinite(view->time.low))
        view->time.high = view->time.low + map.least_span_ms;
    return MYO_OK;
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
    TRY(take_times(view, normal, error));
    const tissue_slice *slice = &view->cuts[normal];
    const bool is_activation = view->map.fact == FACT_ACTIVATION_MS;
    const report_image image = {{name, title.text, caption, width},
                                .x = tissue_report_axis(box, across),
                                .y = tissue_report_axis(box, up),
                                .colour = view->time,
                                .values = view->ms,
                                .size = {slice->size[0], slice->size[1]},
                                .stride = {1, slice->size[0]},
                                .ground = slice_ground(slice),
                                .to_scale = true,
                                .isolines = view->map.fact != FACT_APD_MS,
                                .missing = is_activation ? "not activated" : "no whole beat",
                                .marks = marks,
                                .mark_count = mark_count};

    report_add_image(view->page, &image);
    return MYO_OK;
}

/* The nodes of a line through the middle, every few if they are many, and then its probes'. */
typedef struct {
    int64_t nodes[MOST_PROFILE_POINTS + MOST_MARKS];
    float found_ms[MOST_PROFILE_POINTS + MOST_MARKS];
    double times_ms[MOST_PROFILE_POINTS];
} profile;

static myo_status draw_profile(const map_view *view, const report_figure *figure, profile *taken,
                               myo_error *error)
{
    const tissue_results *results = view->results;
    const grid *box = &results->grid;
    const int axis = view->axes[is_transmural(view) ? 2 : 0];
    const int64_t stride = groups_of(box->size[axis], MOST_PROFILE_POINTS);
    int64_t count = 0;
    grid_node node = view->middle;
    for (node.at[axis] = 0; node.at[axis] < box->size[axis]; node.at[axis] += stride)
        taken->nodes[count++] = body_find(&results->tissue->body, node);
    report_mark marks[MOST_MARKS];
    int mark_count = 0;
    for (int i = 0; i < marked_probes(results); i++) {
        const probe_results *probe = &results->probes[i];
        node.at[axis] = probe->node.at[axis];
        if (grid_index(box, node) != grid_index(box, probe->node))
            continue;
        taken->nodes[count + mark_count] = body_find(&results->tissue->body, node);
        marks[mark_count++] = (report_mark){mark_label(results, i), position_mm(view, node, axis)};
    }
    TRY(facts_ask(&results->facts, view->map.fact, taken->nodes, count + mark_count,
                  taken->found_ms, error));
    for (int64_t i = 0; i < count; i++)
        taken->times_ms[i] = taken->found_ms[i];
    for (int i = 0; i < mark_count; i++)
        marks[i].y = taken->found_ms[count + i];
    const report_series line = {.count = count,
                                .x_first = grid_position_mm(box, 0),
                                .x_step = (double)stride * box->spacing_mm,
                                .y = taken->times_ms};
    report_add_plot(view->page,
                    &(report_plot){*figure,
                                   tissue_report_axis(box, axis),
                                   {view->map.label, "ms", .least_span = view->map.least_span_ms},
                                   &line,
                                   1,
                                   marks,
                                   mark_count});
    return MYO_OK;
}

/* The time along the longest axis, or through the wall, with the probes that lie on that line. */
static myo_status add_profile(const map_view *view, const report_figure *figure, myo_error *error)
{
    profile *taken = calloc(1, sizeof *taken);
    const myo_status status =
        taken ? draw_profile(view, figure, taken, error) : FAIL_NO_MEMORY(error);
    free(taken);
    return status;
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

static myo_status add_wall(const map_view *view, myo_error *error)
{
    char name[32], title[64];
    portable_snprintf(name, sizeof name, "%s-profile", view->map.name);
    portable_snprintf(title, sizeof title, "%s through the wall", view->map.label);
    TRY(add_cut(view, view->axes[1], REPORT_HALF, NULL, error));
    return add_profile(view, &(report_figure){name, title, NULL, REPORT_HALF}, error);
}

static myo_status add_maps(const map_view *blank, report_width width, myo_error *error)
{
    const tissue_results *results = blank->results;
    char rise[96], fall[96];
    portable_snprintf(rise, sizeof rise, "When each node first rose through %s mV.",
                      tissue_report_level(results->levels.activation_mV).text);
    portable_snprintf(fall, sizeof fall, "When it next fell through %s mV.",
                      tissue_report_level(results->levels.repolarisation_mV).text);
    const time_map maps[] = {{"activation", "Activation", rise, FACT_ACTIVATION_MS},
                             {"repolarisation", "Repolarisation", fall, FACT_REPOLARISATION_MS},
                             {"APD", "APD", "The time from the one to the other.", FACT_APD_MS, 2}};
    const int count = tissue_report_map_count(results);
    map_view views[COUNT_OF(maps)] = {0};
    for (int i = 0; i < count; i++) {
        views[i] = *blank;
        TRY(turn_to_map(&views[i], maps[i], error));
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

myo_status tissue_report_maps(const tissue_results *results, report *page, report_width width,
                              myo_error *error)
{
    tissue_slice cuts[3] = {0};
    map_view view = {results, page, .cuts = cuts,
                     .ms = malloc(sizeof(float) * SLICE_LONGEST_SIDE * SLICE_LONGEST_SIDE)};
    order_axes(&view);
    myo_status status = view.ms ? MYO_OK : FAIL_NO_MEMORY(error);
    for (int normal = 0; status == MYO_OK && normal < 3; normal++) {
        const grid_plane cut = plane_across(&results->grid, normal);
        status = slice_make(&results->facts, &cut, &cuts[normal], error);
    }
    if (status == MYO_OK)
        status = add_maps(&view, width, error);
    for (int normal = 0; normal < 3; normal++)
        slice_free(&cuts[normal]);
    free(view.ms);
    return status;
}
