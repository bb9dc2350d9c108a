#include "tissue/lookout.h"

#include <math.h>
#include <stdlib.h>

#include "base/bounds.h"

static grid_node place_of(const grid_plane *view, int64_t point)
{
    return plane_place(view, point % view->size[0], point / view->size[0]);
}

/* The points are in the order of the box's voxels. */
static int64_t points_before(const body *nodes, const grid_plane *view, int64_t node)
{
    int64_t low = 0, high = view->size[0] * view->size[1];
    if (node == 0 || node == nodes->count)
        return node == 0 ? low : high;
    const int64_t voxel = grid_index(&nodes->grid, body_place_of(nodes, node));
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (grid_index(&nodes->grid, place_of(view, middle)) < voxel)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static myo_status divide_points(lookout *self, const geometry *tissue, myo_error *error)
{
    const partition *part = &tissue->part;
    const int count = ranks_count(part->ranks);
    int64_t *borders = calloc((size_t)count + 1, sizeof *borders);
    if (!borders)
        return FAIL_NO_MEMORY(error);
    for (int rank = 0; rank < count; rank++)
        borders[rank + 1] =
            points_before(&tissue->body, &self->view, partition_of_rank(part, rank).end);
    self->points = (partition){part->ranks, borders[count], .borders = borders};
    self->points.own = partition_of_rank(&self->points, ranks_index(part->ranks));
    return MYO_OK;
}

myo_status lookout_open(lookout *self, const geometry *tissue, myo_error *error)
{
    *self = (lookout){plane_of(&tissue->body.grid)};
    TRY(divide_points(self, tissue, error));
    const team_range own = self->points.own;
    const int64_t width = self->view.size[0];
    const bool has_gaps = !body_is_box(&tissue->body) || tissue->matter;
    self->share =
        (plane_share){tissue->part.ranks, {groups_of(own.begin, width), groups_of(own.end, width)}};
    const team_range rows =
        plane_rows_around(&self->view, self->share.rows, has_gaps, 1 + has_gaps);
    const team_range wanted = {rows.begin * width, rows.end * width};
    self->points.held = (team_range){lesser(own.begin, wanted.begin), greater(own.end, wanted.end)};
    const bool is_whole_sheet = !has_gaps && self->points.count == tissue->body.count;
    if ((!is_whole_sheet &&
         !(self->nodes = partition_allocate(&self->points, sizeof *self->nodes))) ||
        !(self->taken_mV = partition_allocate(&self->points, sizeof(double))) ||
        (has_gaps && !(self->filled_mV = partition_allocate(&self->points, sizeof(double)))))
        return FAIL_NO_MEMORY(error);
    for (int64_t point = own.begin; self->nodes && point < own.end; point++) {
        const int64_t node = body_find(&tissue->body, place_of(&self->view, point));
        self->nodes[point] = node >= 0 && geometry_is_muscle(tissue, node) ? node : -1;
    }
    return halo_open(&self->around, &self->points, wanted, error);
}

void lookout_close(lookout *self)
{
    halo_close(&self->around);
    partition_free(&self->points);
    partial_free(self->nodes);
    partial_free(self->taken_mV);
    partial_free(self->filled_mV);
}

static void fill_row(const lookout *self, int64_t j)
{
    const int64_t width = self->view.size[0];
    const double *row = self->taken_mV + j * width;
    for (int64_t i = 0; i < width; i++) {
        double mV = row[i];
        mV = isnan(mV) && i > 0 ? row[i - 1] : mV;
        mV = isnan(mV) && j > 0 ? row[i - width] : mV;
        mV = isnan(mV) && i + 1 < width ? row[i + 1] : mV;
        mV = isnan(mV) && j + 1 < self->view.size[1] ? row[i + width] : mV;
        self->filled_mV[j * width + i] = mV;
    }
}

myo_status lookout_gather(const lookout *self, const double *V_mV, const double **plane_mV,
                          myo_error *error)
{
    for (int64_t point = self->points.own.begin; point < self->points.own.end; point++) {
        const int64_t node = self->nodes ? self->nodes[point] : point;
        self->taken_mV[point] = node < 0 ? NAN : V_mV[node];
    }
    TRY(halo_fill(&self->around, self->taken_mV, sizeof(double), error));
    const team_range rows = plane_rows_around(&self->view, self->share.rows, 0, 1);
    for (int64_t j = rows.begin; self->filled_mV && j < rows.end; j++)
        fill_row(self, j);
    *plane_mV = self->filled_mV ? self->filled_mV : self->taken_mV;
    return MYO_OK;
}
