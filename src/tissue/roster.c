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
    const roster_span *span = roster_span_of((const roster *)census, cell);
    return span->node + lesser(cell - span->cell, span->length - 1);
}

static bool is_member(const geometry *tissue, int region_index, int64_t node)
{
    return geometry_is_muscle(tissue, node) && geometry_cell_region(tissue, node) == region_index;
}

/* Counts the spans, and writes them if there is room. */
static void list_spans(const geometry *tissue, int region_index, bool has_spares, roster *self)
{
    const int64_t count = tissue->body.count;
    self->cell_count = self->span_count = 0;
    for (int64_t begin = 0; begin < count; begin += self->block) {
        const int64_t end = lesser(begin + self->block, count);
        for (int64_t node = begin; node < end; node++) {
            const int64_t first = node;
            while (node < end && is_member(tissue, region_index, node))
                node++;
            if (node > first && self->spans)
                self->spans[self->span_count] =
                    (roster_span){first, self->cell_count, node - first};
            self->span_count += node > first;
            self->cell_count += node - first;
        }
        if (has_spares)
            self->cell_count = LANE_GROUP * groups_of(self->cell_count, LANE_GROUP);
        self->block_spans[begin / self->block + 1] = self->span_count;
    }
}

myo_status roster_build(const geometry *tissue, int region_index, bool has_spares, roster *out,
                        myo_error *error)
{
    *out = (roster){{node_of}, .block = roster_block(&tissue->body)};
    out->block_spans =
        calloc((size_t)groups_of(tissue->body.count, out->block) + 1, sizeof(int64_t));
    if (!out->block_spans)
        return FAIL_NO_MEMORY(error);
    list_spans(tissue, region_index, has_spares, out);
    out->spans = malloc(sizeof *out->spans * (size_t)(out->span_count + 1));
    if (!out->spans)
        return FAIL_NO_MEMORY(error);
    list_spans(tissue, region_index, has_spares, out);
    out->spans[out->span_count] = (roster_span){tissue->body.count, out->cell_count, 0};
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
        return node;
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
    for (int64_t node = nodes.begin; node < nodes.end; node += self->block) {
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
    for (int64_t node = nodes.begin; node < nodes.end; node += self->block) {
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
