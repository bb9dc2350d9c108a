/* RyRs from the microscope: a table of positions, or a mask. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/bounds.h"
#include "formats/input.h"
#include "formats/named_file.h"
#include "formats/sheet.h"
#include "formats/tiff.h"
#include "sparks/sites.h"

#define OUTSIDE                                                                                    \
    "outside the box, whose sites span %g x %g nm; enlarge the box, or give the plane an offset"

typedef struct {
    int places[2], count;
    double unit_nm[2];
    bool names_unit;
} position_columns;

/* For a name such as x, x_nm, "X (µm)", "Position X" or "x [nm]"; 0 for any other. */
static double unit_of(const char *name, int axis, bool *names_unit)
{
    static const struct {
        const char *name;
        double nm;
    } units[] = {{"nm", 1},        {"um", 1000},      {"µm", 1000}, {"μm", 1000},
                 {"micron", 1000}, {"microns", 1000}, {"", 1}};
    if (strncasecmp(name, "position", 8) == 0)
        name += 8 + strspn(name + 8, " _");
    if (strncasecmp(name, axis == 0 ? "x" : "y", 1) != 0)
        return 0;
    const char *unit = name + 1 + strspn(name + 1, " _-([/");
    const size_t length = strcspn(unit, ")]");
    for (int i = 0; i < COUNT_OF(units); i++)
        if (strlen(units[i].name) == length && strncasecmp(unit, units[i].name, length) == 0) {
            *names_unit = length > 0;
            return units[i].nm;
        }
    return 0;
}

/* Of several columns for an axis the first counts, unless a later one is the first with a unit. */
static bool read_header(const sheet *table, position_columns *out)
{
    bool names_unit[2] = {false, false};
    *out = (position_columns){{-1, -1}, table->entry_count};
    for (int axis = 0; axis < 2; axis++)
        for (int place = 0; place < table->entry_count && !names_unit[axis]; place++) {
            const double nm = unit_of(table->entries[place], axis, &names_unit[axis]);
            if (nm > 0 && (out->places[axis] < 0 || names_unit[axis])) {
                out->places[axis] = place;
                out->unit_nm[axis] = nm;
            }
        }
    /* As in "x, y (µm)". */
    for (int axis = 0; axis < 2; axis++)
        if (!names_unit[axis] && names_unit[1 - axis])
            out->unit_nm[axis] = out->unit_nm[1 - axis];
    out->names_unit = names_unit[0] || names_unit[1];
    return out->places[0] >= 0 && out->places[1] >= 0;
}

/* Leaves the first row of positions in hand. Without a header they are two columns, in nm. */
static myo_status find_columns(sheet *table, position_columns *out, myo_error *error)
{
    for (int names = 0;; names = table->entry_count) {
        TRY(sheet_next_row(table, error));
        if (read_header(table, out))
            return sheet_next_row(table, error);
        int numbers = 0;
        for (int place = 0; place < table->entry_count; place++)
            numbers += isfinite(sheet_number(table, place));
        if (numbers < 2 && table->entry_count > 0)
            continue;
        *out = (position_columns){{0, 1}, 2, {1, 1}};
        if (names < 2 && table->entry_count == 2)
            return MYO_OK;
        return SHEET_FAIL(table, error,
                          "%s; it needs columns called x and y, in nm or as in x_um, or just two "
                          "columns in nm, with commas, semicolons or tabs between",
                          numbers > 0 ? "has numbers with no known header"
                                      : "ends without a position");
    }
}

static myo_status read_position(const sheet *table, const position_columns *columns, double nm[2],
                                myo_error *error)
{
    for (int axis = 0; axis < 2; axis++) {
        const char *entry = sheet_entry(table, columns->places[axis]);
        nm[axis] = sheet_number(table, columns->places[axis]) * columns->unit_nm[axis];
        if (!isfinite(nm[axis]))
            return SHEET_FAIL(
                table, error, "%c is \"%.40s\"; it must be a number%s", "xy"[axis], entry,
                strchr(entry, ',') ? ", with a decimal point and no mark for thousands" : "");
    }
    /* Decimal commas between commas would otherwise shift the columns unnoticed. */
    for (int place = columns->count; table->separator == ',' && place < table->entry_count; place++)
        if (isfinite(sheet_number(table, place)))
            return SHEET_FAIL(
                table, error,
                "has %d entries for %d columns; name every column, and write decimals with a point",
                table->entry_count, columns->count);
    return MYO_OK;
}

/* Such as a spreadsheet or ImageJ puts below a table. */
static bool is_summary(const sheet *table)
{
    static const char *const labels[] = {"total",  "sum", "mean", "average",
                                         "median", "sd",  "min",  "max"};
    for (int place = 0; place < lesser(table->entry_count, 2); place++)
        for (int i = 0; i < COUNT_OF(labels); i++)
            if (strcasecmp(table->entries[place], labels[i]) == 0)
                return true;
    return false;
}

static myo_status take_positions(doc_node *key, sheet *table, const double offset_nm[2],
                                 site_map *map, myo_error *error)
{
    position_columns columns;
    TRY(find_columns(table, &columns, error));
    int positions = 0, sites = 0;
    while (table->entry_count > 0) {
        if (is_summary(table)) {
            doc_warn(key, "has a row of totals or statistics on line %d, which is left out",
                     table->line);
            TRY(sheet_next_row(table, error));
            continue;
        }
        double nm[2];
        int64_t at[2];
        TRY(read_position(table, &columns, nm, error));
        for (int axis = 0; axis < 2; axis++) {
            nm[axis] += offset_nm[axis];
            at[axis] = (int64_t)floor(fmin(fmax(nm[axis] / map->pitch_nm + 1e-9, -1), 1e9));
        }
        if (!sites_contain(map, at[0], at[1]))
            return SHEET_FAIL(table, error, "puts a RyR at (%g, %g) nm, " OUTSIDE, nm[0], nm[1],
                              (double)map->size[0] * map->pitch_nm,
                              (double)map->size[1] * map->pitch_nm);
        positions++;
        sites += !sites_have_ryr(map, at[0], at[1]);
        map->has_ryr[at[1] * map->size[0] + at[0]] = true;
        TRY(sheet_next_row(table, error));
    }
    if (positions == 0)
        return SHEET_FAIL(table, error, "%s", "ends without a position");
    if (!columns.names_unit && positions >= 2 * sites)
        doc_warn(key,
                 "has %d positions on only %d of the sites; they are read as nm, so if they are in "
                 "µm, call the columns x_um and y_um",
                 positions, sites);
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
    int64_t set = 0;
    for (int64_t pixel = 0; pixel < mask->size[0] * mask->size[1]; pixel++) {
        if (!mask->is_set[pixel])
            continue;
        set++;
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
    if (2 * set > mask->size[0] * mask->size[1])
        doc_warn(key, "is mostly RyRs; they are the pixels that are not 0, so the image "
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

static bool begins_with(const char *path, const char *signature, size_t length)
{
    input in;
    const uint8_t *bytes;
    const bool does = input_open_verbatim(&in, path, NULL) == MYO_OK &&
                      input_peek(&in, length, &bytes) >= length &&
                      memcmp(bytes, signature, length) == 0;
    input_close(&in);
    return does;
}

static bool is_tiff(const char *path)
{
    static const char signatures[][5] = {"II*\0", "II+\0", "MM\0*", "MM\0+"};
    for (int i = 0; i < COUNT_OF(signatures); i++)
        if (begins_with(path, signatures[i], 4))
            return true;
    return input_stem_length(path, ".tif") >= 0 || input_stem_length(path, ".tiff") >= 0;
}

myo_status sites_read_file(doc_node *key, double pixel_nm, const double offset_nm[2], site_map *map,
                           myo_error *error)
{
    file_path path;
    TRY(named_file_find(key, &path, error));
    if (is_tiff(path.text))
        return read_mask(key, path.text, pixel_nm, offset_nm, map, error);
    if (begins_with(path.text, "\x89PNG", 4) || begins_with(path.text, "\xff\xd8\xff", 3))
        return DOC_FAIL(key, error, "is a PNG or JPEG image; save the mask as TIFF");
    if (pixel_nm > 0)
        return DOC_FAIL(doc_find(doc_parent(key), "pixel"), error,
                        "is for a TIFF image; a table gives its positions in nm or µm");
    sheet table;
    myo_status status = sheet_open(&table, path.text, true, error);
    if (status == MYO_OK)
        status = take_positions(key, &table, offset_nm, map, error);
    sheet_close(&table);
    return status;
}
