/* The standard leads of the ECG, and where their electrodes lie around a heart. */
#ifndef MEASURE_TWELVE_LEADS_H
#define MEASURE_TWELVE_LEADS_H

#include "measure/lead_field.h"

enum {
    LIMB_ELECTRODES = 3,
    STANDARD_ELECTRODES = 9,
    LIMB_LEADS = 6,
    STANDARD_LEADS = 12,
    LEAD_MAX_TERMINALS = 3
};

/* The potential of one electrode, less the mean of some others. */
typedef struct {
    const char *name;
    int plus, minus[LEAD_MAX_TERMINALS], minus_count;
} ecg_lead;

/* Those of the limbs come first, in both. The leads index the electrodes. */
extern const char *const standard_electrode_names[STANDARD_ELECTRODES];
extern const ecg_lead standard_leads[STANDARD_LEADS];

double ecg_lead_value(const ecg_lead *lead, const double *potentials);

/* How the tissue lies in the chest. */
typedef struct {
    double centre_mm[3], size_mm;
    double axes[3][3]; /* to the body's left, to its back and to its head */
} chest_frame;

/* For a heart with this long axis. `to_left` points from its right ventricle to its left; where it
 * is 0, the grid's axis most nearly across the heart stands in. Without a long axis, the chest has
 * the axes and the centre of the box. */
chest_frame chest_around(const body *nodes, const double apex_mm[3], const double base_mm[3],
                         const double to_left[3]);

/* It lies well outside the tissue. */
lead_point chest_electrode(const chest_frame *chest, int electrode);

#endif
