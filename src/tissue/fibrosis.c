/* Each node gets a score that depends only on the seed and on where it is, and those with the
 * lowest scores are lost. So a greater fraction keeps all that a smaller one has lost. */
#include "tissue/fibrosis.h"

#include <math.h>

#include "base/hash.h"
#include "solver/solver.h"
#include "tissue/directions.h"
#include "tissue/geometry.h"

enum { MAX_ELONGATION = 10, MAX_TAPS = 33 };

/* Patchy scores are white noise on a lattice, smoothed by quadratic B-splines. In lattice steps,
 * its correlation length is sqrt(11/20), and by Rice's formula the mean chord of the patches that
 * fill a fifth of space is 1.79 times that. */
static const double correlation_steps = 0.7416, chord_steps = 1.328;

static const char *const pattern_names[] = {
    [FIBROSIS_DIFFUSE] = "diffuse", [FIBROSIS_PATCHY] = "patchy", NULL};

static const key_spec fibrosis_table[] = {
    {"fraction", KEY_NUMBER, offsetof(fibrosis_plan, fraction), NULL, NULL, KEY_BETWEEN,
     "The share of the region's nodes that have no cell and do not conduct.", 0, 1},
    {"pattern", KEY_CHOICE, offsetof(fibrosis_plan, pattern), .fallback = "diffuse",
     .choices = pattern_names,
     .help = "Single nodes, or patches that do not depend on the spacing."},
    {"size", KEY_NUMBER, offsetof(fibrosis_plan, size_mm), "mm", NULL, KEY_BETWEEN,
     "Patchy only: the mean width of a patch at a fraction of 0.2; 1 mm if left out.", 1e-4, 1000,
     .optional = true},
    {"length", KEY_NUMBER, offsetof(fibrosis_plan, length_mm), "mm", NULL, KEY_POSITIVE,
     "Patchy only: the same along the fibres, 1 to 10 times `size`.", .optional = true},
    {"seed", KEY_INTEGER, offsetof(fibrosis_plan, seed), NULL, NULL, KEY_NOT_NEGATIVE,
     "Chooses the pattern. Left out, it is the study's seed.", .optional = true},
};

myo_status fibrosis_read(doc_node *map, uint64_t seed, fibrosis_plan *out, myo_error *error)
{
    *out = (fibrosis_plan){map, .size_mm = 1, .seed = (int64_t)seed};
    TRY(keys_read(map, (key_table)KEY_TABLE(fibrosis_table), out, error));
    if (out->pattern == FIBROSIS_DIFFUSE) {
        const char *reason = "needs pattern: patchy; diffuse fibrosis takes single nodes";
        TRY(solver_refuse_key(map, "size", reason, error));
        return solver_refuse_key(map, "length", reason, error);
    }
    const doc_node *length = doc_find(map, "length");
    const double elongation = out->length_mm / out->size_mm;
    if (length && (elongation < 1 || elongation > MAX_ELONGATION * (1 + 1e-9)))
        return DOC_FAIL(length, error, "is %s; it must be 1 to %d times the size of %g mm",
                        doc_text(length), MAX_ELONGATION, out->size_mm);
    return doc_default(map, "size", "1 mm", error);
}

static uint64_t hash_of_site(uint64_t seed, int64_t x, int64_t y, int64_t z)
{
    /* Each row is a SplitMix64 sequence of its own. */
    const uint64_t row = hash_bits(hash_bits(seed, (uint64_t)z), (uint64_t)y);
    return hash_mix(row + (uint64_t)x * 0x9e3779b97f4a7c15u);
}

/* One of the points along the fibre at which a node samples the noise. It keeps the lattice values
 * around it, which the next node is likely to need too. */
typedef struct {
    double offset, weight;
    bool is_filled;
    int64_t site[3];
    double values[3][3][3];
} noise_tap;

static void move_tap(noise_tap *tap, uint64_t seed, const int64_t site[3])
{
    if (tap->is_filled && memcmp(site, tap->site, sizeof tap->site) == 0)
        return;
    tap->is_filled = true;
    memcpy(tap->site, site, sizeof tap->site);
    for (int z = 0; z < 3; z++)
        for (int y = 0; y < 3; y++)
            for (int x = 0; x < 3; x++) {
                /* The sum of four uniform numbers is nearly normal. */
                const uint64_t bits = hash_of_site(seed, site[0] + x, site[1] + y, site[2] + z);
                const uint64_t sum =
                    (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
                tap->values[z][y][x] = (double)sum / 0xffff - 2;
            }
}

/* Scaled to have one variance everywhere, so that the lattice does not show. */
static double noise_at(noise_tap *tap, uint64_t seed, const double at[3], const double fibre[3])
{
    int64_t site[3];
    double weights[3][3], variance = 1, sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double position = at[axis] + tap->offset * fibre[axis];
        site[axis] = (int64_t)floor(position);
        const double t = position - (double)site[axis];
        double *w = weights[axis];
        w[0] = (1 - t) * (1 - t) / 2;
        w[2] = t * t / 2;
        w[1] = 1 - w[0] - w[2];
        variance *= w[0] * w[0] + w[1] * w[1] + w[2] * w[2];
    }
    move_tap(tap, seed, site);
    for (int z = 0; z < 3; z++)
        for (int y = 0; y < 3; y++) {
            const double *row = tap->values[z][y], *w = weights[0];
            sum += weights[2][z] * weights[1][y] * (w[0] * row[0] + w[1] * row[1] + w[2] * row[2]);
        }
    return sum / sqrt(variance);
}

/* A Gaussian blur of width sigma adds 2 sigma^2 to the square of the correlation length. */
static int lay_taps(const fibrosis_plan *self, noise_tap taps[MAX_TAPS])
{
    taps[0] = (noise_tap){.weight = 1};
    if (!fibrosis_follows_fibres(self))
        return 1;
    const double elongation = self->length_mm / self->size_mm;
    const double sigma = correlation_steps * sqrt((elongation * elongation - 1) / 2);
    const double step = fmin(sigma, 1);
    const int reach = sigma > 1 ? (int)fmin(ceil(3 * sigma), (MAX_TAPS - 1) / 2.0) : 3;
    for (int i = -reach; i <= reach; i++) {
        const double spread = sigma > 1 ? i / sigma : i;
        taps[i + reach] = (noise_tap){i * step, exp(-spread * spread / 2)};
    }
    return 2 * reach + 1;
}

static uint32_t patchy_score(const fibrosis_plan *self, const place_walk *walk, noise_tap *taps,
                             int tap_count)
{
    const geometry *tissue = walk->tissue;
    const grid *box = &tissue->body.grid;
    const triple fibre = tap_count > 1 ? directions_fibre_at(tissue, walk->node) : (triple){{0}};
    double at[3], sum = 0;
    /* The file's coordinates, and 0 across a sheet, are the same at any spacing. */
    for (int axis = 0; axis < 3; axis++) {
        const double mm =
            tissue->anatomy.corner_mm[axis] + grid_position_mm(box, walk->at.at[axis]);
        at[axis] = box->size[axis] > 1 ? fmod(mm * chord_steps / self->size_mm, 0x1p40) : 0;
    }
    for (int i = 0; i < tap_count; i++)
        sum += taps[i].weight * noise_at(&taps[i], (uint64_t)self->seed, at, fibre.at);
    return (uint32_t)((sum / (1 + fabs(sum)) + 1) * 0x1p31);
}

static int64_t count_below(const uint32_t *scores, int64_t count, uint32_t level)
{
    int64_t below = 0;
    for (int64_t i = 0; i < count; i++)
        below += scores[i] < level;
    return below;
}

static myo_status mark_lowest(myo_ranks *ranks, uint32_t *scores, int64_t count, int64_t wanted,
                              myo_error *error)
{
    uint32_t level = 0;
    int64_t ties = wanted; /* how many of those at the level are lost: the first */
    for (uint32_t bit = 1u << 31; bit; bit >>= 1) {
        int64_t below = count_below(scores, count, level | bit);
        TRY(ranks_add_up(ranks, &below, error));
        if (below <= wanted) {
            level |= bit;
            ties = wanted - below;
        }
    }
    int64_t earlier_ties = 0;
    for (int64_t i = 0; i < count; i++)
        earlier_ties += scores[i] == level;
    TRY(ranks_add_up_before(ranks, &earlier_ties, error));
    ties -= earlier_ties;
    for (int64_t i = 0; i < count; i++)
        scores[i] = scores[i] < level || (scores[i] == level && ties-- > 0);
    return MYO_OK;
}

myo_status fibrosis_choose(const fibrosis_plan *self, const geometry *tissue,
                           const tissue_place *where, int64_t count, uint32_t *lost,
                           myo_error *error)
{
    const bool is_patchy = self->pattern == FIBROSIS_PATCHY;
    const int64_t wanted = llround(self->fraction * (double)count);
    if (wanted == 0 && self->fraction > 0)
        doc_warn(self->key, "takes no node, as the region has only %lld", (long long)count);
    if (is_patchy && self->size_mm < tissue->body.grid.spacing_mm * (2 - 1e-9))
        doc_warn(self->key,
                 "has patches of %g mm, which a spacing of %g mm cannot show; they need two nodes "
                 "or more",
                 self->size_mm, tissue->body.grid.spacing_mm);
    noise_tap taps[MAX_TAPS];
    const int tap_count = lay_taps(self, taps);
    uint32_t *score = lost;
    for (place_walk walk = {where, tissue}; place_next(&walk);) {
        const int64_t *at = walk.at.at;
        *score++ = is_patchy ? patchy_score(self, &walk, taps, tap_count)
                             : (uint32_t)hash_of_site((uint64_t)self->seed, at[0], at[1], at[2]);
    }
    return mark_lowest(tissue->part.ranks, lost, score - lost, wanted, error);
}

void fibrosis_describe(text *out)
{
    solver_describe_keys("regions.N.fibrosis", (key_table)KEY_TABLE(fibrosis_table), out);
}
