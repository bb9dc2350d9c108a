#include "anatomy/anatomy.h"

#include <stdlib.h>

#include "anatomy/pieces.h"
#include "anatomy/ventricles.h"

static const char *const species_names[] = {"rabbit", "human", NULL};
static const key_spec built_in_table[] = {
    {"ventricles", KEY_CHOICE, offsetof(ventricles_request, species), .choices = species_names,
     .help = "An idealised pair of ventricles."},
    {"scale", KEY_NUMBER, offsetof(ventricles_request, scale), NULL, "1", KEY_BETWEEN,
     "Multiplies their lengths.", 0.01, 100},
};

myo_status anatomy_read(doc_node *key, const anatomy_request *request, body *nodes, anatomy *out,
                        myo_error *error)
{
    ventricles_request wish = {.spacing_mm = request->spacing_mm > 0 ? request->spacing_mm : 0.25,
                               .rules = {{true, 60, -60}, {request->wants_sheets, -65, 25}}};
    TRY(keys_read(key, (key_table)KEY_TABLE(built_in_table), &wish, error));
    TRY(ventricles_build(key, &wish, nodes, out, error));
    return pieces_count(nodes, &out->pieces, error);
}

myo_status anatomy_need_depth(anatomy *self, const body *nodes, const doc_node *blamed,
                              myo_error *error)
{
    if (self->depth)
        return MYO_OK;
    const int64_t *size = nodes->grid.size;
    int thinnest = -1;
    for (int axis = 0; axis < 3; axis++)
        if (size[axis] > 1 && (thinnest < 0 || size[axis] <= size[thinnest]))
            thinnest = axis;
    if (thinnest < 0)
        return DOC_FAIL(blamed, error, "needs a depth in the wall, which a single node lacks");
    if (!(self->depth = calloc((size_t)nodes->count, sizeof *self->depth)))
        return FAIL_NO_MEMORY(error);
    for (int64_t node = 0; node < nodes->count; node++)
        self->depth[node] =
            (float)(grid_position_mm(&nodes->grid, body_place_of(nodes, node).at[thinnest]) /
                    grid_length_mm(&nodes->grid, thinnest));
    return MYO_OK;
}

myo_status anatomy_read_field(const anatomy *self, const body *nodes, doc_node *map,
                              const bool *is_wanted, float *values, myo_error *error)
{
    (void)self, (void)nodes, (void)is_wanted, (void)values;
    return DOC_FAIL(map, error, "names an image, which cannot be read yet");
}

double anatomy_bytes(const anatomy *self, const body *nodes)
{
    const size_t each =
        (self->labels ? sizeof *self->labels : 0) + (self->fibres ? sizeof *self->fibres : 0) +
        (self->sheets ? sizeof *self->sheets : 0) + (self->depth ? sizeof *self->depth : 0);
    return (double)each * (double)nodes->count;
}

void anatomy_free(anatomy *self)
{
    free(self->labels);
    free(self->fibres);
    free(self->sheets);
    free(self->depth);
    *self = (anatomy){0};
}

void anatomy_describe(text *out)
{
    keys_describe((key_table)KEY_TABLE(built_in_table), "tissue.anatomy.", out);
}
