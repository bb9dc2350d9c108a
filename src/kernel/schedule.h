/* The order in which compiled code does a program's instructions. */
#ifndef KERNEL_SCHEDULE_H
#define KERNEL_SCHEDULE_H

#include "kernel/program.h"

/* The same program, with independent work placed where one instruction waits for another. A
 * processor looks too short a way ahead to find that work itself. The result needs program_free
 * also after a failure. */
myo_status program_schedule(const program *code, program *out, myo_error *error);

#endif
