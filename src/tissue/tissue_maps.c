#include "tissue/tissue_maps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "grid/triple.h"
#include "tissue/sights.h"

enum { ACTIVATION_ARRAYS = 6, MOST_MAKEUP_ARRAYS = 8 };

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

/* The whole tensor would triple the file, and follows from the study and the fibres. */
static void diffusivity_at(const void *context, int64_t node, float *entry)
{
    const diffusion_tensor D = geometry_tensor_at(context, node);
    *entry = (float)((D.diagonal[0] + D.diagonal[1] + D.diagonal[2]) / 3);
}

static void fibre_at(const void *context, int64_t node, float *entry)
{
    double fibre[3];
    geometry_fibre_at(context, node, fibre);
    triple_store_floats(triple_unit(TRIPLE_OF(fibre)), entry);
}

/* The labels come first, as an anatomy is read from a file's first array. */
static int list_makeup(const geometry *tissue, frame_array *out)
{
    const anatomy *parts = &tissue->anatomy;
    if (!tissue->has_anatomy && tissue->region_count == 0 && tissue->field_count == 0)
        return 0;
    const bool has_fibres = parts->fibres || triple_length(TRIPLE_OF(tissue->fibres)) > 0;
    const frame_array all[MOST_MAKEUP_ARRAYS] = {
        {"labels", .compute = label_at, .context = tissue},
        {"tissue", .compute = one_at},
        {"matter", .compute = byte_at, .context = tissue->matter},
        {"cell_region", .compute = byte_at, .context = tissue->cell_of},
        {"fibres", .compute = has_fibres ? fibre_at : NULL, .context = tissue, .is_vector = true},
        {"sheets", (const float *)parts->sheets, .is_vector = true},
        {"depth", parts->depth},
        {"mean_diffusivity_mm2_per_ms", .compute = diffusivity_at, .context = tissue}};
    int count = 0;
    for (int i = 0; i < MOST_MAKEUP_ARRAYS; i++) {
        out[count] = all[i];
        out[count].is_whole = true;
        count += all[i].floats || all[i].compute;
    }
    return count;
}

/* The fields that have one name are one array. */
typedef struct {
    const geometry *tissue;
    int first;
    char name[sizeof(((node_field *)NULL)->name) + sizeof(((node_field *)NULL)->unit) + 4];
} field_family;

static bool are_namesakes(const node_field *a, const node_field *b)
{
    return strcmp(a->name, b->name) == 0 && strcmp(a->unit, b->unit) == 0;
}

static bool begins_family(const geometry *tissue, int index)
{
    for (int i = 0; i < index; i++)
        if (are_namesakes(tissue->fields[i], tissue->fields[index]))
            return false;
    return true;
}

static void field_at(const void *context, int64_t node, float *entry)
{
    const field_family *family = context;
    const geometry *tissue = family->tissue;
    *entry = NAN;
    for (int i = family->first; i < tissue->field_count; i++) {
        const node_field *member = tissue->fields[i];
        if (node_field_applies(member, tissue, node) &&
            (i == family->first || are_namesakes(member, tissue->fields[family->first])))
            *entry = member->field.values[node];
    }
}

static int list_fields(const geometry *tissue, field_family *families, frame_array *out)
{
    int count = 0;
    for (int i = 0; i < tissue->field_count; i++) {
        if (!begins_family(tissue, i))
            continue;
        const node_field *first = tissue->fields[i];
        field_family *family = &families[count];
        *family = (field_family){tissue, i};
        portable_snprintf(family->name, sizeof family->name, *first->unit ? "%s (%s)" : "%s%s",
                          first->name, first->unit);
        out[count++] = (frame_array){family->name, .compute = field_at, .context = family};
    }
    return count;
}

double tissue_maps_bytes(const geometry *tissue)
{
    frame_array arrays[MOST_MAKEUP_ARRAYS];
    int values = ACTIVATION_ARRAYS;
    for (int i = list_makeup(tissue, arrays) - 1; i >= 0; i--)
        values += arrays[i].is_vector ? 3 : 1;
    for (int i = 0; i < tissue->field_count; i++)
        values += begins_family(tissue, i);
    const frame_grid points = sights_frame_grid(tissue);
    return frame_bytes(&points, values);
}

static myo_status write_arrays(const geometry *tissue, const char *folder, const char *name,
                               const frame_array *arrays, int count, myo_error *error)
{
    file_path path;
    TRY(file_path_printf(&path, error, "%s/fields", folder));
    if (ranks_is_first(tissue->part.ranks))
        TRY(file_make_folder(path.text, error));
    TRY(file_path_printf(&path, error, "%s/fields/%s.vti", folder, name));
    const frame_grid points = sights_frame_grid(tissue);
    return frame_write(path.text, &points, arrays, count, error);
}

myo_status tissue_maps_write_makeup(const geometry *tissue, const char *folder, myo_error *error)
{
    frame_array *arrays = calloc((size_t)tissue->field_count + MOST_MAKEUP_ARRAYS, sizeof *arrays);
    field_family *families = calloc((size_t)tissue->field_count + 1, sizeof *families);
    myo_status status = arrays && families ? MYO_OK : FAIL_NO_MEMORY(error);
    int count = status == MYO_OK ? list_makeup(tissue, arrays) : 0;
    if (count > 0) {
        count += list_fields(tissue, families, arrays + count);
        status = write_arrays(tissue, folder, "tissue", arrays, count, error);
    }
    free(arrays);
    free(families);
    return status;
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
