/* The tissue of a label image, and what its arrays and its companions say about each voxel. */

#include "anatomy/budget.h"
#include "anatomy/pieces.h"
#include "anatomy/sources.h"
#include "anatomy/walk.h"

#define INDICES(at) (long long)(at)[0], (long long)(at)[1], (long long)(at)[2]

static const char *const label_names[] = {"labels", "label", "tags", "tag", "mask", "tissue", NULL};
static const char *const mask_names[] = {"tissue", NULL};
static const char *const fibre_names[] = {"fibres", "fibers", "fibre", "fiber", NULL};
static const char *const sheet_names[] = {"sheets", "sheet", NULL};
static const char *const depth_names[] = {"depth", NULL};

typedef struct {
    const anatomy_keys *keys;
    placed_image labelled, companion;
    const float *labels, *mask; /* the same, unless a .vti has both labels and `tissue` */
    body voxels;                /* in the image's own order */
    anatomy found;
} image_source;

/* The study may repeat a file's spacing, and may replace one that has no unit. Sides of 1 are what
 * libraries write when they are told nothing. */
static myo_status compare_spacing(doc_node *key, const double *spacing_mm,
                                  const placed_image *labelled, myo_error *error)
{
    const bool has_unit = labelled->mm_per_unit > 0;
    const triple own =
        triple_times(has_unit ? labelled->mm_per_unit : 1, placed_image_sides(labelled));
    bool differs = false, is_stated = has_unit;
    for (int i = 0; i < 3 && labelled->file.has_spacing; i++)
        if (labelled->file.size[i] > 1) {
            differs |= fabs(own.at[i] / spacing_mm[i] - 1) > 1e-4;
            is_stated |= fabs(own.at[i] - 1) > 1e-4;
        }
    if (differs && has_unit)
        return DOC_FAIL(key, error,
                        "is for images that have none, and %.200s has voxels of %g x %g x %g mm; "
                        "to resample it, set tissue.spacing",
                        doc_text(labelled->key), own.at[0], own.at[1], own.at[2]);
    if (differs && is_stated)
        doc_warn(key,
                 "changes the size of %.200s, whose voxels are %g x %g x %g; to resample it "
                 "instead, set tissue.spacing",
                 doc_text(labelled->key), own.at[0], own.at[1], own.at[2]);
    return MYO_OK;
}

static myo_status place_labels(const anatomy_keys *keys, placed_image *labelled, myo_error *error)
{
    if (!keys->spacing && !labelled->file.has_spacing)
        return DOC_FAIL(keys->file, error,
                        "names %.200s, which has no spacing; give the size of its voxels, as in "
                        "anatomy: {file: ..., spacing: 0.25 mm}",
                        doc_text(keys->file));
    if (!keys->spacing) {
        TRY(placed_image_need_unit(labelled, keys->unit,
                                   "give it, as in anatomy: {file: ..., unit: mm}", error));
        placed_image_place(labelled, NULL, labelled->file.space);
        return MYO_OK;
    }
    if (keys->unit)
        return DOC_FAIL(keys->unit, error, "has no effect beside spacing");
    const bool is_list = doc_type_of(keys->spacing) == DOC_LIST;
    const key_spec spec = {.type = is_list ? KEY_NUMBERS : KEY_NUMBER,
                           .unit = "mm",
                           .range = KEY_BETWEEN,
                           .low = 1e-4,
                           .high = 1000,
                           .length = 3};
    double spacing_mm[3];
    TRY(key_read_value(keys->spacing, &spec, spacing_mm, error));
    if (!is_list)
        spacing_mm[1] = spacing_mm[2] = spacing_mm[0];
    TRY(compare_spacing(keys->spacing, spacing_mm, labelled, error));
    placed_image_place(labelled, spacing_mm, labelled->file.space);
    return MYO_OK;
}

/* A scale factor in the header can leave a label a little off. NaN if it is none. */
static double whole_label(float value)
{
    const double label = rintf(value);
    return fabs(value - label) <= 0.01 && fabs(label) <= 16e6 ? label : NAN;
}

static void tissue_row(void *context, int64_t y, int64_t z, bool *is_tissue)
{
    const image_source *source = context;
    const float *row =
        source->mask + placed_image_offset(&source->labelled, (grid_node){{0, y, z}});
    for (int64_t x = 0; x < source->labelled.file.size[0]; x++)
        is_tissue[x] = source->keys->labels
                           ? anatomy_keys_find_label(source->keys, whole_label(row[x])) >= 0
                           : !isnan(row[x]) && whole_label(row[x]) != 0;
}

/* Among several arrays with unusual names, the active one is what a viewer shows. */
static myo_status choose_labels(const anatomy_keys *keys, const placed_image *labelled,
                                const volume_array **out, myo_error *error)
{
    const volume_array *arrays = labelled->file.arrays, *active = NULL;
    int scalars = 0;
    for (int i = 0; i < labelled->file.array_count; i++) {
        scalars += arrays[i].components == 1;
        if (arrays[i].components == 1 && arrays[i].is_active)
            active = &arrays[i];
    }
    if (keys->array || scalars < 2 || !active || placed_image_usual_array(labelled, label_names, 1))
        return placed_image_array(labelled, keys->array, label_names, 1, out, error);
    doc_warn(keys->file,
             "has several arrays, and the active one, %.40s, is taken as the labels; "
             "the key array chooses another",
             active->name);
    *out = active;
    return MYO_OK;
}

static myo_status read_labels(image_source *source, myo_error *error)
{
    const anatomy_keys *keys = source->keys;
    const volume_array *array;
    TRY(choose_labels(keys, &source->labelled, &array, error));
    const volume_array *mask = placed_image_usual_array(&source->labelled, mask_names, 1);
    source->labels = array->values;
    source->mask = mask && !keys->labels && !keys->array ? mask->values : array->values;
    const int64_t *size = source->labelled.file.size;
    TRY(body_build((grid){{size[0], size[1], size[2]}, 1}, tissue_row, source, &source->voxels,
                   error));
    if (source->voxels.count == 0 && !keys->labels)
        return DOC_FAIL(keys->file, error, "names %.200s, which is empty: every voxel is 0 or NaN",
                        doc_text(keys->file));
    TRY(anatomy_budget_nodes(keys->file, triple_length(source->labelled.steps[0]),
                             (double)source->voxels.count, NULL, error));
    TRY(anatomy_allocate(&source->found, source->voxels.count, false, false, false, error));
    bool is_seen[MAX_LISTED_LABELS] = {false};
    FOR_EACH_NODE (walk, &source->voxels) {
        const float value = source->labels[placed_image_offset(&source->labelled, walk.place)];
        const double label = whole_label(value);
        if (keys->labels)
            is_seen[anatomy_keys_find_label(keys, label)] = true;
        else if (source->mask == source->labels ? !(label > 0) : isnan(label))
            return DOC_FAIL(
                keys->file, error, "names %.200s, whose %s is %g; %s, as in labels: [1, 2]",
                doc_text(keys->file), placed_image_name(&source->labelled, walk.place).text, value,
                isnan(label) ? "labels are whole numbers up to 16 million. Round or "
                               "threshold the image, or list those that are tissue"
                             : "that may mean the outside, so list the labels that "
                               "are tissue");
        source->found.labels[walk.node] = (int32_t)label;
    }
    return anatomy_keys_check_labels(keys, is_seen, error);
}

/* A companion has the same voxels, though its axes may be flipped or in another order. */
static myo_status place_companion(const placed_image *labelled, placed_image *other,
                                  myo_error *error)
{
    const int64_t *size = labelled->file.size;
    if (placed_image_is_twin(&labelled->file, &other->file)) {
        const placed_image read = *other;
        *other = *labelled;
        other->key = read.key, other->file = read.file;
        return MYO_OK;
    }
    if (other->mm_per_unit == 0)
        other->mm_per_unit = labelled->mm_per_unit;
    placed_image_place(other, NULL, labelled->file.space);
    const int64_t *own = other->file.size;
    bool fits = size[0] * size[1] * size[2] == own[0] * own[1] * own[2];
    for (int corner = 0; corner < 8; corner++) {
        triple index;
        for (int i = 0; i < 3; i++)
            index.at[i] = (corner >> i & 1) * (double)(size[i] - 1);
        index = placed_image_index(other, placed_image_point(labelled, index));
        for (int i = 0; i < 3; i++)
            fits &= fmin(fabs(index.at[i]), fabs(index.at[i] - (double)(own[i] - 1))) < 0.1;
    }
    if (fits)
        return MYO_OK;
    return DOC_FAIL(other->key, error,
                    "names %.150s, which does not fit the anatomy's grid: it has %lld x %lld x "
                    "%lld voxels of %g mm from (%g, %g, %g) mm, and the anatomy %lld x %lld x %lld "
                    "of %g mm from (%g, %g, %g) mm",
                    doc_text(other->key), INDICES(own), triple_length(other->steps[0]),
                    other->origin.at[0], other->origin.at[1], other->origin.at[2], INDICES(size),
                    triple_length(labelled->steps[0]), labelled->origin.at[0],
                    labelled->origin.at[1], labelled->origin.at[2]);
}

static triple in_world_axes(const placed_image *holder, int axes, const float *components)
{
    triple direction = {{0}};
    for (int i = 0; i < 3; i++)
        direction =
            triple_plus(direction, components[i],
                        axes == AXES_INDEX ? triple_unit(holder->steps[i])
                                           : triple_times(holder->signs.at[i], triple_axis(i)));
    return direction;
}

static myo_status copy_layer(const image_source *source, const layer_keys *layer,
                             const placed_image *holder, const volume_array *array,
                             const char *noun, float *out, myo_error *error)
{
    const doc_node *blamed = layer->key ? layer->key : holder->key;
    FOR_EACH_NODE (walk, &source->voxels) {
        const triple point = placed_image_point(&source->labelled, TRIPLE_OF(walk.place.at));
        const grid_node voxel = placed_image_nearest(holder, placed_image_index(holder, point));
        const int64_t offset = placed_image_offset(holder, voxel);
        if (offset < 0)
            return DOC_FAIL(blamed, error, "does not fit the anatomy's grid");
        const float *value = array->values + offset * array->components;
        if (array->components == 1) {
            if (!(*value >= -1e-3 && *value <= 1 + 1e-3))
                return DOC_FAIL(blamed, error,
                                "has the depth %g at %s of %.200s; in tissue it must be "
                                "from 0 to 1, or else use depth: computed",
                                *value, placed_image_name(holder, voxel).text,
                                doc_text(holder->key));
            out[walk.node] = fminf(1, fmaxf(0, *value));
            continue;
        }
        const triple direction = in_world_axes(holder, layer->axes, value);
        const double length = triple_length(direction);
        if (!(length > 0 && isfinite(length)))
            return DOC_FAIL(blamed, error, "has a %s %s at %s of %.200s, which is tissue", noun,
                            length == 0 ? "of no length" : "that is NaN or infinite",
                            placed_image_name(holder, voxel).text, doc_text(holder->key));
        triple_store_floats(triple_unit(direction), out + 3 * walk.node);
    }
    return MYO_OK;
}

/* Leaves *out NULL if the study names no array and the image has none by a usual name. */
static myo_status read_layer(image_source *source, const layer_keys *layer,
                             const char *const *names, const char *noun, float **out,
                             myo_error *error)
{
    if (!layer->is_read)
        return MYO_OK;
    const int components = names == depth_names ? 1 : 3;
    const placed_image *holder = layer->file ? &source->companion : &source->labelled;
    if (layer->file) {
        volume_free(&source->companion.file);
        TRY(placed_image_read(layer->file, &source->companion, error));
        TRY(place_companion(&source->labelled, &source->companion, error));
    }
    const volume_array *array = placed_image_usual_array(holder, names, components);
    if (layer->key)
        TRY(placed_image_array(holder, layer->array, names, components, &array, error));
    if (!array)
        return MYO_OK;
    *out = anatomy_array(&source->found, source->voxels.count, sizeof(float) * (size_t)components);
    return *out ? copy_layer(source, layer, holder, array, noun, *out, error)
                : FAIL_NO_MEMORY(error);
}

/* Made-up fibres must not silently stand in for a file's own. */
static void warn_of_unread_fibres(const placed_image *labelled)
{
    const volume *file = &labelled->file;
    for (int i = 0; i < file->array_count; i++)
        if (file->arrays[i].components == 3) {
            doc_warn(labelled->key,
                     "has no array named fibres; if its vectors are those, add "
                     "fibres: {array: %.40s}",
                     file->arrays[i].name);
            return;
        }
    if (file->has_other_set)
        doc_warn(labelled->key, "has no fibres beside its labels. " BOTH_SETS_ADVICE);
}

static myo_status read_layers(image_source *source, myo_error *error)
{
    const anatomy_keys *keys = source->keys;
    float *fibres = NULL, *sheets = NULL;
    myo_status status = read_layer(source, &keys->fibres, fibre_names, "fibre", &fibres, error);
    /* A file's own sheets go only with its own fibres. */
    if (status == MYO_OK && (keys->sheets.key || (fibres && !keys->fibres.file)))
        status = read_layer(source, &keys->sheets, sheet_names, "sheet", &sheets, error);
    source->found.fibres = (float(*)[3])fibres;
    source->found.sheets = (float(*)[3])sheets;
    TRY(status);
    if (keys->fibres.is_read && !fibres)
        warn_of_unread_fibres(&source->labelled);
    return read_layer(source, &keys->depth, depth_names, "depth", &source->found.depth, error);
}

static myo_status read_image(image_source *source, double spacing_mm, body *nodes, anatomy *out,
                             myo_error *error)
{
    TRY(placed_image_read(source->keys->file, &source->labelled, error));
    TRY(place_labels(source->keys, &source->labelled, error));
    TRY(read_labels(source, error));
    TRY(read_layers(source, error));
    TRY(pieces_count(&source->voxels, &out->pieces, error));
    const placed_image *labelled = &source->labelled;
    out->space = labelled->file.space;
    out->header = labelled->file;
    out->header.arrays = NULL, out->header.array_count = 0;
    triple_store(labelled->origin, out->voxels.origin);
    for (int i = 0; i < 3; i++) {
        out->voxels.size[i] = labelled->file.size[i];
        triple_store(labelled->steps[i], out->voxels.steps[i]);
    }
    return anatomy_resample(&source->labelled, &source->voxels, &source->found, spacing_mm, nodes,
                            out, error);
}

myo_status anatomy_from_image(const anatomy_keys *keys, double spacing_mm, body *nodes,
                              anatomy *out, myo_error *error)
{
    image_source source = {keys};
    const myo_status status = read_image(&source, spacing_mm, nodes, out, error);
    volume_free(&source.labelled.file);
    volume_free(&source.companion.file);
    body_free(&source.voxels);
    anatomy_free(&source.found);
    return status;
}
