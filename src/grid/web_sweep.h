/* The kernels of a web, in the precision that the including file chooses.
 *
 * Inflows are gathered a piece at a time into a buffer. A vector is computed once for each strand
 * that it holds, and keeps the lanes of that strand. */
#include "base/bounds.h"
#include "base/pages.h"
#include "grid/flux.h"
#include "grid/web.h"

enum { PIECE_NODES = 512, GROUPS_AHEAD = 12 };

#ifdef REAL_IS_DOUBLE
#define v_load_wide v_load_double

LANE_INLINE void add_to_wide(double *to, vreal change)
{
    v_store(to, v_load(to) + change);
}
#else
#define v_load_wide v_load_narrowed
#define add_to_wide v_add_widened
#endif

/* `begin` is that of a vector. Returns the strand in which the next piece begins. */
LANE_INLINE const web_strand *gather_with(const real *groups, const web_strand *strand,
                                          const real *field, int64_t begin, int64_t end,
                                          real *restrict inflow, web_layout layout)
{
    static const real counting[LANE_GROUP] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const vreal lanes = v_load(counting);
    const int64_t rows = web_group_rows(layout.directions, layout.is_packed),
                  group_reals = rows * LANE_GROUP;
    vreal found = {0};
    for (int64_t node = begin; node < end;) {
        const int64_t lane = node & (LANE_GROUP - 1);
        const real *scales = groups + (node - lane) * rows + lane;
#pragma GCC unroll 16
        for (int64_t i = 0; i < group_reals * LANE_REALS / LANE_GROUP;
             i += CACHE_LINE / sizeof(real))
            __builtin_prefetch(scales + GROUPS_AHEAD * group_reals + lane * (rows - 1) + i);
        found = v_select(v_ge(lanes, (real)(strand->first - node)),
                         inflow_at(scales, strand->distances, field + node, layout), found);
        v_store(inflow + (node - begin), found);
        const int64_t next = strand[1].first, beyond = lesser(node + LANE_REALS, end);
        strand += next <= beyond;
        node += next >= beyond ? LANE_REALS : 0;
    }
    return strand;
}

static const web_strand *gather(const web *self, const web_strand *strand, const real *field,
                                int64_t begin, int64_t end, real *inflow)
{
    if (sizeof(real) == sizeof(float) && self->is_packed)
        return gather_with(self->groups, strand, field, begin, end, inflow,
                           (web_layout){LINK_DIRECTIONS, true});
    switch (self->directions) {
    case 2:
        return gather_with(self->groups, strand, field, begin, end, inflow, (web_layout){2});
    case 3:
        return gather_with(self->groups, strand, field, begin, end, inflow, (web_layout){3});
    case 4:
        return gather_with(self->groups, strand, field, begin, end, inflow, (web_layout){4});
    case 5:
        return gather_with(self->groups, strand, field, begin, end, inflow, (web_layout){5});
    default:
        return gather_with(self->groups, strand, field, begin, end, inflow,
                           (web_layout){LINK_DIRECTIONS});
    }
}

static bool copy_field(const double *V, void *copy, int64_t begin, int64_t end)
{
    real *to = copy, rest = 0;
    vreal zeros = {0};
    for (; begin + LANE_REALS <= end; begin += LANE_REALS) {
        const vreal value = v_load_wide(V + begin);
        v_store(to + begin, value);
        zeros += value * 0;
    }
    for (; begin < end; begin++)
        rest += (to[begin] = (real)V[begin]) * 0;
    real lanes[LANE_REALS];
    v_store(lanes, zeros);
    for (int i = 0; i < LANE_REALS; i++)
        rest += lanes[i];
    return rest == 0;
}

static void sweep_web(const web *self, double factor, const void *from, void *to, double *V,
                      int64_t begin, int64_t end)
{
    _Alignas(LANE_ALIGNMENT) real inflow[PIECE_NODES];
    const web_strand *strand = web_strand_of(self, begin);
    real *copy = to;
    for (int64_t first = begin & -LANE_REALS; first < end; first += PIECE_NODES) {
        const int64_t stop = lesser(first + PIECE_NODES, end);
        strand = gather(self, strand, from, first, stop, inflow);
        int64_t i = greater(first, begin);
        for (; i + LANE_REALS <= stop; i += LANE_REALS) {
            for (int ahead = 0; ahead < LANE_REALS; ahead += CACHE_LINE / sizeof(double))
                __builtin_prefetch(V + i + PIECE_NODES + ahead);
            __builtin_prefetch(copy + i + PIECE_NODES);
            add_to_wide(V + i, v_load(inflow + (i - first)) * (real)factor);
            v_store(copy + i, v_load_wide(V + i));
        }
        for (; i < stop; i++)
            copy[i] = (real)(V[i] += inflow[i - first] * (real)factor);
    }
}

static void write_rates(const web *self, double factor, const void *from, int64_t begin,
                        int64_t end, double *rates)
{
    _Alignas(LANE_ALIGNMENT) real inflow[PIECE_NODES];
    const web_strand *strand = web_strand_of(self, begin);
    for (int64_t first = begin & -LANE_REALS; first < end; first += PIECE_NODES) {
        const int64_t stop = lesser(first + PIECE_NODES, end);
        strand = gather(self, strand, from, first, stop, inflow);
        for (int64_t i = greater(first, begin); i < stop; i++)
            rates[i - begin] = inflow[i - first] * factor;
    }
}

#ifdef REAL_IS_DOUBLE
const web_kernels LANE_NAME(web_kernels_double) = {copy_field, sweep_web, write_rates};
#else
const web_kernels LANE_NAME(web_kernels_mixed) = {copy_field, sweep_web, write_rates};
#endif
