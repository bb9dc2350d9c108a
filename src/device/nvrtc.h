/* NVIDIA's compiler for CUDA text, version 12 or 13, which is found at run time. It needs no GPU.
 */
#ifndef DEVICE_NVRTC_H
#define DEVICE_NVRTC_H

#include "base/text.h"

/* Before the first load: where both are installed, takes 12. */
void nvrtc_prefer_older(void);

/* MYO_UNAVAILABLE, with the reason, if it is missing. The version is such as 130 for 13.0. */
myo_status nvrtc_load(int *version, myo_error *error);

/* To machine code for a capability such as 90. `log` may be NULL; if not, it receives each kernel's
 * registers and spills. */
myo_status nvrtc_compile(const char *source, int capability, text *cubin, text *log,
                         myo_error *error);

#endif
