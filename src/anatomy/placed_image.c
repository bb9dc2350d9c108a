#include "anatomy/placed_image.h"

#include <string.h>
#include <strings.h>

#include "anatomy/anatomy_keys.h"
#include "base/number.h"
#include "formats/named_file.h"

myo_status placed_image_read(doc_node *key, placed_image *out, myo_error *error)
{
    *out = (placed_image){key};
    file_path path;
    TRY(named_file_find(key, &path, error));
    TRY(volume_read(path.text, &out->file, error));
    out->mm_per_unit = out->file.mm_per_unit;
    return MYO_OK;
}

myo_status placed_image_need_unit(placed_image *self, doc_node *unit, const char *remedy,
                                  myo_error *error)
{
    if (unit) {
        const double own = self->mm_per_unit;
        TRY(anatomy_keys_read_unit(unit, &self->mm_per_unit, error));
        if (own > 0 && fabs(own / self->mm_per_unit - 1) > 1e-9)
            doc_warn(unit, "overrules the unit of %.200s, which is %g mm", doc_text(self->key),
                     own);
    }
    if (self->mm_per_unit == 0 && self->file.is_vti)
        self->mm_per_unit = 1;
    if (self->mm_per_unit > 0)
        return MYO_OK;
    const triple sides = placed_image_sides(self);
    return DOC_FAIL(
        self->key, error,
        "names %.200s, whose length unit is unknown (its voxels are %g x %g x %g%s%s); %s",
        doc_text(self->key), sides.at[0], sides.at[1], sides.at[2], *self->file.odd_unit ? " " : "",
        self->file.odd_unit, remedy);
}

triple placed_image_sides(const placed_image *self)
{
    triple sides;
    for (int i = 0; i < 3; i++)
        sides.at[i] = triple_length(TRIPLE_OF(self->file.steps[i]));
    return sides;
}

voxel_name placed_image_name(const placed_image *self, grid_node voxel)
{
    long long at[3];
    for (int i = 0; i < 3; i++)
        at[i] = voxel.at[i] + self->file.first_index[i];
    voxel_name name;
    (void)portable_snprintf(name.text, sizeof name.text, "voxel (%lld, %lld, %lld)", at[0], at[1],
                            at[2]);
    return name;
}

static triple signs_to_ras(volume_space space)
{
    return (triple){{space == SPACE_RAS ? 1 : -1, space == SPACE_LPS ? -1 : 1, 1}};
}

void placed_image_place(placed_image *self, const double *spacing_mm, volume_space space)
{
    const volume *file = &self->file;
    const bool is_turned = space != SPACE_UNNAMED && file->space != SPACE_UNNAMED;
    if (spacing_mm)
        self->mm_per_unit = spacing_mm[0] / triple_length(TRIPLE_OF(file->steps[0]));
    for (int axis = 0; axis < 3; axis++) {
        const double sign =
            is_turned ? signs_to_ras(space).at[axis] * signs_to_ras(file->space).at[axis] : 1;
        self->signs.at[axis] = sign;
        self->origin.at[axis] = sign * self->mm_per_unit * file->origin[axis];
        for (int i = 0; i < 3; i++)
            self->steps[i].at[axis] = sign * self->mm_per_unit * file->steps[i][axis];
    }
    for (int i = 0; spacing_mm && i < 3; i++)
        self->steps[i] = triple_times(spacing_mm[i], triple_unit(self->steps[i]));
    /* Along no axis or diagonal. The nudge is larger than the rounding of a header's floats. */
    const triple high_side = {{1, 0.618, 0.271}};
    for (int i = 0; i < 3; i++) {
        const triple normal = triple_cross(self->steps[(i + 1) % 3], self->steps[(i + 2) % 3]);
        self->inverse[i] = triple_times(1 / triple_dot(normal, self->steps[i]), normal);
        self->nudge.at[i] = copysign(1e-3, triple_dot(self->inverse[i], high_side));
    }
}

bool placed_image_is_twin(const volume *own, const volume *other)
{
    if (memcmp(own->size, other->size, sizeof own->size) != 0)
        return false;
    if (!own->has_spacing || !other->has_spacing)
        return true;
    double gap = triple_length(triple_minus(TRIPLE_OF(own->origin), TRIPLE_OF(other->origin)));
    for (int i = 0; i < 3; i++)
        gap += triple_length(triple_minus(TRIPLE_OF(own->steps[i]), TRIPLE_OF(other->steps[i])));
    return gap == 0 && own->space == other->space &&
           (own->mm_per_unit == other->mm_per_unit || own->mm_per_unit * other->mm_per_unit == 0);
}

triple placed_image_point(const placed_image *self, triple index)
{
    triple point = self->origin;
    for (int i = 0; i < 3; i++)
        point = triple_plus(point, index.at[i], self->steps[i]);
    return point;
}

triple placed_image_index(const placed_image *self, triple point)
{
    const triple from_origin = triple_minus(point, self->origin);
    triple index;
    for (int i = 0; i < 3; i++)
        index.at[i] = triple_dot(self->inverse[i], from_origin);
    return index;
}

grid_node placed_image_nearest(const placed_image *self, triple index)
{
    grid_node voxel;
    for (int i = 0; i < 3; i++) {
        const double place = index.at[i] + 0.5 + self->nudge.at[i];
        voxel.at[i] = place >= 0 && place < (double)self->file.size[i] ? (int64_t)place : -1;
    }
    return voxel;
}

int64_t placed_image_offset(const placed_image *self, grid_node voxel)
{
    const int64_t *size = self->file.size;
    for (int i = 0; i < 3; i++)
        if (voxel.at[i] < 0 || voxel.at[i] >= size[i])
            return -1;
    return voxel.at[0] + size[0] * (voxel.at[1] + size[1] * voxel.at[2]);
}

const volume_array *placed_image_usual_array(const placed_image *self, const char *const *names,
                                             int components)
{
    const volume_array *arrays = self->file.arrays;
    for (; names && *names; names++)
        for (int i = 0; i < self->file.array_count; i++)
            if (arrays[i].components == components && strcasecmp(arrays[i].name, *names) == 0)
                return &arrays[i];
    return NULL;
}

static myo_status refuse_arrays(const placed_image *self, const doc_node *name, int components,
                                int fitting, myo_error *error)
{
    text list = {0};
    for (int i = 0; i < self->file.array_count && i < 8; i++) {
        const volume_array *array = &self->file.arrays[i];
        text_printf(&list, "%s%.30s%swith %d", i ? ", " : "", array->name,
                    array->name[0] ? " " : "one ", array->components);
    }
    doc_write_error(name ? name : self->key, error,
                    "needs an array%s%.40s with %d value%s to a voxel, and %.200s has %s%s%s",
                    name ? " named " : "", name ? doc_text(name) : "", components,
                    components > 1 ? "s" : "", doc_text(self->key),
                    list.length ? text_string(&list) : "none",
                    fitting > 1 && !name ? "; choose one with the key array" : "",
                    self->file.has_other_set ? ". " BOTH_SETS_ADVICE : "");
    text_free(&list);
    return MYO_BAD_INPUT;
}

myo_status placed_image_array(const placed_image *self, doc_node *name, const char *const *usual,
                              int components, const volume_array **out, myo_error *error)
{
    const char *wanted = NULL;
    if (name)
        TRY(key_read_value(name, &(key_spec){.type = KEY_TEXT}, &wanted, error));
    int fitting = 0;
    for (int i = self->file.array_count - 1; i >= 0; i--) {
        const volume_array *array = &self->file.arrays[i];
        if (array->components == components && (!wanted || strcmp(array->name, wanted) == 0))
            *out = array, fitting++;
    }
    if (fitting == 1 || (fitting > 1 && wanted))
        return MYO_OK;
    *out = wanted ? NULL : placed_image_usual_array(self, usual, components);
    return *out ? MYO_OK : refuse_arrays(self, name, components, fitting, error);
}
