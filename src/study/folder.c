#include "study/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_held(const results_folder *folder)
{
    return folder_path(folder) && ranks_is_first(folder->ranks);
}

static myo_status cannot_write(const char *path, int cause, myo_error *error)
{
    return FAIL(error, MYO_BAD_INPUT, "%.300s: cannot write to the output folder: %s", path,
                strerror(cause));
}

static myo_status in_use(const char *path, myo_error *error)
{
    return FAIL(error, MYO_BAD_INPUT,
                "%.300s: the output folder is in use by another run; choose another", path);
}

static myo_status check_empty(const char *path, myo_error *error)
{
    DIR *listing = opendir(path);
    if (!listing)
        return cannot_write(path, errno, error);
    bool is_empty = true;
    for (const struct dirent *entry; is_empty && (entry = readdir(listing));)
        is_empty = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0;
    (void)closedir(listing);
    if (!is_empty)
        return FAIL(error, MYO_BAD_INPUT,
                    "%.300s: the output folder is not empty, and a run never overwrites results; "
                    "choose another, or remove it",
                    path);
    return MYO_OK;
}

/* The lock tells a running neighbour from old results, but some file systems have no locks. So the
 * claim itself is the creation of study.yaml, which only one process can do. */
static myo_status take(const results_folder *folder, myo_error *error)
{
    const char *path = folder->path.text;
    if (flock(folder->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return in_use(path, error);
    TRY(check_empty(path, error));
    const int claim = open(folder->study.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (claim < 0)
        return errno == EEXIST ? in_use(path, error) : cannot_write(path, errno, error);
    (void)close(claim);
    return MYO_OK;
}

/* The length of the first folder on the path that is missing; SIZE_MAX if none is. */
static size_t first_missing(file_path path)
{
    size_t length = SIZE_MAX;
    for (char *end = strchr(path.text, '\0'); end && end > path.text;
         end = strrchr(path.text, '/')) {
        *end = '\0';
        if (access(path.text, F_OK) == 0)
            break;
        length = (size_t)(end - path.text);
    }
    return length;
}

static myo_status claim_alone(results_folder *folder, const char *path, const char *resolved_study,
                              myo_error *error)
{
    results_folder claimed = {0};
    if (!*path)
        return FAIL(error, MYO_BAD_INPUT, "the name of the output folder is empty");
    if (file_path_printf(&claimed.study, error, "%s/study.yaml", path) != MYO_OK ||
        file_path_printf(&claimed.path, error, "%s", path) != MYO_OK)
        return MYO_BAD_INPUT;
    claimed.made_from = first_missing(claimed.path);
    if (file_make_folder(path, error) != MYO_OK)
        return MYO_BAD_INPUT;
    claimed.lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (claimed.lock < 0)
        return cannot_write(path, errno, error);
    if (take(&claimed, error) != MYO_OK) {
        folder_release(&claimed);
        return MYO_BAD_INPUT;
    }
    if (file_write(claimed.study.text, resolved_study, strlen(resolved_study), error) != MYO_OK) {
        folder_abandon(&claimed);
        return MYO_BAD_INPUT;
    }
    *folder = claimed;
    return MYO_OK;
}

static myo_status reclaim_alone(results_folder *folder, const char *path, myo_error *error)
{
    results_folder claimed = {.made_from = SIZE_MAX};
    if (file_path_printf(&claimed.study, error, "%s/study.yaml", path) != MYO_OK ||
        file_path_printf(&claimed.path, error, "%s", path) != MYO_OK)
        return MYO_BAD_INPUT;
    claimed.lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (claimed.lock < 0)
        return cannot_write(path, errno, error);
    if (flock(claimed.lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        folder_release(&claimed);
        return FAIL(error, MYO_BAD_INPUT,
                    "%.300s: the folder is in use by a run that is still going; stop that first",
                    path);
    }
    *folder = claimed;
    return MYO_OK;
}

/* A network file system may take a while to show what another host has made. */
static bool comes_into_view(const char *path)
{
    enum { LOOKS = 100, NANOSECONDS_BETWEEN = 100000000 };
    for (int look = 1; look < LOOKS && access(path, F_OK) != 0; look++)
        (void)nanosleep(&(struct timespec){.tv_nsec = NANOSECONDS_BETWEEN}, NULL);
    return access(path, F_OK) == 0;
}

/* The others learn how the first rank fared, and check that they see its folder. */
static myo_status join(results_folder *folder, myo_ranks *ranks, myo_status taken, myo_error *error)
{
    folder->ranks = ranks;
    TRY(ranks_agree(ranks, taken, error));
    TRY(ranks_broadcast(ranks, 0, &folder->path, sizeof folder->path, error));
    TRY(file_path_printf(&folder->study, error, "%s/study.yaml", folder->path.text));
    myo_status status = MYO_OK;
    if (!ranks_is_first(ranks) && !comes_into_view(folder->study.text))
        status = FAIL(error, MYO_BAD_INPUT,
                      "%.300s: rank %d cannot see the output folder; it must be on a file system "
                      "that all ranks share",
                      folder->path.text, ranks_index(ranks));
    return ranks_agree(ranks, status, error);
}

myo_status folder_claim(results_folder *folder, myo_ranks *ranks, const char *path,
                        const char *resolved_study, myo_error *error)
{
    const myo_status taken =
        ranks_is_first(ranks) ? claim_alone(folder, path, resolved_study, error) : MYO_OK;
    const myo_status status = join(folder, ranks, taken, error);
    if (status != MYO_OK)
        folder_abandon(folder);
    return status;
}

myo_status folder_reclaim(results_folder *folder, myo_ranks *ranks, const char *path,
                          myo_error *error)
{
    const myo_status taken = ranks_is_first(ranks) ? reclaim_alone(folder, path, error) : MYO_OK;
    const myo_status status = join(folder, ranks, taken, error);
    if (status != MYO_OK)
        folder_release(folder);
    return status;
}

myo_status folder_check_writable(const results_folder *folder, myo_error *error)
{
    const char *path = folder->path.text;
    return ranks_agree(folder->ranks,
                       access(path, W_OK) == 0 ? MYO_OK : cannot_write(path, errno, error), error);
}

static myo_status renew_study(const results_folder *folder, const char *resolved_study,
                              myo_error *error)
{
    file_draft draft;
    TRY(file_begin(&draft, folder->study.text, error));
    (void)fputs(resolved_study, draft.stream);
    return file_commit_durably(&draft, error);
}

myo_status folder_renew_study(const results_folder *folder, const char *resolved_study,
                              myo_error *error)
{
    return ranks_agree(folder->ranks,
                       is_held(folder) ? renew_study(folder, resolved_study, error) : MYO_OK,
                       error);
}

enum { MOST_FOLDERS_DEEP = 3 }; /* in which a run writes */

/* Others may keep files here too, which may vanish or be unreadable. It follows no links. */
static myo_status sync_changed(const char *path, int depth, time_t since, myo_error *error)
{
    DIR *listing = opendir(path);
    if (!listing)
        return MYO_OK;
    myo_status status = MYO_OK;
    for (const struct dirent *entry; status == MYO_OK && (entry = readdir(listing));) {
        file_path member;
        struct stat facts;
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
            file_path_printf(&member, NULL, "%s/%s", path, entry->d_name) != MYO_OK ||
            lstat(member.text, &facts) != 0 || !(S_ISDIR(facts.st_mode) || S_ISREG(facts.st_mode)))
            continue;
        if (S_ISDIR(facts.st_mode) && depth > 1)
            status = sync_changed(member.text, depth - 1, since, error);
        if (status == MYO_OK && facts.st_mtime >= since &&
            file_sync(member.text, error) != MYO_OK && access(member.text, R_OK) == 0)
            status = MYO_IO;
    }
    (void)closedir(listing);
    return status;
}

myo_status folder_sync(results_folder *folder, myo_error *error)
{
    /* Each host has a cache of its own, which one of its ranks empties once all have written. */
    TRY(ranks_agree(folder->ranks, MYO_OK, error));
    if (ranks_host_index(folder->ranks) > 0)
        return MYO_OK;
    /* The last checkpoint has changed the folder, by the file server's own clock. */
    struct stat facts;
    const time_t changed = stat(folder->path.text, &facts) == 0 ? facts.st_mtime : 0;
    TRY(sync_changed(folder->path.text, MOST_FOLDERS_DEEP, folder->synced, error));
    folder->synced = changed;
    return MYO_OK;
}

void folder_remove(const results_folder *folder, const char *name)
{
    if (is_held(folder))
        (void)unlinkat(folder->lock, name, 0);
}

const char *folder_path(const results_folder *folder)
{
    return *folder->path.text ? folder->path.text : NULL;
}

void folder_release(results_folder *folder)
{
    if (is_held(folder))
        (void)close(folder->lock);
    *folder->path.text = '\0';
}

void folder_abandon(results_folder *folder)
{
    file_path made = {""};
    if (is_held(folder)) {
        (void)remove(folder->study.text);
        made = folder->path;
    }
    for (char *end = strchr(made.text, '\0');
         end && end > made.text && (size_t)(end - made.text) >= folder->made_from;
         end = strrchr(made.text, '/')) {
        *end = '\0';
        (void)rmdir(made.text);
    }
    folder_release(folder);
}
