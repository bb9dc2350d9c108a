/* The rows of a [[protocol]] section. */
#include <math.h>
#include <stdlib.h>

#include "model/mmt_reader.h"

/* How many of its pulses each row may compare with an earlier row, times the number of rows. */
enum { COMPARED_PULSES = 10000 };

#define MAX_COUNT 1e15

static double pulses_in(const model_pulses *row)
{
    return row->period == 0 ? 1 : row->count == 0 ? (double)INFINITY : (double)row->count;
}

/* Whether a pulse of `row` is on at some time within a span, by more than rounding. */
static bool meets(const model_pulses *row, double start, double duration)
{
    const double rounding = 1e-12 * (start + duration);
    const double since = start + rounding - row->start - row->duration;
    const double first_unfinished = since < 0         ? 0
                                    : row->period > 0 ? floor(since / row->period) + 1
                                                      : 1;
    return first_unfinished < pulses_in(row) &&
           row->start + first_unfinished * row->period < start + duration - rounding;
}

/* In Myokit a pulse ends when another begins, whereas the pulses of a model add up. */
static void settle_overlaps(mmt_reader *reader, const model_pulses *row, int line)
{
    const int count = reader->model->pulse_count;
    for (int i = 0; i < count; i++) {
        model_pulses *earlier = &reader->model->pulses[i];
        if (pulses_in(earlier) == 1) {
            if (meets(earlier, row->start, row->duration))
                earlier->duration = row->start - earlier->start;
            continue;
        }
        for (int k = 0; k < pulses_in(row) && k < COMPARED_PULSES / count; k++)
            if (meets(earlier, row->start + k * row->period, row->duration))
                mmt_fail(reader, line,
                         "the pulse at %g overlaps one of the train that starts at %g",
                         row->start + k * row->period, earlier->start);
    }
}

static double parse_start(mmt_reader *reader, model_pulses last)
{
    const int line = reader->token.line;
    if (!mmt_accept(reader, "next"))
        return mmt_expect_number(reader, "the start, or \"next\"");
    if (last.period > 0)
        mmt_fail(reader, line, "\"next\" cannot follow a row that has a period");
    return last.start + last.duration;
}

static void parse_row(mmt_reader *reader)
{
    ode_model *model = reader->model;
    const bool is_first = model->pulse_count == 0;
    const model_pulses last = is_first ? (model_pulses){0} : model->pulses[model->pulse_count - 1];
    const int line = reader->token.line;
    model_pulses row = {mmt_expect_number(reader, "the level")};
    row.start = parse_start(reader, last);
    row.duration = mmt_expect_number(reader, "the duration");
    row.period = mmt_expect_number(reader, "the period");
    const double count = mmt_expect_number(reader, "the count");
    mmt_expect_line_end(reader);
    if (row.start < 0 || row.period < 0)
        mmt_fail(reader, line, "the start and the period cannot be negative");
    if (row.duration <= 0 || isinf(row.start + row.duration))
        mmt_fail(reader, line, "the duration must be positive, and the end finite");
    if (row.period > 0 && row.duration > row.period)
        mmt_fail(reader, line, "the duration is longer than the period");
    if (count < 0 || count > MAX_COUNT || count != floor(count))
        mmt_fail(reader, line, "the count must be a whole number, from 0 to %g", MAX_COUNT);
    if (row.period == 0 && count > 1)
        mmt_fail(reader, line, "a pulse that repeats needs a period");
    if (!is_first && row.start <= last.start)
        mmt_fail(reader, line, "each row must start later than the one before");
    if (model->pulse_count == MODEL_MAX_PULSES)
        mmt_fail(reader, line, "a protocol may have %s rows",
                 number_grouped(MODEL_MAX_PULSES).text);
    if (reader->status != MYO_OK)
        return;
    row.count = row.period > 0 ? (int64_t)count : 0;
    settle_overlaps(reader, &row, line);
    model->pulses[model->pulse_count++] = row;
}

void mmt_protocol(mmt_reader *reader)
{
    reader->model->pulses = calloc(MODEL_MAX_PULSES, sizeof(model_pulses));
    if (!reader->model->pulses) {
        mmt_check(reader, FAIL_NO_MEMORY(reader->error));
        return;
    }
    while (reader->token.kind != TOKEN_END && !mmt_is(reader->token, "[["))
        parse_row(reader);
}
