/* What is taken from the whole field of voltage as a run goes: frames, the movie and the tips.
 * The calls that give a status are collective. */
#ifndef TISSUE_SIGHTS_H
#define TISSUE_SIGHTS_H

#include "formats/frames.h"
#include "measure/frequency.h"
#include "measure/movie.h"
#include "measure/tips.h"
#include "tissue/lookout.h"
#include "tissue/plan.h"
#include "tissue/portrait.h"
#include "tissue/slice.h"

/* Zero is the empty one. */
typedef struct {
    const tissue_plan *plan;
    voltage_scale units;
    frames *fields;      /* NULL unless they are written */
    tip_tracker tips;    /* all zero if it is off */
    voltage_movie movie; /* likewise, and in a run that has no folder */

    lookout watch; /* all zero where the tips are looked for in place */

    /* On the first rank, for the report: what lies in the plane, and the views of a solid anatomy.
     */
    tissue_slice slice;
    portrait filmed; /* the others have its list of nodes, which the movie holds */

    frequency_map frequency; /* empty until sights_analyse */
} sights;

/* Memory for each of a rank's nodes, and whatever its nodes. These count the maps and the report's
 * pictures too. */
double sights_node_bytes(const tissue_plan *plan);
double sights_memory_bytes(const tissue_plan *plan);
double sights_output_bytes(const tissue_plan *plan);

/* Both take the voltages at t = 0. `rest_mV` is where the first muscle starts by itself. */
myo_status sights_start(sights *self, const tissue_plan *plan, double rest_mV, const double *V_mV,
                        myo_error *error);
myo_status sights_record_to(sights *self, const char *folder, const double *V_mV, myo_error *error);

/* In place of sights_record_to, after `step` steps: checks the frames, and readies them to go on,
 * and an empty movie. It changes no file. */
myo_status sights_reopen(sights *self, const char *folder, int64_t step, myo_error *error);

/* The first step after `step` at which a look, or a file, is due; INT64_MAX if none is. */
int64_t sights_next_look(const sights *self, int64_t step);
int64_t sights_next_write(const sights *self, int64_t step);

/* Call it at every pause. It writes no file. */
myo_status sights_look(sights *self, int64_t step, const double *V_mV, myo_error *error);

/* Writes the frame that is due after `step` steps, if one is. */
myo_status sights_write(sights *self, int64_t step, const double *V_mV, myo_error *error);
myo_status sights_flush(sights *self, myo_error *error);

/* Finds the dominant frequencies, once the run has ended. */
myo_status sights_analyse(sights *self, const activation_map *beats, myo_error *error);

void sights_close(sights *self);

/* Where the nodes stand in field files, in mm. */
frame_grid sights_frame_grid(const geometry *tissue);

#endif
