#include "formats/hdf_file.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/file.h"

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static H5E_auto2_t callers_printer;
static void *callers_printer_context;

/* HDF5 1.10 loses track of a block that fails its checksum, and would say so as the program ends.
 */
static void hush_at_exit(void)
{
    (void)H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

void hdf_enter(void)
{
    static bool is_hushed_at_exit;
    (void)pthread_mutex_lock(&turn);
    is_hushed_at_exit = is_hushed_at_exit || (H5open() >= 0 && atexit(hush_at_exit) == 0);
    (void)H5Eget_auto2(H5E_DEFAULT, &callers_printer, &callers_printer_context);
    (void)H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

void hdf_leave(void)
{
    (void)H5Eclear2(H5E_DEFAULT);
    (void)H5Eset_auto2(H5E_DEFAULT, callers_printer, callers_printer_context);
    (void)pthread_mutex_unlock(&turn);
}

/* ---- The driver ---- */

typedef struct {
    H5FD_t base;
    hdf_file *file;
} driven_file;

static hdf_file *file_of(const H5FD_t *driven)
{
    return ((const driven_file *)driven)->file;
}

static void note_cause(hdf_file *file, int cause)
{
    file->cause = file->cause ? file->cause : cause;
}

static H5FD_t *driver_open(const char *name, unsigned flags, hid_t access, haddr_t limit)
{
    (void)name, (void)flags, (void)limit;
    hdf_file *const *file = H5Pget_driver_info(access);
    driven_file *driven = file ? calloc(1, sizeof *driven) : NULL;
    if (driven)
        driven->file = *file;
    return (H5FD_t *)driven;
}

static herr_t driver_close(H5FD_t *driven)
{
    free(driven);
    return 0;
}

static herr_t driver_query(const H5FD_t *driven, unsigned long *features)
{
    (void)driven;
    *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_AGGREGATE_SMALLDATA;
    return 0;
}

static haddr_t driver_allocated(const H5FD_t *driven, H5FD_mem_t use)
{
    (void)use;
    return (haddr_t)file_of(driven)->allocated;
}

static herr_t driver_allocate(H5FD_t *driven, H5FD_mem_t use, haddr_t end)
{
    (void)use;
    file_of(driven)->allocated = (int64_t)end;
    return 0;
}

static haddr_t driver_length(const H5FD_t *driven, H5FD_mem_t use)
{
    (void)use;
    return (haddr_t)file_of(driven)->length;
}

const char *hdf_next_change(const text *changes, size_t *place, hdf_change *change)
{
    if (changes->length - *place < sizeof *change)
        return NULL;
    memcpy(change, changes->bytes + *place, sizeof *change);
    const size_t first = *place + sizeof *change;
    if ((uint64_t)change->length > changes->length - first)
        return NULL;
    *place = first + (size_t)change->length;
    return changes->bytes + first;
}

static herr_t driver_read(H5FD_t *driven, H5FD_mem_t use, hid_t transfer, haddr_t address,
                          size_t length, void *into)
{
    (void)use, (void)transfer;
    hdf_file *file = file_of(driven);
    const int64_t begin = (int64_t)address, end = begin + (int64_t)length;
    note_cause(file, file_read_at(file->descriptor, begin, into, length));
    hdf_change change;
    size_t place = 0;
    for (const char *bytes; (bytes = hdf_next_change(&file->held, &place, &change));) {
        const int64_t from = change.at > begin ? change.at : begin;
        const int64_t to = change.at + change.length < end ? change.at + change.length : end;
        if (from < to)
            memcpy((char *)into + (from - begin), bytes + (from - change.at), (size_t)(to - from));
    }
    return 0;
}

static herr_t driver_write(H5FD_t *driven, H5FD_mem_t use, hid_t transfer, haddr_t address,
                           size_t length, const void *bytes)
{
    (void)transfer;
    hdf_file *file = file_of(driven);
    const hdf_change change = {(int64_t)address, (int64_t)length};
    const bool is_structure = use != H5FD_MEM_DRAW;
    const bool must_wait = is_structure && change.at < file->settled;
    if (!file->cause && !must_wait)
        note_cause(file, file_write_at(file->descriptor, change.at, bytes, length));
    if (must_wait || (is_structure && file->cause)) {
        text_add_bytes(&file->held, &change, sizeof change);
        text_add_bytes(&file->held, bytes, length);
        note_cause(file, file->held.failed ? ENOMEM : 0);
    }
    if (change.at + change.length > file->length)
        file->length = change.at + change.length;
    return 0;
}

/* It only lengthens: the structure on the disk may still count on the end. */
static herr_t driver_truncate(H5FD_t *driven, hid_t transfer, hbool_t is_closing)
{
    (void)transfer, (void)is_closing;
    hdf_file *file = file_of(driven);
    const int64_t allocated = file->allocated;
    if (allocated > greater(file->length, file->settled) && !file->cause &&
        ftruncate(file->descriptor, allocated) != 0)
        note_cause(file, errno);
    if (allocated > file->length)
        file->length = allocated;
    return 0;
}

static hid_t registered_driver(void)
{
    static const H5FD_class_t driver = {
#ifdef H5FD_CLASS_VERSION
        .version = H5FD_CLASS_VERSION,
        .value = 511, /* among those that are set aside for private use */
#endif
        .name = "myoscale",
        .maxaddr = INT64_MAX,
        .fc_degree = H5F_CLOSE_STRONG,
        .fapl_size = sizeof(hdf_file *),
        .open = driver_open,
        .close = driver_close,
        .query = driver_query,
        .get_eoa = driver_allocated,
        .set_eoa = driver_allocate,
        .get_eof = driver_length,
        .read = driver_read,
        .write = driver_write,
        .truncate = driver_truncate,
        .fl_map = H5FD_FLMAP_DICHOTOMY};
    static hid_t id = H5I_INVALID_HID;
    if (H5Iget_type(id) != H5I_VFL)
        id = H5FDregister(&driver);
    return id;
}

/* ---- Files ---- */

bool hdf_open(hdf_file *file, hdf_mode mode)
{
    file->id = H5I_INVALID_HID;
    struct stat found;
    if (fstat(file->descriptor, &found) != 0) {
        file->cause = errno;
        return false;
    }
    file->length = file->settled = found.st_size;
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS), creation = hdf_timeless(H5P_FILE_CREATE);
    /* The layout of HDF5 1.8 has checksums, and no mark that a killed writer would leave set. */
    if (H5Pset_driver(access, registered_driver(), (const void *)&file) >= 0 &&
        H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_LATEST) >= 0)
        file->id = mode == HDF_CREATE
                       ? H5Fcreate(".", H5F_ACC_TRUNC, creation, access)
                       : H5Fopen(".", mode == HDF_READ ? H5F_ACC_RDONLY : H5F_ACC_RDWR, access);
    (void)H5Pclose(creation);
    (void)H5Pclose(access);
    return file->id >= 0;
}

bool hdf_close(hdf_file *file)
{
    const bool closed = file->id >= 0 && H5Fclose(file->id) >= 0;
    file->id = H5I_INVALID_HID;
    text_free(&file->held);
    return closed && !file->cause;
}

hid_t hdf_make_table(hid_t group, const char *name, hid_t type, int64_t rows, int64_t columns)
{
    const hsize_t size[] = {(hsize_t)rows, (hsize_t)columns};
    const hid_t space = H5Screate_simple(columns == 1 ? 1 : 2, size, NULL);
    const hid_t creation = hdf_timeless(H5P_DATASET_CREATE);
    const hid_t table = H5Dcreate2(group, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    (void)H5Pclose(creation);
    (void)H5Sclose(space);
    return table;
}

bool hdf_move_slab(hid_t dataset, hid_t type, const hdf_slab *slab, bool is_reading, void *values)
{
    const hid_t whole = H5Dget_space(dataset),
                part = H5Screate_simple(slab->rank, slab->size, NULL);
    const bool moved =
        H5Sget_simple_extent_ndims(whole) == slab->rank &&
        H5Sselect_hyperslab(whole, H5S_SELECT_SET, slab->first, NULL, slab->size, NULL) >= 0 &&
        (is_reading ? H5Dread(dataset, type, part, whole, H5P_DEFAULT, values)
                    : H5Dwrite(dataset, type, part, whole, H5P_DEFAULT, values)) >= 0;
    (void)H5Sclose(part);
    (void)H5Sclose(whole);
    return moved;
}

/* ---- Attributes and types ---- */

bool hdf_write_attribute(hid_t owner, const char *name, hid_t type, int count, const void *values)
{
    const hid_t space =
        count > 0 ? H5Screate_simple(1, &(hsize_t){(hsize_t)count}, NULL) : H5Screate(H5S_SCALAR);
    const hid_t attribute = H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    const bool written = H5Awrite(attribute, type, values) >= 0;
    (void)H5Sclose(space);
    return H5Aclose(attribute) >= 0 && written;
}

bool hdf_write_text_attribute(hid_t owner, const char *name, const char *value)
{
    const hid_t type = H5Tcopy(H5T_C_S1);
    const bool written = H5Tset_size(type, strlen(value)) >= 0 &&
                         H5Tset_strpad(type, H5T_STR_NULLPAD) >= 0 &&
                         hdf_write_attribute(owner, name, type, 0, value);
    (void)H5Tclose(type);
    return written;
}

bool hdf_is_type(hid_t found, hid_t wanted)
{
    const H5T_class_t kind = H5Tget_class(wanted);
    return H5Tget_class(found) == kind && H5Tget_size(found) == H5Tget_size(wanted) &&
           (kind != H5T_INTEGER || H5Tget_sign(found) == H5Tget_sign(wanted));
}

bool hdf_read_attribute(hid_t owner, const char *name, hid_t type, void *value)
{
    const hid_t attribute = H5Aopen(owner, name, H5P_DEFAULT);
    const hid_t space = H5Aget_space(attribute), found = H5Aget_type(attribute);
    const bool was_read = H5Sget_simple_extent_npoints(space) == 1 && hdf_is_type(found, type) &&
                          H5Aread(attribute, type, value) >= 0;
    (void)H5Tclose(found);
    (void)H5Sclose(space);
    (void)H5Aclose(attribute);
    return was_read;
}

hid_t hdf_timeless(hid_t list_class)
{
    const hid_t list = H5Pcreate(list_class);
    (void)H5Pset_obj_track_times(list, false);
    return list;
}
