#include "formats/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/number.h"
#include "formats/archive_table.h"

enum { MOST_DEPTH = 16, NAME_SIZE = 512 };

/* A table that is open, or a text that was read. */
typedef struct entry {
    struct entry *next;
    hid_t table;
    uint64_t checksum;
    char characters[]; /* the table's path, or the text */
} entry;

struct archive {
    bool is_reading;
    file_draft draft; /* of a file that is read: its path and stream alone */
    hdf_file file;
    hid_t groups[MOST_DEPTH];
    int depth;
    char group_path[NAME_SIZE];
    entry *tables, *texts;
    myo_status status;
    myo_error cause;
};

void archive_refuse(archive *self, const char *format, ...)
{
    if (self->status != MYO_OK)
        return;
    char reason[sizeof self->cause.message];
    va_list values;
    va_start(values, format);
    portable_vsnprintf(reason, sizeof reason, format, values);
    va_end(values);
    self->status = FAIL(&self->cause, MYO_BAD_INPUT, "%.200s %s", self->draft.path.text, reason);
}

myo_status archive_status(const archive *self, myo_error *error)
{
    return self->status == MYO_OK ? MYO_OK : FAIL(error, self->status, "%s", self->cause.message);
}

bool archive_is_reading(const archive *self)
{
    return self->is_reading;
}

/* Notes the outcome of a use of HDF5 on a name in the present group. */
static bool require(archive *self, bool succeeded, const char *name)
{
    const char *path = self->draft.path.text;
    if (self->status == MYO_OK && self->file.cause)
        self->status = FAIL(&self->cause, MYO_IO, "%.300s: cannot %s: %s", path,
                            self->is_reading ? "be read" : "write", strerror(self->file.cause));
    else if (!succeeded && self->is_reading)
        archive_refuse(self, "is damaged: %s/%s cannot be read", self->group_path, name);
    else if (!succeeded && self->status == MYO_OK)
        self->status =
            FAIL(&self->cause, MYO_IO, "%.300s: cannot write %s/%s", path, self->group_path, name);
    return self->status == MYO_OK;
}

static entry *add_entry(archive *self, entry **list, size_t length)
{
    entry *added = calloc(1, sizeof *added + length + 1);
    if (added) {
        added->next = *list;
        *list = added;
    } else if (self->status == MYO_OK) {
        self->status = FAIL_NO_MEMORY(&self->cause);
    }
    return added;
}

/* ---- Names ---- */

typedef struct {
    char text[NAME_SIZE];
} stored_name;

/* Users choose some names, and HDF5 takes a slash, or a lone dot, for a path. */
static stored_name escaped(const char *name)
{
    stored_name out = {"%"};
    const bool is_dot = strcmp(name, ".") == 0;
    for (size_t length = 0; *name && length + sizeof "%2F" < NAME_SIZE; name++) {
        const bool is_special = is_dot || *name == '/' || *name == '%';
        length += (size_t)portable_snprintf(out.text + length, sizeof "%2F",
                                            is_special ? "%%%02X" : "%c", *name);
    }
    return out;
}

static hid_t here(const archive *self)
{
    return self->groups[self->depth];
}

static bool has_member(archive *self, const char *name)
{
    const htri_t found = H5Lexists(here(self), name, H5P_DEFAULT);
    return require(self, found >= 0, name) && found;
}

static bool has_attribute(archive *self, const char *name)
{
    const htri_t found = H5Aexists(here(self), name);
    return require(self, found >= 0, name) && found;
}

static void refuse_missing(archive *self, const char *name)
{
    archive_refuse(self, "does not fit this study: it lacks %s/%s", self->group_path, name);
}

static void refuse_shape(archive *self, const char *name, archive_piece found, archive_piece wanted)
{
    archive_refuse(self,
                   "does not fit this study: %s/%s has %" PRId64 " x %" PRId64
                   " values, where the study needs %" PRId64 " x %" PRId64,
                   self->group_path, name, found.rows, found.columns, wanted.rows, wanted.columns);
}

bool archive_has(archive *self, const char *name)
{
    if (!self->is_reading || self->status != MYO_OK)
        return !self->is_reading;
    const stored_name stored = escaped(name);
    hdf_enter();
    const bool found = has_attribute(self, stored.text) || has_member(self, stored.text);
    hdf_leave();
    return found;
}

void archive_enter(archive *self, const char *group)
{
    const stored_name name = escaped(group);
    const size_t length = strlen(self->group_path);
    const bool fits = self->depth + 1 < MOST_DEPTH && length + strlen(name.text) + 1 < NAME_SIZE;
    if (!require(self, fits, name.text))
        return;
    hdf_enter();
    hid_t entered = H5I_INVALID_HID;
    if (has_member(self, name.text)) {
        entered = H5Gopen2(here(self), name.text, H5P_DEFAULT);
    } else if (self->is_reading) {
        refuse_missing(self, name.text);
    } else {
        const hid_t creation = hdf_timeless(H5P_GROUP_CREATE);
        entered = H5Gcreate2(here(self), name.text, H5P_DEFAULT, creation, H5P_DEFAULT);
        (void)H5Pclose(creation);
    }
    hdf_leave();
    if (require(self, entered >= 0, name.text)) {
        self->groups[++self->depth] = entered;
        portable_snprintf(self->group_path + length, NAME_SIZE - length, "/%s", name.text);
    }
}

void archive_leave(archive *self)
{
    if (self->status != MYO_OK || self->depth == 0)
        return;
    hdf_enter();
    (void)require(self, H5Gclose(self->groups[self->depth--]) >= 0, "");
    hdf_leave();
    *strrchr(self->group_path, '/') = '\0';
}

/* ---- Values ---- */

static hid_t native_type(stored_type type)
{
    const hid_t types[] = {[STORED_BOOL] = H5T_NATIVE_INT8,     [STORED_UINT8] = H5T_NATIVE_UINT8,
                           [STORED_INT32] = H5T_NATIVE_INT32,   [STORED_INT64] = H5T_NATIVE_INT64,
                           [STORED_UINT64] = H5T_NATIVE_UINT64, [STORED_FLOAT] = H5T_NATIVE_FLOAT,
                           [STORED_DOUBLE] = H5T_NATIVE_DOUBLE};
    return types[type];
}

static const archive_piece single = {1, 1, 0, 1};

static hid_t find_table(archive *self, const char *name, hid_t type, archive_piece wanted)
{
    if (!has_member(self, name)) {
        if (has_attribute(self, name))
            refuse_shape(self, name, single, wanted);
        refuse_missing(self, name);
        return H5I_INVALID_HID;
    }
    const hid_t table = H5Dopen2(here(self), name, H5P_DEFAULT), stored = H5Dget_type(table);
    archive_piece found;
    if (require(self, stored_table_shape(table, &found), name) &&
        (found.rows != wanted.rows || found.columns != wanted.columns))
        refuse_shape(self, name, found, wanted);
    if (type >= 0 && !hdf_is_type(stored, type))
        archive_refuse(self, "does not fit this study: %s/%s holds another type of number",
                       self->group_path, name);
    (void)H5Tclose(stored);
    return table;
}

/* Tables stay open until the end, as pieces of several may alternate. */
static entry *table_named(archive *self, const char *name, hid_t type, archive_piece shape)
{
    char path[2 * NAME_SIZE];
    const int length = portable_snprintf(path, sizeof path, "%s/%s", self->group_path, name);
    for (entry *each = self->tables; each; each = each->next)
        if (strcmp(each->characters, path) == 0)
            return each;
    entry *added = add_entry(self, &self->tables, (size_t)length);
    if (!added)
        return NULL;
    memcpy(added->characters, path, (size_t)length);
    added->table = self->is_reading ? find_table(self, name, type, shape)
                                    : stored_table_make(here(self), name, type, shape);
    return require(self, added->table >= 0, name) ? added : NULL;
}

/* One value is an attribute, which costs a fraction of a dataset. */
static void move_single(archive *self, const char *name, hid_t type, void *value)
{
    if (!self->is_reading)
        (void)require(self, hdf_write_attribute(here(self), name, type, 0, value), name);
    else if (has_attribute(self, name))
        (void)require(self, hdf_read_attribute(here(self), name, type, value), name);
    else
        (void)require(self, find_table(self, name, type, single) < 0, name);
}

void archive_table(archive *self, const char *name, stored_type type, archive_piece piece,
                   void *values)
{
    if (self->status != MYO_OK)
        return;
    const stored_name stored = escaped(name);
    const int64_t count = piece.count * piece.columns;
    hdf_enter();
    const hid_t native = native_type(type);
    const bool is_single = piece.rows == 1 && piece.columns == 1;
    entry *open = is_single ? NULL : table_named(self, stored.text, native, piece);
    if (is_single && count > 0)
        move_single(self, stored.text, native, values);
    if (open)
        (void)require(self, stored_table_move(open->table, native, piece, self->is_reading, values),
                      stored.text);
    const size_t size = H5Tget_size(native);
    hdf_leave();
    if (open && !self->is_reading)
        open->checksum += stored_checksum(values, size, piece.first * piece.columns, count);
    for (int64_t i = 0; type == STORED_BOOL && self->is_reading && i < count; i++)
        ((uint8_t *)values)[i] = ((uint8_t *)values)[i] != 0;
}

int64_t archive_between(archive *self, const char *name, int64_t value, int64_t low, int64_t high)
{
    ARCHIVE_VALUE(self, name, value);
    if (!self->is_reading)
        return value;
    if (value < low || value > high)
        archive_refuse(self,
                       "does not fit this study: %s/%s is %" PRId64
                       ", where the study allows %" PRId64 " to %" PRId64,
                       self->group_path, name, value, low, high);
    return self->status == MYO_OK ? value : low;
}

static void write_text(archive *self, const char *name, const char *value)
{
    const size_t size = strlen(value) + 1;
    const hid_t type = H5Tcopy(H5T_C_S1);
    const bool is_made = H5Tset_size(type, size) >= 0 && H5Tset_cset(type, H5T_CSET_UTF8) >= 0;
    entry *open = require(self, is_made, name) ? table_named(self, name, type, single) : NULL;
    if (open) {
        open->checksum = stored_checksum(value, 1, 0, (int64_t)size);
        (void)require(self, stored_table_move(open->table, type, single, false, (void *)value),
                      name);
    }
    (void)H5Tclose(type);
}

static const char *read_text(archive *self, const char *name)
{
    const entry *open = table_named(self, name, H5I_INVALID_HID, single);
    if (!open)
        return "";
    const hid_t type = H5Dget_type(open->table);
    entry *kept = require(self, H5Tget_class(type) == H5T_STRING, name)
                      ? add_entry(self, &self->texts, H5Tget_size(type))
                      : NULL;
    const bool was_read =
        kept &&
        require(self, stored_table_move(open->table, type, single, true, kept->characters), name);
    (void)H5Tclose(type);
    return was_read ? kept->characters : "";
}

const char *archive_text(archive *self, const char *name, const char *value)
{
    if (self->status != MYO_OK)
        return "";
    const stored_name stored = escaped(name);
    hdf_enter();
    if (self->is_reading)
        value = read_text(self, stored.text);
    else
        write_text(self, stored.text, value);
    hdf_leave();
    return value;
}

/* ---- Files ---- */

static void free_entries(entry *list)
{
    for (entry *next; list; list = next) {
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
    const myo_status status = archive_status(self, error);
    if (status == MYO_OK)
        *out = self;
    else
        archive_close(self);
    return status;
}

myo_status archive_create(const char *path, const char *version, archive **out, myo_error *error)
{
    *out = NULL;
    archive *self = calloc(1, sizeof *self);
    if (!self)
        return FAIL_NO_MEMORY(error);
    self->file.id = H5I_INVALID_HID;
    self->status = file_begin(&self->draft, path, &self->cause);
    if (self->status == MYO_OK) {
        hdf_enter();
        self->file.descriptor = fileno(self->draft.stream);
        const bool is_made = hdf_open(&self->file, HDF_CREATE);
        const hid_t root = self->groups[0] = self->file.id;
        const int64_t format = ARCHIVE_FORMAT;
        (void)require(self,
                      is_made && hdf_write_text_attribute(root, "program", "myoscale") &&
                          hdf_write_attribute(root, "format", H5T_NATIVE_INT64, 0, &format) &&
                          hdf_write_text_attribute(root, "version", version),
                      "");
        hdf_leave();
    }
    return hand_over(self, out, error);
}

myo_status archive_commit(archive *self, myo_error *error)
{
    hdf_enter();
    for (const entry *each = self->tables; each && self->status == MYO_OK; each = each->next)
        (void)require(
            self,
            hdf_write_attribute(each->table, "checksum", H5T_NATIVE_UINT64, 0, &each->checksum),
            each->characters);
    (void)require(self, hdf_close(&self->file), "");
    hdf_leave();
    myo_status status = archive_status(self, error);
    if (status == MYO_OK)
        status = file_commit_durably(&self->draft, error);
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

static void check_format(archive *self)
{
    int64_t format = 0;
    if (!has_attribute(self, "program") || !has_attribute(self, "format"))
        archive_refuse(self, "is an HDF5 file, but not a checkpoint of myoscale");
    else
        move_single(self, "format", H5T_NATIVE_INT64, &format);
    if (format > ARCHIVE_FORMAT)
        archive_refuse(self,
                       "has format %" PRId64 ", which is newer than this version reads (format "
                       "%d); use the myoscale that wrote it, or a later one",
                       format, ARCHIVE_FORMAT);
    (void)require(self, format >= 1, "format");
}

static void check_contents(archive *self)
{
    text damaged = {0};
    const bool is_sound = stored_group_is_sound(self->file.id, &damaged);
    if (require(self, true, "") && !is_sound)
        archive_refuse(self, "is damaged: %s fails its checksum",
                       damaged.length ? text_string(&damaged) : "its list of contents");
    text_free(&damaged);
}

myo_status archive_open(const char *path, archive **out, myo_error *error)
{
    *out = NULL;
    archive *self = calloc(1, sizeof *self);
    if (!self)
        return FAIL_NO_MEMORY(error);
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
    if (require(self, true, "") && !is_open)
        refuse_unopened(self);
    if (self->status == MYO_OK)
        check_format(self);
    if (self->status == MYO_OK)
        check_contents(self);
    hdf_leave();
    return hand_over(self, out, error);
}
