#include "measure/frequency.h"

#include <stdlib.h>

#include "base/exact_sum.h"
#include "measure/spectrum.h"

enum {
    FEWEST_FRAMES_IN_A_CYCLE = 4,
    FLAT_LEVELS = 36, /* about 20 mV */
    BATCH = 32        /* pixels, which are read from the frames together */
};

static const double fewest_activations = 2.5; /* on average: most nodes have had three */

/* NaN if there were too few. */
static myo_status find_mean_cycle(const activation_map *beats, double *cycle_ms, myo_error *error)
{
    enum { CYCLES, TOTAL_MS, SUMS };
    exact_sum sums[SUMS] = {0};
    for (int64_t i = beats->own.begin; i < beats->own.end; i++) {
        if (beats->activations[i] >= 1) {
            exact_sum_add(&sums[CYCLES], beats->activations[i] - 1);
            exact_sum_add(&sums[TOTAL_MS], beats->latest_ms[i] - beats->activation_ms[i]);
        }
    }
    TRY(exact_sums_combine(beats->ranks, sums, SUMS, error));
    *cycle_ms = exact_sum_mean(&sums[CYCLES]) >= fewest_activations - 1
                    ? exact_sum_value(&sums[TOTAL_MS]) / exact_sum_value(&sums[CYCLES])
                    : NAN;
    return MYO_OK;
}

static void fill_map(const voltage_movie *movie, spectrum *analyser, float *Hz)
{
    const int64_t pixels = (int64_t)movie->columns * movie->rows;
    float signals[BATCH][MOVIE_MAX_FRAMES];
    for (int64_t first = 0; first < pixels; first += BATCH) {
        const int count = pixels - first < BATCH ? (int)(pixels - first) : BATCH;
        for (int frame = 0; frame < movie->count; frame++)
            for (int i = 0; i < count; i++)
                signals[i][frame] = movie->levels[frame * pixels + first + i];
        for (int i = 0; i < count; i++)
            Hz[first + i] = (float)spectrum_dominant_Hz(analyser, signals[i], 1, FLAT_LEVELS);
    }
}

static int by_value(const void *first, const void *second)
{
    const float a = *(const float *)first, b = *(const float *)second;
    return (a > b) - (a < b);
}

static double median_of(const float *values, size_t count, float *spare)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            spare[kept++] = values[i];
    qsort(spare, kept, sizeof *spare, by_value);
    return kept > 0 ? spare[kept / 2] : NAN;
}

myo_status frequency_map_make(const voltage_movie *movie, const activation_map *beats,
                              frequency_map *out, myo_error *error)
{
    double cycle_ms;
    *out = (frequency_map){NULL, NAN};
    TRY(find_mean_cycle(beats, &cycle_ms, error));
    out->is_undersampled = cycle_ms < FEWEST_FRAMES_IN_A_CYCLE * movie->every_ms;
    if (movie->count < 2 || isnan(cycle_ms) || out->is_undersampled || !movie_is_kept(movie))
        return MYO_OK;
    const size_t pixels = (size_t)movie->columns * (size_t)movie->rows;
    out->Hz = calloc(2 * pixels + 1, sizeof *out->Hz);
    if (!out->Hz)
        return FAIL_NO_MEMORY(error);
    spectrum analyser = {0};
    const myo_status status =
        spectrum_start(&analyser, movie->count, movie->every_ms, SPECTRUM_CARDIAC_BAND, 1, error);
    if (status == MYO_OK) {
        fill_map(movie, &analyser, out->Hz);
        out->median_Hz = median_of(out->Hz, pixels, out->Hz + pixels);
    }
    if (isnan(out->median_Hz)) {
        free(out->Hz);
        out->Hz = NULL;
    }
    spectrum_free(&analyser);
    return status;
}
