#include "anatomy/fibre_rule.h"

#include <stdlib.h>

myo_status fibre_rules_prepare(const fibre_rules *rules, int64_t count, anatomy *self,
                               myo_error *error)
{
    if (rules->fibres.is_used && !(self->fibres = calloc((size_t)count, sizeof *self->fibres)))
        return FAIL_NO_MEMORY(error);
    if (rules->sheets.is_used && !(self->sheets = calloc((size_t)count, sizeof *self->sheets)))
        return FAIL_NO_MEMORY(error);
    return MYO_OK;
}

static triple turn(triple from, triple towards, const angle_rule *rule, double depth)
{
    const double angle = (rule->endo_deg + depth * (rule->epi_deg - rule->endo_deg)) * M_PI / 180;
    return triple_plus(triple_times(cos(angle), from), sin(angle), towards);
}

void fibre_rules_apply(const fibre_rules *rules, triple outward, triple upward, int64_t node,
                       anatomy *self)
{
    const double depth = self->depth[node];
    if (rules->fibres.is_used) {
        /* Seen from the base, `around` runs anticlockwise: a positive angle is a right-handed
         * helix. */
        const triple up = triple_across(upward, outward), around = triple_cross(up, outward);
        triple_store_floats(turn(around, up, &rules->fibres, depth), self->fibres[node]);
    }
    if (rules->sheets.is_used) {
        const triple fibre = TRIPLE_OF(self->fibres[node]), out = triple_across(outward, fibre);
        triple_store_floats(turn(out, triple_cross(out, fibre), &rules->sheets, depth),
                            self->sheets[node]);
    }
}
