#include "base/cache.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/stops.h"

enum { PATIENCE_MS = 30000, ABANDONED_AFTER_S = 3600 };
static const char WORKPLACE_PREFIX[] = "myoscale-compiling-";

static bool is_private(const struct stat *found)
{
    return found->st_uid == geteuid() && !(found->st_mode & (S_IWGRP | S_IWOTH));
}

/* In a sticky folder such as /tmp, only their owner can replace files. Many systems give each user
 * a group, and let it write. */
static bool guards_its_files(const char *folder)
{
    struct stat found;
    if (stat(folder, &found) != 0)
        return false;
    const mode_t others = found.st_gid == getegid() ? S_IWOTH : S_IWOTH | S_IWGRP;
    return (found.st_mode & S_ISVTX) || !(found.st_mode & others);
}

bool cache_can_trust(const char *folder, file_path *real)
{
    struct statvfs disk;
    if (!realpath(folder, real->text) || statvfs(real->text, &disk) != 0 ||
        (disk.f_flag & ST_NOEXEC))
        return false;
    file_path above = *real;
    for (char *slash; (slash = strrchr(above.text, '/')); *slash = '\0')
        if (!guards_its_files(above.text))
            return false;
    return true;
}

static bool name_folder(file_path *out)
{
    const char *chosen = getenv("MYOSCALE_CACHE"), *caches = getenv("XDG_CACHE_HOME"),
               *home = getenv("HOME");
    if (chosen && *chosen)
        return file_path_printf(out, NULL, "%s/kernels/", chosen) == MYO_OK;
    if (caches && *caches == '/')
        return file_path_printf(out, NULL, "%s/myoscale/kernels/", caches) == MYO_OK;
    return home && *home == '/' &&
           file_path_printf(out, NULL, "%s/.cache/myoscale/kernels/", home) == MYO_OK;
}

bool cache_find(file_path *folder)
{
    file_path named;
    if (!name_folder(&named))
        return false;
    for (char *slash = named.text; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(named.text, 0700);
    }
    struct stat found;
    return cache_can_trust(named.text, folder) && stat(folder->text, &found) == 0 &&
           S_ISDIR(found.st_mode) && is_private(&found);
}

/* Of the key and the next `length` bytes. Empty if they cannot be read. */
static digest seal_of(const digest *key, int file, off_t length)
{
    digester sum;
    digest_begin(&sum);
    digest_add_string(&sum, key->hex);
    while (length > 0) {
        char block[8192];
        const ssize_t got =
            read(file, block, length < COUNT_OF(block) ? (size_t)length : sizeof block);
        if (got <= 0)
            return (digest){0};
        digest_add(&sum, block, (size_t)got);
        length -= got;
    }
    return digest_end(&sum);
}

static bool is_sound(const digest *key, int file)
{
    struct stat found;
    if (fstat(file, &found) != 0 || !S_ISREG(found.st_mode) || !is_private(&found) ||
        found.st_size > CACHE_MAX_BYTES)
        return false;
    const digest expected = seal_of(key, file, found.st_size - DIGEST_DIGITS);
    digest written = {0};
    return *expected.hex && read(file, written.hex, DIGEST_DIGITS) == DIGEST_DIGITS &&
           strcmp(written.hex, expected.hex) == 0;
}

/* A descriptor, or -1. */
static int open_entry(const char *folder, const digest *key, const char *ending, file_path *path)
{
    if (file_path_printf(path, NULL, "%s/%s%s", folder, key->hex, ending) != MYO_OK)
        return -1;
    const int file = open(path->text, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file >= 0 && !is_sound(key, file)) {
        close(file);
        return -1;
    }
    if (file >= 0)
        futimens(file, NULL); /* an entry's time is that of its last use */
    return file;
}

void *cache_load(const char *folder, const digest *key)
{
    file_path path;
    const int file = open_entry(folder, key, ".so", &path);
    if (file < 0)
        return NULL;
    void *library = dlopen(path.text, RTLD_NOW | RTLD_LOCAL);
    close(file);
    return library;
}

bool cache_read(const char *folder, const digest *key, text *program)
{
    file_path path;
    const int file = open_entry(folder, key, ".bin", &path);
    if (file < 0)
        return false;
    const off_t length = lseek(file, 0, SEEK_END) - DIGEST_DIGITS;
    bool was_read = length > 0;
    for (off_t done = 0; was_read && done < length;) {
        char block[8192];
        const size_t count = (size_t)lesser(length - done, sizeof block);
        was_read = file_read_at(file, done, block, count) == 0;
        text_add_bytes(program, block, count);
        done += (off_t)count;
    }
    close(file);
    return was_read && !program->failed;
}

/* One file serves all entries: each has a byte of it. */
int cache_lock(const char *folder, const digest *key, const sigset_t *stops)
{
    file_path path;
    if (file_path_printf(&path, NULL, "%s/lock", folder) != MYO_OK)
        return -1;
    const int file = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    struct flock byte = {.l_type = F_WRLCK,
                         .l_whence = SEEK_SET,
                         .l_len = 1,
                         .l_start = strtol(key->hex + DIGEST_DIGITS - 7, NULL, 16)};
    for (int waited_ms = 0; file >= 0 && waited_ms < PATIENCE_MS; waited_ms += STOPS_PAUSE_MS)
        if (fcntl(file, F_OFD_SETLK, &byte) == 0 || (errno != EAGAIN && errno != EACCES) ||
            stops_pause(stops))
            break;
    return file;
}

myo_status cache_make_workplace(const char *parent, file_path *out, myo_error *error)
{
    TRY(file_path_printf(out, error, "%s/%sXXXXXX", parent, WORKPLACE_PREFIX));
    if (!mkdtemp(out->text))
        return FAIL(error, MYO_IO, "%.300s: cannot write: %s", parent, strerror(errno));
    return MYO_OK;
}

static int remove_file(const char *path, const struct stat *info, int type, struct FTW *place)
{
    (void)info, (void)type, (void)place;
    (void)remove(path);
    return 0;
}

void cache_remove_workplace(const char *path)
{
    nftw(path, remove_file, 4, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static bool is_entry_name(const char *name)
{
    return strspn(name, "0123456789abcdef") == DIGEST_DIGITS &&
           (strcmp(name + DIGEST_DIGITS, ".so") == 0 || strcmp(name + DIGEST_DIGITS, ".bin") == 0);
}

/* Removes abandoned workplaces, and the oldest entry if there is too much. True if one went. */
static bool shed(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    file_path path, oldest = {0};
    time_t oldest_time = 0;
    int64_t entries = 0, bytes = 0;
    for (const struct dirent *item; (item = readdir(listing));) {
        struct stat found;
        if (file_path_printf(&path, NULL, "%s/%s", folder, item->d_name) != MYO_OK ||
            lstat(path.text, &found) != 0)
            continue;
        if (strncmp(item->d_name, WORKPLACE_PREFIX, strlen(WORKPLACE_PREFIX)) == 0 &&
            found.st_mtime < time(NULL) - ABANDONED_AFTER_S)
            cache_remove_workplace(path.text);
        if (!is_entry_name(item->d_name) || !S_ISREG(found.st_mode))
            continue;
        bytes += found.st_size;
        if (entries++ == 0 || found.st_mtime < oldest_time) {
            oldest = path;
            oldest_time = found.st_mtime;
        }
    }
    closedir(listing);
    return (entries > CACHE_MAX_ENTRIES || bytes > CACHE_MAX_BYTES) && unlink(oldest.text) == 0;
}

static bool add_seal(const digest *key, const char *library)
{
    const int file = open(library, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return false;
    struct stat found;
    const digest seal = fstat(file, &found) == 0 ? seal_of(key, file, found.st_size) : (digest){0};
    const bool is_sealed = *seal.hex && write(file, seal.hex, DIGEST_DIGITS) == DIGEST_DIGITS &&
                           fchmod(file, 0700) == 0;
    return close(file) == 0 && is_sealed;
}

static void keep_entry(const char *folder, const digest *key, const char *ending, const char *made)
{
    file_path entry;
    if (file_path_printf(&entry, NULL, "%s/%s%s", folder, key->hex, ending) == MYO_OK &&
        add_seal(key, made))
        (void)rename(made, entry.text);
    while (shed(folder))
        continue;
}

void cache_keep(const char *folder, const digest *key, const char *library)
{
    keep_entry(folder, key, ".so", library);
}

void cache_write(const char *folder, const digest *key, const text *program)
{
    file_path workplace, made;
    if (cache_make_workplace(folder, &workplace, NULL) != MYO_OK)
        return;
    if (file_path_printf(&made, NULL, "%s/program", workplace.text) == MYO_OK &&
        file_write(made.text, program->bytes, program->length, NULL) == MYO_OK)
        keep_entry(folder, key, ".bin", made.text);
    cache_remove_workplace(workplace.text);
}
