/* Shared libraries that are found at run time. */
#ifndef BASE_LIBRARY_H
#define BASE_LIBRARY_H

#include "base/error.h"

typedef struct {
    const char *name;
    void *pointer; /* to a pointer to a function */
} library_symbol;

/* From the first of the files, which end with NULL, that can be loaded. It stays loaded. */
myo_status library_load(const char *const *files, const library_symbol *symbols, int count,
                        myo_error *error);

#endif
