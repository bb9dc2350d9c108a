/* The products that solve a chain, and what the solution at each time takes from them.
 *
 * Both methods make a sequence of vectors in each phase, from number 0, which is its start. With
 * RK4 the solution is one of those, and with uniformization a sum of several. A *step* is a
 * product, or the four of a step of RK4. A *round* goes through all the phases: the first for the
 * chain itself, and one more for each first passage. */
#ifndef MARKOV_COURSE_H
#define MARKOV_COURSE_H

#include "markov/plan.h"
#include "markov/poisson.h"

typedef enum { MARK_OUTPUT, MARK_END_OF_PHASE, MARK_POINT } mark_purpose;

/* A time at which the solution is wanted. */
typedef struct {
    mark_purpose purpose;
    double time;
    int phase;
    poisson_window steps; /* of its phase, whose results it needs */
    double last_step;     /* with RK4, the length of the last of those */
    double *weights;      /* with uniformization, theirs; NULL outside course_weigh */
} time_mark;

/* Zero is the empty one. */
typedef struct {
    const markov_plan *plan;
    time_mark *marks; /* the outputs, then the ends of all phases but the last, then the points */
    int mark_count, first_point;
    int64_t phase_steps[CLUSTER_MAX_STEPS], round_steps;
    double error_bound; /* on the sum over all states; NaN if there is none */
} markov_course;

/* It needs course_free also after a failure. */
myo_status course_lay(const markov_plan *plan, markov_course *out, myo_error *error);
void course_free(markov_course *self);

/* Gives the marks of this phase their weights, and frees those of the others. */
myo_status course_weigh(markov_course *self, int phase, myo_error *error);
double course_weight_bytes(const markov_course *self);

/* Of the result after so many steps of the mark's phase, which are among those that it needs. */
static inline double mark_weight(const time_mark *mark, int64_t step)
{
    return mark->weights ? mark->weights[step - mark->steps.left] : 1;
}

/* The rate of uniformization; 0 for a chain that never moves. */
double course_rate(const markov_course *self, int phase);

#endif
