#include "base/pages.h"

#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

void *pages_allocate(size_t bytes)
{
    const bool huge = bytes >= WORTH_A_HUGE_PAGE;
    const size_t alignment = huge ? HUGE_PAGE : CACHE_LINE;
    const size_t rounded = (bytes / alignment + 1) * alignment;
    void *memory = rounded > bytes ? aligned_alloc(alignment, rounded) : NULL;
#ifdef MADV_HUGEPAGE
    if (memory && huge)
        (void)madvise(memory, rounded, MADV_HUGEPAGE); /* only advice */
#endif
    return memory;
}
