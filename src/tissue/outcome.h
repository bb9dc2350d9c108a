/* What a run of a cell or of tissue has measured, for the summary, the maps and the report. */
#ifndef TISSUE_OUTCOME_H
#define TISSUE_OUTCOME_H

#include "solver/solver.h"

/* These are members of solver_kind. */
void outcome_sections(const solver *self, solver_sections *out);
myo_status outcome_summarise(const solver *self, double stepping_seconds, summary_map out,
                             myo_error *error);
myo_status outcome_write_maps(solver *self, const char *folder, myo_error *error);
myo_status outcome_report(const solver *self, report *page, myo_error *error);

#endif
