#include "base/transport.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Whether the module lies beside a file, and its path. */
static bool lies_beside(const char *file, char path[PATH_MAX])
{
    const char *slash = file ? strrchr(file, '/') : NULL;
    return slash &&
           snprintf(path, PATH_MAX, "%.*s/" TRANSPORT_FILE, (int)(slash - file), file) < PATH_MAX &&
           access(path, F_OK) == 0;
}

/* Beside the library, or the program that it is part of. */
static bool find_module(char path[PATH_MAX])
{
    static const char anchor = 0;
    Dl_info holder;
    char program[PATH_MAX] = "";
    if (dladdr(&anchor, &holder) && lies_beside(holder.dli_fname, path))
        return true;
    return readlink("/proc/self/exe", program, sizeof program - 1) > 0 &&
           lies_beside(program, path);
}

myo_status transport_load(const transport **out, myo_error *error)
{
    char path[PATH_MAX];
    const bool is_beside = find_module(path);
    /* MPI's own plug-ins look for its names among the global ones. */
    void *module = dlopen(is_beside ? path : TRANSPORT_FILE, RTLD_NOW | RTLD_GLOBAL);
    *out = module ? dlsym(module, TRANSPORT_SYMBOL) : NULL;
    if (*out)
        return MYO_OK;
    if (module || is_beside)
        return FAIL(error, MYO_UNAVAILABLE, "its MPI module cannot be loaded: %.300s", dlerror());
    return FAIL(error, MYO_UNAVAILABLE,
                "it was built without MPI, or " TRANSPORT_FILE " is no longer beside it");
}
