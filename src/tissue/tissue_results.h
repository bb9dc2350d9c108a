/* All that the report of a cell or tissue run shows. Everything is borrowed from the run. */
#ifndef TISSUE_TISSUE_RESULTS_H
#define TISSUE_TISSUE_RESULTS_H

#include "cells/cells.h"
#include "grid/grid.h"
#include "measure/activation.h"
#include "measure/beat.h"
#include "measure/frequency.h"
#include "measure/history.h"
#include "measure/movie.h"
#include "measure/tips.h"
#include "report/report.h"
#include "tissue/ecg.h"
#include "tissue/geometry.h"
#include "tissue/kinds.h"
#include "tissue/portrait.h"

enum { VOLTAGE_CURVE = 0 };

typedef struct {
    const char *name; /* letters, digits, '_' and '-' only */
    grid_node node;
    double activation_ms; /* NaN if the node was never activated */
    const beat *beats;
    int64_t beat_count;

    /* Curve 0 is V in mV, and curve 1 + i is the model's variable i. It holds only finite values,
     * and may have as few as one point, or none, if the run ended at once. */
    const trace_history *traces;

    /* The model's first interior field along x, through the middle of the cell; NULL if the model
     * has no interior. Lines are scan->every_steps * dt_ms apart, from t = 0. */
    const line_history *scan;

    const cells *cells; /* the batch that holds its cell */
    int colour;         /* of its curves, as in a report_series */
} probe_results;

/* Over the muscle of a region. Times are NaN if there was none. */
typedef struct {
    char name[80];
    int64_t nodes, nodes_inert, nodes_activated;
    double first_activation_ms, mean_activation_ms, mean_APD_ms;
    const cells *cells; /* NULL unless it has a cell of its own */
    double dt_ms;
} region_results;

typedef struct {
    bool single_cell; /* `kind: cell`, which has one node, no spacing, no map and no velocity */
    grid grid;
    const geometry *tissue;
    int64_t muscle_nodes;
    double dt_ms, time_ms; /* the step, and the time reached */

    /* The first is the study's own, unless regions leave it no node. */
    const cell_kind *kinds;
    int kind_count;

    const region_results *regions;
    int region_count;

    const probe_results *probes;
    int probe_count;

    node_facts facts; /* times are NaN where there was none */
    bool has_APD;     /* at any node */
    activation_levels levels;
    int64_t nodes_activated;
    double last_activation_ms; /* the latest of the first ones */

    double conduction_velocity_cm_per_s;                  /* NaN if no wave travelled */
    double along_fibres_cm_per_s, across_fibres_cm_per_s; /* NaN unless it travelled that way */
    int64_t dyads_per_cell;                               /* of the first kind that has any, or 0 */
    double myocytes_per_node;                             /* of that kind */

    const voltage_movie *movie; /* NULL unless it has two frames or more */
    const portrait *filmed;     /* whose nodes the movie holds, if the tissue suits one */
    frequency_map frequency;    /* of the movie's pixels */
    report_ground ground;       /* of the plane in which both look */
    const tip_tracker *tips;    /* NULL if they were not looked for */
    const ecg *ecg;             /* or NULL */
} tissue_results;

/* Within facts_enquire. Adds the solver's own sections to the page. The title, the status, the
 * warnings, the time per section and the study are added by the run loop. */
myo_status tissue_report(const tissue_results *results, report *page, myo_error *error);

#endif
