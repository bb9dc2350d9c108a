#include "report/raster.h"

#include <png.h>
#include <stdlib.h>
#include <zlib.h>

enum { LEVELS = RASTER_TOP_LEVEL + 1, MISSING = RASTER_MISSING };

static const srgb missing_colour = {0xd0, 0xd4, 0xd9};

/* The mean or the maximum of what is not missing in columns [i0, i1) of rows [j0, j1). */
static float merge(const report_image *image, int64_t i0, int64_t i1, int64_t j0, int64_t j1)
{
    double sum = 0;
    float peak = -INFINITY;
    int64_t count = 0;
    for (int64_t j = j0; j < j1; j++) {
        for (int64_t i = i0; i < i1; i++) {
            const float value = image->values[i * image->stride[0] + j * image->stride[1]];
            if (isfinite(value)) {
                sum += value;
                peak = value > peak ? value : peak;
                count++;
            }
        }
    }
    if (count == 0)
        return NAN;
    return image->keep_peaks || count == 1 ? peak : (float)(sum / (double)count);
}

static int at_most(int64_t size, int most)
{
    if (size < 1)
        return 1;
    return size < most ? (int)size : most;
}

raster raster_reduce(const report_image *image, int most_columns, int most_rows)
{
    const int64_t *size = image->size;
    raster out = {NULL, at_most(size[0], most_columns), at_most(size[1], most_rows)};
    out.values = malloc((size_t)out.columns * (size_t)out.rows * sizeof(float));
    for (int j = 0; j < out.rows && out.values; j++) {
        const int64_t j0 = j * size[1] / out.rows, j1 = (j + 1) * size[1] / out.rows;
        for (int64_t i = 0, i0 = 0, i1; i < out.columns; i++, i0 = i1) {
            i1 = size[0] == out.columns ? i + 1 : (i + 1) * size[0] / out.columns;
            out.values[j * out.columns + i] = merge(image, i0, i1, j0, j1);
        }
    }
    return out;
}

static void add_base64(text *out, const uint8_t *bytes, size_t length)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < length; at += 3) {
        const size_t taken = length - at < 3 ? length - at : 3;
        uint32_t bits = 0;
        for (size_t i = 0; i < taken; i++)
            bits |= (uint32_t)bytes[at + i] << (16 - 8 * i);
        char group[4] = {'=', '=', '=', '='};
        for (size_t i = 0; i <= taken; i++)
            group[i] = digits[bits >> (18 - 6 * i) & 63];
        text_add_bytes(out, group, sizeof group);
    }
}

/* Some programs smooth a picture that they enlarge, so a small one gets pixels to spare. */
static int repeats(int size)
{
    const int enough = 128;
    return size > 1 && size < enough ? enough / size : 1;
}

static void fill_levels(uint8_t *levels, const raster *picture, const scale *ruler)
{
    const int across = repeats(picture->columns), down = repeats(picture->rows);
    for (int line = 0; line < picture->rows * down; line++) {
        const float *row = picture->values + (ptrdiff_t)(line / down) * picture->columns;
        for (int i = 0; i < picture->columns; i++) {
            const long level =
                isnan(row[i]) ? MISSING : lrint((LEVELS - 1) * scale_fraction(ruler, row[i]));
            for (int copy = 0; copy < across; copy++)
                *levels++ = (uint8_t)level;
        }
    }
}

raster_palette raster_palette_of(report_colours map)
{
    raster_palette palette;
    for (int level = 0; level < LEVELS; level++)
        palette.colours[level] = colour_at(map, level / (LEVELS - 1.0));
    palette.colours[MISSING] = missing_colour;
    return palette;
}

static void take_bytes(png_structp png, png_bytep bytes, size_t length)
{
    text_add_bytes(png_get_io_ptr(png), bytes, length);
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

/* libpng's own handlers print. */
static void fail_quietly(png_structp png, png_const_charp message)
{
    (void)message;
    png_longjmp(png, 1);
}

static void warn_quietly(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

/* Levels vary smoothly, so unlike most indices into a palette they gain from a filter. Without a
 * palette they are tints. */
static void write_png(png_structp png, png_infop info, const uint8_t *levels, int columns, int rows,
                      const raster_palette *palette)
{
    png_set_IHDR(png, info, (png_uint_32)columns, (png_uint_32)rows, 8,
                 palette ? PNG_COLOR_TYPE_PALETTE : PNG_COLOR_TYPE_GRAY_ALPHA, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (palette) {
        png_color colours[COUNT_OF(palette->colours)];
        for (int i = 0; i < COUNT_OF(colours); i++)
            colours[i] = (png_color){palette->colours[i].red, palette->colours[i].green,
                                     palette->colours[i].blue};
        png_set_PLTE(png, info, colours, COUNT_OF(colours));
    }
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_PAETH);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, info);
    const size_t row_bytes = png_get_rowbytes(png, info);
    for (int row = rows - 1; row >= 0; row--)
        png_write_row(png, levels + (size_t)row * row_bytes);
    png_write_end(png, info);
}

static bool encode(text *file, const uint8_t *levels, int columns, int rows,
                   const raster_palette *palette)
{
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, fail_quietly, warn_quietly);
    png_infop info = png_create_info_struct(png);
    volatile bool is_whole = false;
    if (info) {
        if (setjmp(png_jmpbuf(png)) == 0) {
            png_set_write_fn(png, file, take_bytes, flush_nothing);
            write_png(png, info, levels, columns, rows, palette);
            is_whole = !file->failed;
        }
    }
    png_destroy_write_struct(&png, &info);
    return is_whole;
}

void raster_add_levels(text *out, const uint8_t *levels, int columns, int rows,
                       const raster_palette *palette)
{
    text file = {0};
    if (encode(&file, levels, columns, rows, palette)) {
        text_add(out, "data:image/png;base64,");
        add_base64(out, (const uint8_t *)file.bytes, file.length);
    } else {
        out->failed = true;
    }
    text_free(&file);
}

void raster_add_tints(text *out, const raster_tint *tints, int columns, int rows)
{
    raster_add_levels(out, (const uint8_t *)tints, columns, rows, NULL);
}

void raster_add_png(text *out, const raster *picture, const scale *ruler, report_colours map)
{
    const int columns = picture->columns * repeats(picture->columns);
    const int rows = picture->rows * repeats(picture->rows);
    uint8_t *levels = malloc((size_t)columns * (size_t)rows);
    if (!levels) {
        out->failed = true;
        return;
    }
    const raster_palette palette = raster_palette_of(map);
    fill_levels(levels, picture, ruler);
    raster_add_levels(out, levels, columns, rows, &palette);
    free(levels);
}
