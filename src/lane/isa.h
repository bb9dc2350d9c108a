/* The instruction sets that kernels are compiled for, and the choice among them at run time. */
#ifndef LANE_ISA_H
#define LANE_ISA_H

#include <stdbool.h>

#include "base/error.h"

/* Best first. */
typedef enum { ISA_AVX512, ISA_AVX2, ISA_NEON, ISA_GENERIC, ISA_COUNT } lane_isa;

const char *isa_name(lane_isa isa);

/* Whether this build has kernels for it and this processor can run them. */
bool isa_is_available(lane_isa isa);

lane_isa isa_best(void);

/* MYO_BAD_INPUT for an unknown name, MYO_UNAVAILABLE for a set that cannot run here. */
myo_status isa_from_name(const char *name, lane_isa *out, myo_error *error);

/* A lane source defines LANE_NAME(name) once per instruction set. ISA_DECLARE declares them all,
 * and ISA_TABLE(name) initialises an array of pointers to them, indexed by lane_isa. */
#define ISA_DECLARE(type, name) extern type name##_avx512, name##_avx2, name##_neon, name##_generic
#if defined(__x86_64__)
#define ISA_TABLE(name)                                                                            \
    [ISA_AVX512] = &name##_avx512, [ISA_AVX2] = &name##_avx2, [ISA_GENERIC] = &name##_generic
#elif defined(__aarch64__)
#define ISA_TABLE(name) [ISA_NEON] = &name##_neon, [ISA_GENERIC] = &name##_generic
#else
#define ISA_TABLE(name) [ISA_GENERIC] = &name##_generic
#endif

#endif
