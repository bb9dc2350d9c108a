#include "formats/tiff.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

#include "base/bounds.h"
#include "base/file.h"
#include "base/library.h"
#include "base/number.h"
#include "base/units.h"

#define MOST_PIXELS 1e9

/* clang-format off */
#define TIFF_CALLS(each)                                                                           \
    each(TIFFOpenOptionsAlloc) each(TIFFOpenOptionsFree) each(TIFFOpenOptionsSetErrorHandlerExtR)  \
    each(TIFFOpenOptionsSetWarningHandlerExtR) each(TIFFOpenOptionsSetMaxSingleMemAlloc)           \
    each(TIFFOpenExt) each(TIFFClose) each(TIFFFlush) each(TIFFGetField) each(TIFFSetField)        \
    each(TIFFIsTiled) each(TIFFTileSize) each(TIFFReadTile) each(TIFFScanlineSize)                 \
    each(TIFFReadScanline) each(TIFFWriteScanline) each(TIFFLastDirectory)
/* clang-format on */
#define AS_POINTER(name) __typeof__(name) *(name);
#define AS_SYMBOL(name) {#name, (void *)&lib.name},

static struct {
    TIFF_CALLS(AS_POINTER)
    myo_status status;
    myo_error reason;
} lib;

static void load_once(void)
{
    const library_symbol symbols[] = {TIFF_CALLS(AS_SYMBOL)};
    lib.status = library_load((const char *[]){"libtiff.so.6", "libtiff.so", NULL}, symbols,
                              COUNT_OF(symbols), &lib.reason);
}

myo_status tiff_load(myo_error *error)
{
    static pthread_once_t loaded = PTHREAD_ONCE_INIT;
    (void)pthread_once(&loaded, load_once);
    return lib.status == MYO_OK ? MYO_OK
                                : FAIL(error, MYO_UNAVAILABLE,
                                       "%.200s; install libtiff 4.5 or later", lib.reason.message);
}

/* The first message is kept, and none is printed. */
PRINTF_LIKE(4, 0)
static int keep_message(TIFF *file, void *context, const char *module, const char *format,
                        va_list values)
{
    (void)file, (void)module;
    myo_error *cause = context;
    if (cause && !*cause->message)
        (void)portable_vsnprintf(cause->message, sizeof cause->message, format, values);
    return 1;
}

static TIFF *open_file(const char *path, const char *mode, myo_error *cause)
{
    TIFFOpenOptions *options = lib.TIFFOpenOptionsAlloc();
    if (!options)
        return NULL;
    lib.TIFFOpenOptionsSetErrorHandlerExtR(options, keep_message, cause);
    lib.TIFFOpenOptionsSetWarningHandlerExtR(options, keep_message, NULL);
    lib.TIFFOpenOptionsSetMaxSingleMemAlloc(options, (tmsize_t)(2 * MOST_PIXELS));
    TIFF *file = lib.TIFFOpenExt(path, mode, options);
    lib.TIFFOpenOptionsFree(options);
    return file;
}

static int short_field(TIFF *file, uint32_t tag, uint16_t usual)
{
    (void)lib.TIFFGetField(file, tag, &usual);
    return usual;
}

/* Such as unit=nm from ImageJ, or PhysicalSizeX="0.03" in OME's XML. Empty if there is none. */
static number_text described(const char *description, const char *key)
{
    number_text value = {""};
    const char *at = strstr(description, key);
    if (at)
        portable_snprintf(value.text, sizeof value.text, "%.*s",
                          (int)lesser((int64_t)strcspn(at + strlen(key), "\"\r\n"), 24),
                          at + strlen(key));
    return value;
}

static double length_nm(const char *number, const char *unit)
{
    const bool is_micrometre = strncmp(unit, "micro", 5) == 0 || strcmp(unit, "\\u00B5m") == 0 ||
                               strcmp(unit, "\xb5m") == 0 || strcmp(unit, "&#181;m") == 0 ||
                               strcmp(unit, "&#xB5;m") == 0;
    char quantity[80];
    double nm;
    myo_error unused;
    portable_snprintf(quantity, sizeof quantity, "%s %s", number, is_micrometre ? "um" : unit);
    return units_read(quantity, "nm", &nm, &unused) == MYO_OK ? nm : 0;
}

/* A resolution such as 72 dpi is that of a screen, and no measurement. */
static double find_pixel_nm(TIFF *file, int axis)
{
    const char *description = "";
    float resolution = 0;
    (void)lib.TIFFGetField(file, TIFFTAG_IMAGEDESCRIPTION, &description);
    (void)lib.TIFFGetField(file, axis == 0 ? TIFFTAG_XRESOLUTION : TIFFTAG_YRESOLUTION,
                           &resolution);
    const number_text size =
        described(description, axis == 0 ? "PhysicalSizeX=\"" : "PhysicalSizeY=\"");
    const number_text size_unit =
        described(description, axis == 0 ? "PhysicalSizeXUnit=\"" : "PhysicalSizeYUnit=\"");
    const number_text unit = described(description, "\nunit=");
    const int usual_unit = short_field(file, TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
    const double unit_nm = *unit.text && strcmp(unit.text, "inch") != 0 ? length_nm("1", unit.text)
                           : usual_unit == RESUNIT_CENTIMETER           ? 1e7
                           : usual_unit == RESUNIT_INCH                 ? 2.54e7
                                                                        : 0;
    const double nm = *size.text ? length_nm(size.text, *size_unit.text ? size_unit.text : "um")
                                 : unit_nm / resolution;
    if (!(nm >= 0.01 && nm < 1000))
        return 0;
    /* ImageJ cuts the pixels in a unit to six decimals, so that 30 nm comes back as 30.0003. */
    const double tidy_nm = round(nm * 100) / 100;
    return fabs(nm - tidy_nm) <= 1e-6 * nm * (1 + fmin(nm, 100)) ? tidy_nm : nm;
}

/* A tile, or a row of the image. */
typedef struct {
    uint32_t size[2];
    int64_t row_bytes, pixel_bits, colour_bits; /* the last leaves out any alpha */
    uint8_t *bytes;
} piece;

static void take_piece(const piece *part, int64_t left, int64_t top, tiff_mask *out)
{
    for (int64_t y = 0; y < lesser(part->size[1], out->size[1] - top); y++)
        for (int64_t x = 0; x < lesser(part->size[0], out->size[0] - left); x++) {
            const uint8_t *row = part->bytes + y * part->row_bytes;
            bool is_set = false;
            for (int64_t bit = x * part->pixel_bits; bit < x * part->pixel_bits + part->colour_bits;
                 bit++)
                is_set |= row[bit / 8] >> (7 - bit % 8) & 1;
            out->is_set[(top + y) * out->size[0] + left + x] |= is_set;
        }
}

/* Adds one colour of an image that stores them apart, or else all of them. */
static bool read_plane(TIFF *file, uint16_t plane, tiff_mask *out)
{
    const int bits = short_field(file, TIFFTAG_BITSPERSAMPLE, 1);
    const bool is_planar = short_field(file, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) !=
                           PLANARCONFIG_CONTIG,
               is_tiled = lib.TIFFIsTiled(file);
    const int samples = is_planar ? 1 : short_field(file, TIFFTAG_SAMPLESPERPIXEL, 1);
    piece part = {{(uint32_t)out->size[0], 1},
                  0,
                  (int64_t)bits * samples,
                  (int64_t)bits * (samples >= 3 ? 3 : 1)};
    if (is_tiled && !(lib.TIFFGetField(file, TIFFTAG_TILEWIDTH, &part.size[0]) &&
                      lib.TIFFGetField(file, TIFFTAG_TILELENGTH, &part.size[1])))
        return false;
    part.row_bytes = groups_of(part.size[0] * part.pixel_bits, 8);
    const int64_t bytes = is_tiled ? lib.TIFFTileSize(file) : lib.TIFFScanlineSize(file);
    if (bytes <= 0 || (double)bytes > 2 * MOST_PIXELS ||
        (double)bytes < (double)part.row_bytes * part.size[1])
        return false;
    bool is_read = (part.bytes = calloc((size_t)bytes, 1)) != NULL;
    for (int64_t top = 0; is_read && top < out->size[1]; top += part.size[1])
        for (int64_t left = 0; is_read && left < out->size[0]; left += part.size[0]) {
            is_read = is_tiled ? lib.TIFFReadTile(file, part.bytes, (uint32_t)left, (uint32_t)top,
                                                  0, plane) >= 0
                               : lib.TIFFReadScanline(file, part.bytes, (uint32_t)top, plane) >= 0;
            take_piece(&part, left, top, out);
        }
    free(part.bytes);
    return is_read;
}

static bool read_pixels(TIFF *file, tiff_mask *out)
{
    const bool has_planes =
        short_field(file, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) != PLANARCONFIG_CONTIG &&
        short_field(file, TIFFTAG_SAMPLESPERPIXEL, 1) >= 3;
    return read_plane(file, 0, out) &&
           (!has_planes || (read_plane(file, 1, out) && read_plane(file, 2, out)));
}

/* In other colour spaces black is not 0, and JPEG leaves specks around every edge. */
static bool keeps_zeros(TIFF *file)
{
    const int compression = short_field(file, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    return short_field(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK) <= PHOTOMETRIC_MASK &&
           compression != COMPRESSION_JPEG && compression != COMPRESSION_OJPEG;
}

static myo_status read_page(TIFF *file, const char *path, const myo_error *cause, tiff_mask *out,
                            myo_error *error)
{
    for (int axis = 0; axis < 2; axis++) {
        uint32_t size = 0;
        (void)lib.TIFFGetField(file, axis == 0 ? TIFFTAG_IMAGEWIDTH : TIFFTAG_IMAGELENGTH, &size);
        out->size[axis] = size;
        out->pixel_nm[axis] = find_pixel_nm(file, axis);
    }
    out->has_more_pages = !lib.TIFFLastDirectory(file);
    if ((double)out->size[0] * (double)out->size[1] > MOST_PIXELS)
        return FAIL(error, MYO_BAD_INPUT,
                    "%.300s: has %lld x %lld pixels; the limit is 10^9 in all", path,
                    (long long)out->size[0], (long long)out->size[1]);
    if (!keeps_zeros(file))
        return FAIL(error, MYO_BAD_INPUT,
                    "%.300s: has JPEG compression or colours other than RGB; save the mask in "
                    "grey, with LZW, ZIP or no compression",
                    path);
    if (!(out->is_set = calloc((size_t)(out->size[0] * out->size[1]) + 1, 1)))
        return FAIL_NO_MEMORY(error);
    return read_pixels(file, out)
               ? MYO_OK
               : FAIL(error, MYO_BAD_INPUT, "%.250s: its pixels cannot be read: %.200s", path,
                      *cause->message ? cause->message : "their layout is not supported");
}

myo_status tiff_read_mask(const char *path, tiff_mask *out, myo_error *error)
{
    *out = (tiff_mask){{0}};
    TRY(tiff_load(error));
    myo_error cause = {""};
    TIFF *file = open_file(path, "rm", &cause);
    if (!file)
        return FAIL(error, MYO_BAD_INPUT, "%.250s: cannot be read as TIFF: %.200s", path,
                    cause.message);
    const myo_status status = read_page(file, path, &cause, out, error);
    lib.TIFFClose(file);
    return status;
}

myo_status tiff_write_line_scan(const char *path, const uint16_t *counts, int64_t pixels,
                                int64_t lines, double pixel_um, double line_ms, myo_error *error)
{
    file_path draft;
    TRY(tiff_load(error));
    TRY(file_path_printf(&draft, error, "%s" FILE_DRAFT_ENDING, path));
    myo_error cause = {""};
    TIFF *file = open_file(draft.text, "w", &cause);
    bool is_written =
        file && lib.TIFFSetField(file, TIFFTAG_IMAGEWIDTH, (uint32_t)pixels) &&
        lib.TIFFSetField(file, TIFFTAG_IMAGELENGTH, (uint32_t)lines) &&
        lib.TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, 16) &&
        lib.TIFFSetField(file, TIFFTAG_SAMPLESPERPIXEL, 1) &&
        lib.TIFFSetField(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK) &&
        lib.TIFFSetField(file, TIFFTAG_ROWSPERSTRIP, (uint32_t)lines) &&
        lib.TIFFSetField(file, TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE) &&
        lib.TIFFSetField(file, TIFFTAG_XRESOLUTION, 1 / pixel_um) &&
        lib.TIFFSetField(file, TIFFTAG_YRESOLUTION, 1 / line_ms) &&
        lib.TIFFSetField(file, TIFFTAG_IMAGEDESCRIPTION, "ImageJ=1.11a\nunit=micron\nyunit=ms\n");
    for (int64_t line = 0; is_written && line < lines; line++)
        is_written =
            lib.TIFFWriteScanline(file, (void *)(counts + line * pixels), (uint32_t)line, 0) >= 0;
    is_written = is_written && lib.TIFFFlush(file);
    if (file)
        lib.TIFFClose(file);
    if (is_written && rename(draft.text, path) == 0)
        return MYO_OK;
    const myo_status status = FAIL(error, MYO_IO, "cannot write %.250s: %.200s", path,
                                   is_written ? strerror(errno) : cause.message);
    (void)remove(draft.text);
    return status;
}
