/* A study of sparks, read and checked. */
#ifndef SPARKS_PLAN_H
#define SPARKS_PLAN_H

#include "solver/solver.h"
#include "sparks/mesh.h"
#include "sparks/rhythm.h"

enum { SPARK_MAX_PROBES = 100 };

typedef enum { SCHEME_FAST, SCHEME_UNIFORM } spark_scheme;

typedef struct {
    const char *name;
    int64_t voxel[3];
    double focus_nm[3]; /* of the microscope, for its dff0 */
} spark_probe;

typedef struct {
    int axis; /* 0 or 2 */
    double through_nm[3], spot_nm[3], pixel_nm, photons;
    int64_t every, pixels;
} scan_plan;

/* Zero is the empty one. It must not move. */
typedef struct {
    timeline time;
    uint64_t seed;
    spark_preset preset;
    spark_scheme scheme;
    spark_parameters p;
    spark_geometry box;
    spark_mesh mesh;
    spark_rhythm rhythm;
    spark_constants constants;

    bool *is_chosen;      /* by RyR: triggered, or forced open */
    int64_t forced_steps; /* negative if the RyRs gate */
    bool starts_inactivated, ends_when_quiet;
    int64_t gating_every;
    bool has_source;
    int64_t source[3];

    int64_t traces_every, fields_every;
    scan_plan scan;
    spark_probe probes[SPARK_MAX_PROBES];
    int probe_count;
    const doc_node *size_key;
} spark_plan;

/* It needs spark_plan_free also after a failure. */
myo_status spark_plan_read(doc_node *root, spark_plan *plan, myo_error *error);
void spark_plan_free(spark_plan *plan);
void spark_plan_describe(text *out);

/* The root's `trigger`, `force_open` and `source` (protocol.c); its `record`, `scan` and `probes`
 * (record_keys.c). */
myo_status spark_protocol_read(doc_node *root, spark_plan *plan, myo_error *error);
void spark_protocol_describe(text *out);
myo_status spark_records_read(doc_node *root, spark_plan *plan, myo_error *error);
void spark_records_describe(text *out);

/* The map's `voxel`, or the one that holds its `at`. Gives `at_nm`, or the voxel's middle. */
myo_status spark_read_place(const doc_node *map, const spark_geometry *box, int64_t voxel[3],
                            double at_nm[3], myo_error *error);

/* In steps, for a key whose default is about `usual_ms`. */
myo_status spark_read_interval(doc_node *map, const char *key, double usual_ms,
                               const timeline *time, int64_t *steps, myo_error *error);

#endif
