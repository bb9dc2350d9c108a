/* The parts of summary.json and report.html that every kind of run has. The calls that
 * give a status are collective, and all ranks get the first one's summary. */
#ifndef STUDY_RESULTS_H
#define STUDY_RESULTS_H

#include "study/run.h"

myo_status results_summary(const myo_run *run, text *json, myo_error *error);

/* Both need a run that has a folder. */
myo_status results_write_summary(const myo_run *run, myo_error *error);
myo_status results_write_report(const myo_run *run, myo_error *error);

const char *results_title(const myo_run *run);

/* Whether the run's folder has the summary and the report of a complete run of that many steps. */
bool results_are_complete(const myo_run *run, int64_t steps);

#endif
