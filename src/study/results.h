/* The parts of summary.json and report.html that every kind of run has. */
#ifndef STUDY_RESULTS_H
#define STUDY_RESULTS_H

#include "study/run.h"

myo_status results_summary(const myo_run *run, text *json, myo_error *error);

/* Both need a run that has a folder. */
myo_status results_write_summary(const myo_run *run, myo_error *error);
myo_status results_write_report(const myo_run *run, myo_error *error);

#endif
