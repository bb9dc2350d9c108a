/* The names and values of an archive. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "formats/archive_state.h"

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

bool archive_note(archive *self, bool succeeded, const char *name)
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

static archive_entry *add_entry(archive *self, archive_entry **list, size_t length)
{
    archive_entry *added = calloc(1, sizeof *added + length + 1);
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
    char text[ARCHIVE_NAME_SIZE];
} stored_name;

/* Users choose some names, and HDF5 takes a slash, or a lone dot, for a path. */
static stored_name escaped(const char *name)
{
    stored_name out = {"%"};
    const bool is_dot = strcmp(name, ".") == 0;
    for (size_t length = 0; *name && length + sizeof "%2F" < ARCHIVE_NAME_SIZE; name++) {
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
    return archive_note(self, found >= 0, name) && found;
}

static bool has_attribute(archive *self, const char *name)
{
    const htri_t found = H5Aexists(here(self), name);
    return archive_note(self, found >= 0, name) && found;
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
    if (archive_is_relayed(self)) {
        archive_relay(self, (archive_call){ARCHIVE_ENTER}, group, NULL);
        return;
    }
    const stored_name name = escaped(group);
    const size_t length = strlen(self->group_path);
    const bool fits =
        self->depth + 1 < ARCHIVE_MOST_DEPTH && length + strlen(name.text) + 1 < ARCHIVE_NAME_SIZE;
    if (!archive_note(self, fits, name.text))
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
    if (archive_note(self, entered >= 0, name.text)) {
        self->groups[++self->depth] = entered;
        portable_snprintf(self->group_path + length, ARCHIVE_NAME_SIZE - length, "/%s", name.text);
    }
}

void archive_leave(archive *self)
{
    if (archive_is_relayed(self))
        archive_relay(self, (archive_call){ARCHIVE_LEAVE}, "", NULL);
    if (self->status != MYO_OK || self->depth == 0)
        return;
    hdf_enter();
    while (self->tables && self->tables->depth == self->depth) {
        archive_entry *closed = self->tables;
        (void)archive_note(self, H5Dclose(closed->table) >= 0, closed->characters);
        self->tables = closed->next;
        free(closed);
    }
    (void)archive_note(self, H5Gclose(self->groups[self->depth--]) >= 0, "");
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

static bool find_shape(hid_t table, archive_piece *shape)
{
    hsize_t size[H5S_MAX_RANK] = {1, 1};
    const hid_t space = H5Dget_space(table);
    const int rank = H5Sget_simple_extent_dims(space, size, NULL);
    (void)H5Sclose(space);
    *shape = (archive_piece){(int64_t)size[0], (int64_t)size[1]};
    return rank == 1 || rank == 2;
}

static bool move_piece(archive *self, const archive_entry *open, hid_t type, archive_piece piece,
                       void *values)
{
    const hdf_slab slab = {piece.columns == 1 ? 1 : 2,
                           {(hsize_t)piece.first},
                           {(hsize_t)piece.count, (hsize_t)piece.columns}};
    const bool moved = piece.count == 0 || piece.columns == 0 ||
                       hdf_move_slab(open->table, type, &slab, self->is_reading, values);
    return archive_note(self, moved, open->characters);
}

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
    if (archive_note(self, find_shape(table, &found), name) &&
        (found.rows != wanted.rows || found.columns != wanted.columns))
        refuse_shape(self, name, found, wanted);
    if (type >= 0 && !hdf_is_type(stored, type))
        archive_refuse(self, "does not fit this study: %s/%s holds another type of number",
                       self->group_path, name);
    (void)H5Tclose(stored);
    return table;
}

/* A table stays open until its group is left, as pieces of several may alternate. */
static archive_entry *table_named(archive *self, const char *name, hid_t type, archive_piece shape)
{
    for (archive_entry *each = self->tables; each && each->depth == self->depth; each = each->next)
        if (strcmp(each->characters, name) == 0)
            return each;
    archive_entry *added = add_entry(self, &self->tables, strlen(name));
    if (!added)
        return NULL;
    memcpy(added->characters, name, strlen(name));
    added->depth = self->depth;
    added->table = self->is_reading || has_member(self, name)
                       ? find_table(self, name, type, shape)
                       : hdf_make_table(here(self), name, type, shape.rows, shape.columns);
    return archive_note(self, added->table >= 0, name) ? added : NULL;
}

/* One value is an attribute, which costs a fraction of a dataset. */
static void move_single(archive *self, const char *name, hid_t type, void *value)
{
    if (self->is_replaying && has_attribute(self, name))
        return;
    if (!self->is_reading)
        (void)archive_note(self, hdf_write_attribute(here(self), name, type, 0, value), name);
    else if (has_attribute(self, name))
        (void)archive_note(self, hdf_read_attribute(here(self), name, type, value), name);
    else
        (void)archive_note(self, find_table(self, name, type, single) < 0, name);
}

void archive_table(archive *self, const char *name, stored_type type, archive_piece piece,
                   void *values)
{
    if (archive_is_relayed(self))
        archive_relay(self, (archive_call){ARCHIVE_TABLE, type, piece}, name, values);
    if (self->status != MYO_OK || archive_is_relayed(self))
        return;
    const stored_name stored = escaped(name);
    const int64_t count = piece.count * piece.columns;
    hdf_enter();
    const hid_t native = native_type(type);
    const bool is_single = piece.rows == 1 && piece.columns == 1;
    archive_entry *open = is_single ? NULL : table_named(self, stored.text, native, piece);
    if (is_single && count > 0)
        move_single(self, stored.text, native, values);
    if (open)
        (void)move_piece(self, open, native, piece, values);
    hdf_leave();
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
    archive_entry *open =
        archive_note(self, is_made, name) ? table_named(self, name, type, single) : NULL;
    if (open)
        (void)move_piece(self, open, type, single, (void *)value);
    (void)H5Tclose(type);
}

static const char *read_text(archive *self, const char *name)
{
    const archive_entry *open = table_named(self, name, H5I_INVALID_HID, single);
    if (!open)
        return "";
    const hid_t type = H5Dget_type(open->table);
    archive_entry *kept = archive_note(self, H5Tget_class(type) == H5T_STRING, name)
                              ? add_entry(self, &self->texts, H5Tget_size(type))
                              : NULL;
    const bool was_read = kept && move_piece(self, open, type, single, kept->characters);
    (void)H5Tclose(type);
    return was_read ? kept->characters : "";
}

const char *archive_text(archive *self, const char *name, const char *value)
{
    if (self->status != MYO_OK)
        return "";
    if (archive_is_relayed(self)) {
        const archive_piece characters = {1, (int64_t)strlen(value) + 1, 0, 1};
        archive_relay(self, (archive_call){ARCHIVE_TEXT, STORED_UINT8, characters}, name, value);
        return value;
    }
    const stored_name stored = escaped(name);
    hdf_enter();
    if (self->is_reading)
        value = read_text(self, stored.text);
    else if (!self->is_replaying || !has_member(self, stored.text))
        write_text(self, stored.text, value);
    hdf_leave();
    return value;
}
