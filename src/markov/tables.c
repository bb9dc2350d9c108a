/* The CSV files of a chain. */
#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/number.h"
#include "formats/csv.h"
#include "markov/outcome.h"

static myo_status begin_file(const char *folder, const char *name, file_draft *out,
                             myo_error *error)
{
    file_path path;
    TRY(file_path_printf(&path, error, "%s/%s", folder, name));
    return file_begin(out, path.text, error);
}

/* What has not been reached is left empty. */
static void put_number(FILE *stream, char before, double value)
{
    char digits[1 + CSV_NUMBER_SIZE] = {before};
    const int length = 1 + (isnan(value) ? 0 : csv_format_number(value + 0.0, digits + 1));
    (void)fwrite_unlocked(digits, 1, (size_t)length, stream);
}

/* A row for each state, or for each number of open channels, and a column for each time. */
static myo_status write_by_time(const markov_state *run, int reached, bool is_of_states,
                                const char *folder, myo_error *error)
{
    const markov_plan *plan = &run->plan;
    file_draft file;
    TRY(begin_file(folder, is_of_states ? "probabilities.csv" : "open_channels.csv", &file, error));
    (void)fputs(is_of_states ? "state" : "n_open", file.stream);
    for (int time = 0; time < reached; time++)
        (void)fprintf(file.stream, ",t=%s", number_exact(plan->times[time]).text);
    for (int64_t row = 0; row < (is_of_states ? plan->chain.count : plan->cluster->channels + 1);
         row++) {
        (void)fprintf(file.stream, "\n%lld", (long long)row);
        for (int time = 0; time < reached; time++)
            put_number(file.stream, ',',
                       is_of_states ? run->vectors[VECTOR_OUTPUTS + time][markov_place(run, row)]
                                    : run->measures[time].of_open[row]);
    }
    (void)fputc('\n', file.stream);
    return file_commit(&file, error);
}

/* It begins with our own word, so no name can make a formula of it. */
static void put_heading(FILE *stream, markov_curve curve)
{
    static const char *const words[] = {
        [CURVE_OF_LABEL] = "P", [CURVE_OF_MEAN] = "mean", [CURVE_OF_PASSAGE] = "reached"};
    const char *quote = strpbrk(curve.name, ",;\"") ? "\"" : "";
    (void)fprintf(stream, ",%s%s(", quote, words[curve.kind]);
    for (const char *at = curve.name; *at; at++)
        (void)fprintf(stream, *at == '"' ? "\"%c" : "%c", *at);
    (void)fprintf(stream, ")%s", quote);
}

static myo_status write_curves(const markov_state *run, const char *folder, myo_error *error)
{
    const int count = markov_curve_count(run) + run->plan.passage_count;
    const time_mark *marks = run->course.marks;
    file_draft file;
    TRY(begin_file(folder, "curves.csv", &file, error));
    (void)fputc('t', file.stream);
    for (int i = 0; i < count; i++)
        put_heading(file.stream, markov_curve_at(run, i));
    for (int mark = run->course.first_point; mark < run->course.mark_count; mark++) {
        /* Several points may fall on one step of RK4. */
        if (mark > run->course.first_point && marks[mark].time <= marks[mark - 1].time)
            continue;
        put_number(file.stream, '\n', marks[mark].time);
        for (int i = 0; i < count; i++)
            put_number(file.stream, ',', markov_curve_value(run, markov_curve_at(run, i), mark));
    }
    (void)fputc('\n', file.stream);
    return file_commit(&file, error);
}

myo_status markov_write_files(solver *self, const char *folder, myo_error *error)
{
    markov_state *run = (markov_state *)self;
    int reached;
    TRY(markov_measure(run, &reached, error));
    if (run->plan.points > 0)
        TRY(write_curves(run, folder, error));
    if (run->plan.cluster && reached > 0)
        TRY(write_by_time(run, reached, false, folder, error));
    return run->plan.writes_states && reached > 0 ? write_by_time(run, reached, true, folder, error)
                                                  : MYO_OK;
}
