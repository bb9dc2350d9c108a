/* The vacuum, in SI units (CODATA 2018). */
#ifndef FDTD_CONSTANTS_H
#define FDTD_CONSTANTS_H

#define LIGHT_M_PER_S 299792458.0
#define MU_0 1.25663706212e-6
#define EPSILON_0 (1 / (MU_0 * LIGHT_M_PER_S * LIGHT_M_PER_S))
#define ETA_0 (MU_0 * LIGHT_M_PER_S)
#define TWO_PI 6.28318530717958647692

#endif
