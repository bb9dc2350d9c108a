/* How much memory this process could still have. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stdint.h>

/* The least of what the machine has available, what its control groups (version 1 or 2) leave, and
 * what its limits on address space and data leave. Swap is not counted. */
uint64_t memory_available_bytes(void);

/* The same, with /proc and /sys looked up under the folder `root`. */
uint64_t memory_available_under(const char *root);

#endif
