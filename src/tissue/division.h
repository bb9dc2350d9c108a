/* How the cells of one step are divided among threads. */
#ifndef TISSUE_DIVISION_H
#define TISSUE_DIVISION_H

#include "cells/cells.h"

/* Cells [0, alone) are cut into tiles, each advanced by one thread. The rest are advanced one
 * after another by the whole team. */
typedef struct {
    int threads;
    int64_t alone, tiles, grain;
} division;

/* How many threads a step of so much work can keep busy. */
int division_threads(double step_seconds, const machine *use);

division division_for(const cells *batch, int64_t count, const machine *use);

/* The cells of one tile; never none. */
team_range division_tile(const division *work, int64_t tile);

#endif
