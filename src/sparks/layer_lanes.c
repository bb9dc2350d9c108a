/* A step of a layer. In the uniform scheme a vector of voxels is diffused and reacts in the
 * registers. Otherwise, and beside walls, a few rows at a time do so while they are in the first
 * cache. */

#include "base/bounds.h"
#include "sparks/equations.h"
#include "sparks/fields.h"

enum { BLOCK_VALUES = 256 };

/* Rows that all have walls, or none. */
typedef struct {
    const spark_fields *fields;
    const spark_layer *layer;
    double *arrays;
    const double *footprint;
    team_range rows, columns;
    ptrdiff_t ahead[2];
} block;

/* From a row to its neighbours; 0 where the box ends. */
typedef struct {
    ptrdiff_t south, north, below, above;
} row_steps;

LANE_INLINE row_steps steps_from(const block *part, int64_t row)
{
    const field_shape shape = part->fields->shape;
    return (row_steps){row > 0 ? -shape.pitch : 0, row + 1 < shape.rows ? shape.pitch : 0,
                       part->layer->below > 0 ? -shape.layer_stride : 0,
                       part->layer->above > 0 ? shape.layer_stride : 0};
}

LANE_INLINE six_faces around_of(const double *at, row_steps to)
{
    return (six_faces){v_load(at - 1),        v_load(at + 1),        v_load(at + to.south),
                       v_load(at + to.north), v_load(at + to.below), v_load(at + to.above)};
}

LANE_INLINE void fetch_ahead(const double *at, const ptrdiff_t ahead[2])
{
    __builtin_prefetch(at + ahead[0], 0, 2);
    __builtin_prefetch(at + ahead[1], 0, 2);
}

LANE_INLINE bool is_all_inside(const double *footprint)
{
    double inside = 0;
    for (int lane = 0; lane < LANE_DOUBLES; lane++)
        inside += footprint[lane];
    return inside == LANE_DOUBLES;
}

/* For cells that have none of the compartment. */
LANE_INLINE void carry_over(const block *part, const step_work *work, compartment in, int64_t place)
{
    const ptrdiff_t stride = part->fields->shape.array_stride;
#pragma GCC unroll 5
    for (int of = 0; of < MOBILE_SPECIES; of++)
        if (work->diffuses[of] && (of == SPECIES_S) == (in == IN_SR))
            v_store(part->arrays + (2 * of + !work->from[of]) * stride + place,
                    v_load(part->arrays + (2 * of + work->from[of]) * stride + place));
}

/* `weights` is to the neighbours in the box. */
LANE_INLINE void diffuse_walled_vector(const block *part, const step_work *work, int64_t place,
                                       row_steps steps, six_faces weights)
{
    const ptrdiff_t stride = part->fields->shape.array_stride;
    const double *D_dt = part->fields->plan->constants.diffusion_dt,
                 *footprint = part->footprint + place;
    fetch_ahead(part->arrays + place, part->ahead);
#pragma GCC unroll 2
    for (compartment in = 0; in < COMPARTMENTS; in++) {
        if (in == IN_SR && !work->diffuses[SPECIES_S])
            break;
        if (part->layer->walls[in].in_in == 0 && is_all_inside(footprint)) {
            carry_over(part, work, in, place);
            continue;
        }
        const six_faces open =
            within_walls(weights, part->layer->walls[in], v_load(footprint),
                         around_of(footprint, (row_steps){steps.south, steps.north}));
#pragma GCC unroll 5
        for (int of = 0; of < MOBILE_SPECIES; of++)
            if (work->diffuses[of] && (of == SPECIES_S) == (in == IN_SR)) {
                const double *from = part->arrays + (2 * of + work->from[of]) * stride + place;
                v_store(part->arrays + (2 * of + !work->from[of]) * stride + place,
                        after_diffusion(v_load(from), around_of(from, steps), open, D_dt[of]));
            }
    }
}

/* All species together, as the walls take longer to weigh than a species to diffuse. */
static void diffuse_within_walls(const block *given, const step_work *given_work)
{
    const spark_layer layer = *given->layer;
    block part = *given;
    part.layer = &layer;
    const step_work work = *given_work;
    const mesh_axis *axes = part.fields->plan->mesh.axes;
    const vdouble zero = {0};
    for (int64_t row = part.rows.begin; row < part.rows.end; row++) {
        const row_steps steps = steps_from(&part, row);
        for (int64_t i = part.columns.begin; i < part.columns.end; i += LANE_DOUBLES)
            diffuse_walled_vector(
                &part, &work, row * part.fields->shape.pitch + i, steps,
                (six_faces){v_load(axes[0].below + i), v_load(axes[0].above + i),
                            v_like(zero, axes[1].below[row]), v_like(zero, axes[1].above[row]),
                            v_like(zero, layer.below), v_like(zero, layer.above)});
    }
}

static void diffuse(const block *part, int of, int current)
{
    const field_shape shape = part->fields->shape;
    const mesh_axis *axes = part->fields->plan->mesh.axes;
    const double D_dt = part->fields->plan->constants.diffusion_dt[of];
    const double *restrict west = axes[0].below, *restrict east = axes[0].above;
    const vdouble zero = {0}, below = v_like(zero, part->layer->below),
                  above = v_like(zero, part->layer->above);
    const team_range columns = part->columns;
    for (int64_t row = part->rows.begin; row < part->rows.end; row++) {
        const double *restrict from =
            part->arrays + (2 * of + current) * shape.array_stride + row * shape.pitch;
        double *restrict to =
            part->arrays + (2 * of + !current) * shape.array_stride + row * shape.pitch;
        const row_steps steps = steps_from(part, row);
        const vdouble south = v_like(zero, axes[1].below[row]),
                      north = v_like(zero, axes[1].above[row]);
        for (int64_t i = columns.begin; i < columns.end; i += LANE_DOUBLES) {
            const six_faces weights = {
                v_load(west + i), v_load(east + i), south, north, below, above};
            v_store(to + i,
                    after_diffusion(v_load(from + i), around_of(from + i, steps), weights, D_dt));
        }
    }
}

/* `x` is NULL for a vector that holds neither end of its row. */
LANE_INLINE vdouble diffuse_evenly(const double *at, row_steps to, double share, const mesh_axis *x,
                                   int64_t column)
{
    const vdouble own = v_load(at);
    six_faces around = around_of(at, to);
    if (x) {
        around.west = v_select(v_lt(-v_load(x->below + column), 0.0), around.west, own);
        around.east = v_select(v_lt(-v_load(x->above + column), 0.0), around.east, own);
    }
    return after_even_diffusion(own, around, share);
}

/* The columns of the vectors that hold neither end of a row. */
static team_range inner_columns(const block *part)
{
    const int64_t last = (part->fields->shape.columns - 1) / LANE_DOUBLES * LANE_DOUBLES;
    const int64_t begin = greater(part->columns.begin, LANE_DOUBLES);
    return (team_range){begin, greater(begin, lesser(part->columns.end, last))};
}

static void diffuse_even(const block *part, int of, int current)
{
    const field_shape shape = part->fields->shape;
    const mesh_axis x = part->fields->plan->mesh.axes[0];
    const double share = part->fields->plan->constants.even_share[of];
    const team_range columns = part->columns, inner = inner_columns(part);
    for (int64_t row = part->rows.begin; row < part->rows.end; row++) {
        const double *restrict from =
            part->arrays + (2 * of + current) * shape.array_stride + row * shape.pitch;
        double *restrict to =
            part->arrays + (2 * of + !current) * shape.array_stride + row * shape.pitch;
        const row_steps steps = steps_from(part, row);
        if (columns.begin == 0)
            v_store(to, diffuse_evenly(from, steps, share, &x, 0));
#pragma GCC unroll 2
        for (int64_t i = inner.begin; i < inner.end; i += LANE_DOUBLES)
            v_store(to + i, diffuse_evenly(from + i, steps, share, NULL, 0));
        if (inner.end < columns.end)
            v_store(to + inner.end, diffuse_evenly(from + inner.end, steps, share, &x, inner.end));
    }
}

typedef struct {
    vdouble u[SPECIES];
} cell_vector;

/* Keeps the compiler from making a pointer of its own for every neighbour of every species, for
 * which it has no registers. */
#define KEEP(pointer) __asm__("" : "+r"(pointer))

LANE_INLINE cell_vector diffuse_all(const spark_constants *k, const double *at, ptrdiff_t apart,
                                    row_steps steps, const mesh_axis *x, int64_t column)
{
    cell_vector made;
#pragma GCC unroll 5
    for (int of = 0; of < MOBILE_SPECIES; of++, at += apart) {
        KEEP(at);
        made.u[of] = diffuse_evenly(at, steps, k->even_share[of], x, column);
    }
    return made;
}

LANE_INLINE void react_and_store(const spark_constants *k, cell_vector diffused, double *to,
                                 ptrdiff_t apart, double *fixed)
{
    const vdouble one = v_like((vdouble){0}, 1.0);
    diffused.u[SPECIES_FIXED] = v_load(fixed);
    react_in_cytosol(k, true, true, diffused.u, one, one);
#pragma GCC unroll 5
    for (int of = 0; of < MOBILE_SPECIES; of++, to += apart) {
        KEEP(to);
        v_store(to, diffused.u[of]);
    }
    v_store(fixed, diffused.u[SPECIES_FIXED]);
}

/* A vector reacts while the next one is diffused, as each waits long for its own operands. */
static void fuse(const block *part, int current)
{
    const field_shape shape = part->fields->shape;
    const mesh_axis x = part->fields->plan->mesh.axes[0];
    const spark_constants k = part->fields->plan->constants;
    const team_range columns = part->columns, inner = inner_columns(part);
    const ptrdiff_t apart = 2 * shape.array_stride, ahead[] = {part->ahead[0], part->ahead[1]};
    for (int64_t row = part->rows.begin; row < part->rows.end; row++) {
        double *first = part->arrays + row * shape.pitch;
        const double *from = first + current * shape.array_stride;
        double *to = first + !current * shape.array_stride, *fixed = first + SPECIES_FIXED * apart;
        const row_steps steps = steps_from(part, row);
        int64_t i = columns.begin;
        cell_vector held = diffuse_all(&k, from + i, apart, steps, &x, i);
        for (; i + LANE_DOUBLES < inner.end; i += LANE_DOUBLES) {
            const cell_vector next =
                diffuse_all(&k, from + i + LANE_DOUBLES, apart, steps, NULL, 0);
            fetch_ahead(first + i, ahead);
            react_and_store(&k, held, to + i, apart, fixed + i);
            held = next;
        }
        if (inner.end < columns.end) {
            const cell_vector next = diffuse_all(&k, from + inner.end, apart, steps, &x, inner.end);
            react_and_store(&k, held, to + i, apart, fixed + i);
            held = next;
            i = inner.end;
        }
        react_and_store(&k, held, to + i, apart, fixed + i);
    }
}

LANE_INLINE void react(const block *part, const step_work *work, bool has_fast, bool has_slow,
                       bool has_walls)
{
    const field_shape shape = part->fields->shape;
    const spark_constants k = part->fields->plan->constants;
    const vdouble zero = {0}, one = v_like(zero, 1.0);
    const vdouble has_cytosol = v_like(zero, part->layer->type == VOXEL_CLEFT ? 1.0 : 0.0);
    const team_range columns = part->columns;
    double *arrays[SPECIES];
    for (int of = 0; of < SPECIES; of++)
        arrays[of] = part->arrays + (2 * of + step_target(work, of)) * shape.array_stride;
    for (int64_t row = part->rows.begin * shape.pitch; row < part->rows.end * shape.pitch;
         row += shape.pitch)
        for (int64_t i = row + columns.begin; i < row + columns.end; i += LANE_DOUBLES) {
            if (has_walls && part->layer->type != VOXEL_CLEFT && is_all_inside(part->footprint + i))
                continue;
            vdouble u[SPECIES];
#pragma GCC unroll 6
            for (int of = 0; of < SPECIES; of++)
                u[of] = v_load(arrays[of] + i);
            const vdouble footprint = has_walls ? v_load(part->footprint + i) : zero;
            react_in_cytosol(&k, has_fast, has_slow, u,
                             has_walls ? by_footprint(footprint, has_cytosol, one) : one,
                             has_walls ? one - footprint : one);
#pragma GCC unroll 6
            for (int of = 0; of < SPECIES; of++)
                if (of == SPECIES_C || (of == SPECIES_ATP ? has_fast : has_slow))
                    v_store(arrays[of] + i, u[of]);
        }
}

static void bind_in_store(const block *part, const step_work *work)
{
    const field_shape shape = part->fields->shape;
    const spark_constants k = part->fields->plan->constants;
    double *s = part->arrays + (2 * SPECIES_S + step_target(work, SPECIES_S)) * shape.array_stride;
    double *q = part->arrays + 2 * SPECIES_FIXED * shape.array_stride;
    for (int64_t row = part->rows.begin * shape.pitch; row < part->rows.end * shape.pitch;
         row += shape.pitch)
        for (int64_t i = row + part->columns.begin; i < row + part->columns.end;
             i += LANE_DOUBLES) {
            const vdouble bound =
                by_footprint(v_load(part->footprint + i),
                             store_binding(&k, v_load(s + i), v_load(q + i)), (vdouble){0});
            v_store(s + i, v_load(s + i) - bound);
            v_store(q + i, v_load(q + i) + bound);
        }
}

LANE_INLINE void react_as_due(const block *part, const step_work *work, bool has_walls)
{
    if (work->has_fast && work->has_slow)
        react(part, work, true, true, has_walls);
    else if (work->has_fast)
        react(part, work, true, false, has_walls);
    else if (work->has_slow)
        react(part, work, false, true, has_walls);
}

static void advance_block(const block *part, const step_work *work, bool has_walls)
{
    if (has_walls)
        diffuse_within_walls(part, work);
    for (int of = 0; !has_walls && of < MOBILE_SPECIES; of++)
        if (work->diffuses[of])
            (part->fields->plan->mesh.is_even ? diffuse_even : diffuse)(part, of, work->from[of]);
    if (has_walls && part->layer->type != VOXEL_BULK)
        react_as_due(part, work, true);
    else
        react_as_due(part, work, false);
    if (has_walls && part->layer->type == VOXEL_JSR && work->has_store)
        bind_in_store(part, work);
}

void LANE_NAME(spark_advance_layer)(const spark_fields *self, const layer_patch *whole,
                                    int64_t layer)
{
    const team_range rows = whole->rows;
    block part = {self,
                  &self->plan->mesh.layers[layer],
                  self->values + field_offset(self->shape, layer, 0, 0),
                  NULL,
                  {0, rows.begin},
                  whole->columns,
                  {whole->ahead[0], whole->ahead[1]}};
    const bool *row_has_walls = NULL;
    if (part.layer->plane >= 0) {
        part.footprint =
            self->footprints + (part.layer->plane - self->planes.begin) * self->shape.array_stride;
        row_has_walls =
            self->row_has_walls + (part.layer->plane - self->planes.begin) * self->shape.rows;
    }
    const int64_t most_rows = greater(1, BLOCK_VALUES / range_length(part.columns));
    while (part.rows.end < rows.end) {
        const int64_t first = part.rows.end;
        const bool has_walls = row_has_walls && row_has_walls[first],
                   is_fused = !has_walls && self->plan->scheme == SCHEME_UNIFORM;
        const int64_t most = is_fused ? rows.end : lesser(first + most_rows, rows.end);
        part.rows = (team_range){first, row_has_walls ? first + 1 : most};
        while (row_has_walls && part.rows.end < most && row_has_walls[part.rows.end] == has_walls)
            part.rows.end++;
        if (is_fused)
            fuse(&part, whole->work->from[SPECIES_C]);
        else
            advance_block(&part, whole->work, has_walls);
    }
}
