/* The activation map of a cable, a sheet or a slab. */
#include <math.h>
#include <stdlib.h>

#include "tissue/tissue_report.h"

enum { MOST_MARKS = 32 };

static const char *const axis_names[] = {"x", "y", "z"};

typedef struct {
    const tissue_results *results;
    report *page;
    int axes[3], dimensions; /* the axes longest first, and how many have more than one node */
    grid_node middle;        /* which all cuts and the profile pass through */
    report_axis time;        /* the same for all cuts */
} activation_view;

/* The two axes of the plane that leaves out the axis `normal`, and the plane's first value. */
typedef struct {
    int across, up;
    const float *first;
} cut;

static cut cut_through_middle(const activation_view *view, int normal)
{
    const tissue_results *results = view->results;
    return (cut){normal == 0 ? 1 : 0, normal == 2 ? 1 : 2,
                 results->activation_ms +
                     view->middle.at[normal] * grid_stride(&results->grid, normal)};
}

/* Widens the colour scale to the times in a cut. */
static void include_cut(activation_view *view, int normal)
{
    const grid *box = &view->results->grid;
    const cut plane = cut_through_middle(view, normal);
    for (int64_t j = 0; j < box->size[plane.up]; j++) {
        for (int64_t i = 0; i < box->size[plane.across]; i++) {
            const double t_ms =
                plane.first[i * grid_stride(box, plane.across) + j * grid_stride(box, plane.up)];
            /* Not fmin and fmax, whose reduction crashes GCC 12 for AArch64. */
            view->time.low = t_ms < view->time.low ? t_ms : view->time.low;
            view->time.high = t_ms > view->time.high ? t_ms : view->time.high;
        }
    }
}

static activation_view view_of(const tissue_results *results, report *page)
{
    const int64_t *size = results->grid.size;
    activation_view view = {results, page, .time = {"Activation", "ms", INFINITY, -INFINITY}};
    for (int axis = 0; axis < 3; axis++) {
        int place = axis;
        for (; place > 0 && size[view.axes[place - 1]] < size[axis]; place--)
            view.axes[place] = view.axes[place - 1];
        view.axes[place] = axis;
        view.dimensions += size[axis] > 1;
        view.middle.at[axis] = size[axis] / 2;
    }
    for (int normal = 0; normal < 3; normal++)
        include_cut(&view, normal);
    return view;
}

static double position_mm(const activation_view *view, grid_node node, int axis)
{
    return grid_position_mm(&view->results->grid, node.at[axis]);
}

static report_axis space_axis(const activation_view *view, int axis)
{
    const grid *box = &view->results->grid;
    const double low_mm = grid_position_mm(box, 0) - box->spacing_mm / 2;
    return (report_axis){axis_names[axis], "mm", low_mm,
                         low_mm + (double)box->size[axis] * box->spacing_mm};
}

static int marked_probes(const tissue_results *results)
{
    return results->probe_count < MOST_MARKS ? results->probe_count : MOST_MARKS;
}

/* A crowd of labels would hide the map. */
static const char *mark_label(const tissue_results *results, int probe)
{
    return results->probe_count <= REPORT_MAX_SERIES ? results->probes[probe].name : NULL;
}

static void add_cut(const activation_view *view, int normal, report_width width,
                    const char *caption)
{
    const tissue_results *results = view->results;
    const grid *box = &results->grid;
    const cut plane = cut_through_middle(view, normal);
    const int across = plane.across, up = plane.up;
    char name[32] = "activation", title[64] = "Activation map";
    if (view->dimensions == 3) {
        portable_snprintf(name, sizeof name, "activation-%s%s", axis_names[across], axis_names[up]);
        portable_snprintf(title, sizeof title, "Activation map at %s = %g mm", axis_names[normal],
                          position_mm(view, view->middle, normal));
    }
    report_mark marks[MOST_MARKS];
    for (int i = 0; i < marked_probes(results); i++) {
        const probe_results *probe = &results->probes[i];
        marks[i] = (report_mark){mark_label(results, i), position_mm(view, probe->node, across),
                                 position_mm(view, probe->node, up)};
    }
    report_add_image(view->page,
                     &(report_image){{name, title, caption, width},
                                     .x = space_axis(view, across),
                                     .y = space_axis(view, up),
                                     .colour = view->time,
                                     .values = plane.first,
                                     .size = {box->size[across], box->size[up]},
                                     .stride = {grid_stride(box, across), grid_stride(box, up)},
                                     .to_scale = true,
                                     .isolines = true,
                                     .missing = "not activated",
                                     .marks = marks,
                                     .mark_count = marked_probes(results)});
}

/* Activation time along the longest axis, with the probes that lie on that line. */
static myo_status add_profile(const activation_view *view, const report_figure *figure,
                              myo_error *error)
{
    const tissue_results *results = view->results;
    const grid *box = &results->grid;
    const int axis = view->axes[0];
    double *times_ms = malloc((size_t)box->size[axis] * sizeof *times_ms);
    if (!times_ms)
        return FAIL_NO_MEMORY(error);
    grid_node node = view->middle;
    for (node.at[axis] = 0; node.at[axis] < box->size[axis]; node.at[axis]++)
        times_ms[node.at[axis]] = results->activation_ms[grid_index(box, node)];

    report_mark marks[MOST_MARKS];
    int mark_count = 0;
    for (int i = 0; i < marked_probes(results); i++) {
        const probe_results *probe = &results->probes[i];
        node.at[axis] = probe->node.at[axis];
        if (grid_index(box, node) == grid_index(box, probe->node))
            marks[mark_count++] = (report_mark){
                mark_label(results, i), position_mm(view, node, axis), probe->activation_ms};
    }
    const report_series line = {.count = box->size[axis],
                                .x_first = grid_position_mm(box, 0),
                                .x_step = box->spacing_mm,
                                .y = times_ms};
    report_add_plot(view->page, &(report_plot){*figure,
                                               space_axis(view, axis),
                                               {view->time.label, view->time.unit},
                                               &line,
                                               1,
                                               marks,
                                               mark_count});
    free(times_ms);
    return MYO_OK;
}

myo_status tissue_report_activation(const tissue_results *results, report *page, myo_error *error)
{
#define MEANING "When each node first rose through 0 mV."
    const activation_view view = view_of(results, page);
    if (view.dimensions == 1)
        return add_profile(
            &view,
            &(report_figure){"activation", "Activation along the cable", MEANING, REPORT_HALF},
            error);
    if (view.dimensions == 2)
        add_cut(&view, view.axes[2], REPORT_HALF, MEANING);
    if (view.dimensions < 3)
        return MYO_OK;
    add_cut(&view, view.axes[2], REPORT_HALF, MEANING " Probes are projected onto each cut.");
    add_cut(&view, view.axes[1], REPORT_THIRD, NULL);
    add_cut(&view, view.axes[0], REPORT_THIRD, NULL);
    return add_profile(&view,
                       &(report_figure){"activation-profile", "Activation along the centre line",
                                        NULL, REPORT_THIRD},
                       error);
}
