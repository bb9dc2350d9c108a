#include "grid/links.h"

#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "grid/voxel_form.h"

enum { ROWS_AROUND = 9 };

/* To the higher node of a link. */
static const int steps[LINK_DIRECTIONS][3] = {{1, 0, 0},  {0, 1, 0},  {0, 0, 1},
                                              {1, 1, 0},  {-1, 1, 0}, {1, 0, 1},
                                              {-1, 0, 1}, {0, 1, 1},  {0, -1, 1}};

typedef struct {
    link_table *out;
    tensor_field tensors;
    double (*diagonals)[3];        /* of each node's tensor */
    int place_of[LINK_DIRECTIONS]; /* among the directions that are used */
} builder;

/* Each row has a -1 beyond both of its ends. */
static int64_t *row_at(const link_table *self, int dy, int dz)
{
    return self->rows + (3 * (dz + 1) + dy + 1) * (self->nodes->grid.size[0] + 2) + 1;
}

/* Readies the rows around a run, unless the one before it has done so. Gives its part of `some`. */
static body_run enter_run(const link_table *self, int64_t index, team_range some)
{
    const body_run run = body_run_within(self->nodes, index, some.begin, some.end);
    const int64_t y = run.start.at[1], z = run.start.at[2];
    const grid_node last =
        run.first > some.begin ? body_run_at(self->nodes, index - 1).start : (grid_node){{0, -1}};
    for (int row = 0; row < ROWS_AROUND && (y != last.at[1] || z != last.at[2]); row++)
        body_find_row(self->nodes, y + row % 3 - 1, z + row / 3 - 1,
                      row_at(self, row % 3 - 1, row / 3 - 1));
    return run;
}

static team_range runs_of(const body *nodes, team_range some)
{
    return (team_range){body_run_of(nodes, some.begin), body_run_of(nodes, some.end - 1) + 1};
}

static int64_t neighbour(const link_table *self, int64_t x, int direction, int sign)
{
    const int *step = steps[direction];
    return row_at(self, sign * step[1], sign * step[2])[x + (int64_t)sign * step[0]];
}

static bool is_cut(const grid *box, grid_node place, int face)
{
    const int64_t size = box->size[face / 2];
    return box->walls == WALLS_AT_NODES && size > 1 &&
           place.at[face / 2] == (face % 2 ? size - 1 : 0);
}

/* Nothing varies along an axis that has one node, so its cross terms have nothing to act on. */
static diffusion_tensor tensor_of(const builder *job, int64_t node)
{
    diffusion_tensor D = job->tensors.at(job->tensors.context, node);
    const int64_t *size = job->out->nodes->grid.size;
    for (int a = 0; a < 3; a++)
        for (int b = a + 1; b < 3; b++)
            if (size[a] == 1 || size[b] == 1)
                D.cross[tensor_plane(a, b)] = 0;
    return D;
}

static myo_status survey_tensors(builder *job, myo_error *error)
{
    link_table *out = job->out;
    bool is_oblique[DIFFUSION_PLANES] = {false};
    for (int64_t node = out->part->held.begin; node < out->part->held.end; node++) {
        const diffusion_tensor D = tensor_of(job, node);
        memcpy(job->diagonals[node], D.diagonal, sizeof D.diagonal);
        for (int plane = 0; plane < DIFFUSION_PLANES; plane++)
            is_oblique[plane] |= D.cross[plane] != 0;
    }
    for (int plane = 0; plane < DIFFUSION_PLANES; plane++)
        TRY(ranks_any(out->part->ranks, &is_oblique[plane], error));
    /* At the surface, two oblique planes make links in the third. */
    const bool has_all = is_oblique[0] + is_oblique[1] + is_oblique[2] > 1;
    for (int i = 0; i < LINK_DIRECTIONS; i++)
        if (i < 3 ? i < 2 || out->nodes->grid.size[2] > 1 : has_all || is_oblique[(i - 3) / 2]) {
            job->place_of[i] = out->directions;
            out->used[out->directions++] = i;
        }
    return MYO_OK;
}

static void add_link(const builder *job, int direction, int64_t a, int64_t b, double conductance)
{
    if (conductance != 0)
        job->out->conductances[lesser(a, b) * job->out->directions + job->place_of[direction]] +=
            conductance;
}

/* 2 u v = u^2 + v^2 - (u - v)^2 turns the voxel's form into links. */
static void add_voxel(const builder *job, int64_t node, grid_node place)
{
    voxel at = {tensor_of(job, node)};
    int64_t beside[VOXEL_FACES];
    for (int face = 0; face < VOXEL_FACES; face++) {
        beside[face] = neighbour(job->out, place.at[0], face / 2, face % 2 ? 1 : -1);
        at.beyond[face] = beside[face] < 0 ? 0 : job->diagonals[beside[face]][face / 2];
        at.is_cut[face] = is_cut(&job->out->nodes->grid, place, face);
    }
    const voxel_form form = voxel_form_of(&at);
    for (int i = 0; i < VOXEL_FACES; i++) {
        double sum = 0;
        for (int j = 0; j < VOXEL_FACES; j++)
            sum += form.Q[i][j];
        add_link(job, i / 2, node, beside[i], sum);
        for (int j = 0; j < i / 2 * 2; j++)
            add_link(job, 3 + 2 * tensor_plane(i / 2, j / 2) + (i % 2 == j % 2), beside[i],
                     beside[j], -form.Q[i][j]);
    }
}

static myo_status add_voxels(builder *job, myo_error *error)
{
    link_table *out = job->out;
    TRY(survey_tensors(job, error));
    out->conductances = partition_allocate(out->part, sizeof(double) * (size_t)out->directions);
    if (!out->conductances)
        return FAIL_NO_MEMORY(error);
    /* A voxel adds to the links between its neighbours. */
    const team_range near = partition_around(out->nodes, out->part->own, 1);
    const team_range runs = runs_of(out->nodes, near);
    for (int64_t i = runs.begin; i < runs.end; i++) {
        body_run run = enter_run(out, i, near);
        for (int64_t node = run.first; node < run.first + run.length; node++, run.start.at[0]++)
            add_voxel(job, node, run.start);
    }
    return MYO_OK;
}

myo_status link_table_build(const body *nodes, const partition *part, tensor_field tensors,
                            link_table *out, myo_error *error)
{
    const size_t row_bytes = sizeof(int64_t) * ROWS_AROUND * (size_t)(nodes->grid.size[0] + 2);
    *out = (link_table){nodes, part, .rows = malloc(row_bytes)};
    if (!out->rows)
        return FAIL_NO_MEMORY(error);
    memset(out->rows, -1, row_bytes);
    builder job = {out, tensors, partition_allocate(part, sizeof *job.diagonals)};
    const myo_status status = job.diagonals ? add_voxels(&job, error) : FAIL_NO_MEMORY(error);
    partial_free(job.diagonals);
    return status;
}

void link_table_free(link_table *self)
{
    partial_free(self->conductances);
    free(self->rows);
}

void link_table_walk(const link_table *self, void (*visit)(void *context, const node_links *at),
                     void *context)
{
    const team_range runs = runs_of(self->nodes, self->part->own);
    for (int64_t i = runs.begin; i < runs.end; i++) {
        body_run run = enter_run(self, i, self->part->own);
        node_links at;
        for (at.node = run.first; at.node < run.first + run.length; at.node++, run.start.at[0]++) {
            at.volume = 1;
            for (int face = 0; face < VOXEL_FACES; face++)
                at.volume *= is_cut(&self->nodes->grid, run.start, face) ? 0.5 : 1;
            for (int k = 0; k < 2 * self->directions; k++) {
                at.other[k] = neighbour(self, run.start.at[0], self->used[k / 2], k % 2 ? -1 : 1);
                const int64_t lower = lesser(at.node, at.other[k]);
                at.conductance[k] =
                    lower < 0 ? 0 : self->conductances[lower * self->directions + k / 2];
            }
            visit(context, &at);
        }
    }
}
