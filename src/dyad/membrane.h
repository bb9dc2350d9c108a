/* The whole-cell part of the dyad cell: gates, currents, voltage, sodium and potassium. It runs
 * in double precision, with one cell in each lane. */
#ifndef DYAD_MEMBRANE_H
#define DYAD_MEMBRANE_H

#include "dyad/cell_setup.h"

enum { MEMBRANE_GROUP = 8 }; /* cells that are advanced at once, at most */

/* A trailing P marks the variant that CaMK has phosphorylated. */
typedef enum {
    GATE_M,
    GATE_HF,
    GATE_HS,
    GATE_HSP,
    GATE_J,
    GATE_JP,
    GATE_ML,
    GATE_HL,
    GATE_HLP,
    GATE_A,
    GATE_AP,
    GATE_IF,
    GATE_IS,
    GATE_IFP,
    GATE_ISP,
    GATE_D,
    GATE_FF,
    GATE_FFP,
    GATE_FS,
    GATE_FCAF,
    GATE_FCAFP,
    GATE_FCAS,
    GATE_JCA,
    GATE_XRF,
    GATE_XRS,
    GATE_XS1,
    GATE_XS2,
    GATE_XK1,
    ION_NA,
    ION_K,
    MEMBRANE_STATES
} membrane_variable;

/* What the membrane gives to all the dyads of its cell in one step. */
typedef enum {
    OPEN_V,
    OPEN_C,
    OPEN_VP,
    OPEN_CP,        /* the four availabilities of an L-type channel */
    NCA_RATIO,      /* jca / k_nca */
    NCA_RELAXATION, /* 1 - exp(-jca dt) */
    FIELD_IN,
    FIELD_OUT, /* G(2, a, b) = a FIELD_IN - b FIELD_OUT */
    NACA_A,
    NACA_B,
    NACA_D, /* X(c) = c^2 / (c^2 + K^2) (A + B c) / (1 + D c) */
    DRIVE_COUNT
} dyad_drive;

/* What the dyads give back, as means over the cell. */
typedef enum {
    MEAN_CAMK,   /* active fraction */
    MEAN_L_OPEN, /* L-type channels, the phosphorylated ones weighted by their gain */
    MEAN_ICAL,
    MEAN_INACA,
    MEAN_ICAB,
    MEAN_IPCA,
    FEEDBACK_COUNT,
    /* The state after the step, in a watched cell only. */
    MEAN_C_I = FEEDBACK_COUNT,
    MEAN_C_DS,
    MEAN_C_SS,
    MEAN_C_JSR,
    MEAN_C_NSR,
    MEAN_O1,
    MEAN_TRAP,
    MEAN_COUNT
} dyad_mean;

typedef enum {
    I_NA,
    I_CAL,
    I_KR,
    I_KS,
    I_NACA,
    I_NAL,
    I_TO,
    I_K1,
    I_NAK,
    I_NAB,
    I_KB,
    I_CANA,
    I_CAK,
    I_CAB,
    I_PCA,
    CURRENT_COUNT
} membrane_current;

/* Up to MEMBRANE_GROUP cells in the middle of a step, a column for each. */
typedef struct {
    int count;
    double V[MEMBRANE_GROUP], stimulus[MEMBRANE_GROUP];
    double state[MEMBRANE_STATES][MEMBRANE_GROUP];
    double drive[DRIVE_COUNT][MEMBRANE_GROUP];
    double mean[FEEDBACK_COUNT][MEMBRANE_GROUP];
    double current[CURRENT_COUNT][MEMBRANE_GROUP];
} membrane_group;

typedef void membrane_stage(const dyad_setup *setup, membrane_group *group);

/* Before the dyads: advances the gates and fills `drive`. */
ISA_DECLARE(membrane_stage, membrane_advance_gates);

/* After them: fills `current` from `mean`, and advances the voltage, sodium and potassium. */
ISA_DECLARE(membrane_stage, membrane_advance_ions);

#endif
