/* The study's `ecg`: the pseudo-ECG at electrodes, and the leads between them. Every function
 * accepts NULL, which is a study that has none. */
#ifndef TISSUE_ECG_H
#define TISSUE_ECG_H

#include "device/machine.h"
#include "device/team.h"
#include "grid/coupling.h"
#include "measure/lead_field.h"
#include "report/report.h"
#include "solver/summary.h"
#include "solver/timeline.h"
#include "tissue/geometry.h"

typedef struct ecg ecg;

/* Reads the root's key, and allocates nothing large. The geometry and the timeline outlive it. */
myo_status ecg_open(doc_node *root, const geometry *tissue, const timeline *time, int threads,
                    ecg **out, myo_error *error);

/* Whatever the nodes, and for each. */
double ecg_memory_bytes(const ecg *self);
double ecg_node_bytes(const ecg *self);
double ecg_output_bytes(const ecg *self);

/* For each node, on the host alone. A map is computed there, so it needs all of a device's field.
 */
double ecg_map_node_bytes(const ecg *self);
bool ecg_has_map(const ecg *self);

/* Collective. Takes the sample at t = 0. The coupling outlives it. */
myo_status ecg_start(ecg *self, const coupling *links, myo_error *error);
myo_status ecg_record_to(ecg *self, const char *folder, myo_error *error);

/* The first step after `step` at which a sample is due, and that at which the run must stop for
 * ecg_flush; INT64_MAX if there is none. */
int64_t ecg_next_look(const ecg *self, int64_t step);
int64_t ecg_next_write(const ecg *self, int64_t step);

/* Collective. The whole team calls it at every pause, with a barrier before and after, and its
 * member 0 receives the status. It writes no file. `turn` is the next one of the coupling. */
myo_status ecg_look(ecg *self, const team_member *member, int64_t step, int64_t turn,
                    myo_error *error);

/* Of a started ECG; NULL if there is none. */
lead_field *ecg_lead_field(ecg *self);

/* Collective. Makes rows of the samples that the map holds. */
myo_status ecg_catch_up(ecg *self, myo_error *error);

/* Writes the rows that wait. */
myo_status ecg_flush(ecg *self, myo_error *error);

myo_status ecg_summarise(const ecg *self, summary_map out, myo_error *error);
myo_status ecg_report(const ecg *self, report *page, myo_error *error);
void ecg_close(ecg *self);

/* Writes the keys as Markdown. */
void ecg_describe(text *out);

#endif
