/* The folder of compiled kernels. An entry is KEY.so, a shared object, or KEY.bin, a device's
 * program, followed by a seal that shows it to be whole. Runs may use the folder at the same time.
 */
#ifndef BASE_CACHE_H
#define BASE_CACHE_H

#include <signal.h>
#include <stdbool.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"

enum { CACHE_MAX_ENTRIES = 256, CACHE_MAX_BYTES = 128 << 20 };

/* Makes the folder if need be. False if there is none that only this user can change. */
bool cache_find(file_path *folder);

/* Gives the real path of a folder, if code may run from it and others cannot replace its files. */
bool cache_can_trust(const char *folder, file_path *real);

/* A handle from dlopen, or NULL if the entry is absent, damaged or open to others. */
void *cache_load(const char *folder, const digest *key);

/* Waits, though not for ever, while another run compiles the same entry. Returns a descriptor to
 * close, or -1: the lock only saves work. */
int cache_lock(const char *folder, const digest *key, const sigset_t *stops);

/* A private folder within `parent`, to compile in. */
myo_status cache_make_workplace(const char *parent, file_path *out, myo_error *error);
void cache_remove_workplace(const char *path);

/* Moves a library from a workplace within the cache into it, if it can. It then removes the
 * entries that were unused for longest, and the workplaces of runs that were killed. */
void cache_keep(const char *folder, const digest *key, const char *library);

/* The same for a device's program. Reading gives false if it is absent or damaged. */
bool cache_read(const char *folder, const digest *key, text *program);
void cache_write(const char *folder, const digest *key, const text *program);

#endif
