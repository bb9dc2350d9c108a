/* The record of an ECG map: ecg_map.csv, and what the summary and the report show of it. Every
 * function accepts a map that is zero, which is a study that has none. */
#ifndef TISSUE_ECG_MAP_H
#define TISSUE_ECG_MAP_H

#include "formats/csv.h"
#include "measure/lead_map.h"
#include "report/report.h"
#include "solver/summary.h"
#include "solver/timeline.h"
#include "tissue/ecg_plan.h"

typedef struct {
    const ecg_plan *plan;
    const timeline *time;
    int count, threads;
    lead_point *points;
    lead_map sums;

    /* Of samples. Those that are taken and not yet done are held by `sums`. The record ends early
     * if voltages diverge. */
    int64_t taken, done, recorded;

    /* The sample whose potentials differ the most, and each electrode's sum over all samples. */
    int64_t strongest;
    double *strongest_mV, *total_mV;

    csv_table table; /* on the first rank */
} ecg_map;

/* The plan and the timeline outlive it. It allocates nothing. */
ecg_map ecg_map_of(const ecg_plan *plan, const timeline *time, int threads);

double ecg_map_memory_bytes(const ecg_map *self);

myo_status ecg_map_start(ecg_map *self, const lead_field *field, myo_error *error);
myo_status ecg_map_record_to(ecg_map *self, const char *folder, myo_error *error);

/* Collective. The whole team calls it, straight after lead_field_integrate, and its member 0
 * receives the status. It writes no file, but may add LEAD_MAP_FRAMES rows to the table. */
myo_status ecg_map_look(ecg_map *self, const team_member *member, int64_t sample, int64_t turn,
                        myo_error *error);

/* Collective. Records the samples that are held. When it is called changes no result. */
myo_status ecg_map_catch_up(ecg_map *self, myo_error *error);

/* The greatest of the strongest sample's potentials, less the least. */
double ecg_map_spread_mV(const ecg_map *self);

void ecg_map_summarise(const ecg_map *self, summary_map out);
myo_status ecg_map_report(const ecg_map *self, report *page, myo_error *error);
void ecg_map_close(ecg_map *self);

#endif
