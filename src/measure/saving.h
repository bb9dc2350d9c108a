/* What has been measured, in a checkpoint. Each function writes into the group that was entered
 * last, or reads from it into something that has just been started. */
#ifndef MEASURE_SAVING_H
#define MEASURE_SAVING_H

#include "formats/archive_records.h"
#include "measure/activation.h"
#include "measure/beats.h"
#include "measure/history.h"
#include "measure/movie.h"
#include "measure/tips.h"

/* The map's previous voltages are not stored: they are those at which it was started. */
void activation_map_archive(activation_map *map, archive *file);

void beats_archive(beat_tracker *tracker, archive *file);

/* So many looks have been taken. */
void tips_archive(tip_tracker *self, archive *file, int64_t looks);

/* These serve only the report, and have a group of their own. They return false, and read nothing,
 * if the file lacks the group or if that is not laid out as this version would. */
bool trace_history_archive(trace_history *history, archive *file, const char *group);
bool line_history_archive(line_history *history, archive *file, const char *group, int64_t step);
bool movie_archive(voltage_movie *self, archive *file, const char *group, int64_t looks);

#endif
