/* A run of sparks. */
#ifndef SPARKS_STATE_H
#define SPARKS_STATE_H

#include "formats/csv.h"
#include "formats/frames.h"
#include "measure/history.h"
#include "sparks/channels.h"
#include "sparks/mirror.h"
#include "sparks/slices.h"
#include "sparks/survey.h"
#include "sparks/tiles.h"

/* The columns of the trace of release, before those of box_value. */
enum {
    RELEASE_TIME,
    RELEASE_CURRENT,
    RELEASE_CHARGE,
    RELEASE_OPEN,
    RELEASE_BOX,
    RELEASE_COLUMNS = RELEASE_BOX + BOX_VALUES
};

/* The run's tables; those of the probes follow. */
enum { TABLE_OF_EVENTS, TABLE_OF_RELEASE, FIRST_PROBE_TABLE };

/* Over all steps so far, or all rows of the trace. */
typedef struct {
    double current_pA, charge_fC, peak_pA; /* the first is the latest */
    double recent_fC;                      /* as in unit_release */
    double first_total, greatest_drift, least_s_jsr_uM;
    double pictured_pA, pictured_ms; /* the row that the slices are from */
    int64_t openings, most_open;
} spark_tally;

typedef struct {
    solver head;
    spark_plan plan;
    machine machine;
    device *device; /* NULL on the processor */
    spark_fields fields;
    spark_tiles tiles;
    spark_mirror *mirror;

    ryr_state *ryrs;
    team_range own_ryrs; /* those in this rank's layers */
    int32_t *open;       /* of all ranks, in order */
    int32_t open_count, first_own_open;

    /* Of a round: the cleft before each RyR, and then each open one's amount by step. */
    double *news;

    release_log releases;

    spark_tally tally;
    line_scan scan;
    spark_slices *slices;
    trace_history history; /* of the release's columns after the time */

    /* Only the first rank of a run with a folder opens these. */
    csv_table tables[FIRST_PROBE_TABLE + SPARK_MAX_PROBES];
    frames *frames;
    bool has_folder;

    double sweep_seconds, gating_seconds, survey_seconds;
} spark_state;

/* ---- rounds.c ---- */

/* Lists the open RyRs anew from their states. */
void spark_list_open(spark_state *run);

/* Takes note that a RyR opens or shuts from this step on. */
myo_status spark_note_switch(spark_state *run, int32_t ryr, myo_error *error);

/* Collective. Advances to that step, unless the run ends by itself sooner. */
myo_status spark_take_rounds(spark_state *run, int64_t end, myo_error *error);

static inline bool spark_has_ended(const spark_state *run)
{
    return run->plan.ends_when_quiet && run->releases.begun > 0 && run->releases.under_way == 0;
}

/* ---- recording.c: the calls that take the fields are collective ---- */

/* With `from`, it checks the files of a checkpoint and readies them to go on, and changes none. */
myo_status spark_open_files(spark_state *run, const char *folder, archive *from, myo_error *error);

/* Names a table's group in a checkpoint. */
number_text spark_table_group(int table);

/* Whatever is due at this step: in memory, and in the files. */
myo_status spark_measure(spark_state *run, myo_error *error);
myo_status spark_write_beginning(spark_state *run, const char *folder, myo_error *error);
myo_status spark_write_event(spark_state *run, int32_t ryr, myo_error *error);
myo_status spark_flush(solver *self, myo_error *error);
myo_status spark_read_probe(const solver *self, const char *probe, const char *column,
                            double *value, myo_error *error);

/* ---- saving.c: collective ---- */

myo_status spark_archive_state(spark_state *run, archive *file, myo_error *error);
myo_status spark_archive_measures(spark_state *run, archive *file, myo_error *error);

/* For a study that starts from another's last state. */
myo_status spark_take_state(spark_state *run, archive *from, myo_error *error);

/* ---- outcome.c and spark_report.c ---- */

myo_status spark_summarise(const solver *self, double stepping_seconds, summary_map out,
                           myo_error *error);
myo_status spark_write_results(solver *self, const char *folder, myo_error *error);
myo_status spark_report(const solver *self, report *page, myo_error *error);

/* ---- estimate.c ---- */

/* What a rank has beside its fields. */
double spark_common_bytes(const spark_plan *plan);
myo_status spark_check_ranks(const spark_plan *plan, int ranks, myo_error *error);
myo_status spark_estimate(const solver *self, int ranks, solver_load *out, myo_error *error);

/* What the table of sparks has of each. */
enum {
    SPARK_UNIT,
    SPARK_PLANE,
    SPARK_X,
    SPARK_Y,
    SPARK_Z,
    SPARK_START,
    SPARK_FIRED,
    SPARK_RELEASE,
    SPARK_OPEN,
    SPARK_PEAK,
    SPARK_CHARGE,
    SPARK_AMPLITUDE,
    SPARK_WIDTH,
    SPARK_RISE,
    SPARK_DURATION,
    SPARK_COLUMNS
};

void spark_describe_one(const spark_state *run, const unit_release *spark,
                        double row[SPARK_COLUMNS]);

#endif
