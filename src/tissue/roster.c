#include "tissue/roster.h"

#include <stdlib.h>

#include "base/bounds.h"
#include "lane/lane.h"

/* Shorter spans, such as diffuse fibrosis leaves, are copied cell by cell. */
enum { LEAST_BLOCK = 256, LONG_SPAN = 24 };

/* Larger blocks have fewer spare cells, but a pass in time lags by whole blocks. */
int64_t roster_block(const body *nodes)
{
    const int64_t *size = nodes->grid.size;
    const int64_t layer = nodes->count / (size[2] > 1 ? size[2] : size[1] > 1 ? size[1] : size[0]);
    int64_t block = LEAST_BLOCK;
    while (block < ROSTER_MAX_BLOCK && 2 * block <= layer)
        block *= 2;
    return block;
}

static int64_t node_of(const cell_census *census, int64_t cell)
{
    const roster *self = (const roster *)census;
    if (!self->spans)
        return self->origin + cell;
    const roster_span *span = roster_span_of(self, cell);
    return span->node + lesser(cell - span->cell, span->length - 1);
}

static int64_t index_of(const cell_census *census, int64_t cell)
{
    const roster *self = (const roster *)census;
    const bool is_later = self->spans && cell >= self->spans[self->block_spans[1]].cell;
    return cell + (is_later ? self->later_shift : self->first_shift);
}

roster roster_of_all(team_range nodes)
{
    return (roster){{node_of, index_of},
                    nodes.end - nodes.begin,
                    .origin = nodes.begin,
                    .first_shift = nodes.begin};
}

static int64_t with_spares(int64_t cell_count, bool has_spares)
{
    return has_spares ? LANE_GROUP * groups_of(cell_count, LANE_GROUP) : cell_count;
}

static bool is_member(const geometry *tissue, int region_index, int64_t node)
{
    return geometry_is_muscle(tissue, node) && geometry_cell_region(tissue, node) == region_index;
}

/* What a rank adds to the cells of those before it. */
typedef struct {
    int64_t in_first_block, in_later_blocks; /* spares count only where a block ends */
    bool ends_first_block;
} tally;

/* Counts the spans, and writes them if there is room. */
static tally list_spans(const geometry *tissue, int region_index, bool has_spares, roster *self)
{
    const team_range own = tissue->part.own;
    tally mine = {.ends_first_block = self->origin + self->block <= own.end};
    self->cell_count = self->span_count = 0;
    for (int64_t begin = self->origin; begin < own.end; begin += self->block) {
        const int64_t end = lesser(begin + self->block, own.end), before = self->cell_count;
        for (int64_t node = greater(begin, own.begin); node < end; node++) {
            const int64_t first = node;
            while (node < end && is_member(tissue, region_index, node))
                node++;
            if (node > first && self->spans)
                self->spans[self->span_count] =
                    (roster_span){first, self->cell_count, node - first};
            self->span_count += node > first;
            self->cell_count += node - first;
        }
        const int64_t real = self->cell_count - before;
        if (begin == self->origin)
            mine.in_first_block = real;
        else
            mine.in_later_blocks += with_spares(real, has_spares && end == begin + self->block);
        self->cell_count = with_spares(self->cell_count, has_spares);
        self->block_spans[(begin - self->origin) / self->block + 1] = self->span_count;
    }
    return mine;
}

static myo_status find_shifts(myo_ranks *ranks, const tally *mine, bool has_spares, roster *self,
                              myo_error *error)
{
    tally *all = calloc((size_t)ranks_count(ranks), sizeof *all);
    const myo_status status =
        all ? ranks_share(ranks, mine, sizeof *mine, all, error) : FAIL_NO_MEMORY(error);
    int64_t before = 0;
    for (int rank = 0; status == MYO_OK && rank < ranks_index(ranks); rank++)
        before = with_spares(before + all[rank].in_first_block,
                             has_spares && all[rank].ends_first_block) +
                 all[rank].in_later_blocks;
    free(all);
    self->first_shift = before;
    self->later_shift = with_spares(before + mine->in_first_block, has_spares) -
                        with_spares(mine->in_first_block, has_spares);
    return status;
}

myo_status roster_build(const geometry *tissue, int region_index, bool has_spares, roster *out,
                        myo_error *error)
{
    const team_range own = tissue->part.own;
    *out = (roster){{node_of, index_of}, .block = roster_block(&tissue->body)};
    out->origin = own.begin / out->block * out->block;
    out->block_spans =
        calloc((size_t)groups_of(own.end - out->origin, out->block) + 1, sizeof(int64_t));
    if (!out->block_spans)
        return FAIL_NO_MEMORY(error);
    const tally mine = list_spans(tissue, region_index, has_spares, out);
    TRY(find_shifts(tissue->part.ranks, &mine, has_spares, out, error));
    out->spans = malloc(sizeof *out->spans * (size_t)(out->span_count + 1));
    if (!out->spans)
        return FAIL_NO_MEMORY(error);
    (void)list_spans(tissue, region_index, has_spares, out);
    out->spans[out->span_count] = (roster_span){own.end, out->cell_count, 0};
    out->places = malloc(sizeof *out->places * (size_t)(out->cell_count + 1));
    if (!out->places)
        return FAIL_NO_MEMORY(error);
    for (const roster_span *span = out->spans; span->length > 0; span++)
        for (int64_t i = 0; i < span[1].cell - span->cell; i++)
            out->places[span->cell + i] =
                (uint16_t)((span->node + lesser(i, span->length - 1)) & (out->block - 1));
    return MYO_OK;
}

/* The last span that does not begin after the cell or node, or else the first. */
static const roster_span *search(const roster *self, int64_t index, bool is_node)
{
    int64_t low = 0, high = self->span_count - 1;
    while (low < high) {
        const int64_t middle = (low + high + 1) / 2;
        if ((is_node ? self->spans[middle].node : self->spans[middle].cell) <= index)
            low = middle;
        else
            high = middle - 1;
    }
    return &self->spans[low];
}

const roster_span *roster_span_of(const roster *self, int64_t cell)
{
    return search(self, cell, false);
}

int64_t roster_cell_at(const roster *self, int64_t node)
{
    if (!self->spans)
        return node >= self->origin && node < self->origin + self->cell_count ? node - self->origin
                                                                              : -1;
    const roster_span *span = search(self, node, true);
    return node >= span->node && node < span->node + span->length ? span->cell + node - span->node
                                                                  : -1;
}

void roster_gather(const roster_span *span, team_range cell_range, const double *restrict field,
                   double *restrict values)
{
    for (int64_t cell = cell_range.begin; cell < cell_range.end; span++) {
        const int64_t shift = span->node - span->cell;
        for (const int64_t end = lesser(span->cell + span->length, cell_range.end); cell < end;
             cell++)
            *values++ = field[cell + shift];
        for (const int64_t end = lesser(span[1].cell, cell_range.end); cell < end; cell++)
            *values++ = field[span->node + span->length - 1];
    }
}

void roster_scatter(const roster_span *span, team_range cell_range, const double *restrict values,
                    double *restrict field)
{
    for (; span->cell < cell_range.end; span++) {
        const int64_t shift = span->node - span->cell;
        const int64_t end = lesser(span->cell + span->length, cell_range.end);
        for (int64_t cell = greater(span->cell, cell_range.begin); cell < end; cell++)
            field[cell + shift] = values[cell - cell_range.begin];
    }
}

/* Returns whether its spans are long. */
static bool cells_of_block(const roster *self, int64_t node, const roster_span **span,
                           team_range *own)
{
    const team_range spans = roster_spans_at(self, (team_range){node, node + 1});
    *span = self->spans + spans.begin;
    *own = (team_range){(*span)->cell, self->spans[spans.end].cell};
    return own->end - own->begin >= LONG_SPAN * (spans.end - spans.begin);
}

void roster_gather_blocks(const roster *self, team_range nodes, const double *field, double *values)
{
    for (int64_t node = nodes.begin & -self->block; node < nodes.end; node += self->block) {
        const roster_span *span;
        team_range own;
        if (cells_of_block(self, node, &span, &own))
            roster_gather(span, own, field, values);
        else
            for (int64_t cell = own.begin; cell < own.end; cell++)
                values[cell - own.begin] = field[node + self->places[cell]];
        values += own.end - own.begin;
    }
}

/* Backwards, so that a real cell has the last word over its spares. */
void roster_scatter_blocks(const roster *self, team_range nodes, const double *values,
                           double *field)
{
    for (int64_t node = nodes.begin & -self->block; node < nodes.end; node += self->block) {
        const roster_span *span;
        team_range own;
        if (cells_of_block(self, node, &span, &own))
            roster_scatter(span, own, values, field);
        else
            for (int64_t cell = own.end - 1; cell >= own.begin; cell--)
                field[node + self->places[cell]] = values[cell - own.begin];
        values += own.end - own.begin;
    }
}

double roster_bytes(const roster *self)
{
    return self->spans ? (double)self->span_count * sizeof(roster_span) +
                             (double)self->cell_count * sizeof(uint16_t)
                       : 0;
}

void roster_free(roster *self)
{
    free(self->spans);
    free(self->block_spans);
    free(self->places);
}
