/* RyRs from the microscope: a table of positions, or a mask. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "formats/input.h"
#include "formats/named_file.h"
#include "formats/sheet.h"
#include "formats/tiff.h"
#include "sparks/sites.h"

#define OUTSIDE                                                                                    \
    "outside the box, whose sites span %g x %g nm; enlarge the box, or give the plane an offset"

typedef struct {
    int places[2];
    double unit_nm[2];
} position_columns;

/* For a name such as x, x_nm, "X (µm)" or "x [nm]"; 0 for any other. */
static double unit_of(const char *name, int axis)
{
    static const struct {
        const char *name;
        double nm;
    } units[] = {{"nm", 1},        {"um", 1000},      {"µm", 1000}, {"μm", 1000},
                 {"micron", 1000}, {"microns", 1000}, {"", 1}};
    if (strncasecmp(name, axis == 0 ? "x" : "y", 1) != 0)
        return 0;
    const char *unit = name + 1 + strspn(name + 1, " _([/");
    const size_t length = strcspn(unit, ")]");
    for (int i = 0; i < COUNT_OF(units); i++)
        if (strlen(units[i].name) == length && strncasecmp(unit, units[i].name, length) == 0)
            return units[i].nm;
    return 0;
}

/* Leaves the first row of positions in hand. Without a header they are two columns, in nm. */
static myo_status find_columns(sheet *table, position_columns *out, myo_error *error)
{
    for (int names = 0;;) {
        TRY(sheet_next_row(table, error));
        *out = (position_columns){{-1, -1}};
        for (int axis = 0; axis < 2; axis++)
            for (int place = 0; place < table->entry_count && out->places[axis] < 0; place++)
                if ((out->unit_nm[axis] = unit_of(table->entries[place], axis)) > 0)
                    out->places[axis] = place;
        if (out->places[0] >= 0 && out->places[1] >= 0)
            return sheet_next_row(table, error);
        const bool has_numbers = isfinite(sheet_number(table, 0));
        if (!has_numbers && table->entry_count > 0) {
            names = table->entry_count;
            continue;
        }
        *out = (position_columns){{0, 1}, {1, 1}};
        if (names < 2 && (table->entry_count == 0 || table->entry_count == 2))
            return MYO_OK;
        return SHEET_FAIL(table, error, "%s",
                          "needs columns called x and y above it, in nm or as in x_um; or two bare "
                          "columns in nm");
    }
}

static myo_status take_positions(sheet *table, const double offset_nm[2], site_map *map,
                                 myo_error *error)
{
    position_columns columns;
    TRY(find_columns(table, &columns, error));
    if (table->entry_count == 0)
        return SHEET_FAIL(table, error, "%s", "ends without a position");
    while (table->entry_count > 0) {
        double nm[2];
        int64_t at[2];
        for (int axis = 0; axis < 2; axis++) {
            nm[axis] =
                sheet_number(table, columns.places[axis]) * columns.unit_nm[axis] + offset_nm[axis];
            if (!isfinite(nm[axis]))
                return SHEET_FAIL(table, error, "%s is \"%.40s\"; it must be a number",
                                  axis == 0 ? "x" : "y", sheet_entry(table, columns.places[axis]));
            at[axis] = (int64_t)floor(fmin(fmax(nm[axis] / map->pitch_nm + 1e-9, -1), 1e9));
        }
        if (!sites_contain(map, at[0], at[1]))
            return SHEET_FAIL(table, error, "puts a RyR at (%g, %g) nm, " OUTSIDE, nm[0], nm[1],
                              (double)map->size[0] * map->pitch_nm,
                              (double)map->size[1] * map->pitch_nm);
        map->has_ryr[at[1] * map->size[0] + at[0]] = true;
        TRY(sheet_next_row(table, error));
    }
    return MYO_OK;
}

/* Along one axis, in sites: from where to where a pixel lies. */
typedef struct {
    double low, high;
} extent;

static void cover(const site_map *map, extent x, extent y, double *covered)
{
    for (int64_t j = (int64_t)fmax(y.low, 0); j < map->size[1] && (double)j < y.high; j++)
        for (int64_t i = (int64_t)fmax(x.low, 0); i < map->size[0] && (double)i < x.high; i++)
            covered[j * map->size[0] + i] +=
                (fmin(x.high, (double)i + 1) - fmax(x.low, (double)i)) *
                (fmin(y.high, (double)j + 1) - fmax(y.low, (double)j));
}

/* A site has a RyR if at least half of it is covered. A file's pixel size has only seven digits. */
static myo_status take_pixels(doc_node *key, const tiff_mask *mask, const double offset_nm[2],
                              site_map *map, double *covered, myo_error *error)
{
    for (int64_t pixel = 0; pixel < mask->size[0] * mask->size[1]; pixel++) {
        if (!mask->is_set[pixel])
            continue;
        const int64_t at[2] = {pixel % mask->size[0], pixel / mask->size[0]};
        extent spans[2];
        for (int axis = 0; axis < 2; axis++) {
            const double low_nm = offset_nm[axis] + (double)at[axis] * mask->pixel_nm[axis];
            spans[axis] =
                (extent){low_nm / map->pitch_nm, (low_nm + mask->pixel_nm[axis]) / map->pitch_nm};
            if (spans[axis].low < -0.5 || spans[axis].high > (double)map->size[axis] + 0.5)
                return DOC_FAIL(
                    key, error,
                    "is an image of %g x %g nm, and its pixel (%lld, %lld) is set but " OUTSIDE,
                    (double)mask->size[0] * mask->pixel_nm[0],
                    (double)mask->size[1] * mask->pixel_nm[1], (long long)at[0], (long long)at[1],
                    (double)map->size[0] * map->pitch_nm, (double)map->size[1] * map->pitch_nm);
        }
        cover(map, spans[0], spans[1], covered);
    }
    int64_t count = 0;
    for (int64_t site = 0; site < map->size[0] * map->size[1]; site++)
        count += map->has_ryr[site] = covered[site] > 0.5 - 1e-3;
    if (count == 0)
        return DOC_FAIL(
            key, error,
            "covers half of no site of %g nm; its RyRs must be the pixels that are not 0",
            map->pitch_nm);
    if (2 * count > map->size[0] * map->size[1])
        doc_warn(key, "puts RyRs on most sites; they are the pixels that are not 0, so the image "
                      "may need a threshold, or inverting");
    return MYO_OK;
}

static myo_status read_mask(doc_node *key, const char *path, double pixel_nm,
                            const double offset_nm[2], site_map *map, myo_error *error)
{
    tiff_mask mask = {{0}};
    double *covered = calloc((size_t)(map->size[0] * map->size[1]) + 1, sizeof *covered);
    myo_status status = covered ? tiff_read_mask(path, &mask, error) : FAIL_NO_MEMORY(error);
    if (pixel_nm > 0)
        mask.pixel_nm[0] = mask.pixel_nm[1] = pixel_nm;
    if (status == MYO_OK && !(mask.pixel_nm[0] > 0 && mask.pixel_nm[1] > 0))
        status = DOC_FAIL(
            key, error, "is an image with no pixel size; give one beside it, such as pixel: 10 nm");
    if (status == MYO_OK && mask.has_more_pages)
        doc_warn(key, "has several pages, of which the first is used");
    if (status == MYO_OK)
        status = take_pixels(key, &mask, offset_nm, map, covered, error);
    free(mask.is_set);
    free(covered);
    return status;
}

static bool is_tiff(const char *path)
{
    input in;
    const bool begins_so = input_open_verbatim(&in, path, NULL) == MYO_OK &&
                           (input_take(&in, "II*") || input_take(&in, "II+"));
    input_close(&in);
    return begins_so || input_stem_length(path, ".tif") >= 0 ||
           input_stem_length(path, ".tiff") >= 0;
}

myo_status sites_read_file(doc_node *key, double pixel_nm, const double offset_nm[2], site_map *map,
                           myo_error *error)
{
    file_path path;
    TRY(named_file_find(key, &path, error));
    if (is_tiff(path.text))
        return read_mask(key, path.text, pixel_nm, offset_nm, map, error);
    if (pixel_nm > 0)
        return DOC_FAIL(doc_find(doc_parent(key), "pixel"), error,
                        "is for a TIFF image; a table gives its positions in nm or µm");
    sheet table;
    myo_status status = sheet_open(&table, path.text, true, error);
    if (status == MYO_OK)
        status = take_positions(&table, offset_nm, map, error);
    sheet_close(&table);
    return status;
}
