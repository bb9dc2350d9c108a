#include "grid/shape.h"

#include <math.h>

/* In spacings. */
static const double rounding_margin = 1e-6;

static double in_nodes(const grid *box, double position_mm)
{
    return (position_mm - grid_position_mm(box, 0)) / box->spacing_mm;
}

shape shape_box(const grid *box, const double low_mm[3], const double high_mm[3])
{
    shape form = {0};
    for (int axis = 0; axis < 3; axis++) {
        const double size = (double)box->size[axis];
        const double low = ceil(in_nodes(box, low_mm[axis]) - rounding_margin);
        const double high = floor(in_nodes(box, high_mm[axis]) + rounding_margin);
        form.block.low[axis] = (int64_t)fmin(fmax(low, 0), size);
        form.block.high[axis] = (int64_t)fmax(fmin(high, size - 1), -1);
    }
    return form;
}

shape shape_ball(const grid *box, const double centre_mm[3], double radius_mm)
{
    shape form = {.is_ball = true, .radius_mm = radius_mm};
    double low_mm[3], high_mm[3];
    for (int axis = 0; axis < 3; axis++) {
        form.centre_mm[axis] = centre_mm[axis];
        low_mm[axis] = centre_mm[axis] - radius_mm;
        high_mm[axis] = centre_mm[axis] + radius_mm;
    }
    form.block = shape_box(box, low_mm, high_mm).block;
    return form;
}

bool shape_contains(const shape *form, const grid *box, grid_node node)
{
    double squared_mm2 = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (node.at[axis] < form->block.low[axis] || node.at[axis] > form->block.high[axis])
            return false;
        const double offset_mm = grid_position_mm(box, node.at[axis]) - form->centre_mm[axis];
        squared_mm2 += offset_mm * offset_mm;
    }
    const double reach_mm = form->radius_mm + rounding_margin * box->spacing_mm;
    return !form->is_ball || squared_mm2 <= reach_mm * reach_mm;
}

/* A ball that holds any node holds the one nearest to its centre. */
bool shape_is_empty(const shape *form, const grid *box)
{
    grid_node nearest;
    for (int axis = 0; axis < 3; axis++) {
        const double at = round(in_nodes(box, form->centre_mm[axis]));
        nearest.at[axis] =
            (int64_t)fmin(fmax(at, (double)form->block.low[axis]), (double)form->block.high[axis]);
    }
    return !shape_contains(form, box, nearest);
}

void shape_middle(const shape *form, const grid *box, double out_mm[3])
{
    for (int axis = 0; axis < 3; axis++) {
        const double low_mm = grid_position_mm(box, form->block.low[axis]);
        const double high_mm = grid_position_mm(box, form->block.high[axis]);
        out_mm[axis] = form->is_ball ? form->centre_mm[axis] : (low_mm + high_mm) / 2;
    }
}

void shape_paint(const shape *form, const grid *box, team_range nodes, bool adding, double value,
                 double *field)
{
    const grid_block *block = &form->block;
    for (int64_t z = block->low[2]; z <= block->high[2]; z++)
        for (int64_t y = block->low[1]; y <= block->high[1]; y++) {
            const int64_t row = grid_index(box, (grid_node){{0, y, z}});
            const team_range part =
                range_overlap(nodes, (team_range){row + block->low[0], row + block->high[0] + 1});
            for (int64_t i = part.begin; i < part.end; i++)
                if (!form->is_ball || shape_contains(form, box, (grid_node){{i - row, y, z}}))
                    field[i] = adding ? field[i] + value : value;
        }
}
