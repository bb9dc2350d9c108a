#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

/* A tool that is preloaded, such as Oclgrind or a profiler, stands before the library. */
static void *find_symbol(void *library, const char *name)
{
    void *preloaded = dlsym(RTLD_DEFAULT, name);
    return preloaded ? preloaded : dlsym(library, name);
}

myo_status library_load(const char *const *files, const library_symbol *symbols, int count,
                        myo_error *error)
{
    const char *const *file = files;
    void *library = NULL;
    while (*file && !(library = dlopen(*file, RTLD_NOW | RTLD_LOCAL)))
        file++;
    if (!library)
        return FAIL(error, MYO_UNAVAILABLE, "%s cannot be loaded", files[0]);
    for (int i = 0; i < count; i++) {
        void *found = find_symbol(library, symbols[i].name);
        if (!found)
            return FAIL(error, MYO_UNAVAILABLE, "%s is too old: it lacks %s", *file,
                        symbols[i].name);
        memcpy(symbols[i].pointer, (const void *)&found, sizeof found);
    }
    return MYO_OK;
}
