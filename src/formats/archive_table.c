#include "formats/archive_table.h"

#include <stdlib.h>

#include "base/hash.h"

enum { CHECKED_AT_ONCE_BYTES = 1 << 18, MOST_GROUPS_DEEP = 32 };

/* A zero adds nothing, so rows that were never written need no care. */
#define SUM_AS(type)                                                                               \
    for (int64_t i = 0; i < count; i++) {                                                          \
        type bits;                                                                                 \
        memcpy(&bits, (const char *)values + (size_t)i * sizeof bits, sizeof bits);                \
        sum += hash_mix(bits * (2 * (uint64_t)(place + i) + 1));                                   \
    }

uint64_t stored_checksum(const void *values, size_t size, int64_t place, int64_t count)
{
    uint64_t sum = 0;
    if (size == sizeof(uint64_t))
        SUM_AS(uint64_t)
    else if (size == sizeof(uint32_t))
        SUM_AS(uint32_t)
    else
        SUM_AS(uint8_t)
    return sum;
}

hid_t stored_table_make(hid_t group, const char *name, hid_t type, archive_piece shape)
{
    const hsize_t extent[] = {(hsize_t)shape.rows, (hsize_t)shape.columns};
    const hid_t space = H5Screate_simple(shape.columns == 1 ? 1 : 2, extent, NULL);
    const hid_t creation = hdf_timeless(H5P_DATASET_CREATE);
    const hid_t table = H5Dcreate2(group, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    (void)H5Pclose(creation);
    (void)H5Sclose(space);
    return table;
}

bool stored_table_shape(hid_t table, archive_piece *shape)
{
    hsize_t extent[H5S_MAX_RANK] = {1, 1};
    const hid_t space = H5Dget_space(table);
    const int rank = H5Sget_simple_extent_dims(space, extent, NULL);
    (void)H5Sclose(space);
    *shape = (archive_piece){(int64_t)extent[0], (int64_t)extent[1], 0, (int64_t)extent[0]};
    return (rank == 1 || rank == 2) && shape->rows >= 0 && shape->columns >= 0;
}

bool stored_table_move(hid_t table, hid_t type, archive_piece piece, bool is_reading, void *values)
{
    if (piece.count == 0 || piece.columns == 0)
        return true;
    const hdf_slab slab = {piece.columns == 1 ? 1 : 2,
                           {(hsize_t)piece.first},
                           {(hsize_t)piece.count, (hsize_t)piece.columns}};
    return hdf_move_slab(table, type, &slab, is_reading, values);
}

static bool has_checksum(hid_t table, hid_t type, archive_piece piece, uint64_t expected)
{
    /* A text counts as its bytes. */
    const size_t size = H5Tget_class(type) == H5T_STRING ? 1 : H5Tget_size(type);
    const int64_t row_bytes = piece.columns * (int64_t)H5Tget_size(type);
    if (row_bytes == 0 || piece.rows == 0)
        return expected == 0;
    const int64_t row_values = row_bytes / (int64_t)size;
    const int64_t at_once = CHECKED_AT_ONCE_BYTES / row_bytes + 1;
    void *values = malloc((size_t)(at_once * row_bytes));
    bool was_read = values != NULL;
    uint64_t sum = 0;
    for (; was_read && piece.first < piece.rows; piece.first += at_once) {
        piece.count = piece.rows - piece.first < at_once ? piece.rows - piece.first : at_once;
        was_read = stored_table_move(table, type, piece, true, values);
        if (was_read)
            sum +=
                stored_checksum(values, size, piece.first * row_values, piece.count * row_values);
    }
    free(values);
    return was_read && sum == expected;
}

static bool table_is_sound(hid_t table)
{
    const hid_t stored = H5Dget_type(table), type = H5Tget_native_type(stored, H5T_DIR_DEFAULT);
    const H5T_class_t kind = H5Tget_class(type);
    archive_piece shape;
    uint64_t expected;
    const bool is_sound = (kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_STRING) &&
                          H5Tis_variable_str(type) == 0 && stored_table_shape(table, &shape) &&
                          hdf_read_attribute(table, "checksum", H5T_NATIVE_UINT64, &expected) &&
                          has_checksum(table, type, shape, expected);
    (void)H5Tclose(type);
    (void)H5Tclose(stored);
    return is_sound;
}

typedef struct {
    text *damaged;
    int depth;
} inspection;

static bool inspect_group(hid_t group, inspection within);

static herr_t inspect_member(hid_t group, const char *name, const H5L_info_t *link, void *context)
{
    const inspection *within = context;
    text *path = within->damaged;
    const size_t length = path->length;
    text_printf(path, "/%s", name);
    const hid_t member = link->type == H5L_TYPE_HARD ? H5Oopen(group, name, H5P_DEFAULT) : -1;
    const bool is_sound = H5Iget_type(member) == H5I_GROUP
                              ? inspect_group(member, (inspection){path, within->depth + 1})
                              : table_is_sound(member);
    (void)H5Oclose(member);
    if (is_sound && !path->failed)
        path->bytes[path->length = length] = '\0';
    return is_sound ? 0 : 1;
}

/* Single values need no visit: HDF5 checks an attribute when it is read. */
static bool inspect_group(hid_t group, inspection within)
{
    return within.depth < MOST_GROUPS_DEEP &&
           H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, inspect_member, &within) == 0;
}

bool stored_group_is_sound(hid_t group, text *damaged)
{
    return inspect_group(group, (inspection){damaged, 0});
}
