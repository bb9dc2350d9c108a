#include "sparks/tiles.h"

#include <math.h>

#include "base/bounds.h"
#include "base/clock.h"
#include "sparks/equations.h"

enum { PIECE_COLUMNS = 256, LEAN = 8, LEAST_CELLS_PER_THREAD = 4000 };

/* What the fronts may take of the last cache: each at least, and all together. */
static const double least_front_bytes = 3e6, all_fronts_bytes = 1e7;

spark_tiles spark_tiles_choose(const spark_fields *fields, const machine *use)
{
    static layer_kernel *const kernels[ISA_COUNT] = {ISA_TABLE(spark_advance_layer)};
    const field_shape shape = fields->shape;
    const int64_t count = range_length(fields->layers) * shape.rows * shape.columns;
    const int64_t threads = use->sharing == SHARING_AUTOMATIC
                                ? greater(1, lesser(use->threads, count / LEAST_CELLS_PER_THREAD))
                                : use->threads;
    spark_tiles made = {fields, kernels[use->isa], (int)lesser(threads, shape.rows),
                        use->steps_per_pass > 0 ? use->steps_per_pass : PASS_MOST_STEPS};
    made.piece_columns =
        LEAN * groups_of(shape.columns, LEAN * groups_of(shape.columns, PIECE_COLUMNS));
    const double front_bytes =
        fmax(least_front_bytes, all_fronts_bytes / made.threads / ranks_count(use->ranks));
    const double row_bytes =
        (double)((made.depth + 2) * made.piece_columns) * LAYER_ARRAYS * sizeof(double);
    const int64_t rows = greater(3 * made.depth, (int64_t)(front_bytes / row_bytes));
    made.row_tiles = made.threads * greater(1, shape.rows / (rows * made.threads));
    if (made.row_tiles > 1)
        made.depth = lesser(made.depth, 1 + shape.rows / made.row_tiles / 4);
    return made;
}

/* The first open RyR that is not before this row of the layer. */
static int32_t first_open_from(const spark_fields *fields, int64_t layer, int64_t row)
{
    int32_t low = 0, high = fields->open_count;
    while (low < high) {
        const int32_t middle = (low + high) / 2;
        const ryr_place at = fields->open[middle];
        if (at.layer < layer || (at.layer == layer && at.row < row))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void release_in(const spark_fields *fields, const layer_patch *part, int64_t layer)
{
    const int64_t m = fields->plan->box.site_voxels, pitch = fields->shape.pitch;
    double *c = fields->values + field_offset(fields->shape, layer - 1, SPECIES_C,
                                              step_target(part->work, SPECIES_C));
    double *s = fields->values +
                field_offset(fields->shape, layer, SPECIES_S, step_target(part->work, SPECIES_S));
    const int32_t end = first_open_from(fields, layer, part->rows.end);
    for (int32_t i = first_open_from(fields, layer, part->rows.begin - m + 1); i < end; i++) {
        const ryr_place at = fields->open[i];
        const team_range rows = range_overlap(part->rows, (team_range){at.row, at.row + m});
        const team_range columns =
            range_overlap(part->columns, (team_range){at.column, at.column + m});
        double *amounts = fields->amounts + (i * (int64_t)ROUND_STEPS + part->row_of_round) * m * m;
        for (int64_t row = rows.begin; row < rows.end; row++)
            for (int64_t column = columns.begin; column < columns.end; column++)
                amounts[(row - at.row) * m + column - at.column] = release(
                    &fields->plan->constants, &c[row * pitch + column], &s[row * pitch + column]);
    }
}

static void feed_source(const spark_fields *fields, const layer_patch *part, team_range layers)
{
    const spark_plan *plan = fields->plan;
    const mesh_axis *axes = plan->mesh.axes;
    const int64_t column = axes[0].cell_of[plan->source[0]], row = axes[1].cell_of[plan->source[1]],
                  layer = axes[2].cell_of[plan->source[2]];
    if (range_holds(layers, layer) && range_holds(part->rows, row) &&
        range_holds(part->columns, column))
        fields->values[field_offset(fields->shape, layer, SPECIES_C,
                                    step_target(part->work, SPECIES_C)) +
                       row * fields->shape.pitch + column] += plan->constants.source_uM;
}

static void advance_tier(const spark_tiles *self, const layer_patch *part, int64_t tier)
{
    const spark_fields *fields = self->fields;
    const team_range layers = mesh_tier_layers(&fields->plan->mesh, (team_range){tier, tier + 1});
    if (range_length(part->rows) == 0 || range_length(part->columns) == 0)
        return;
    for (int64_t layer = layers.begin; layer < layers.end; layer++)
        self->kernel(fields, part, layer);
    if (range_length(layers) > 1)
        release_in(fields, part, layers.end - 1);
    if (fields->plan->has_source)
        feed_source(fields, part, layers);
}

typedef struct {
    spark_tiles *tiles;
    int64_t depth, first_row_of_round;
    step_work works[PASS_MOST_STEPS];
} pass;

/* The tiers that a step of the pass leaves to the tiles. */
static team_range inner_tiers(const pass *now, int64_t step)
{
    const spark_fields *fields = now->tiles->fields;
    const team_range own = fields->tiers;
    const int64_t border = now->depth - step;
    return range_overlap(
        own, (team_range){own.begin > 0 ? lesser(own.begin + border, own.end) : 0,
                          own.end < fields->plan->mesh.tier_count ? own.end - border : own.end});
}

/* The steps share out the arrays of the layer that the front comes to next. */
static void aim_ahead(const pass *now, int64_t step, bool has_more, layer_patch *part)
{
    const field_shape shape = now->tiles->fields->shape;
    for (int i = 0; i < COUNT_OF(part->ahead); i++) {
        const int64_t array = step + i * now->depth;
        part->ahead[i] = has_more && array < LAYER_ARRAYS
                             ? (step + 2) * shape.layer_stride + array * shape.array_stride
                             : 0;
    }
}

/* At each step, the ends of the rows move up by `narrowing` and down by it, but not from the box.
 */
static void cross(const pass *now, team_range rows, int64_t narrowing)
{
    const spark_fields *fields = now->tiles->fields;
    const field_shape shape = fields->shape;
    const int64_t width = now->tiles->piece_columns;
    for (int64_t left = 0; left < shape.columns; left += width) {
        layer_patch parts[PASS_MOST_STEPS];
        team_range tiers[PASS_MOST_STEPS];
        for (int64_t i = 0; i < now->depth; i++) {
            tiers[i] = inner_tiers(now, i);
            parts[i] = (layer_patch){
                &now->works[i],
                now->first_row_of_round + i,
                {rows.begin > 0 ? rows.begin + i * narrowing : 0,
                 rows.end < shape.rows ? rows.end - i * narrowing : rows.end},
                range_overlap((team_range){0, shape.columns},
                              (team_range){left - i * LEAN, left + width < shape.columns
                                                                ? left + width - i * LEAN
                                                                : shape.columns})};
        }
        for (int64_t front = fields->tiers.begin; front < fields->tiers.end + now->depth; front++)
            for (int64_t i = 0; i < now->depth; i++)
                if (range_holds(tiers[i], front - i)) {
                    aim_ahead(now, i, front + 2 < fields->tiers.end, &parts[i]);
                    advance_tier(now->tiles, &parts[i], front - i);
                }
    }
}

void spark_post_halos(const spark_fields *fields, const step_work *work)
{
    const size_t bytes = sizeof(double) * (size_t)fields->shape.rows * (size_t)fields->shape.pitch;
    for (int side = -1; side <= 1; side += 2) {
        const int other = ranks_index(fields->ranks) + side;
        const int64_t face = side < 0 ? fields->layers.begin : fields->layers.end - 1;
        for (int of = 0; other >= 0 && other < ranks_count(fields->ranks) && of < MOBILE_SPECIES;
             of++)
            if (work->diffuses[of]) {
                ranks_post_receive(fields->ranks, other,
                                   fields->values +
                                       field_offset(fields->shape, face + side, of, work->from[of]),
                                   bytes);
                ranks_post_send(
                    fields->ranks, other,
                    fields->values + field_offset(fields->shape, face, of, work->from[of]), bytes);
            }
    }
}

static void advance_border(const pass *now, const team_member *member, int64_t step,
                           bool takes_faces)
{
    const spark_fields *fields = now->tiles->fields;
    const team_range own = fields->tiers, inner = inner_tiers(now, step);
    const layer_patch part = {&now->works[step],
                              now->first_row_of_round + step,
                              team_share(member, fields->shape.rows),
                              {0, fields->shape.columns}};
    for (int64_t tier = own.begin; tier < own.end; tier++) {
        const bool is_face = (tier == own.begin && tier > 0) ||
                             (tier == own.end - 1 && own.end < fields->plan->mesh.tier_count);
        if (!range_holds(inner, tier) && is_face == takes_faces)
            advance_tier(now->tiles, &part, tier);
        if (member->rank == 0 && !takes_faces && !range_holds(inner, tier))
            (void)ranks_poll(fields->ranks);
    }
}

static void take_borders(const pass *now, const team_member *member)
{
    const spark_fields *fields = now->tiles->fields;
    for (int64_t step = 0; step < now->depth; step++) {
        if (member->rank == 0)
            spark_post_halos(fields, &now->works[step]);
        advance_border(now, member, step, false);
        if (member->rank == 0) {
            const double began = clock_seconds();
            ranks_wait(fields->ranks);
            now->tiles->exchange_seconds += clock_seconds() - began;
        }
        team_barrier(member);
        advance_border(now, member, step, true);
        team_barrier(member);
    }
}

static void take_pass(const pass *now, const team_member *member)
{
    const int64_t rows = now->tiles->fields->shape.rows, count = now->tiles->row_tiles;
    if (ranks_count(now->tiles->fields->ranks) > 1)
        take_borders(now, member);
    team_deal tiles = {member, count};
    for (int64_t i = team_deal_next(&tiles); i >= 0; i = team_deal_next(&tiles))
        cross(now, (team_range){rows * i / count, rows * (i + 1) / count}, 1);
    team_barrier(member);
    if (now->depth == 1 || count == 1)
        return;
    team_deal wedges = {member, count - 1};
    for (int64_t i = team_deal_next(&wedges); i >= 0; i = team_deal_next(&wedges))
        cross(now, (team_range){rows * (i + 1) / count, rows * (i + 1) / count}, -1);
    team_barrier(member);
}

void spark_tiles_take(spark_tiles *self, const team_member *member, team_range steps)
{
    pass now = {self};
    for (int64_t first = steps.begin; first < steps.end; first += now.depth) {
        now.depth = groups_of(steps.end - first,
                              groups_of(steps.end - first, lesser(self->depth, PASS_MOST_STEPS)));
        now.first_row_of_round = first - steps.begin;
        for (int64_t i = 0; i < now.depth; i++)
            now.works[i] = rhythm_work(&self->fields->plan->rhythm, first + i);
        take_pass(&now, member);
    }
}
