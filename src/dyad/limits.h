/* The conditions under which a step of the dyad cell is stable. */
#ifndef DYAD_LIMITS_H
#define DYAD_LIMITS_H

#include "dyad/setup.h"

/* Refuses what can be seen from the study and the extremes of its fields, and notes in the design
 * where the keys of the rest are. */
myo_status dyad_limits_check_study(dyad_design *design, doc_node *cell, doc_node *dt_key,
                                   myo_error *error);

/* The rest: limits that several fields pass together in the cell at one node. */
myo_status dyad_limits_check_cell(const dyad_design *design, const dyad_setup *setup, int64_t node,
                                  myo_error *error);

#endif
