/* The movie of the voltage, and the tips of spiral waves. */
#include <math.h>
#include <stdlib.h>

#include "tissue/tissue_report.h"

enum { MOST_PATH_POINTS = 4000, MOST_COUNTED_LOOKS = 20000 };

static int64_t frame_pixels(const voltage_movie *movie)
{
    return (int64_t)movie->columns * movie->rows;
}

/* Of `count` frames from `first`; NULL if there is no memory. The caller frees them. */
static float *voltages_of(const voltage_movie *movie, int first, int count)
{
    const uint8_t *levels = movie->levels + first * frame_pixels(movie);
    const int64_t pixels = count * frame_pixels(movie);
    float *V_mV = malloc(sizeof *V_mV * (size_t)pixels);
    for (int64_t i = 0; V_mV && i < pixels; i++)
        V_mV[i] = (float)(movie->low + (movie->high - movie->low) * levels[i] / MOVIE_TOP_LEVEL);
    return V_mV;
}

static report_axis voltage_axis(const voltage_movie *movie)
{
    return (report_axis){"V", "mV", movie->low, movie->high};
}

static report_image image_of_frame(const tissue_results *results, const float *V_mV)
{
    const voltage_movie *movie = results->movie;
    return (report_image){.x = tissue_report_axis(&results->grid, movie->view.axes[0]),
                          .y = tissue_report_axis(&results->grid, movie->view.axes[1]),
                          .colour = voltage_axis(movie),
                          .values = V_mV,
                          .size = {movie->columns, movie->rows},
                          .stride = {1, movie->columns},
                          .colours = REPORT_BLACK_TO_FIRE,
                          .to_scale = true,
                          .ground = results->ground};
}

int tissue_report_still_frame(const tissue_results *results)
{
    const voltage_movie *movie = results->movie;
    if (results->tips && tips_totals(results->tips).at_end > 0)
        return movie->count - 1;
    const int64_t pixels = frame_pixels(movie);
    int64_t widest_spread = -1;
    /* A rhythm is shown once it has settled, and not at the stimulus that began it. */
    int still = results->frequency.Hz ? movie->count / 2 : 0;
    for (int frame = still; frame < movie->count; frame++) {
        int64_t sum = 0, squares = 0;
        for (int64_t i = 0; i < pixels; i++) {
            const int64_t level = movie->levels[frame * pixels + i];
            sum += level;
            squares += level * level;
        }
        if (pixels * squares - sum * sum > widest_spread) {
            widest_spread = pixels * squares - sum * sum;
            still = frame;
        }
    }
    return still;
}

static report_tip tip_in_group(const tip_point *point, int64_t group)
{
    return (report_tip){group, point->at.x_mm, point->at.y_mm, point->at.chirality < 0};
}

/* The tips of the look that is nearest to each frame. With `out` NULL it only counts them. */
static int64_t list_tips_by_frame(const tissue_results *results, report_tip *out)
{
    const tip_tracker *tips = results->tips;
    if (!tips)
        return 0;
    const double kept_every_ms = tips->every_ms * (double)tips->looks_per_point;
    int64_t count = 0, first = 0;
    for (int frame = 0; frame < results->movie->count; frame++) {
        const int64_t look =
            tips->looks_per_point * llround(frame * results->movie->every_ms / kept_every_ms);
        while (first < tips->point_count && tips->points[first].look < look)
            first++;
        for (int64_t i = first; i < tips->point_count && tips->points[i].look == look; i++) {
            if (out && tips->points[i].path > 0)
                out[count] = tip_in_group(&tips->points[i], frame);
            count += tips->points[i].path > 0;
        }
    }
    return count;
}

static myo_status add_movie(const tissue_results *results, report *page, myo_error *error)
{
    const voltage_movie *movie = results->movie;
    const int still = tissue_report_still_frame(results);
    float *V_mV = voltages_of(movie, still, 1);
    report_tip *tips = malloc(sizeof *tips * (size_t)(list_tips_by_frame(results, NULL) + 1));
    const myo_status status = V_mV && tips ? MYO_OK : FAIL_NO_MEMORY(error);
    if (status == MYO_OK) {
        const plane_title title = tissue_report_title("Voltage", &results->grid, &movie->view);
        report_movie shown = {image_of_frame(results, V_mV),
                              movie->levels,
                              movie->count,
                              still,
                              movie->every_ms,
                              tips};
        shown.image.figure = (report_figure){"movie", title.text, NULL, REPORT_HALF};
        shown.tip_count = list_tips_by_frame(results, tips);
        report_add_movie(page, &shown);
    }
    free(V_mV);
    free(tips);
    return status;
}

static myo_status add_space_time(const tissue_results *results, report *page, myo_error *error)
{
    const voltage_movie *movie = results->movie;
    float *V_mV = voltages_of(movie, 0, movie->count);
    if (!V_mV)
        return FAIL_NO_MEMORY(error);
    report_add_image(page,
                     &(report_image){{"space-time", "Voltage along the cable", NULL, REPORT_HALF},
                                     .x = {"Time", "ms", -0.5 * movie->every_ms,
                                           (movie->count - 0.5) * movie->every_ms},
                                     .y = tissue_report_axis(&results->grid, movie->view.axes[0]),
                                     .colour = voltage_axis(movie),
                                     .values = V_mV,
                                     .size = {movie->count, movie->columns},
                                     .stride = {movie->columns, 1},
                                     .colours = REPORT_BLACK_TO_FIRE,
                                     .ground = {results->ground.kinds,
                                                results->ground.zones,
                                                {1, results->ground.size[0]}}});
    free(V_mV);
    return MYO_OK;
}

myo_status tissue_report_movie(const tissue_results *results, report *page, myo_error *error)
{
    return tips_are_possible(&results->grid) ? add_movie(results, page, error)
                                             : add_space_time(results, page, error);
}

plane_title tissue_report_frequency_caption(const tissue_results *results)
{
    plane_title caption;
    portable_snprintf(caption.text, sizeof caption.text,
                      "The highest peak in the spectrum of the voltage, sampled every %g ms.",
                      results->movie->every_ms);
    return caption;
}

report_axis tissue_report_frequency_axis(const tissue_results *results)
{
    const double median_Hz = results->frequency.median_Hz, least_share = 0.05;
    report_axis axis = {"Frequency", "Hz", (1 - least_share) * median_Hz,
                        (1 + least_share) * median_Hz};
    for (int64_t i = 0; i < frame_pixels(results->movie); i++) {
        const double Hz = results->frequency.Hz[i];
        axis.low = Hz < axis.low ? Hz : axis.low;
        axis.high = Hz > axis.high ? Hz : axis.high;
    }
    return axis;
}

void tissue_report_frequency(const tissue_results *results, report *page)
{
    const plane_title caption = tissue_report_frequency_caption(results);
    const plane_title title =
        tissue_report_title("Dominant frequency", &results->grid, &results->movie->view);
    report_image image = image_of_frame(results, results->frequency.Hz);
    image.figure = (report_figure){"frequency", title.text, caption.text, REPORT_HALF};
    image.colour = tissue_report_frequency_axis(results);
    image.colours = REPORT_BLUE_TO_YELLOW;
    image.missing = "no rhythm";
    report_add_image(page, &image);
}

static int by_path_then_time(const void *first, const void *second)
{
    const tip_point *a = first, *b = second;
    if (a->path != b->path)
        return a->path > b->path ? 1 : -1;
    return (a->look > b->look) - (a->look < b->look);
}

/* The last frame, or blank tissue where there is no movie. */
static report_image ground_of_paths(const tissue_results *results, const float *V_mV)
{
    static const float blank = 0;
    const grid_plane *view = &results->tips->finder.view;
    report_image ground = {.x = tissue_report_axis(&results->grid, view->axes[0]),
                           .y = tissue_report_axis(&results->grid, view->axes[1]),
                           .colour = {.low = 0, .high = 1},
                           .values = &blank,
                           .size = {1, 1},
                           .to_scale = true,
                           .ground = results->ground};
    if (V_mV)
        ground = image_of_frame(results, V_mV);
    ground.colours = REPORT_PALE_GREYS;
    ground.without_bar = true;
    return ground;
}

/* `latest` holds the points from some look on, last first. */
static void draw_paths(const tissue_results *results, report *page, tip_point *latest,
                       int64_t count, report_tip *drawn, const float *V_mV)
{
    const tip_tracker *tips = results->tips;
    char caption[160] = "";
    const int written = count < MOST_PATH_POINTS
                            ? 0
                            : portable_snprintf(caption, sizeof caption,
                                                "From %.0f ms on; tips.csv has the whole run. ",
                                                (double)latest[count - 1].look * tips->every_ms);
    if (V_mV)
        portable_snprintf(caption + written, sizeof caption - (size_t)written,
                          "The grey is the voltage in the last frame.");
    qsort(latest, (size_t)count, sizeof *latest, by_path_then_time);
    for (int64_t i = 0; i < count; i++)
        drawn[i] = tip_in_group(&latest[i], latest[i].path);
    const plane_title title = tissue_report_title("Tip paths", &results->grid, &tips->finder.view);
    report_image ground = ground_of_paths(results, V_mV);
    ground.figure = (report_figure){"tip-paths", title.text, caption, REPORT_HALF};
    report_add_paths(page, &ground, drawn, count);
}

static myo_status add_paths(const tissue_results *results, report *page, myo_error *error)
{
    const tip_tracker *tips = results->tips;
    const voltage_movie *movie = results->movie;
    tip_point *latest = malloc(sizeof *latest * MOST_PATH_POINTS);
    report_tip *drawn = malloc(sizeof *drawn * MOST_PATH_POINTS);
    float *V_mV = movie ? voltages_of(movie, movie->count - 1, 1) : NULL;
    const myo_status status = latest && drawn && (V_mV || !movie) ? MYO_OK : FAIL_NO_MEMORY(error);
    if (status == MYO_OK) {
        int64_t count = 0;
        for (int64_t i = tips->point_count - 1; i >= 0 && count < MOST_PATH_POINTS; i--)
            if (tips->points[i].path > 0)
                latest[count++] = tips->points[i];
        draw_paths(results, page, latest, count, drawn, V_mV);
    }
    free(latest);
    free(drawn);
    free(V_mV);
    return status;
}

static myo_status add_count(const tissue_results *results, report *page, myo_error *error)
{
    const tip_tracker *tips = results->tips;
    int64_t every = tips->looks_per_point;
    while (tips->looks / every > MOST_COUNTED_LOOKS)
        every *= 2;
    const int64_t looks = (tips->looks - 1) / every + 1;
    double *counts = calloc((size_t)looks, sizeof *counts);
    if (!counts)
        return FAIL_NO_MEMORY(error);
    for (int64_t i = 0; i < tips->point_count; i++)
        if (tips->points[i].path > 0 && tips->points[i].look % every == 0)
            counts[tips->points[i].look / every]++;
    const report_series line = {
        .count = looks, .x_step = (double)every * tips->every_ms, .y = counts};
    report_add_plot(page, &(report_plot){{"tip-count", "Number of tips", NULL,
                                          results->movie ? REPORT_FULL : REPORT_HALF},
                                         tissue_report_time(results),
                                         {"Tips", .whole = true, .least_span = 2},
                                         &line,
                                         1});
    free(counts);
    return MYO_OK;
}

myo_status tissue_report_spirals(const tissue_results *results, report *page, myo_error *error)
{
    report_section(page, "Spiral waves");
    if (results->movie)
        TRY(add_movie(results, page, error));
    TRY(add_paths(results, page, error));
    return add_count(results, page, error);
}
