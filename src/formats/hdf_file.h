/* HDF5 files that stay sound when a disk fills or the process is killed.
 *
 * HDF5 cannot close a file after a failed write, and may then crash. So it is given a driver that
 * never fails: the cause is kept here, and what could not be written stays in memory. The driver
 * takes no locks, which many cluster file systems lack. */
#ifndef FORMATS_HDF_FILE_H
#define FORMATS_HDF_FILE_H

#include <hdf5.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"

/* Every use of HDF5 lies between these two. They admit one thread, and keep HDF5 from printing. */
void hdf_enter(void);
void hdf_leave(void);

typedef enum { HDF_READ, HDF_CREATE, HDF_UPDATE } hdf_mode;

/* It must not move while it is open. */
typedef struct {
    hid_t id;
    int descriptor;
    int cause;                 /* the errno of the first failure, or 0 */
    int64_t length, allocated; /* as HDF5 sees them */
    int64_t settled;           /* changes to the file's structure below this are held back */
    text held;                 /* a list of hdf_change, each followed by its bytes */
} hdf_file;

typedef struct {
    int64_t at, length;
} hdf_change;

/* The caller opens and closes the descriptor, and sets that and `held`. False with no cause means
 * that the file is not HDF5. */
bool hdf_open(hdf_file *file, hdf_mode mode);

/* Closes all that is open in the file, and forgets what is held. Returns whether all went well. */
bool hdf_close(hdf_file *file);

/* Returns the bytes of the change at *place in a list, and moves on; NULL if none is there. */
const char *hdf_next_change(const text *changes, size_t *place, hdf_change *change);

/* A table of one column has one dimension. Returns a negative id on failure. */
hid_t hdf_make_table(hid_t group, const char *name, hid_t type, int64_t rows, int64_t columns);

/* A box within a dataset. */
typedef struct {
    int rank;
    hsize_t first[4], size[4];
} hdf_slab;

bool hdf_move_slab(hid_t dataset, hid_t type, const hdf_slab *slab, bool is_reading, void *values);

/* An attribute of `count` values, or a scalar if that is 0. */
bool hdf_write_attribute(hid_t owner, const char *name, hid_t type, int count, const void *values);
bool hdf_write_text_attribute(hid_t owner, const char *name, const char *value);

/* Fails unless the attribute is one value of that type, in any byte order. */
bool hdf_read_attribute(hid_t owner, const char *name, hid_t type, void *value);

/* Whether the two differ at most in their byte order. */
bool hdf_is_type(hid_t found, hid_t wanted);

/* A property list for making objects without time stamps, so that equal runs give equal files. */
hid_t hdf_timeless(hid_t list_class);

#endif
