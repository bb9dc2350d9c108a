/* The vector sampler. It finds the vectors in which something may happen, finds P(K = 0) for
 * those, and counts their tails in rounds. Each stage is a short loop over a set of vectors with
 * no unpredictable branch inside, so the processor overlaps its iterations. */
#include "lane/binomial.h"
#include "lane/lane.h"

enum { SET_VECTORS = 64, TAILS_AT_FIRST = 3, TAILS_LATER = 3 };

#define COARSE_STEP 0x1p-16f

/* Below this, P(K = 0) may have lost digits to underflow. */
#define LEAST_MASS 0x1p-100f

/* Bit v stands for the vector whose first item is v LANE_FLOATS. */
typedef uint64_t vector_set;

/* NOLINTBEGIN(bugprone-macro-parentheses): `v` is a name that the loop declares */
#define FOR_SET(v, set)                                                                            \
    for (vector_set rest = (set), v; rest && (v = (vector_set)__builtin_ctzll(rest), true);        \
         rest &= rest - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The search through one vector's tails. The margin is the latest tail, plus its greatest error,
 * less the least that the uniform number can be. A tail is certainly the greater if its margin is
 * at least the width of doubt, and certainly not if its margin is negative. */
typedef struct {
    vfloat mass, odds, odds_times_n_plus_1, margin;
    vint count;
} search;

/* What one round has found. */
typedef struct {
    vint count;
    vint least_margin; /* of those that are not negative, whose bits have their order as unsigned */
} verdict;

LANE_INLINE vint trials_at(const binomial_row *row, vector_set v)
{
    return (v_load(row->pools + v * LANE_FLOATS) >> (8 * row->from_pool)) & 0xff;
}

LANE_INLINE vfloat coarse_at(const binomial_row *row, vector_set v)
{
    return v_float_from_int(v_load_uint16(row->coarse + v * LANE_FLOATS));
}

/* K >= 1 needs u < n p. */
LANE_INLINE vector_set screen(const binomial_row *row, bool tabulated)
{
    const float rounded_up = (1 + 0x1p-20f) / COARSE_STEP;
    const vfloat shared = (tabulated ? (float)row->table->p * rounded_up : 0) - (vfloat){0};
    vector_set possible = 0;
    for (vector_set v = (vector_set)row->count / LANE_FLOATS; v-- > 0;) {
        const vfloat p = tabulated ? shared : v_load(row->p + v * LANE_FLOATS) * rounded_up;
        const vfloat bound = v_float_from_int(trials_at(row, v)) * p;
        possible = 2 * possible + v_any(v_lt(coarse_at(row, v), bound));
    }
    return possible;
}

LANE_INLINE void look_up_masses(const binomial_row *row, vector_set set, search *searches)
{
    const binomial_table *table = row->table;
    FOR_SET (v, set) {
        const vint n = trials_at(row, v);
        searches[v].mass = v_lookup8(table->power[0], n) * v_lookup8(table->power[1], n >> 3) *
                           v_lookup8(table->power[2], n >> 6);
        searches[v].odds = table->odds - (vfloat){0};
    }
}

/* (1 - p)^n by squaring, for n below 2^bits. */
LANE_INLINE void compute_masses(const binomial_row *row, int bits, vector_set set, search *searches)
{
    FOR_SET (v, set) {
        const vint n = trials_at(row, v);
        const vfloat given = v_load(row->p + v * LANE_FLOATS), one = v_like(given, 1.0f);
        const vfloat p = v_at_least(given, 0.0f);
        vfloat power = v_at_least(one - p, 0.0f);
        searches[v].odds = p / power;
        vfloat mass = v_select_by_bit(n, 0, power, one);
#pragma GCC unroll 8
        for (int bit = 1; bit < bits; bit++) {
            power *= power;
            mass *= v_select_by_bit(n, bit, power, one);
        }
        searches[v].mass = mass;
    }
}

LANE_INLINE void judge_tail(const search *s, vfloat doubt, verdict *found)
{
    found->count = v_count(found->count, v_ge(s->margin, doubt));
    found->least_margin = v_min_unsigned(found->least_margin, v_bits_of_float(s->margin));
}

/* From P(K >= k) to P(K >= k + 1), by P(K = k) = P(K = k - 1) odds (n + 1 - k) / k. Past k = n
 * the ratio must not be negative; where 1 / k is exact it comes to zero by itself. */
LANE_INLINE void next_tail(search *s, float inverse_k, bool exact)
{
    const vfloat ratio = v_fma(s->odds_times_n_plus_1, inverse_k, -s->odds);
    s->mass *= exact ? ratio : v_at_least(ratio, 0.0f);
    s->margin -= s->mass;
}

/* Replaces this round's counts in the doubtful lanes, so that with the earlier rounds' counts
 * they make up the exact draw. */
__attribute__((noinline, cold)) static vint settle_doubts(const binomial_row *row, vector_set v,
                                                          unsigned lanes, vint earlier, vint found)
{
    int32_t count[LANE_FLOATS], moved[LANE_FLOATS], trials[LANE_FLOATS];
    v_store(count, found);
    v_store(moved, earlier);
    v_store(trials, trials_at(row, v) + earlier);
    for (; lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctz(lanes), item = (int)v * LANE_FLOATS + lane;
        const double p = row->table         ? row->table->p
                         : row->p_unrounded ? row->p_unrounded[item]
                                            : row->p[item];
        const uint64_t fine = random_fine(&row->stream, row->first_item + (uint32_t)item);
        count[lane] = binomial_invert(trials[lane], p, row->coarse[item], fine) - moved[lane];
    }
    return v_load(count);
}

/* Moves what a round has counted, and returns whether the vector needs another round. */
LANE_INLINE bool conclude_round(const binomial_row *row, const binomial_row *whole_row,
                                vector_set v, vfloat doubt, verdict found, search *s)
{
    const vmask doubtful = v_lt_int(found.least_margin, v_bits_of_float(doubt));
    if (v_any(doubtful)) {
        found.count = settle_doubts(whole_row, v, v_mask_bits(doubtful), s->count, found.count);
        s->margin = v_select(doubtful, v_like(doubt, -1.0f), s->margin);
    }
    s->count += found.count;
    int32_t *pools = row->pools + v * LANE_FLOATS, *arrivals = row->arrivals + v * LANE_FLOATS;
    v_store(pools, v_add_wrapping(v_load(pools), v_shift_left(-found.count, 8 * row->from_pool)));
    v_store(arrivals,
            v_add_wrapping(v_load(arrivals), v_shift_left(found.count, 8 * row->to_pool)));
    return v_any(v_ge(s->margin, doubt));
}

LANE_INLINE void count_tails(const binomial_row *row, const binomial_row *whole_row, vector_set set,
                             search *searches)
{
    /* A bound on the error of any float tail, in units of 2^-24. P(K = 0) has a relative error of
     * at most 2n, and each step to k adds 4 + 3 (n + 1) / (n + 1 - k) to that of P(K = k). A tail's
     * error is the mean of these sums weighted by P(K = k), which puts it near k = n p, plus one
     * rounding a step and under sqrt(n p / (1 - p)) from rounding p. */
    const float error = (float)(10 * row->max_trials + 128) * 0x1p-24f;
    const vfloat doubt = (2 * error + COARSE_STEP) - (vfloat){0};
    const verdict nothing = {.least_margin = v_bits_of_float(doubt)};

    vector_set unfinished = 0;
    FOR_SET (v, set) {
        search s = {.mass = searches[v].mass, .odds = searches[v].odds};
        s.odds_times_n_plus_1 = v_fma(s.odds, v_float_from_int(trials_at(row, v)), s.odds);
        s.margin = v_select(v_ge(s.mass, LEAST_MASS),
                            v_fnma(coarse_at(row, v), COARSE_STEP, 1 + error) - s.mass, 0.0f);
        verdict found = nothing;
        judge_tail(&s, doubt, &found);
#pragma GCC unroll 8
        for (int k = 1; k < TAILS_AT_FIRST; k++) {
            next_tail(&s, 1.0f / (float)k, k <= 2);
            judge_tail(&s, doubt, &found);
        }
        unfinished |= (vector_set)conclude_round(row, whole_row, v, doubt, found, &s) << v;
        searches[v] = s;
    }
    for (int k = TAILS_AT_FIRST; unfinished && k <= BINOMIAL_MAX_TRIALS; k += TAILS_LATER) {
        set = unfinished;
        unfinished = 0;
        FOR_SET (v, set) {
            search s = searches[v];
            verdict found = nothing;
#pragma GCC unroll 8
            for (int more = 0; more < TAILS_LATER; more++) {
                next_tail(&s, 1.0f / (float)(k + more), false);
                judge_tail(&s, doubt, &found);
            }
            unfinished |= (vector_set)conclude_round(row, whole_row, v, doubt, found, &s) << v;
            searches[v] = s;
        }
    }
}

/* For a row of at most SET_VECTORS vectors. */
static void move_short_row(const binomial_row *whole_row)
{
    const binomial_row row = *whole_row; /* which no store can alias, so it stays in registers */
    const vector_set all = ~(vector_set)0 >> (SET_VECTORS - row.count / LANE_FLOATS);
    const vector_set set = row.no_early_exit ? all
                           : row.table       ? screen(&row, true)
                                             : screen(&row, false);
    if (!set)
        return;
    search searches[SET_VECTORS];
    if (row.table)
        look_up_masses(&row, set, searches);
    else if (row.max_trials < 16)
        compute_masses(&row, 4, set, searches);
    else if (row.max_trials < 128)
        compute_masses(&row, 7, set, searches);
    else
        compute_masses(&row, 8, set, searches);
    count_tails(&row, whole_row, set, searches);
}

void LANE_NAME(binomial_move)(const binomial_row *row)
{
    enum { SHORT_ROW = SET_VECTORS * LANE_FLOATS };
    if (row->count <= SHORT_ROW) {
        move_short_row(row);
        return;
    }
    for (int first = 0; first < row->count; first += SHORT_ROW) {
        binomial_row part = *row;
        part.first_item += (uint32_t)first;
        part.count = row->count - first < SHORT_ROW ? row->count - first : SHORT_ROW;
        part.coarse += first;
        part.pools += first;
        part.arrivals += first;
        part.p += first;
        part.p_unrounded = row->p_unrounded ? row->p_unrounded + first : NULL;
        move_short_row(&part);
    }
}
