#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/number.h"

myo_status file_path_printf(file_path *out, myo_error *error, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const int length = portable_vsnprintf(out->text, sizeof out->text, format, values);
    va_end(values);
    if (length < 0 || length >= FILE_PATH_SIZE)
        return FAIL(error, MYO_IO, "%.200s...: the path is too long", out->text);
    return MYO_OK;
}

myo_status file_begin(file_draft *draft, const char *path, myo_error *error)
{
    draft->stream = NULL;
    TRY(file_path_printf(&draft->path, error, "%s", path));
    TRY(file_path_printf(&draft->temporary, error, "%s" FILE_DRAFT_ENDING, path));
    draft->stream = fopen(draft->temporary.text, "w+be");
    if (!draft->stream)
        return FAIL(error, MYO_IO, "%s: cannot write: %s", path, strerror(errno));
    return MYO_OK;
}

myo_status file_commit(file_draft *draft, myo_error *error)
{
    const bool written = !ferror(draft->stream);
    const bool closed = fclose(draft->stream) == 0;
    draft->stream = NULL;
    if (written && closed && rename(draft->temporary.text, draft->path.text) == 0)
        return MYO_OK;
    const int cause = errno;
    (void)remove(draft->temporary.text);
    return FAIL(error, MYO_IO, "%s: cannot write: %s", draft->path.text, strerror(cause));
}

void file_abandon(file_draft *draft)
{
    if (!draft->stream)
        return;
    (void)fclose(draft->stream);
    draft->stream = NULL;
    (void)remove(draft->temporary.text);
}

/* Some file systems cannot sync, which is no fault of the file. */
int file_sync_open(int descriptor)
{
    return fsync(descriptor) == 0 || errno == EINVAL || errno == ENOTSUP ? 0 : errno;
}

static myo_status sync_descriptor(int descriptor, const char *path, myo_error *error)
{
    const int cause = descriptor < 0 ? errno : file_sync_open(descriptor);
    return cause ? FAIL(error, MYO_IO, "%s: cannot write: %s", path, strerror(cause)) : MYO_OK;
}

myo_status file_sync(const char *path, myo_error *error)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const myo_status status = sync_descriptor(descriptor, path, error);
    if (descriptor >= 0)
        (void)close(descriptor);
    return status;
}

myo_status file_commit_durably(file_draft *draft, myo_error *error)
{
    const int descriptor = fflush(draft->stream) == 0 ? fileno(draft->stream) : -1;
    if (sync_descriptor(descriptor, draft->path.text, error) != MYO_OK) {
        file_abandon(draft);
        return MYO_IO;
    }
    TRY(file_commit(draft, error));
    file_path folder = draft->path;
    char *slash = strrchr(folder.text, '/');
    if (slash)
        slash[1] = '\0';
    /* Should this fail, a crash leaves the older file, which is whole too. */
    (void)file_sync(slash ? folder.text : ".", NULL);
    return MYO_OK;
}

int file_read_at(int descriptor, int64_t place, void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t got =
            pread(descriptor, (char *)bytes + done, length - done, place + (int64_t)done);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0) {
            memset((char *)bytes + done, 0, length - done);
            return got < 0 ? errno : 0;
        }
        done += (size_t)got;
    }
    return 0;
}

int file_write_at(int descriptor, int64_t place, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t put =
            pwrite(descriptor, (const char *)bytes + done, length - done, place + (int64_t)done);
        if (put < 0 && errno == EINTR)
            continue;
        if (put <= 0)
            return put < 0 ? errno : EIO;
        done += (size_t)put;
    }
    return 0;
}

myo_status file_write(const char *path, const void *bytes, size_t length, myo_error *error)
{
    file_draft draft;
    TRY(file_begin(&draft, path, error));
    (void)fwrite(bytes, 1, length, draft.stream);
    return file_commit(&draft, error);
}

static bool is_folder(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 && S_ISDIR(found.st_mode);
}

myo_status file_make_folder(const char *path, myo_error *error)
{
    file_path prefix;
    TRY(file_path_printf(&prefix, error, "%s/", path));
    for (char *slash = strchr(prefix.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(prefix.text, 0777) != 0) {
            const int cause = errno == EEXIST ? ENOTDIR : errno;
            if (!is_folder(prefix.text))
                return FAIL(error, MYO_IO, "%s: cannot make the folder: %s", path, strerror(cause));
        }
        *slash = '/';
    }
    return MYO_OK;
}
