#include "fdtd/passes.h"

#include <math.h>

#include "base/bounds.h"

enum { LEAST_NODES_PER_THREAD = 15000 };

/* What a thread's front may take of the last cache. */
static const double front_bytes = 3e6;

yee_passes passes_choose(const yee_fields *fields, const machine *use)
{
    static const yee_kernels *const kernels[2][ISA_COUNT] = {{ISA_TABLE(yee_float_kernels)},
                                                             {ISA_TABLE(yee_double_kernels)}};
    const yee_layout *at = &fields->layout;
    const int64_t most_tiles = greater(1, at->rows / (2 * fields->depth)),
                  worthwhile =
                      greater(1, fields_row_count(fields) * at->pitch / LEAST_NODES_PER_THREAD);
    const int64_t threads = lesser(lesser(use->threads, most_tiles),
                                   use->sharing == SHARING_AUTOMATIC ? worthwhile : use->threads);
    const double plane_bytes = (double)at->plane_stride * (double)fields->real_bytes;
    const int64_t each =
        (int64_t)ceil((double)(fields->depth + 2) * plane_bytes / front_bytes / (double)threads);
    return (yee_passes){fields, kernels[fields->plan->is_double][use->isa], (int)threads,
                        threads * lesser(each, most_tiles / threads)};
}

/* The E of a tile's first row needs the H of the tile before, so it is left to the wedge. */
static yee_patch patch_of(const yee_layout *at, team_range rows, int64_t step)
{
    if (rows.begin == rows.end)
        return (yee_patch){.h_rows = {rows.begin - step, rows.end + step},
                           {rows.begin - step, rows.end + step + 1}};
    const int64_t begin = rows.begin > 0 ? rows.begin + step : 0,
                  end = rows.end < at->rows ? rows.end - step : rows.end;
    return (yee_patch){.h_rows = {begin, end}, {begin + (begin > 0), end}};
}

/* With no rows, it takes the wedge there. Beside another rank, each step has a plane less. */
static void cross(const yee_passes *self, team_range rows, const yee_step *steps, int64_t count)
{
    const yee_fields *fields = self->fields;
    const yee_layout *at = &fields->layout;
    const team_range held = fields->held,
                     fetched = patch_of(at, rows, rows.begin == rows.end ? count - 1 : 0).h_rows;
    const int64_t from_below = held.begin > 0, from_above = held.end <= fields->plan->box.size[2];
    for (int64_t front = held.begin; front < held.end + count; front++) {
        /* Each row that is taken fetches one component of a row of the plane that comes next. */
        int64_t lines_fetched = 0;
        for (int64_t i = 0; i < count; i++) {
            if (!range_holds((team_range){held.begin + i * from_below, held.end - i * from_above},
                             front - i))
                continue;
            yee_patch part = patch_of(at, rows, i);
            part.step = &steps[i];
            if (front + 3 < held.end && lines_fetched < YEE_COMPONENTS * range_length(fetched)) {
                part.ahead = (i + 2) * at->plane_stride +
                             (fetched.begin * YEE_COMPONENTS + lines_fetched) * at->pitch;
                part.ahead_per_row = at->pitch;
                lines_fetched += range_length(part.h_rows);
            }
            self->kernels->advance(fields, &part, front - i);
        }
    }
}

void passes_take(const yee_passes *self, const team_member *member, const yee_step *steps,
                 int64_t count)
{
    const int64_t rows = self->fields->layout.rows, tiles = self->tiles;
    team_deal whole = {member, tiles};
    for (int64_t i = team_deal_next(&whole); i >= 0; i = team_deal_next(&whole))
        cross(self, (team_range){rows * i / tiles, rows * (i + 1) / tiles}, steps, count);
    team_barrier(member);
    if (tiles == 1)
        return;
    team_deal wedges = {member, tiles - 1};
    for (int64_t i = team_deal_next(&wedges); i >= 0; i = team_deal_next(&wedges))
        cross(self, (team_range){rows * (i + 1) / tiles, rows * (i + 1) / tiles}, steps, count);
    team_barrier(member);
}

team_range fields_stretch(const yee_fields *self, team_range planes, bool of_layer)
{
    const yee_layout *at = &self->layout;
    if (of_layer)
        return (team_range){yee_memory_place(at, 2, 0, 0, planes.begin),
                            yee_memory_place(at, 2, 0, 0, planes.end)};
    return (team_range){yee_place(at, -1, planes.begin, 0), yee_place(at, -1, planes.end, 0)};
}

team_range fields_border(const yee_fields *self, int side, bool are_received)
{
    const int64_t face = side < 0 ? self->own.begin : self->own.end;
    const int64_t count = face == 0 || face > self->plan->box.size[2] ? 0 : self->depth + 1;
    return (side > 0) == are_received ? (team_range){face, face + count}
                                      : (team_range){face - count, face};
}

void fields_exchange(const yee_fields *self)
{
    for (int i = 0; i < 4; i++) {
        const int side = i < 2 ? -1 : 1, other = ranks_index(self->ranks) + side;
        const team_range in = fields_stretch(self, fields_border(self, side, true), i % 2),
                         out = fields_stretch(self, fields_border(self, side, false), i % 2);
        if (range_length(in) > 0)
            ranks_post_receive(self->ranks, other, real_address(self, self->values, in.begin),
                               (size_t)range_length(in) * self->real_bytes);
        if (range_length(out) > 0)
            ranks_post_send(self->ranks, other, real_address(self, self->values, out.begin),
                            (size_t)range_length(out) * self->real_bytes);
    }
    ranks_wait(self->ranks);
}
