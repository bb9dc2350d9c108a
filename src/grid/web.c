#include "grid/web.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/pages.h"
#include "grid/voxel_form.h"

/* The steps to the higher node of a link: the axes, then two diagonals for each plane. */
static const int steps[WEB_DIRECTIONS][3] = {{1, 0, 0},  {0, 1, 0},  {0, 0, 1},
                                             {1, 1, 0},  {-1, 1, 0}, {1, 0, 1},
                                             {-1, 0, 1}, {0, 1, 1},  {0, -1, 1}};

typedef struct {
    const body *nodes;
    tensor_field tensors;
    web *out;
    int array_of[WEB_DIRECTIONS]; /* -1 for a direction that is not used */
    int64_t *rows;                /* the nodes of the nine rows around one, with a -1 at each end */
    int64_t row_length, strand_room;
    double (*diagonals)[3]; /* of each node's tensor */
} weaver;

/* Nothing varies along an axis that has one node, so its cross terms have nothing to act on. */
static diffusion_tensor tensor_of(const weaver *job, int64_t node)
{
    diffusion_tensor D = job->tensors.at(job->tensors.context, node);
    const int64_t *size = job->nodes->grid.size;
    for (int a = 0; a < 3; a++)
        for (int b = a + 1; b < 3; b++)
            if (size[a] == 1 || size[b] == 1)
                D.cross[tensor_plane(a, b)] = 0;
    return D;
}

static void survey_tensors(weaver *job)
{
    bool is_oblique[DIFFUSION_PLANES] = {false};
    int planes = 0;
    for (int64_t node = 0; node < job->nodes->count; node++) {
        const diffusion_tensor D = tensor_of(job, node);
        memcpy(job->diagonals[node], D.diagonal, sizeof D.diagonal);
        for (int plane = 0; plane < DIFFUSION_PLANES; plane++) {
            planes += !is_oblique[plane] && D.cross[plane] != 0;
            is_oblique[plane] |= D.cross[plane] != 0;
        }
    }
    /* At the surface, two oblique planes make links in the third. */
    for (int i = 0; i < WEB_DIRECTIONS; i++) {
        const bool is_used =
            i < 3 ? i < 2 || job->nodes->grid.size[2] > 1 : planes > 1 || is_oblique[(i - 3) / 2];
        job->array_of[i] = is_used ? job->out->directions++ : -1;
    }
}

static int64_t *row_at(const weaver *job, int dy, int dz)
{
    return job->rows + (3 * (dz + 1) + dy + 1) * job->row_length + 1;
}

/* Calls `visit` for each node in order, with the rows around it at hand. */
static myo_status walk(weaver *job, bool (*visit)(weaver *job, int64_t node, grid_node place),
                       myo_error *error)
{
    grid_node last = {{0, -1, -1}};
    for (int64_t i = 0; i < job->nodes->run_count; i++) {
        const body_run run = body_run_at(job->nodes, i);
        const int64_t y = run.start.at[1], z = run.start.at[2];
        for (int row = 0; row < 9 && (y != last.at[1] || z != last.at[2]); row++)
            body_find_row(job->nodes, y + row % 3 - 1, z + row / 3 - 1,
                          row_at(job, row % 3 - 1, row / 3 - 1));
        last = run.start;
        for (int64_t k = 0; k < run.length; k++)
            if (!visit(job, run.first + k, (grid_node){{run.start.at[0] + k, y, z}}))
                return FAIL_NO_MEMORY(error);
    }
    return MYO_OK;
}

static int64_t neighbour(const weaver *job, int64_t x, int direction, int sign)
{
    const int *step = steps[direction];
    return row_at(job, sign * step[1], sign * step[2])[x + (int64_t)sign * step[0]];
}

static void add_real(const web *self, void *array, int64_t index, double value)
{
    if (self->is_double)
        ((double *)array)[index] += value;
    else
        ((float *)array)[index] += (float)value;
}

static void add_link(const weaver *job, int direction, int64_t a, int64_t b, double conductance)
{
    if (conductance != 0)
        add_real(job->out, web_conductances(job->out, job->array_of[direction]), lesser(a, b),
                 conductance);
}

/* 2 u v = u^2 + v^2 - (u - v)^2 turns the voxel's form into links. */
static bool add_voxel(weaver *job, int64_t node, grid_node place)
{
    const grid *box = &job->nodes->grid;
    voxel at = {tensor_of(job, node)};
    int64_t beside[VOXEL_FACES];
    for (int face = 0; face < VOXEL_FACES; face++) {
        const int axis = face / 2;
        beside[face] = neighbour(job, place.at[0], axis, face % 2 ? 1 : -1);
        if (beside[face] >= 0)
            at.beyond[face] = job->diagonals[beside[face]][axis];
        at.is_cut[face] = box->walls == WALLS_AT_NODES && box->size[axis] > 1 &&
                          place.at[axis] == (face % 2 ? box->size[axis] - 1 : 0);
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
    if (job->out->inverse_volume)
        add_real(job->out, job->out->inverse_volume, node, 1 / form.volume);
    return true;
}

static bool begin_strand(weaver *job, int64_t node)
{
    web *out = job->out;
    if (out->strand_count == job->strand_room) {
        job->strand_room = 2 * job->strand_room + 64;
        web_strand *grown = realloc(out->strands, sizeof *grown * (size_t)job->strand_room);
        if (!grown)
            return false;
        out->strands = grown;
    }
    out->strands[out->strand_count++] = (web_strand){node};
    return true;
}

/* A distance of 0 is one that no node of the strand needs. */
static bool agree(const int32_t *settled, const int32_t *needed)
{
    bool do_agree = true;
    for (int i = 0; i < WEB_DIRECTIONS - 1; i++)
        do_agree &= settled[i] == 0 || needed[i] == 0 || settled[i] == needed[i];
    return do_agree;
}

static bool join_strand(weaver *job, int64_t node, grid_node place)
{
    web *out = job->out;
    web_strand needs = {node};
    double inflow = 0, magnitudes = 0;
    for (int direction = 0; direction < WEB_DIRECTIONS; direction++)
        for (int sign = -1, array = job->array_of[direction]; sign < 2 && array >= 0; sign += 2) {
            const int64_t other = neighbour(job, place.at[0], direction, sign);
            const double link =
                other < 0 ? 0 : web_real(out, web_conductances(out, array), lesser(node, other));
            inflow += link;
            magnitudes += fabs(link);
            if (link == 0 || array == 0)
                continue;
            (sign > 0 ? needs.ahead : needs.behind)[array - 1] = (int32_t)(other - node);
            out->has_behind[node] |= (sign < 0) << array;
            out->reach = greater(out->reach, sign * (other - node));
        }
    /* Gershgorin's circle. */
    const double per_volume = out->inverse_volume ? web_real(out, out->inverse_volume, node) : 1;
    out->fastest_decay_mm2_per_ms =
        fmax(out->fastest_decay_mm2_per_ms, (inflow + magnitudes) * per_volume);

    const web_strand *last = &out->strands[out->strand_count - 1];
    if (!(agree(last->ahead, needs.ahead) && agree(last->behind, needs.behind)) &&
        !begin_strand(job, node))
        return false;
    web_strand *own = &out->strands[out->strand_count - 1];
    for (int i = 0; i < WEB_DIRECTIONS - 1; i++) {
        own->ahead[i] |= needs.ahead[i];
        own->behind[i] |= needs.behind[i];
    }
    return out->reach < INT32_MAX;
}

static void *zeroed_pages(size_t bytes)
{
    void *pages = pages_allocate(bytes);
    return pages ? memset(pages, 0, bytes) : NULL;
}

static myo_status weave(weaver *job, myo_error *error)
{
    /* The arrays lie at different places within a page, or they would crowd one set of the cache.
     */
    enum { PAGE = 1024, SHIFT = 112 };
    web *out = job->out;
    survey_tensors(job);
    out->stride = PAGE * groups_of(out->count, PAGE) + SHIFT;
    const size_t padded = (size_t)out->count + WEB_MARGIN;
    const bool has_halves = job->nodes->grid.walls == WALLS_AT_NODES;
    out->conductances =
        zeroed_pages(web_real_bytes(out) * (size_t)(WEB_MARGIN + out->directions * out->stride));
    out->has_behind = zeroed_pages(sizeof *out->has_behind * padded);
    out->inverse_volume = has_halves ? zeroed_pages(web_real_bytes(out) * padded) : NULL;
    if (!out->conductances || !out->has_behind || (has_halves && !out->inverse_volume) ||
        !begin_strand(job, 0))
        return FAIL_NO_MEMORY(error);
    memset(job->rows, -1, sizeof *job->rows * 9 * (size_t)job->row_length);
    TRY(walk(job, add_voxel, error));
    TRY(walk(job, join_strand, error));
    if (!begin_strand(job, out->count))
        return FAIL_NO_MEMORY(error);
    out->strand_count--;
    return MYO_OK;
}

myo_status web_build(const body *nodes, tensor_field tensors, bool is_double, web *out,
                     myo_error *error)
{
    *out = (web){nodes->count, is_double, .reach = 1};
    weaver job = {nodes, tensors, out, .row_length = nodes->grid.size[0] + 2};
    job.rows = malloc(sizeof *job.rows * 9 * (size_t)job.row_length);
    job.diagonals = malloc(sizeof *job.diagonals * (size_t)nodes->count);
    const myo_status status =
        job.rows && job.diagonals ? weave(&job, error) : FAIL_NO_MEMORY(error);
    free(job.diagonals);
    free(job.rows);
    return status;
}

double web_bytes_at_most(int64_t count, bool is_double)
{
    return web_bytes(&(web){count, is_double, WEB_DIRECTIONS}) + (double)count * sizeof(double[3]);
}

double web_bytes(const web *self)
{
    const size_t arrays = (size_t)self->directions + (self->inverse_volume != NULL);
    return (double)self->count * (double)(arrays * web_real_bytes(self) + sizeof(int32_t)) +
           (double)self->strand_count * sizeof(web_strand);
}

const web_strand *web_strand_of(const web *self, int64_t node)
{
    int64_t low = 0, high = self->strand_count - 1;
    while (low < high) {
        const int64_t middle = (low + high + 1) / 2;
        if (self->strands[middle].first <= node)
            low = middle;
        else
            high = middle - 1;
    }
    return &self->strands[low];
}

void web_free(web *self)
{
    free(self->conductances);
    free(self->has_behind);
    free(self->inverse_volume);
    free(self->strands);
    *self = (web){0};
}
