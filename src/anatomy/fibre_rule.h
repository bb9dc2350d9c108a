/* Fibres and sheets from the depth in the wall, after Bayer et al. 2012, Ann Biomed Eng 40:2243. */
#ifndef ANATOMY_FIBRE_RULE_H
#define ANATOMY_FIBRE_RULE_H

#include "anatomy/anatomy.h"
#include "grid/triple.h"

typedef struct {
    bool is_used;
    double endo_deg, epi_deg;
} angle_rule;

typedef struct {
    angle_rule fibres, sheets;
} fibre_rules;

/* Makes room for the directions that the rules give. */
myo_status fibre_rules_prepare(const fibre_rules *rules, int64_t count, anatomy *self,
                               myo_error *error);

/* Sets those of a node, which has its depth. `outward` points up the depth and `upward` from apex
 * to base, and both have length 1. */
void fibre_rules_apply(const fibre_rules *rules, triple outward, triple upward, int64_t node,
                       anatomy *self);

/* Collective: both, for the own nodes of an anatomy that has its depth and its long axis. */
myo_status fibre_rules_fill(const fibre_rules *rules, const body *nodes, const partition *part,
                            anatomy *self, myo_error *error);

#endif
