/* Dividing the nodes among ranks by what each costs to step. */
#ifndef TISSUE_SHARES_H
#define TISSUE_SHARES_H

#include "tissue/plan.h"

/* Whether all nodes cost the same. */
static inline bool shares_are_even(const tissue_plan *plan)
{
    return plan->kind_count == 1 && !plan->tissue.matter;
}

/* Collective, for a plan whose kinds are configured. The `parts` + 1 borders are from malloc, and
 * NULL after a failure. */
myo_status shares_find_borders(const tissue_plan *plan, int parts, int64_t **borders,
                               myo_error *error);

#endif
