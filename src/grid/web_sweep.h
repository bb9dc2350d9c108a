/* The kernels of a web, in the precision that the including file chooses.
 *
 * Inflows are gathered a piece at a time into a buffer. A strand's last vector may run over its
 * end, as the next strand then overwrites those lanes. */
#include "base/bounds.h"
#include "grid/web.h"
#include "lane/real.h"

enum { PIECE_NODES = 512, AHEAD_NODES = 256 };

/* Known at compile time. The field is the copy, unless `is_wide` says that it holds doubles. */
typedef struct {
    int directions;
    bool is_wide;
} web_shape;

#ifdef REAL_IS_DOUBLE
#define v_load_wide v_load_double

LANE_INLINE vreal where_linked(vreal_int flags, int direction, vreal conductance)
{
    return v_select(v_ge(v_real_from_int(flags & (1 << direction)), 1.0), conductance, 0.0);
}

LANE_INLINE void add_to_wide(double *to, vreal change)
{
    v_store(to, v_load(to) + change);
}
#else
#define v_load_wide v_load_narrowed
#define add_to_wide v_add_widened

LANE_INLINE vreal where_linked(vreal_int flags, int direction, vreal conductance)
{
    return v_select_by_bit(flags, direction, conductance, (vreal){0});
}
#endif

LANE_INLINE vreal value_at(const void *field, int64_t node, web_shape form)
{
    return form.is_wide ? v_load_wide((const double *)field + node)
                        : v_load((const real *)field + node);
}

/* A link gives its two nodes the same flux, with opposite signs. */
LANE_INLINE vreal inflow_at(const web *self, const web_strand *strand, const void *field,
                            int64_t node, web_shape form)
{
    const real *links = (const real *)self->conductances + WEB_MARGIN + node;
    const vreal_int flags = v_load_real_int(self->has_behind + node);
    __builtin_prefetch(links + AHEAD_NODES);
    __builtin_prefetch(self->has_behind + node + AHEAD_NODES);
    const vreal own = value_at(field, node, form);
    vreal from_ahead = v_load(links) * (value_at(field, node + 1, form) - own);
    vreal from_behind = v_load(links - 1) * (value_at(field, node - 1, form) - own);
#pragma GCC unroll 8
    for (int direction = 1; direction < form.directions; direction++) {
        const int64_t ahead = strand->ahead[direction - 1], behind = strand->behind[direction - 1];
        links += self->stride;
        __builtin_prefetch(links + AHEAD_NODES);
        from_ahead = v_fma(v_load(links), value_at(field, node + ahead, form) - own, from_ahead);
        from_behind = v_fma(where_linked(flags, direction, v_load(links + behind)),
                            value_at(field, node + behind, form) - own, from_behind);
    }
    return from_ahead + from_behind;
}

/* Returns the strand of the last node. */
LANE_INLINE const web_strand *gather_shaped(const web *shared, const web_strand *strand,
                                            const void *field, int64_t begin, int64_t end,
                                            real *restrict inflow, web_shape form)
{
    const web self = *shared;
    for (int64_t node = begin;;) {
        v_store(inflow + (node - begin), inflow_at(&self, strand, field, node, form));
        node += LANE_REALS;
        const int64_t next = strand[1].first;
        const bool is_over = node >= next;
        node = is_over ? next : node;
        strand += is_over;
        if (node >= end)
            return strand - (strand->first >= end);
    }
}

LANE_INLINE const web_strand *gather(const web *self, const web_strand *strand, const void *field,
                                     int64_t begin, int64_t end, real *inflow, bool is_wide)
{
    strand += strand[1].first == begin;
    switch (self->directions) {
    case 2:
        return gather_shaped(self, strand, field, begin, end, inflow, (web_shape){2, is_wide});
    case 3:
        return gather_shaped(self, strand, field, begin, end, inflow, (web_shape){3, is_wide});
    case 4:
        return gather_shaped(self, strand, field, begin, end, inflow, (web_shape){4, is_wide});
    case 5:
        return gather_shaped(self, strand, field, begin, end, inflow, (web_shape){5, is_wide});
    default:
        return gather_shaped(self, strand, field, begin, end, inflow,
                             (web_shape){WEB_DIRECTIONS, is_wide});
    }
}

static void divide_by_volume(const web *self, int64_t begin, int count, real *inflow)
{
    if (self->inverse_volume)
        FOR_LANES (i, count, LANE_REALS)
            v_store(inflow + i,
                    v_load(inflow + i) * v_load((const real *)self->inverse_volume + begin + i));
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
    _Alignas(LANE_ALIGNMENT) real inflow[PIECE_NODES + LANE_GROUP];
    const web_strand *strand = web_strand_of(self, begin);
    for (; begin < end; begin += PIECE_NODES) {
        const int count = (int)lesser(end - begin, PIECE_NODES), whole = count - count % LANE_REALS;
        strand = gather(self, strand, from, begin, begin + count, inflow, false);
        divide_by_volume(self, begin, count, inflow);
        double *own = V + begin;
        real *copy = (real *)to + begin;
        FOR_LANES (i, whole, LANE_REALS) {
            __builtin_prefetch(own + i + PIECE_NODES);
            __builtin_prefetch(own + i + PIECE_NODES + 8);
            __builtin_prefetch(copy + i + PIECE_NODES);
            add_to_wide(own + i, v_load(inflow + i) * (real)factor);
            v_store(copy + i, v_load_wide(own + i));
        }
        for (int i = whole; i < count; i++)
            copy[i] = (real)(own[i] += inflow[i] * (real)factor);
    }
}

static void write_rates(const web *self, double factor, const double *V, int64_t begin, int64_t end,
                        double *rates)
{
    _Alignas(LANE_ALIGNMENT) real inflow[PIECE_NODES + LANE_GROUP];
    const web_strand *strand = web_strand_of(self, begin);
    for (; begin < end; begin += PIECE_NODES, rates += PIECE_NODES) {
        const int count = (int)lesser(end - begin, PIECE_NODES);
        strand = gather(self, strand, V, begin, begin + count, inflow, true);
        divide_by_volume(self, begin, count, inflow);
        for (int i = 0; i < count; i++)
            rates[i] = inflow[i] * factor;
    }
}

#ifdef REAL_IS_DOUBLE
const web_kernels LANE_NAME(web_kernels_double) = {copy_field, sweep_web, write_rates};
#else
const web_kernels LANE_NAME(web_kernels_mixed) = {copy_field, sweep_web, write_rates};
#endif
