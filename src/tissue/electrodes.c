#include "tissue/electrodes.h"

#include <math.h>

myo_status electrode_read_point(doc_node *key, const geometry *tissue, lead_point *out,
                                myo_error *error)
{
    double *mm = out->mm;
    TRY(geometry_read_point(tissue, key, mm, error));
    for (int axis = 0; axis < 3; axis++)
        if (mm[axis] < -ELECTRODE_FARTHEST_MM ||
            mm[axis] > grid_length_mm(&tissue->body.grid, axis) + ELECTRODE_FARTHEST_MM)
            return DOC_FAIL(key, error, "has %c = %g mm, more than %d m from the tissue",
                            "xyz"[axis], mm[axis], ELECTRODE_FARTHEST_MM / 1000);
    return MYO_OK;
}

bool electrode_touches_muscle(const geometry *tissue, lead_point point)
{
    const grid *box = &tissue->body.grid;
    for (int corner = 0; corner < 8; corner++) {
        grid_node place;
        double square = 0;
        for (int axis = 0; axis < 3; axis++) {
            const double at = (point.mm[axis] - grid_position_mm(box, 0)) / box->spacing_mm;
            const double node = floor(at) + (corner >> axis & 1);
            place.at[axis] = (int64_t)fmin(fmax(node, -1), (double)box->size[axis]);
            square += (at - node) * (at - node);
        }
        const int64_t node = body_find(&tissue->body, place);
        if (square < 1 - 1e-9 && partition_owns(&tissue->part, node) &&
            geometry_is_muscle(tissue, node))
            return true;
    }
    return false;
}

bool electrodes_know_left(const geometry *tissue)
{
    const double *to_left = tissue->anatomy.to_left;
    return !tissue->has_anatomy || to_left[0] || to_left[1] || to_left[2];
}
