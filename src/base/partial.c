#include "base/partial.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/pages.h"

/* It stands just before the array. */
typedef struct {
    char *mapping; /* NULL for a small whole array, which is on the heap */
    size_t mapped_bytes, bytes;
} heading;

static heading *heading_of(void *array)
{
    return (heading *)((char *)array - CACHE_LINE);
}

static size_t page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static char *page_below(char *address)
{
    return address - (uintptr_t)address % page_bytes();
}

static char *page_above(char *address)
{
    return page_below(address + page_bytes() - 1);
}

static bool open_pages(char *begin, char *end)
{
    const size_t length = (size_t)(page_above(end) - page_below(begin));
    if (mprotect(page_below(begin), length, PROT_READ | PROT_WRITE) != 0)
        return false;
    (void)madvise(page_below(begin), length, MADV_HUGEPAGE); /* only advice */
    return true;
}

static void close_pages(char *begin, char *end)
{
    if (begin < end) {
        (void)madvise(begin, (size_t)(end - begin), MADV_DONTNEED);
        (void)mprotect(begin, (size_t)(end - begin), PROT_NONE);
    }
}

static void *allocate_small(size_t bytes)
{
    void *memory;
    if (posix_memalign(&memory, CACHE_LINE, CACHE_LINE + bytes) != 0)
        return NULL;
    char *array = (char *)memset(memory, 0, CACHE_LINE + bytes) + CACHE_LINE;
    heading_of(array)->bytes = bytes;
    return array;
}

/* Arrays that are swept together would wait for each other's stores if they lay alike in their
 * pages. */
static size_t next_stagger(void)
{
    enum { PLACES = 8, LINES_BETWEEN = 7 };
    static atomic_uint made;
    return (size_t)(made++ % PLACES) * LINES_BETWEEN * CACHE_LINE;
}

void *partial_allocate(size_t bytes, size_t begin, size_t end)
{
    if (begin == 0 && end == bytes && bytes < WORTH_A_HUGE_PAGE)
        return allocate_small(bytes);
    const size_t mapped_bytes = bytes + 3 * (size_t)HUGE_PAGE;
    char *mapping = mapped_bytes > bytes
                        ? mmap(NULL, mapped_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                        : MAP_FAILED;
    if (mapping == MAP_FAILED)
        return NULL;
    const size_t stagger = next_stagger();
    char *array = mapping + HUGE_PAGE - (uintptr_t)mapping % HUGE_PAGE + stagger;
    /* The end of a whole array is held to the end of its huge page, or it would get none. */
    const size_t held_end = begin == 0 && end == bytes
                                ? (stagger + end + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE - stagger
                                : end;
    if (!open_pages(array - CACHE_LINE, array) ||
        (begin < end && !open_pages(array + begin, array + held_end))) {
        (void)munmap(mapping, mapped_bytes);
        return NULL;
    }
    *heading_of(array) = (heading){mapping, mapped_bytes, bytes};
    return array;
}

bool partial_hold(void *array, size_t begin, size_t end)
{
    return !heading_of(array)->mapping || begin >= end ||
           open_pages((char *)array + begin, (char *)array + end);
}

void partial_keep_only(void *array, size_t begin, size_t end)
{
    const heading *about = heading_of(array);
    if (!about->mapping)
        return;
    close_pages(page_above(array), page_below((char *)array + begin));
    close_pages(page_above((char *)array + end), page_above((char *)array + about->bytes));
}

void partial_free(void *array)
{
    if (array && heading_of(array)->mapping)
        (void)munmap(heading_of(array)->mapping, heading_of(array)->mapped_bytes);
    else if (array)
        free(heading_of(array));
}
