#include "dyad/map_files.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "formats/volume.h"
#include "lane/binomial.h"

const char *map_file_wanted(const map_file *file)
{
    return !file->counts[CHANNEL_RYR]     ? dyad_channel_names[CHANNEL_LTYPE]
           : !file->counts[CHANNEL_LTYPE] ? dyad_channel_names[CHANNEL_RYR]
                                          : "ltype or ryrs";
}

bool map_file_keep(map_file *file, channel_kind kind, int index, double value)
{
    if (file->times > 0)
        value = round(value * file->times);
    if (!(value >= 0 && value <= BINOMIAL_MAX_TRIALS && value == round(value)))
        return false;
    file->counts[kind][index] = (int16_t)value;
    return true;
}

static myo_status take_array(map_file *file, channel_kind kind, const volume_array *array,
                             myo_error *error)
{
    const int *size = file->grid->size;
    if (array->components != 1)
        return FAIL(error, MYO_BAD_INPUT, "%.300s: has %d values in a voxel; a map needs one",
                    file->path, array->components);
    const float *value = array->values;
    int64_t at[3];
    for (at[2] = 0; at[2] < size[2]; at[2]++)
        for (at[1] = 0; at[1] < size[1]; at[1]++)
            for (at[0] = 0; at[0] < size[0]; at[0]++, value++)
                if (!map_file_keep(file, kind, dyad_index(file->grid, at), *value))
                    return FAIL(error, MYO_BAD_INPUT,
                                "%.300s: voxel (%d, %d, %d) holds %g; %s must come to a whole "
                                "number from 0 to %d",
                                file->path, (int)at[0], (int)at[1], (int)at[2], (double)*value,
                                dyad_channel_names[kind], BINOMIAL_MAX_TRIALS);
    file->found[kind] = true;
    return MYO_OK;
}

static myo_status take_image(map_file *file, const volume *image, myo_error *error)
{
    const int *size = file->grid->size;
    if (image->size[0] != size[0] || image->size[1] != size[1] || image->size[2] != size[2])
        return FAIL(error, MYO_BAD_INPUT,
                    "%.300s: has [%lld, %lld, %lld] voxels and the cell has [%d, %d, %d] dyads; a "
                    "map needs one voxel for each dyad",
                    file->path, (long long)image->size[0], (long long)image->size[1],
                    (long long)image->size[2], size[0], size[1], size[2]);
    const bool wants_one = !file->counts[CHANNEL_LTYPE] || !file->counts[CHANNEL_RYR];
    for (channel_kind kind = 0; kind < CHANNEL_KINDS; kind++)
        for (int a = 0; file->counts[kind] && a < image->array_count; a++)
            if ((wants_one && image->array_count == 1) ||
                strcasecmp(image->arrays[a].name, dyad_channel_names[kind]) == 0)
                TRY(take_array(file, kind, &image->arrays[a], error));
    if (!file->found[CHANNEL_LTYPE] && !file->found[CHANNEL_RYR])
        return FAIL(error, MYO_BAD_INPUT, "%.300s: has no array called %s%s", file->path,
                    map_file_wanted(file),
                    wants_one ? "" : "; say what it holds, as in ryrs: {file: NAME}");
    return MYO_OK;
}

myo_status map_file_read(map_file *file, myo_error *error)
{
    static const char *const table_endings[] = {".csv", ".tsv", ".txt"};
    const char *ending = strrchr(file->path, '.');
    for (int i = 0; ending && i < COUNT_OF(table_endings); i++)
        if (strcasecmp(ending, table_endings[i]) == 0)
            return map_table_read(file, error);
    volume image = {0};
    myo_status status = volume_read(file->path, &image, error);
    if (status == MYO_OK)
        status = take_image(file, &image, error);
    volume_free(&image);
    return status;
}
