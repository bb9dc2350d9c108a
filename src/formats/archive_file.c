/* Making an archive's file, and refusing one that cannot be trusted. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/number.h"
#include "formats/archive_state.h"
#include "formats/hdf_seal.h"

static void free_entries(archive_entry *list)
{
    for (archive_entry *next; list; list = next) {
        next = list->next;
        free(list);
    }
}

void archive_close(archive *self)
{
    if (!self)
        return;
    hdf_enter();
    (void)hdf_close(&self->file);
    hdf_leave();
    if (self->is_reading && self->draft.stream)
        (void)fclose(self->draft.stream);
    else
        file_abandon(&self->draft);
    free_entries(self->tables);
    free_entries(self->texts);
    free(self);
}

static myo_status hand_over(archive *self, archive **out, myo_error *error)
{
    (void)archive_agree(self);
    const myo_status status = archive_status(self, error);
    if (status == MYO_OK)
        *out = self;
    else
        archive_close(self);
    return status;
}

myo_status archive_create(myo_ranks *ranks, const char *path, const char *version, archive **out,
                          myo_error *error)
{
    *out = NULL;
    archive *self = calloc(1, sizeof *self);
    if (!self)
        return FAIL_NO_MEMORY(error);
    self->file.id = H5I_INVALID_HID;
    self->ranks = ranks;
    if (archive_is_relayed(self))
        return hand_over(self, out, error);
    self->status = file_begin(&self->draft, path, &self->cause);
    if (self->status == MYO_OK) {
        hdf_enter();
        self->file.descriptor = fileno(self->draft.stream);
        const bool is_made = hdf_open(&self->file, HDF_CREATE);
        const hid_t root = self->groups[0] = self->file.id;
        const int64_t format = ARCHIVE_FORMAT;
        (void)archive_note(self,
                           is_made && hdf_write_text_attribute(root, "program", "myoscale") &&
                               hdf_write_attribute(root, "format", H5T_NATIVE_INT64, 0, &format) &&
                               hdf_write_text_attribute(root, "version", version),
                           "");
        hdf_leave();
    }
    return hand_over(self, out, error);
}

void archive_skip_sync(archive *self)
{
    self->skips_sync = true;
}

static void seal_and_name(archive *self)
{
    hdf_enter();
    const int64_t seal = hdf_seal_make(&self->file);
    const bool is_closed = hdf_close(&self->file);
    hdf_leave();
    if (archive_note(self, is_closed && seal >= 0, "checksum"))
        hdf_seal_write(&self->file, seal);
    if (archive_note(self, true, ""))
        self->status =
            (self->skips_sync ? file_commit : file_commit_durably)(&self->draft, &self->cause);
}

myo_status archive_commit(archive *self, myo_error *error)
{
    if (archive_agree(self) && !archive_is_relayed(self))
        seal_and_name(self);
    (void)archive_agree(self);
    const myo_status status = archive_status(self, error);
    archive_close(self);
    return status;
}

/* Says why HDF5 could not open the file, from the length that its first block gives. */
static void refuse_unopened(archive *self)
{
    enum { VERSION_AT = 8, LENGTH_AT = 28, HEAD_BYTES = 48 };
    static const char signature[] = "\211HDF\r\n\032\n";
    unsigned char head[HEAD_BYTES];
    (void)file_read_at(self->file.descriptor, 0, head, sizeof head);
    uint64_t whole = 0;
    for (int i = 0; i < 8; i++)
        whole |= (uint64_t)head[LENGTH_AT + i] << (8 * i);
    const int64_t length = self->file.length;
    if (memcmp(head, signature, length < VERSION_AT ? (size_t)length : VERSION_AT) != 0)
        archive_refuse(self, "is damaged, or is not a checkpoint: it is not an HDF5 file");
    else if (length < HEAD_BYTES || (head[VERSION_AT] == 2 && (uint64_t)length < whole))
        archive_refuse(self, "is cut short: it ends after %s bytes", number_grouped(length).text);
    else
        archive_refuse(self, "is damaged: its first blocks fail their checksum");
}

/* The format comes first, as a later one may be sealed in another way. */
static int64_t find_seal(archive *self)
{
    int64_t format = 0;
    const hid_t root = self->file.id;
    if (H5Aexists(root, "program") == 0)
        archive_refuse(self, "is an HDF5 file, but not a checkpoint of myoscale");
    (void)archive_note(self,
                       hdf_read_attribute(root, "format", H5T_NATIVE_INT64, &format) && format > 0,
                       "format");
    if (format > ARCHIVE_FORMAT)
        archive_refuse(self,
                       "has format %" PRId64 ", which is newer than this version reads (format "
                       "%d); use the myoscale that wrote it, or a later one",
                       format, ARCHIVE_FORMAT);
    const int64_t seal = self->status == MYO_OK ? hdf_seal_find(&self->file) : -1;
    (void)archive_note(self, seal >= 0, "checksum");
    return seal;
}

/* Each rank reads a share of the file for it. */
static void check_seal(archive *self, int64_t place)
{
    const int count = ranks_count(self->ranks);
    const hdf_seal_share own =
        hdf_seal_read_share(&self->file, place, ranks_index(self->ranks), count);
    hdf_seal_share *all = calloc((size_t)count, sizeof own);
    if (archive_note(self, true, ""))
        self->status = all ? ranks_share(self->ranks, &own, sizeof own, all, &self->cause)
                           : FAIL_NO_MEMORY(&self->cause);
    for (int i = 0; all && self->status == MYO_OK && i < count; i++)
        if (all[i].seal != own.seal || all[i].file_length != own.file_length)
            archive_refuse(self,
                           "is not the same file for all ranks; it may just have been replaced");
    if (self->status == MYO_OK && !hdf_seal_is_unbroken(all, count))
        archive_refuse(self, "is damaged, or was edited: it fails its checksum");
    free(all);
}

myo_status archive_open(myo_ranks *ranks, const char *path, archive **out, myo_error *error)
{
    *out = NULL;
    archive *self = calloc(1, sizeof *self);
    if (!self)
        return FAIL_NO_MEMORY(error);
    self->ranks = ranks;
    self->is_reading = true;
    self->file.id = H5I_INVALID_HID;
    self->status = file_path_printf(&self->draft.path, &self->cause, "%s", path);
    struct stat found;
    if (stat(path, &found) == 0 && !S_ISREG(found.st_mode))
        archive_refuse(self, "is not a plain file, so it is not a checkpoint");
    if (self->status == MYO_OK && !(self->draft.stream = fopen(path, "rbe")))
        archive_refuse(self, "cannot be read: %s", strerror(errno));
    if (self->status != MYO_OK)
        return hand_over(self, out, error);
    hdf_enter();
    self->file.descriptor = fileno(self->draft.stream);
    const bool is_open = hdf_open(&self->file, HDF_READ);
    self->groups[0] = self->file.id;
    if (archive_note(self, true, "") && !is_open)
        refuse_unopened(self);
    const int64_t seal = self->status == MYO_OK ? find_seal(self) : -1;
    hdf_leave();
    if (self->status == MYO_OK)
        check_seal(self, seal);
    return hand_over(self, out, error);
}
