#include "formats/hdf_seal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/bounds.h"
#include "base/file.h"

enum { SEAL_BYTES = 4, BLOCK_BYTES = 1 << 17 };

static int64_t place_of(hid_t seal)
{
    const haddr_t place = H5Dget_offset(seal);
    return H5Dclose(seal) >= 0 && place != HADDR_UNDEF ? (int64_t)place : -1;
}

int64_t hdf_seal_make(const hdf_file *file)
{
    const hid_t seal = hdf_make_table(file->id, "checksum", H5T_STD_U32LE, 1, 1);
    const uint32_t zero = 0;
    (void)H5Dwrite(seal, H5T_NATIVE_UINT32, H5S_ALL, H5S_ALL, H5P_DEFAULT, &zero);
    return place_of(seal);
}

int64_t hdf_seal_find(const hdf_file *file)
{
    return place_of(H5Dopen2(file->id, "checksum", H5P_DEFAULT));
}

static uint32_t compute_crc(hdf_file *file, int64_t place, int64_t begin, int64_t end)
{
    unsigned char *block = malloc(BLOCK_BYTES);
    if (!block)
        file->cause = ENOMEM;
    uLong crc = 0;
    for (int64_t at = begin; block && !file->cause && at < end; at += BLOCK_BYTES) {
        const int64_t length = lesser(BLOCK_BYTES, end - at);
        file->cause = file_read_at(file->descriptor, at, block, (size_t)length);
        for (int64_t i = greater(place - at, 0); i < lesser(place - at + SEAL_BYTES, length); i++)
            block[i] = 0;
        crc = crc32(crc, block, (uInt)length);
    }
    free(block);
    return (uint32_t)crc;
}

void hdf_seal_write(hdf_file *file, int64_t place)
{
    /* With nothing past the length that the file states, any cut is known for what it is. */
    file->length = file->allocated;
    if (!file->cause && ftruncate(file->descriptor, file->length) != 0)
        file->cause = errno;
    const uint32_t crc = compute_crc(file, place, 0, file->length);
    unsigned char seal[SEAL_BYTES];
    for (int i = 0; i < SEAL_BYTES; i++)
        seal[i] = (unsigned char)(crc >> (8 * i));
    if (!file->cause)
        file->cause = file_write_at(file->descriptor, place, seal, sizeof seal);
}

hdf_seal_share hdf_seal_read_share(hdf_file *file, int64_t place, int index, int count)
{
    const int64_t each = groups_of(file->length, count);
    const int64_t begin = lesser(each * index, file->length),
                  end = lesser(begin + each, file->length);
    hdf_seal_share share = {file->length, end - begin, compute_crc(file, place, begin, end)};
    unsigned char seal[SEAL_BYTES] = {0};
    if (!file->cause)
        file->cause = file_read_at(file->descriptor, place, seal, sizeof seal);
    for (int i = 0; i < SEAL_BYTES; i++)
        share.seal |= (uint32_t)seal[i] << (8 * i);
    return share;
}

bool hdf_seal_is_unbroken(const hdf_seal_share *shares, int count)
{
    uLong crc = 0;
    for (int i = 0; i < count; i++)
        crc = crc32_combine(crc, shares[i].crc, (z_off_t)shares[i].length);
    return crc == shares->seal;
}
