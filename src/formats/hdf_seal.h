/* A checksum of a whole HDF5 file. HDF5's own leave parts out, and pass a block of zeros.
 *
 * The dataset `checksum` holds the CRC-32 of the file in which its own four bytes are zero. */
#ifndef FORMATS_HDF_SEAL_H
#define FORMATS_HDF_SEAL_H

#include "formats/hdf_file.h"

/* These return the place of the seal in an open file; negative on failure. */
int64_t hdf_seal_make(const hdf_file *file);
int64_t hdf_seal_find(const hdf_file *file);

/* These need no HDF5, and leave a failure as the file's cause. Seal a file after hdf_close. */
void hdf_seal_write(hdf_file *file, int64_t place);

/* Several readers may check a file together, each with one of so many shares. */
typedef struct {
    int64_t file_length, length;
    uint32_t crc, seal; /* of the share, and as stored for the whole */
} hdf_seal_share;

hdf_seal_share hdf_seal_read_share(hdf_file *file, int64_t place, int index, int count);
bool hdf_seal_is_unbroken(const hdf_seal_share *shares, int count);

#endif
