/* The vector sampler, in three short loops so that the processor overlaps their iterations:
 * list the vectors in which something may happen, find P(K = 0) for those, then count tails. */
#include "lane/binomial.h"
#include "lane/lane.h"

enum { MAX_VECTORS = BINOMIAL_MAX_ITEMS / LANE_FLOATS, TAILS_AT_FIRST = 4, TAILS_LATER = 2 };

#define COARSE_STEP 0x1p-16f

/* Below this, P(K = 0) may have lost digits to underflow. */
#define LEAST_MASS 0x1p-100f

typedef struct {
    int count;
    int first_item[MAX_VECTORS];
    vfloat mass[MAX_VECTORS], odds[MAX_VECTORS];
} candidates;

/* The search through one vector's tails. `margin` is the latest tail, plus its greatest error,
 * less the least that the uniform number can be. A tail is certainly the greater if its margin is
 * at least the width of doubt, and certainly not if the margin is negative. */
typedef struct {
    vfloat margin, mass, odds, odds_times_n_plus_1;
    vint count;
    vint least_margin; /* of those that are not negative, as bits: their order as unsigned */
} search;

LANE_INLINE vint trials_at(const binomial_row *row, int i)
{
    return (v_load(row->pools + i) >> (8 * row->from_pool)) & 0xff;
}

LANE_INLINE vfloat coarse_at(const binomial_row *row, int i)
{
    return v_float_from_int(v_load_uint16(row->coarse + i));
}

/* K >= 1 needs u < n p. The list grows without a branch, which would be unpredictable. */
LANE_INLINE void screen(const binomial_row *row, bool tabulated, candidates *list)
{
    const float rounded_up = (1 + 0x1p-20f) / COARSE_STEP;
    const vfloat shared = (tabulated ? (float)row->table->p * rounded_up : 0) - (vfloat){0};
    const unsigned always = row->no_early_exit;
    int count = 0;
    FOR_LANES (i, row->count, LANE_FLOATS) {
        const vfloat p = tabulated ? shared : v_load(row->p + i) * rounded_up;
        const vmask possible = v_lt(coarse_at(row, i), v_float_from_int(trials_at(row, i)) * p);
        list->first_item[count] = i;
        count += (v_mask_bits(possible) | always) != 0;
    }
    list->count = count;
}

LANE_INLINE void look_up_masses(const binomial_row *row, candidates *list)
{
    const binomial_table *table = row->table;
    for (int c = 0; c < list->count; c++) {
        const vint n = trials_at(row, list->first_item[c]);
        list->mass[c] = v_lookup8(table->power[0], n) * v_lookup8(table->power[1], n >> 3) *
                        v_lookup8(table->power[2], n >> 6);
        list->odds[c] = table->odds - (vfloat){0};
    }
}

/* (1 - p)^n by squaring, for n below 2^bits. */
LANE_INLINE void compute_masses(const binomial_row *row, int bits, candidates *list)
{
    for (int c = 0; c < list->count; c++) {
        const int i = list->first_item[c];
        const vint n = trials_at(row, i);
        const vfloat given = v_load(row->p + i), p = v_at_least(given, 0.0f), one = v_like(p, 1.0f);
        vfloat power = one - p;
        power = v_at_least(power, 0.0f);
        list->odds[c] = p / power;
        vfloat mass = v_select_by_bit(n, 0, power, one);
#pragma GCC unroll 8
        for (int bit = 1; bit < bits; bit++) {
            power *= power;
            mass *= v_select_by_bit(n, bit, power, one);
        }
        list->mass[c] = mass;
    }
}

LANE_INLINE void judge_tail(search *s, vfloat doubt)
{
    s->count = v_count(s->count, v_ge(s->margin, doubt));
    s->least_margin = v_min_unsigned(s->least_margin, v_bits_of_float(s->margin));
}

/* From P(K >= k) to P(K >= k + 1), by P(K = k) = P(K = k - 1) odds (n + 1 - k) / k. */
LANE_INLINE void next_tail(search *s, float inverse_k)
{
    const vfloat ratio = v_fma(s->odds_times_n_plus_1, inverse_k, -s->odds);
    s->mass *= v_at_least(ratio, 0.0f);
    s->margin -= s->mass;
}

__attribute__((noinline, cold)) static vint settle_doubts(const binomial_row *row, int i,
                                                          unsigned lanes, vint counts)
{
    int32_t count[LANE_FLOATS], trials[LANE_FLOATS];
    v_store(count, counts);
    v_store(trials, trials_at(row, i));
    for (; lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctz(lanes), item = i + lane;
        const double p = row->table         ? row->table->p
                         : row->p_unrounded ? row->p_unrounded[item]
                                            : row->p[item];
        const uint64_t fine = random_fine(&row->stream, row->first_item + (uint32_t)item);
        count[lane] = binomial_invert(trials[lane], p, row->coarse[item], fine);
    }
    return v_load(count);
}

LANE_INLINE void count_and_move(const binomial_row *row, const binomial_row *whole_row,
                                const candidates *list)
{
    /* A bound on the error of any float tail. In units of 2^-24, P(K = 0) is off by at most 2n.
     * Step k adds 4 + 3 (n + 1) / (n + 1 - k), which sums to less than the rest of the bound
     * wherever P(K = 0) is above LEAST_MASS. */
    const float error = (float)(10 * row->max_trials + 128) * 0x1p-24f;
    const vfloat doubt = (2 * error + COARSE_STEP) - (vfloat){0};

    for (int c = 0; c < list->count; c++) {
        const int i = list->first_item[c];
        const vfloat odds = list->odds[c], mass = list->mass[c];
        const vfloat margin = v_fnma(coarse_at(row, i), COARSE_STEP, 1 + error) - mass;
        search s = {.margin = v_select(v_ge(mass, LEAST_MASS), margin, 0.0f),
                    .mass = mass,
                    .odds = odds,
                    .odds_times_n_plus_1 = v_fma(odds, v_float_from_int(trials_at(row, i)), odds),
                    .least_margin = v_bits_of_float(doubt)};
        judge_tail(&s, doubt);
        int k = 1;
#pragma GCC unroll 8
        for (; k < TAILS_AT_FIRST; k++) {
            next_tail(&s, 1.0f / (float)k);
            judge_tail(&s, doubt);
        }
        while (v_any(v_ge(s.margin, doubt)) && k <= BINOMIAL_MAX_TRIALS) {
#pragma GCC unroll 8
            for (int more = 0; more < TAILS_LATER; more++, k++) {
                next_tail(&s, 1.0f / (float)k);
                judge_tail(&s, doubt);
            }
        }
        const unsigned doubtful = v_mask_bits(v_lt_int(s.least_margin, v_bits_of_float(doubt)));
        if (doubtful)
            s.count = settle_doubts(whole_row, i, doubtful, s.count);

        const vint left = v_shift_left(-s.count, 8 * row->from_pool);
        const vint entered = v_shift_left(s.count, 8 * row->to_pool);
        v_store(row->pools + i, v_add_wrapping(v_load(row->pools + i), left));
        v_store(row->arrivals + i, v_add_wrapping(v_load(row->arrivals + i), entered));
    }
}

bool LANE_NAME(binomial_move)(const binomial_row *row)
{
    const binomial_row local = *row; /* which no store can alias, so it stays in registers */
    candidates list;
    if (local.table) {
        screen(&local, true, &list);
        look_up_masses(&local, &list);
    } else {
        screen(&local, false, &list);
        if (local.max_trials < 16)
            compute_masses(&local, 4, &list);
        else if (local.max_trials < 128)
            compute_masses(&local, 7, &list);
        else
            compute_masses(&local, 8, &list);
    }
    count_and_move(&local, row, &list);
    return list.count > 0;
}
