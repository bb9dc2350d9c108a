/* The ECG map in the summary and in the report. */
#include <math.h>
#include <stdlib.h>

#include "grid/vector.h"
#include "tissue/ecg_map.h"

static double sample_ms(const ecg_map *self, int64_t sample)
{
    return timeline_ms(self->time, sample * self->plan->every);
}

void ecg_map_summarise(const ecg_map *self, summary_map out)
{
    if (self->recorded == 0)
        return;
    const summary_map map = summary_add_map(out, "map");
    summary_integer(map, "columns", self->plan->map.columns);
    summary_integer(map, "rows", self->plan->map.rows);
    summary_number(map, "until_ms", sample_ms(self, self->recorded - 1));
    summary_number(map, "strongest_ms", sample_ms(self, self->strongest));
    summary_number(map, "spread_mV", ecg_map_spread_mV(self));
    const summary_map places = summary_add_list(map, "positions_mm");
    for (int i = 0; i < self->count; i++) {
        const summary_map place = summary_add_list(places, NULL);
        for (int axis = 0; axis < 3; axis++)
            summary_number(place, NULL, self->points[i].mm[axis]);
    }
}

static double side_mm(const ecg_map_plan *plan, int corner)
{
    double side[3];
    for (int axis = 0; axis < 3; axis++)
        side[axis] = plan->corners[corner].mm[axis] - plan->corners[0].mm[axis];
    return sqrt(vector_dot(side, side));
}

/* Each electrode is at the centre of its pixel. */
static report_axis axis_over(const char *label, double first_mm, double length_mm, int electrodes)
{
    const double margin_mm = length_mm / (electrodes - 1) / 2;
    return (report_axis){label, "mm", first_mm - margin_mm, first_mm + length_mm + margin_mm};
}

static report_image blank_image(const ecg_map_plan *plan, const float *values)
{
    report_image image = {.values = values,
                          .size = {plan->columns, plan->rows},
                          .stride = {1, plan->columns},
                          .to_scale = plan->is_plane,
                          .isolines = true};
    if (plan->is_plane) {
        image.x = axis_over("Along the rows", 0, side_mm(plan, 1), plan->columns);
        image.y = axis_over("Along the columns", 0, side_mm(plan, 2), plan->rows);
    } else {
        image.x = (report_axis){"From the front, towards the body's left", "°", -180, 180};
        image.y = axis_over("Above the heart", -plan->height_mm / 2, plan->height_mm, plan->rows);
    }
    return image;
}

myo_status ecg_map_report(const ecg_map *self, report *page, myo_error *error)
{
    if (self->recorded < 2)
        return MYO_OK;
    float *values = malloc(sizeof *values * (size_t)self->count);
    if (!values)
        return FAIL_NO_MEMORY(error);
    const ecg_map_plan *plan = &self->plan->map;
    report_section(page, "ECG map");
    report_paragraph(page, "%d by %d electrodes %s. Every sample is in ecg_map.csv.", plan->columns,
                     plan->rows,
                     plan->is_plane ? "in a plane" : "on a vest, which is cut open down the back");
    report_image image = blank_image(plan, values);

    char title[64];
    portable_snprintf(title, sizeof title, "Potential at %g ms", sample_ms(self, self->strongest));
    for (int i = 0; i < self->count; i++)
        values[i] = (float)self->strongest_mV[i];
    image.figure = (report_figure){
        "ecg-map", title, "The moment at which the electrodes differ the most.", REPORT_HALF};
    image.colour = (report_axis){"Potential", "mV"};
    report_add_image(page, &image);

    for (int i = 0; i < self->count; i++)
        values[i] = (float)(self->total_mV[i] * sample_ms(self, 1));
    image.figure = (report_figure){"ecg-map-integral", "Integral over the run",
                                   "For one whole beat, this is the QRST integral.", REPORT_HALF};
    image.colour = (report_axis){"Integral", "mV ms"};
    report_add_image(page, &image);
    free(values);
    return MYO_OK;
}
