/* Memory for state that kernels stream through. */
#ifndef BASE_PAGES_H
#define BASE_PAGES_H

#include <stddef.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, WORTH_A_HUGE_PAGE = 256 << 10 };

/* Uninitialised, aligned to a cache line, and on huge pages if large: those spare the TLB and
 * spread evenly over the cache. NULL on failure; release with free. */
void *pages_allocate(size_t bytes);

#endif
