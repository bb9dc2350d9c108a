/* Finding the C compiler, and running it on a generated kernel. */
#ifndef KERNEL_TOOLCHAIN_H
#define KERNEL_TOOLCHAIN_H

#include <signal.h>

#include "base/digest.h"
#include "base/file.h"
#include "lane/isa.h"

enum { TOOLCHAIN_MAX_WORDS = 96 };

/* A command with its flags. It points into itself, so it is not to be copied. */
typedef struct {
    file_path executable, line;
    char *words[TOOLCHAIN_MAX_WORDS];
    int word_count;
} toolchain;

/* The headers of src/lane that kernels include, which cmake/Embed.cmake embeds in the library. */
typedef struct {
    const char *name, *summary, *source;
} lane_header;

extern const lane_header lane_headers[];
extern const int lane_header_count;

/* Fails if the user wants every kernel interpreted. The messages of all these functions are
 * clauses, as kernel_setback gives them. */
myo_status toolchain_permit(myo_error *error);

myo_status toolchain_find(lane_isa isa, toolchain *out, myo_error *error);

/* Adds all that decides what becomes of a source: compiler, flags and headers. */
void toolchain_identify(const toolchain *tools, digester *sum);

/* Makes the shared object `library`, and writes nothing outside `folder`. It gives up as soon as
 * one of the blocked signals `stops` is pending. */
myo_status toolchain_compile(const toolchain *tools, const char *source, const char *folder,
                             const char *library, const sigset_t *stops, myo_error *error);

#endif
