#include "measure/tips_file.h"

#include <math.h>

#include "formats/csv.h"

/* To a millionth, so that the numbers are short. */
static double rounded(double value)
{
    return round(1e6 * value) / 1e6;
}

static myo_status write_rows(const tip_tracker *tracker, csv_table *table, myo_error *error)
{
    for (int64_t i = 0; i < tracker->point_count; i++) {
        const tip_point *point = &tracker->points[i];
        if (point->path < 0)
            continue;
        double *row = csv_add_row(table);
        row[0] = rounded((double)point->look * tracker->every_ms);
        row[1] = (double)point->path;
        row[2] = rounded(point->at.x_mm);
        row[3] = rounded(point->at.y_mm);
        row[4] = point->at.chirality;
        if (table->held_rows == CSV_HELD_ROWS)
            TRY(csv_flush(table, error));
    }
    return csv_flush(table, error);
}

myo_status tips_write(const tip_tracker *tracker, const char *path, myo_error *error)
{
    static const char *const places[] = {"x_mm", "y_mm", "z_mm"};
    const int *axes = tracker->finder.view.axes;
    const char *const names[] = {"t_ms", "path", places[axes[0]], places[axes[1]], "chirality"};
    csv_table table = {0};
    myo_status status = csv_open(&table, path, names, COUNT_OF(names), error);
    if (status == MYO_OK)
        status = write_rows(tracker, &table, error);
    csv_close(&table);
    return status;
}
