#include "report/raster.h"

#include <png.h>
#include <stdlib.h>

#include "report/colours.h"

enum { LEVELS = 255, MISSING = LEVELS };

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
    for (int line = picture->rows * down - 1; line >= 0; line--) {
        const float *row = picture->values + (ptrdiff_t)(line / down) * picture->columns;
        for (int i = 0; i < picture->columns; i++) {
            const long level =
                isnan(row[i]) ? MISSING : lrint((LEVELS - 1) * scale_fraction(ruler, row[i]));
            for (int copy = 0; copy < across; copy++)
                *levels++ = (uint8_t)level;
        }
    }
}

void raster_add_png(text *out, const raster *picture, const scale *ruler, report_colours map)
{
    srgb palette[LEVELS + 1];
    for (int level = 0; level < LEVELS; level++)
        palette[level] = colour_at(map, level / (LEVELS - 1.0));
    palette[MISSING] = missing_colour;

    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)(picture->columns * repeats(picture->columns)),
                     .height = (png_uint_32)(picture->rows * repeats(picture->rows)),
                     .format = PNG_FORMAT_RGB_COLORMAP,
                     .flags = PNG_IMAGE_FLAG_FAST,
                     .colormap_entries = COUNT_OF(palette)};
    png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(png);
    uint8_t *levels = malloc((size_t)png.width * png.height), *file = malloc(length);
    if (levels)
        fill_levels(levels, picture, ruler);
    if (levels && file && png_image_write_to_memory(&png, file, &length, 0, levels, 0, palette)) {
        text_add(out, "data:image/png;base64,");
        add_base64(out, file, length);
    } else {
        out->failed = true;
    }
    free(levels);
    free(file);
}
