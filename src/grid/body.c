#include "grid/body.h"

#include <stdlib.h>

#include "base/bounds.h"

static int64_t row_count(const grid *box)
{
    return box->size[1] * box->size[2];
}

body body_of_box(grid box)
{
    return (body){box, grid_count(&box), row_count(&box)};
}

static bool add_run(body *self, int64_t *room, grid_node start, int64_t length)
{
    if (self->run_count == *room) {
        *room = 2 * *room + 64;
        body_run *grown = realloc(self->runs, sizeof *grown * (size_t)*room);
        if (!grown)
            return false;
        self->runs = grown;
    }
    self->runs[self->run_count++] = (body_run){self->count, length, start};
    self->count += length;
    return true;
}

static myo_status index_rows(body *self, myo_error *error)
{
    const grid box = self->grid;
    if (self->count == grid_count(&box)) {
        body_free(self);
        *self = body_of_box(box);
        return MYO_OK;
    }
    free(self->row_runs);
    self->row_runs = calloc((size_t)row_count(&box) + 1, sizeof *self->row_runs);
    if (!self->row_runs)
        return FAIL_NO_MEMORY(error);
    for (int64_t i = 0; i < self->run_count; i++)
        self->row_runs[grid_index(&box, self->runs[i].start) / box.size[0] + 1]++;
    for (int64_t row = 0; row < row_count(&box); row++)
        self->row_runs[row + 1] += self->row_runs[row];
    return MYO_OK;
}

static myo_status pool_runs(body *self, myo_ranks *ranks, myo_error *error)
{
    void *all;
    size_t bytes;
    TRY(ranks_pool(ranks, self->runs, sizeof *self->runs * (size_t)self->run_count, &all, &bytes,
                   error));
    free(self->runs);
    self->runs = all;
    self->count = 0;
    self->run_count = (int64_t)(bytes / sizeof *self->runs);
    for (body_run *run = self->runs; run < self->runs + self->run_count; run++) {
        run->first = self->count;
        self->count += run->length;
    }
    return MYO_OK;
}

myo_status body_build(grid box, body_row_source *source, void *context, body *out, myo_error *error)
{
    return body_build_together(box, source, context, NULL, out, error);
}

myo_status body_build_together(grid box, body_row_source *source, void *context, myo_ranks *ranks,
                               body *out, myo_error *error)
{
    const int64_t first_row = row_count(&box) * ranks_index(ranks) / ranks_count(ranks);
    const int64_t end_row = row_count(&box) * (ranks_index(ranks) + 1) / ranks_count(ranks);
    int64_t room = 1;
    *out = (body){box, .runs = malloc(sizeof(body_run))};
    bool *is_tissue = calloc((size_t)box.size[0] + 1, sizeof *is_tissue);
    bool has_memory = is_tissue && out->runs;
    for (int64_t row = first_row; has_memory && row < end_row; row++) {
        const int64_t y = row % box.size[1], z = row / box.size[1];
        source(context, y, z, is_tissue);
        for (int64_t x = 0, from = 0; has_memory && x <= box.size[0]; x++) {
            if (is_tissue[x])
                continue;
            if (x > from)
                has_memory = add_run(out, &room, (grid_node){{from, y, z}}, x - from);
            from = x + 1;
        }
    }
    free(is_tissue);
    if (!has_memory)
        return FAIL_NO_MEMORY(error);
    if (ranks)
        TRY(pool_runs(out, ranks, error));
    return index_rows(out, error);
}

myo_status body_trim(body *self, grid_node *corner, myo_error *error)
{
    *corner = (grid_node){{0}};
    if (body_is_box(self))
        return MYO_OK;
    grid_node end = {{0}};
    *corner = self->runs[0].start;
    for (const body_run *run = self->runs; run < self->runs + self->run_count; run++)
        for (int axis = 0; axis < 3; axis++) {
            corner->at[axis] = lesser(corner->at[axis], run->start.at[axis]);
            end.at[axis] = greater(end.at[axis], run->start.at[axis] + (axis ? 1 : run->length));
        }
    for (int axis = 0; axis < 3; axis++) {
        self->grid.size[axis] = end.at[axis] - corner->at[axis];
        for (int64_t i = 0; i < self->run_count; i++)
            self->runs[i].start.at[axis] -= corner->at[axis];
    }
    return index_rows(self, error);
}

body_run body_run_at(const body *self, int64_t run)
{
    const int64_t *size = self->grid.size;
    if (body_is_box(self))
        return (body_run){run * size[0], size[0], {{0, run % size[1], run / size[1]}}};
    return self->runs[run];
}

int64_t body_run_of(const body *self, int64_t node)
{
    if (body_is_box(self))
        return node / self->grid.size[0];
    int64_t low = 0, high = self->run_count - 1;
    while (low < high) {
        const int64_t middle = (low + high + 1) / 2;
        if (self->runs[middle].first <= node)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

body_run body_run_within(const body *self, int64_t run, int64_t begin, int64_t end)
{
    body_run part = body_run_at(self, run);
    const int64_t skipped = greater(begin - part.first, 0);
    part.length = greater(lesser(part.first + part.length, end) - part.first - skipped, 0);
    part.first += skipped;
    part.start.at[0] += skipped;
    return part;
}

grid_node body_place_of(const body *self, int64_t node)
{
    body_run run = body_run_at(self, body_run_of(self, node));
    run.start.at[0] += node - run.first;
    return run.start;
}

/* The row's runs are [*first, the result). */
static int64_t runs_of_row(const body *self, int64_t y, int64_t z, int64_t *first)
{
    const int64_t *size = self->grid.size;
    if (y < 0 || y >= size[1] || z < 0 || z >= size[2])
        return *first = 0;
    const int64_t row = y + size[1] * z;
    *first = body_is_box(self) ? row : self->row_runs[row];
    return body_is_box(self) ? row + 1 : self->row_runs[row + 1];
}

int64_t body_find(const body *self, grid_node place)
{
    int64_t low;
    int64_t high = runs_of_row(self, place.at[1], place.at[2], &low);
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        const body_run run = body_run_at(self, middle);
        const int64_t along = place.at[0] - run.start.at[0];
        if (along >= 0 && along < run.length)
            return run.first + along;
        if (along < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return -1;
}

void body_find_row(const body *self, int64_t y, int64_t z, int64_t *nodes)
{
    for (int64_t x = 0; x < self->grid.size[0]; x++)
        nodes[x] = -1;
    int64_t index;
    for (const int64_t end = runs_of_row(self, y, z, &index); index < end; index++) {
        const body_run run = body_run_at(self, index);
        for (int64_t i = 0; i < run.length; i++)
            nodes[run.start.at[0] + i] = run.first + i;
    }
}

double body_bytes(const body *self)
{
    return body_is_box(self) ? 0
                             : (double)self->run_count * sizeof(body_run) +
                                   (double)row_count(&self->grid) * sizeof(int64_t);
}

void body_free(body *self)
{
    free(self->runs);
    free(self->row_runs);
    *self = (body){0};
}
