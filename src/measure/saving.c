#include "measure/saving.h"

#include "base/bounds.h"
#include "base/hash.h"

void activation_map_archive(activation_map *map, archive *file)
{
    ARCHIVE_OWN(file, "first_ms", map->activation_ms, map);
    ARCHIVE_OWN(file, "APD_ms", map->APD_ms, map);
    ARCHIVE_OWN(file, "latest_ms", map->latest_ms, map);
    ARCHIVE_OWN(file, "activations", map->activations, map);
    ARCHIVE_OWN(file, "is_active", map->is_active, map);
}

/* clang-format off */
#define POINT_COLUMNS(record, point)                                                               \
    {"look", STORED_INT64, offsetof(record, point look), 0, RECORD_MAX_WHOLE},                     \
    {"path", STORED_INT64, offsetof(record, point path), -RECORD_MAX_WHOLE, RECORD_MAX_WHOLE},     \
    {"x_mm", STORED_DOUBLE, offsetof(record, point at.x_mm)},                                      \
    {"y_mm", STORED_DOUBLE, offsetof(record, point at.y_mm)},                                      \
    {"chirality", STORED_INT32, offsetof(record, point at.chirality), -1, 1}

static const record_column point_columns[] = {POINT_COLUMNS(tip_point, )};
static const record_column path_columns[] = {POINT_COLUMNS(tip_path, latest.),
                                             {RECORD_MEMBER(tip_path, born), 0, RECORD_MAX_WHOLE}};
/* clang-format on */

static const record_column tracker_columns[] = {
    {RECORD_MEMBER(tip_tracker, looks), 1, RECORD_MAX_WHOLE},
    {RECORD_MEMBER(tip_tracker, back_seen_ms)},
    {RECORD_MEMBER(tip_tracker, alive_count), 0, SINGULARITIES_MAX},
    {RECORD_MEMBER(tip_tracker, births), 0, RECORD_MAX_WHOLE},
    {RECORD_MEMBER(tip_tracker, paths), 0, RECORD_MAX_WHOLE},
    {RECORD_MEMBER(tip_tracker, sightings), 0, RECORD_MAX_WHOLE},
    {RECORD_MEMBER(tip_tracker, longest_life), 0, RECORD_MAX_WHOLE},
    {RECORD_MEMBER(tip_tracker, greatest_before_thinning), 0, SINGULARITIES_MAX},
    {RECORD_MEMBER(tip_tracker, point_count), 0, TIPS_MAX_POINTS},
    {RECORD_MEMBER(tip_tracker, looks_per_point), 1, RECORD_MAX_WHOLE},
    {"isoline_mV", STORED_DOUBLE, offsetof(tip_tracker, finder.level)}};

static bool point_is_possible(const tip_tracker *self, const tip_point *point)
{
    const singularities *finder = &self->finder;
    const double h_mm = finder->box.spacing_mm, x_mm = point->at.x_mm, y_mm = point->at.y_mm;
    return point->look < self->looks && point->path <= self->paths && x_mm >= -h_mm &&
           y_mm >= -h_mm && x_mm <= h_mm * (double)(finder->view.size[0] + 1) &&
           y_mm <= h_mm * (double)(finder->view.size[1] + 1);
}

static bool tips_agree(const tip_tracker *self)
{
    for (int64_t i = 0, in_look = 0; i < self->point_count; i++) {
        const int64_t before = i > 0 ? self->points[i - 1].look : 0;
        in_look = self->points[i].look == before ? in_look + 1 : 1;
        if (!point_is_possible(self, &self->points[i]) || self->points[i].look < before ||
            in_look > SINGULARITIES_MAX)
            return false;
    }
    for (int i = 0; i < self->alive_count; i++)
        if (!point_is_possible(self, &self->alive[i].latest) || self->alive[i].born >= self->looks)
            return false;
    return self->paths <= self->births && self->births / SINGULARITIES_MAX <= self->looks;
}

void tips_archive(tip_tracker *self, archive *file, int64_t looks)
{
    const int64_t *size = self->finder.view.size;
    archive_records(file, "tracker", RECORD_LAYOUT(tip_tracker, tracker_columns), self, 1);
    archive_records(file, "alive", RECORD_LAYOUT(tip_path, path_columns), self->alive,
                    self->alive_count);
    archive_records(file, "points", RECORD_LAYOUT(tip_point, point_columns), self->points,
                    self->point_count);
    const team_range rows =
        archive_is_reading(file) ? singularities_read_rows(&self->finder) : self->finder.share.rows;
    archive_own_rows(file, "above_isoline_mV", STORED_FLOAT,
                     (archive_piece){size[1], size[0], rows.begin, range_length(rows)},
                     self->finder.now + rows.begin * size[0]);
    self->finder.has_looked = true;
    if (archive_is_sound(file))
        archive_require(file, self->looks == looks && tips_agree(self), "tips");
}

/* Enters the group, if the file has it in this layout. */
static bool enter_layout(archive *file, const char *group, uint64_t layout)
{
    if (!archive_has(file, group))
        return false;
    uint64_t stored = layout;
    archive_enter(file, group);
    ARCHIVE_VALUE(file, "layout", stored);
    if (stored != layout)
        archive_leave(file);
    return stored == layout;
}

static const record_column history_columns[] = {
    {RECORD_MEMBER(trace_history, count), 0, TRACE_POINTS},
    {RECORD_MEMBER(trace_history, span), 2, RECORD_MAX_WHOLE},
    {RECORD_MEMBER(trace_history, samples_in_last_span), 1, RECORD_MAX_WHOLE}};

static bool history_agrees(const trace_history *history)
{
    const int64_t last = history->samples_in_last_span;
    return history->count == 0 ? last == history->span
                               : last <= history->span && (last == 1) == (history->count % 2 == 1);
}

bool trace_history_archive(trace_history *history, archive *file, const char *group)
{
    if (!enter_layout(file, group, hash_bits(TRACE_POINTS, (uint64_t)history->curves)))
        return false;
    archive_records(file, "extent", RECORD_LAYOUT(trace_history, history_columns), history, 1);
    archive_require(file, history_agrees(history), group);
    const int64_t count = history->count, rows = 1 + history->curves;
    /* The times stand before the first curve. */
    for (int64_t row = 0; row < rows && count > 0 && archive_is_sound(file); row++) {
        double *points = history->t_ms + row * TRACE_POINTS;
        archive_table(file, "points", STORED_DOUBLE, (archive_piece){rows, count, row, 1}, points);
        if (archive_is_reading(file) && count % 2 == 1)
            points[count] = points[count - 1];
    }
    archive_leave(file);
    return true;
}

bool line_history_archive(line_history *history, archive *file, const char *group, int64_t step)
{
    if (!enter_layout(file, group, hash_bits(SCAN_LINES, (uint64_t)history->width)))
        return false;
    history->every_steps = archive_between(file, "every_steps", history->every_steps,
                                           step / SCAN_LINES + 1, greater(step, 1));
    history->count = step / history->every_steps + 1;
    archive_table(file, "lines", STORED_FLOAT,
                  (archive_piece){history->count, history->width, 0, history->count},
                  history->values);
    archive_leave(file);
    return true;
}

static uint64_t movie_layout(const voltage_movie *self)
{
    const double facts[] = {MOVIE_MAX_FRAMES,
                            MOVIE_TOP_LEVEL,
                            self->columns,
                            self->rows,
                            self->low,
                            self->high,
                            self->every_ms / (double)self->looks_per_frame};
    uint64_t layout = 0;
    for (int i = 0; i < COUNT_OF(facts); i++)
        layout = hash_double(layout, facts[i]);
    for (int i = 0; self->nodes && i < self->columns; i++)
        layout = hash_bits(layout, (uint64_t)self->nodes[i]);
    return layout;
}

bool movie_archive(voltage_movie *self, archive *file, const char *group, int64_t looks)
{
    if (!enter_layout(file, group, movie_layout(self)))
        return false;
    const int64_t looks_per_frame = archive_between(file, "looks_per_frame", self->looks_per_frame,
                                                    groups_of(looks, MOVIE_MAX_FRAMES), looks);
    const int64_t count = groups_of(looks, looks_per_frame);
    const int64_t pixels = (int64_t)self->columns * self->rows;
    if (pixels > 0 && movie_is_kept(self))
        archive_table(file, "levels", STORED_UINT8, (archive_piece){count, pixels, 0, count},
                      self->levels);
    if (archive_is_reading(file) && archive_is_sound(file)) {
        self->every_ms *= (double)looks_per_frame;
        self->looks_per_frame = looks_per_frame;
        self->looks = looks;
        self->count = (int)count;
        for (int64_t i = 0; movie_is_kept(self) && i < count * pixels; i++)
            self->levels[i] = (uint8_t)lesser(self->levels[i], MOVIE_TOP_LEVEL);
    }
    archive_leave(file);
    return true;
}
