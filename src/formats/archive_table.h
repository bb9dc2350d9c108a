/* A table of an archive: an HDF5 dataset whose attribute `checksum` covers its values.
 *
 * HDF5 checks its own structure, but its checksum of data passes a block that has become zeros.
 * Ours is a sum over the values, each keyed by its place, so pieces may come in any order. */
#ifndef FORMATS_ARCHIVE_TABLE_H
#define FORMATS_ARCHIVE_TABLE_H

#include "formats/archive.h"
#include "formats/hdf_file.h"

/* The part of a checksum from `count` values of `size` bytes, the first of which is at `place`. */
uint64_t stored_checksum(const void *values, size_t size, int64_t place, int64_t count);

/* A table of one column has one dimension. These return a negative id on failure. */
hid_t stored_table_make(hid_t group, const char *name, hid_t type, archive_piece shape);

/* Sets the rows and columns, and takes all the rows as the piece. */
bool stored_table_shape(hid_t table, archive_piece *shape);

bool stored_table_move(hid_t table, hid_t type, archive_piece piece, bool is_reading, void *values);

/* Reads all that lies in a group. Returns whether it is sound, or else the name of what is not. */
bool stored_group_is_sound(hid_t group, text *damaged);

#endif
