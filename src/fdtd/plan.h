/* A study of fields, read and checked. */
#ifndef FDTD_PLAN_H
#define FDTD_PLAN_H

#include "fdtd/constants.h"
#include "fdtd/layout_gpu.h"
#include "fdtd/objects.h"
#include "fdtd/waveform.h"
#include "solver/solver.h"

enum { FDTD_MOST_SOURCES = 200, FDTD_MOST_PROBES = 100, FDTD_MOST_SLOTS = 10000 };

typedef enum { WALL_CONDUCTING, WALL_ABSORBING, WALL_MAGNETIC } wall_kind;

/* On edges in a line. With a resistance it is a port. */
typedef struct {
    int64_t node[3], edges;
    int axis, first_slot;
    double amplitude, ohms, delay_s; /* the first in A, or for a port in V */
} edge_source;

typedef struct {
    double V_per_m; /* 0 if there is none */
    int axis, direction, electric_axis;
    team_range nodes[3]; /* of the total field */
    const doc_node *key;
} plane_wave;

typedef struct {
    const char *name;
    int64_t node[3];
} field_probe;

/* Zero is the empty one. It must not move. */
typedef struct {
    yee_box box;
    double dt_s;
    int64_t steps;
    bool is_double;
    int walls[3];
    int64_t layer_cells;
    media media;
    field_objects objects;

    waveform wave;
    edge_source sources[FDTD_MOST_SOURCES];
    int source_count;
    plane_wave incident;
    bool has_mode;
    int64_t mode[3];

    double Hz[YEE_MOST_FREQUENCIES], watts;
    int frequency_count;
    int64_t sums_every, energy_every;
    int64_t pulse_step; /* when the middle of the pulse is in the box; 0 without one */

    /* A step records a value in each slot: the components of each probe, and then each source's E.
     */
    field_probe probes[FDTD_MOST_PROBES];
    int probe_count, slot_count;
    doc_node *size_key, *duration_key, *power_key;
} fdtd_plan;

/* It needs fdtd_plan_free also after a failure. */
myo_status fdtd_plan_read(doc_node *root, fdtd_plan *plan, myo_error *error);
void fdtd_plan_free(fdtd_plan *plan);
void fdtd_plan_describe(text *out);

/* The root's `probes`, `sources` and `plane_wave` (sources.c). */
myo_status fdtd_sources_read(doc_node *root, fdtd_plan *plan, myo_error *error);
void fdtd_sources_describe(text *out);

/* A load drives nothing. */
static inline bool fdtd_is_driven(const fdtd_plan *plan)
{
    bool is_driven = plan->incident.V_per_m != 0;
    for (int i = 0; i < plan->source_count; i++)
        is_driven |= plan->sources[i].amplitude != 0;
    return is_driven;
}

/* The cells along an axis that are in no absorbing layer. */
static inline team_range fdtd_interior(const fdtd_plan *plan, int axis)
{
    const int64_t layer = plan->walls[axis] == WALL_ABSORBING ? plan->layer_cells : 0;
    return (team_range){layer, plan->box.size[axis] - layer};
}

/* When the last source is over; 0 without any. */
double fdtd_quiet_s(const fdtd_plan *plan);

/* The means over the cells around an edge. One that does not exist counts as metal. */
typedef struct {
    double permittivity, S_per_m;
    bool is_metal;
} edge_medium;

/* In edges.c. */
edge_medium edge_medium_of(const fdtd_plan *plan, const int64_t node[3], int axis);

#endif
