/* A scalar image, read at the nodes. Each takes the value of the voxel that it lies in, so that
 * what the image holds outside the tissue never leaks in. */
#include <string.h>

#include "anatomy/anatomy.h"
#include "anatomy/placed_image.h"
#include "anatomy/walk.h"

static int64_t voxel_holding(const placed_image *field, const grid *box, triple point)
{
    triple index = placed_image_index(field, point);
    /* A single slice serves a sheet that is parallel to it, at any distance. */
    for (int i = 0; i < 3; i++)
        for (int axis = 0; axis < 3 && field->file.size[i] == 1; axis++)
            if (box->size[axis] == 1 && fabs(triple_unit(field->inverse[i]).at[axis]) > 0.999)
                index.at[i] = 0;
    return placed_image_offset(field, placed_image_nearest(field, index));
}

static myo_status refuse_outside(const placed_image *field, triple point, myo_error *error)
{
    const triple last = triple_minus(TRIPLE_OF(field->file.size), (triple){{1, 1, 1}});
    const triple from = field->origin, to = placed_image_point(field, last);
    return DOC_FAIL(field->key, error,
                    "names %.200s, which does not cover the tissue: its voxels run from (%g, %g, "
                    "%g) to (%g, %g, %g) mm, and there is a node at (%g, %g, %g) mm",
                    doc_text(field->key), from.at[0], from.at[1], from.at[2], to.at[0], to.at[1],
                    to.at[2], point.at[0], point.at[1], point.at[2]);
}

static myo_status place_field(const anatomy *self, doc_node *unit, placed_image *field,
                              myo_error *error)
{
    const volume *file = &field->file;
    if (!unit && placed_image_is_twin(&self->header, file)) {
        const volume read = *file;
        field->file = self->voxels;
        field->mm_per_unit = 1;
        placed_image_place(field, NULL, SPACE_UNNAMED);
        field->file = read;
        return MYO_OK;
    }
    if (!file->has_spacing)
        return DOC_FAIL(field->key, error,
                        "names %.200s, which has no spacing, and whose %lld x %lld x %lld voxels "
                        "are not those of the tissue",
                        doc_text(field->key), (long long)file->size[0], (long long)file->size[1],
                        (long long)file->size[2]);
    TRY(placed_image_need_unit(field, unit, "give it, as in length_unit: mm", error));
    placed_image_place(field, NULL, self->space);
    return MYO_OK;
}

static myo_status sample(const anatomy *self, const body *nodes, team_range some, doc_node *map,
                         placed_image *field, const bool *is_wanted, float *values,
                         myo_error *error)
{
    const volume_array *array;
    TRY(placed_image_array(field, doc_find(map, "array"), NULL, 1, &array, error));
    doc_node *unit = doc_find(map, "length_unit");
    const bool is_node_for_node =
        self->pieces == 0 && !unit &&
        memcmp(field->file.size, nodes->grid.size, sizeof nodes->grid.size) == 0;
    if (!is_node_for_node)
        TRY(place_field(self, unit, field, error));
    FOR_NODES_IN (walk, nodes, some) {
        const triple point =
            triple_plus(TRIPLE_OF(self->corner_mm), 1, triple_of_node(&nodes->grid, walk.place));
        const int64_t voxel = is_node_for_node ? grid_index(&nodes->grid, walk.place)
                                               : voxel_holding(field, &nodes->grid, point);
        const bool is_known = voxel >= 0 && isfinite(array->values[voxel]);
        values[walk.node] = is_known ? array->values[voxel] : 0;
        if (is_known || (is_wanted && !is_wanted[walk.node]))
            continue;
        if (voxel < 0)
            return refuse_outside(field, point, error);
        const int64_t *size = field->file.size;
        const grid_node place = grid_node_at(&(grid){{size[0], size[1], size[2]}}, voxel);
        return DOC_FAIL(field->key, error,
                        "names %.200s, whose %s is NaN or infinite, and holds tissue",
                        doc_text(field->key), placed_image_name(field, place).text);
    }
    return MYO_OK;
}

myo_status anatomy_read_field(const anatomy *self, const body *nodes, team_range some,
                              doc_node *map, const bool *is_wanted, float *values, myo_error *error)
{
    doc_node *file = doc_find(map, "file");
    if (!file)
        return DOC_FAIL(map, error, "lacks the key file: an image of the values");
    placed_image field;
    myo_status status = placed_image_read(file, &field, error);
    if (status == MYO_OK)
        status = sample(self, nodes, some, map, &field, is_wanted, values, error);
    volume_free(&field.file);
    return status;
}
