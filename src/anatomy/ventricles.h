/* An idealised pair of ventricles, made of truncated ellipsoids. */
#ifndef ANATOMY_VENTRICLES_H
#define ANATOMY_VENTRICLES_H

#include "anatomy/fibre_rule.h"

enum { VENTRICLES_RABBIT, VENTRICLES_HUMAN };
enum { LABEL_LEFT_WALL = 1, LABEL_RIGHT_WALL, LABEL_SEPTUM };

typedef struct {
    int species;
    double scale, spacing_mm;
    fibre_rules rules;
} ventricles_request;

/* The apex is at low z, and the right ventricle at low x. */
myo_status ventricles_build(const doc_node *blamed, const ventricles_request *request, body *nodes,
                            anatomy *out, myo_error *error);

#endif
