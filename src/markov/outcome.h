/* What a run of a chain has found: its summary, its files and its report. */
#ifndef MARKOV_OUTCOME_H
#define MARKOV_OUTCOME_H

#include "markov/state.h"

/* Measures the solution at those of the times that have been reached, and gives their number. */
myo_status markov_measure(markov_state *run, int *reached, myo_error *error);

/* The curves have those of the labels, then those of the variables, and then one for each passage.
 */
typedef struct {
    enum { CURVE_OF_LABEL, CURVE_OF_MEAN, CURVE_OF_PASSAGE } kind;
    const char *name;
    int round, observed;
} markov_curve;

markov_curve markov_curve_at(const markov_state *run, int index);

/* NaN until it has been reached. */
double markov_curve_value(const markov_state *run, markov_curve curve, int mark);

/* For each passage, at one of the times. */
double markov_passage(const markov_state *run, int passage, int time);

/* By the count of Bylina and Potiopa (2016) for RK4. */
double markov_gflops(const markov_state *run);

myo_status markov_summarise(const solver *self, double stepping_seconds, summary_map out,
                            myo_error *error);
myo_status markov_write_files(solver *self, const char *folder, myo_error *error);
myo_status markov_report(const solver *self, report *page, myo_error *error);

#endif
