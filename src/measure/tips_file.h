/* The paths of spiral tips as a table. */
#ifndef MEASURE_TIPS_FILE_H
#define MEASURE_TIPS_FILE_H

#include "measure/tips.h"

/* A row for each tip at each look that was kept, in order of time. */
myo_status tips_write(const tip_tracker *tracker, const char *path, myo_error *error);

#endif
