#include "study/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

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

myo_status folder_claim(results_folder *folder, const char *path, const char *resolved_study,
                        myo_error *error)
{
    results_folder claimed;
    if (!*path)
        return FAIL(error, MYO_BAD_INPUT, "the name of the output folder is empty");
    if (file_path_printf(&claimed.study, error, "%s/study.yaml", path) != MYO_OK ||
        file_path_printf(&claimed.path, error, "%s", path) != MYO_OK ||
        file_make_folder(path, error) != MYO_OK)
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

const char *folder_path(const results_folder *folder)
{
    return *folder->path.text ? folder->path.text : NULL;
}

void folder_release(results_folder *folder)
{
    if (folder_path(folder))
        (void)close(folder->lock);
    *folder->path.text = '\0';
}

void folder_abandon(results_folder *folder)
{
    if (folder_path(folder))
        (void)remove(folder->study.text);
    folder_release(folder);
}
