#include "ionic/fit.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/pages.h"

enum {
    PIECES_PER_BEAT = 400, /* at least; pieces of 0.25 mV for most models */
    MOST_HALVINGS = 2,
    NEIGHBOURS = 4, /* pieces to each side, over which a function's size is taken */
    BATCH_PIECES = 16
};

/* The line goes through the two Gauss points, so its error averages to zero over the piece. It is
 * checked in the middle and just inside the ends, where a jump may stand. */
enum { GAUSS_LOW, GAUSS_HIGH, SAMPLES = 5 };
static const double sample_at[SAMPLES] = {0.21132486540518713, 0.78867513459481287, 0.001, 0.5,
                                          0.999};

/* Of the function's size nearby, or of a small part of its greatest size during a beat. */
static const double tolerance = 1e-3, least_size = 1e-4;
static const double most_failed_share = 0.01;

typedef struct {
    double value, rise, error, size;
} line;

typedef struct {
    const formula *functions;
    runner_room room;
    int count;
    line *lines; /* [row][function] */
    double low_mV, piece_mV;
    int spare_rows;
    int first_in_beat, last_in_beat;
    voltage_fit *fit;
} fitting;

static line *line_at(const fitting *job, int row, int function)
{
    return job->lines + (size_t)row * (size_t)job->count + (size_t)function;
}

static line line_through(const double samples[SAMPLES])
{
    line found = {.rise = (samples[GAUSS_HIGH] - samples[GAUSS_LOW]) /
                          (sample_at[GAUSS_HIGH] - sample_at[GAUSS_LOW])};
    found.value = samples[GAUSS_LOW] - found.rise * sample_at[GAUSS_LOW];
    for (int k = 0; k < SAMPLES; k++) {
        if (!(fabs(samples[k]) < FLT_MAX / 4))
            return (line){.error = INFINITY};
        found.error = fmax(found.error, fabs(found.value + found.rise * sample_at[k] - samples[k]));
        found.size = fmax(found.size, fabs(samples[k]));
    }
    return found;
}

static void draw_lines(fitting *job, int first_row, int rows)
{
    for (int row = 0; row < rows; row++)
        for (int k = 0; k < SAMPLES; k++)
            *formula_slot(job->functions, &job->room, row * SAMPLES + k, SLOT_VOLTAGE) =
                job->low_mV + job->piece_mV * (first_row + row + sample_at[k]);
    runner_run(&job->functions->runner, &job->room, NULL, rows * SAMPLES);
    for (int row = 0; row < rows; row++)
        for (int f = 0; f < job->count; f++) {
            double samples[SAMPLES];
            for (int k = 0; k < SAMPLES; k++)
                samples[k] =
                    *formula_slot(job->functions, &job->room, row * SAMPLES + k, SLOT_RESULTS + f);
            *line_at(job, first_row + row, f) = line_through(samples);
        }
}

static double greatest_size(const fitting *job, int function, int first_row, int last_row)
{
    double size = 0;
    for (int row = first_row > 0 ? first_row : 0; row <= last_row && row < job->fit->row_count;
         row++) {
        const double here = line_at(job, row, function)->size;
        size = here > size ? here : size;
    }
    return size;
}

/* Writes the rows, and returns how many failed among those that a beat passes through. */
static int write_rows(const fitting *job)
{
    const voltage_fit *fit = job->fit;
    for (int f = 0; f < job->count; f++) {
        const double least =
            least_size * greatest_size(job, f, job->first_in_beat, job->last_in_beat) + FLT_MIN;
        const int place = fit_column(fit, f);
        for (int row = 0; row < fit->row_count; row++) {
            const line *found = line_at(job, row, f);
            /* Not that of a pole next door. */
            const double size = fmin(greatest_size(job, f, row - NEIGHBOURS, row + NEIGHBOURS),
                                     2 * NEIGHBOURS * found->size);
            fit_row(fit, row)[place] = (float)found->value;
            fit_row(fit, row)[place + fit->width] = (float)found->rise;
            if (found->error > tolerance * (size + least))
                fit_row(fit, row)[0] = NAN;
        }
    }
    fit_row(fit, 0)[0] = fit_row(fit, fit->row_count - 1)[0] = NAN;
    int failed = 0;
    for (int row = job->first_in_beat; row <= job->last_in_beat; row++)
        failed += isnan(fit_row(fit, row)[0]) != 0;
    return failed;
}

/* Pieces are a power of two wide and begin on multiples of that, so that a jump at a round voltage
 * falls between two of them. */
static myo_status fit_with_pieces(fitting *job, double low_mV, double span_mV, double piece_mV,
                                  bool *is_good, myo_error *error)
{
    voltage_fit *fit = job->fit;
    const int beat_rows = (int)(span_mV / piece_mV) + 1;
    job->piece_mV = piece_mV;
    job->low_mV = (floor(low_mV / piece_mV) - beat_rows) * piece_mV;
    fit->rows_per_mV = (float)(1 / piece_mV);
    fit->zero_row = (float)(-job->low_mV / piece_mV);
    fit->row_count = 3 * beat_rows;
    job->first_in_beat = beat_rows;
    job->last_in_beat = 2 * beat_rows;

    const size_t bytes =
        sizeof(float) * (size_t)(fit->row_count + job->spare_rows) * (size_t)fit->row_floats;
    free(fit->rows);
    free(job->lines);
    fit->rows = pages_allocate(bytes);
    job->lines = calloc((size_t)fit->row_count * (size_t)job->count, sizeof(line));
    if (!fit->rows || !job->lines)
        return FAIL_NO_MEMORY(error);
    memset(fit->rows, 0, bytes);
    for (int row = 0; row < fit->row_count; row += BATCH_PIECES)
        draw_lines(job, row,
                   row + BATCH_PIECES < fit->row_count ? BATCH_PIECES : fit->row_count - row);
    *is_good = write_rows(job) <= most_failed_share * beat_rows;
    return MYO_OK;
}

static void find_sure_rows(voltage_fit *fit)
{
    for (int row = 0, first = 0; row < fit->row_count; row++) {
        if (!isnan(fit_row(fit, row)[0]))
            continue;
        if (row - first > fit->end_of_sure_rows - fit->first_sure_row) {
            fit->first_sure_row = first;
            fit->end_of_sure_rows = row;
        }
        first = row + 1;
    }
}

myo_status fit_make(const formula *functions, int count, double low_mV, double span_mV, int width,
                    int spare_rows, voltage_fit *out, myo_error *error)
{
    *out = (voltage_fit){.row_floats = (count + width - 1) / width * 2 * width, .width = width};
    fitting job = {functions, .count = count, .spare_rows = spare_rows, .fit = out};
    myo_status status =
        runner_room_open(&job.room, &functions->runner, BATCH_PIECES * SAMPLES, error);
    const double piece_mV = v_binade(span_mV / PIECES_PER_BEAT);
    bool is_good = false;
    for (int halvings = 0; status == MYO_OK && !is_good && halvings <= MOST_HALVINGS; halvings++)
        status =
            fit_with_pieces(&job, low_mV, span_mV, ldexp(piece_mV, -halvings), &is_good, error);
    if (status == MYO_OK)
        find_sure_rows(out);
    runner_room_close(&job.room);
    free(job.lines);
    return status;
}
