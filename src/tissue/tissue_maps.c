#include "tissue/tissue_maps.h"

#include <math.h>

#include "base/file.h"
#include "tissue/sights.h"

enum { ACTIVATION_ARRAYS = 6, MOST_MAKEUP_ARRAYS = 9 };

static void label_at(const void *context, int64_t node, float *entry)
{
    const int32_t *labels = ((const geometry *)context)->anatomy.labels;
    *entry = labels ? (float)labels[node] : 1;
}

static void one_at(const void *context, int64_t node, float *entry)
{
    (void)context;
    (void)node;
    *entry = 1;
}

static void byte_at(const void *context, int64_t node, float *entry)
{
    *entry = context ? (float)((const uint8_t *)context)[node] : 0;
}

static void diagonal_at(const void *context, int64_t node, float *entry)
{
    const diffusion_tensor D = geometry_tensor_at(context, node);
    for (int i = 0; i < 3; i++)
        entry[i] = (float)D.diagonal[i];
}

static void cross_at(const void *context, int64_t node, float *entry)
{
    const diffusion_tensor D = geometry_tensor_at(context, node);
    for (int i = 0; i < 3; i++)
        entry[i] = (float)D.cross[i];
}

/* The labels come first, as an anatomy is read from a file's first array. */
static int list_makeup(const geometry *tissue, frame_array *out)
{
    const anatomy *parts = &tissue->anatomy;
    if (parts->pieces == 0 && tissue->region_count == 0)
        return 0;
    const frame_array all[MOST_MAKEUP_ARRAYS] = {
        {"labels", .compute = label_at, .context = tissue},
        {"tissue", .compute = one_at},
        {"matter", .compute = byte_at, .context = tissue->matter},
        {"cell_region", .compute = byte_at, .context = tissue->cell_of},
        {"fibres", (const float *)parts->fibres, .is_vector = true},
        {"sheets", (const float *)parts->sheets, .is_vector = true},
        {"depth", parts->depth},
        {"D_xx_yy_zz_mm2_per_ms", .compute = diagonal_at, .context = tissue, .is_vector = true},
        {"D_xy_xz_yz_mm2_per_ms", .compute = cross_at, .context = tissue, .is_vector = true}};
    int count = 0;
    for (int i = 0; i < MOST_MAKEUP_ARRAYS; i++) {
        out[count] = all[i];
        out[count].is_whole = true;
        count += all[i].floats || all[i].compute;
    }
    return count;
}

double tissue_maps_bytes(const geometry *tissue)
{
    frame_array arrays[MOST_MAKEUP_ARRAYS];
    int values = ACTIVATION_ARRAYS;
    for (int i = list_makeup(tissue, arrays) - 1; i >= 0; i--)
        values += arrays[i].is_vector ? 3 : 1;
    const frame_grid points = sights_frame_grid(tissue);
    return frame_bytes(&points, values);
}

static myo_status write_arrays(const geometry *tissue, const char *folder, const char *name,
                               const frame_array *arrays, int count, myo_error *error)
{
    file_path path;
    TRY(file_path_printf(&path, error, "%s/fields", folder));
    TRY(file_make_folder(path.text, error));
    TRY(file_path_printf(&path, error, "%s/fields/%s.vti", folder, name));
    const frame_grid points = sights_frame_grid(tissue);
    return frame_write(path.text, &points, arrays, count, error);
}

myo_status tissue_maps_write_makeup(const geometry *tissue, const char *folder, myo_error *error)
{
    frame_array arrays[MOST_MAKEUP_ARRAYS];
    const int count = list_makeup(tissue, arrays);
    return count > 0 ? write_arrays(tissue, folder, "tissue", arrays, count, error) : MYO_OK;
}

static void repolarisation_at(const void *context, int64_t node, float *entry)
{
    *entry = (float)activation_map_repolarisation_ms(context, node);
}

static void cycle_length_at(const void *context, int64_t node, float *entry)
{
    const activation_map *map = context;
    const double cycles = map->activations[node] - 1;
    *entry = cycles > 0 ? (float)((map->latest_ms[node] - map->activation_ms[node]) / cycles) : NAN;
}

myo_status tissue_maps_write_activation(const geometry *tissue, const activation_map *map,
                                        const char *folder, myo_error *error)
{
    const frame_array arrays[ACTIVATION_ARRAYS] = {
        {"activation_ms", .doubles = map->activation_ms},
        {"APD_ms", .floats = map->APD_ms},
        {"repolarisation_ms", .compute = repolarisation_at, .context = map},
        {"latest_activation_ms", .doubles = map->latest_ms},
        {"activations", .floats = map->activations},
        {"mean_cycle_length_ms", .compute = cycle_length_at, .context = map}};
    return write_arrays(tissue, folder, "activation", arrays, ACTIVATION_ARRAYS, error);
}
