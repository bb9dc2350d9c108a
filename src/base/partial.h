/* Arrays of which a process holds only a part.
 *
 * Such an array is indexed like a whole one, so that code reads the same on one rank and on many.
 * The rest of it is address space with no memory behind it, and to touch that is a crash. */
#ifndef BASE_PARTIAL_H
#define BASE_PARTIAL_H

#include <stdbool.h>
#include <stddef.h>

/* Holds the bytes [begin, end) of `bytes`. They are zero and aligned to a cache line, and a large
 * array gets each page from the thread that first touches it. NULL on failure. */
void *partial_allocate(size_t bytes, size_t begin, size_t end);

/* Holds these too. Those that were never held are zero. Returns false if there is no memory. */
bool partial_hold(void *array, size_t begin, size_t end);

/* Gives back what it can of the memory outside these. */
void partial_keep_only(void *array, size_t begin, size_t end);

/* Accepts NULL. */
void partial_free(void *array);

#endif
