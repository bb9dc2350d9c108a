#include "markov/layout.h"

#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/hash.h"
#include "base/pages.h"
#include "base/text.h"

/* A term takes about as long as two entries of compressed rows. */
static const double most_terms_per_entry = 0.4;

enum { SAMPLED_SLICES = 256, FEWEST_IN_A_PATTERN = 3, FEW_ENTRIES = 96 };

typedef struct {
    int64_t key; /* its column, or that less its lane */
    int lane;
    double rate;
} slice_entry;

typedef struct {
    const flow_matrix *flows;
    text entries, terms, rates; /* of slice_entry, slice_term and double[SLICE_ROWS] */
    uint32_t *slots;            /* a hash table: 1 + a place in the rates, or 0 */
    size_t slot_count;
    int64_t reach, entry_count;
    bool has_failed;
} packer;

enum { RATES_BYTES = SLICE_ROWS * sizeof(double) };

static uint32_t *slot_of(const packer *self, const void *rates)
{
    uint64_t words[SLICE_ROWS], hash = 0;
    memcpy(words, rates, sizeof words);
    for (int lane = 0; lane < SLICE_ROWS; lane++)
        hash = (hash << 23 | hash >> 41) * 0x9e3779b97f4a7c15u + words[lane];
    size_t slot = hash_mix(hash) & (self->slot_count - 1);
    while (self->slots[slot] &&
           memcmp(self->rates.bytes + (size_t)(self->slots[slot] - 1) * RATES_BYTES, rates,
                  RATES_BYTES) != 0)
        slot = (slot + 1) & (self->slot_count - 1);
    return &self->slots[slot];
}

static bool make_room_for_rates(packer *self)
{
    const size_t count = self->rates.length / RATES_BYTES;
    if (2 * count < self->slot_count)
        return true;
    free(self->slots);
    self->slot_count = 4 * self->slot_count + 1024 * (self->slot_count == 0);
    if (count >= UINT32_MAX / 4 || !(self->slots = calloc(self->slot_count, sizeof *self->slots))) {
        self->slots = NULL;
        return false;
    }
    for (size_t i = 0; i < count; i++)
        *slot_of(self, self->rates.bytes + i * RATES_BYTES) = (uint32_t)i + 1;
    return true;
}

static void add_term(packer *self, int64_t first_row, int64_t column,
                     const double rates[SLICE_ROWS])
{
    self->has_failed = self->has_failed || self->rates.failed || !make_room_for_rates(self);
    if (self->has_failed)
        return;
    uint32_t *slot = slot_of(self, rates);
    if (!*slot) {
        text_add_bytes(&self->rates, rates, RATES_BYTES);
        *slot = (uint32_t)(self->rates.length / RATES_BYTES);
    }
    text_add_bytes(&self->terms, &(slice_term){(int32_t)column, *slot - 1}, sizeof(slice_term));
    self->reach = greater(self->reach, llabs(column - first_row) + SLICE_ROWS);
}

static int by_key(const void *first, const void *second)
{
    const slice_entry *a = first, *b = second;
    return (a->key > b->key) - (a->key < b->key);
}

static void sort_entries(slice_entry *entries, int64_t count)
{
    if (count > FEW_ENTRIES)
        qsort(entries, (size_t)count, sizeof *entries, by_key);
    for (int64_t i = 1; count <= FEW_ENTRIES && i < count; i++) {
        const slice_entry taken = entries[i];
        int64_t place = i;
        for (; place > 0 && entries[place - 1].key > taken.key; place--)
            entries[place] = entries[place - 1];
        entries[place] = taken;
    }
}

/* Makes a term of each group with one key, and returns their number. */
static uint32_t add_groups(packer *self, int64_t first_row, slice_entry *entries, int64_t count)
{
    uint32_t terms = 0;
    sort_entries(entries, count);
    for (int64_t first = 0, end = 0; first < count; first = end, terms++) {
        double rates[SLICE_ROWS] = {0};
        for (; end < count && entries[end].key == entries[first].key; end++)
            rates[entries[end].lane] = entries[end].rate;
        add_term(self, first_row, entries[first].key, rates);
    }
    return terms;
}

/* Merges the rows, whose columns ascend. The entries that fit no pattern are listed. Returns the
 * number of terms. */
static uint32_t add_clear_runs(packer *self, int64_t first_row)
{
    const flow_matrix *flows = self->flows;
    int64_t next[SLICE_ROWS] = {0}, ends[SLICE_ROWS] = {0}, keys[SLICE_ROWS], least = INT64_MAX;
    double diagonal[SLICE_ROWS] = {0};
    for (int lane = 0; lane < SLICE_ROWS; lane++) {
        if (first_row + lane < flows->count) {
            next[lane] = flows->starts[first_row + lane];
            ends[lane] = flows->starts[first_row + lane + 1];
            diagonal[lane] = -flows->exits[first_row + lane];
        }
        keys[lane] = next[lane] < ends[lane] ? flows->sources[next[lane]] - lane : INT64_MAX;
        least = lesser(least, keys[lane]);
        self->entry_count += ends[lane] - next[lane] + 1;
    }
    add_term(self, first_row, first_row, diagonal);
    uint32_t terms = 1;
    self->entries.length = 0;
    while (least < INT64_MAX) {
        const int64_t key = least;
        double rates[SLICE_ROWS] = {0};
        int count = 0;
        least = INT64_MAX;
        for (int lane = 0; lane < SLICE_ROWS; lane++) {
            if (keys[lane] == key) {
                rates[lane] = flows->rates[next[lane]++];
                keys[lane] =
                    next[lane] < ends[lane] ? flows->sources[next[lane]] - lane : INT64_MAX;
                count++;
            }
            least = lesser(least, keys[lane]);
        }
        if (count >= FEWEST_IN_A_PATTERN) {
            add_term(self, first_row, key, rates);
            terms++;
        }
        for (int lane = 0; count < FEWEST_IN_A_PATTERN && lane < SLICE_ROWS; lane++)
            if (rates[lane] > 0)
                text_add_bytes(&self->entries, &(slice_entry){key, lane, rates[lane]},
                               sizeof(slice_entry));
    }
    return terms;
}

static int64_t count_groups(slice_entry *entries, int64_t count)
{
    int64_t groups = count > 0;
    sort_entries(entries, count);
    for (int64_t i = 1; i < count; i++)
        groups += entries[i].key != entries[i - 1].key;
    return groups;
}

static void shift_keys(slice_entry *entries, int64_t count, int sign)
{
    for (int64_t i = 0; i < count; i++)
        entries[i].key += (int64_t)sign * entries[i].lane;
}

/* The clear runs go first, and the rest as runs or as spreads, whichever are fewer. */
static slice_head pack_slice(packer *self, int64_t first_row)
{
    slice_head head = {add_clear_runs(self, first_row)};
    slice_entry *entries = (slice_entry *)self->entries.bytes;
    const int64_t count = (int64_t)(self->entries.length / sizeof *entries);
    const int64_t as_runs = count_groups(entries, count);
    shift_keys(entries, count, 1);
    if (count_groups(entries, count) < as_runs) {
        head.spreads = add_groups(self, first_row, entries, count);
    } else {
        shift_keys(entries, count, -1);
        head.runs += add_groups(self, first_row, entries, count);
    }
    return head;
}

static myo_status close_packer(packer *self, myo_error *error)
{
    const bool has_failed =
        self->has_failed || self->entries.failed || self->terms.failed || self->rates.failed;
    text_free(&self->entries);
    text_free(&self->terms);
    text_free(&self->rates);
    free(self->slots);
    return has_failed ? FAIL_NO_MEMORY(error) : MYO_OK;
}

myo_status layout_suits_slices(const flow_matrix *flows, bool *out, myo_error *error)
{
    const int64_t slices = groups_of(flows->count, SLICE_ROWS);
    packer sample = {flows};

    for (int64_t i = 0; i < lesser(slices, SAMPLED_SLICES); i++) {
        const int64_t slice =
            slices <= SAMPLED_SLICES ? i : (int64_t)(hash_mix((uint64_t)i + 1) % (uint64_t)slices);
        (void)pack_slice(&sample, slice * SLICE_ROWS);
    }
    const size_t terms = sample.terms.length / sizeof(slice_term);
    *out = (double)terms <= most_terms_per_entry * (double)sample.entry_count;
    return close_packer(&sample, error);
}

static void *aligned_copy(const text *list)
{
    void *copy = pages_allocate(list->length);
    return copy && list->length > 0 ? memcpy(copy, list->bytes, list->length) : copy;
}

static myo_status pack_slices(product_matrix *out, myo_error *error)
{
    const int64_t count = out->flows->count;
    out->heads = malloc(sizeof *out->heads * (size_t)groups_of(count, SLICE_ROWS));
    out->block_terms = malloc(sizeof *out->block_terms * (size_t)groups_of(count, BLOCK_ROWS));
    if (!out->heads || !out->block_terms)
        return FAIL_NO_MEMORY(error);
    packer all = {out->flows};
    for (int64_t row = 0; row < count; row += SLICE_ROWS) {
        if (row % BLOCK_ROWS == 0)
            out->block_terms[row / BLOCK_ROWS] = (int64_t)(all.terms.length / sizeof(slice_term));
        out->heads[row / SLICE_ROWS] = pack_slice(&all, row);
    }
    out->reach = all.reach;
    out->term_count = (int64_t)(all.terms.length / sizeof(slice_term));
    out->rate_count = (int64_t)(all.rates.length / RATES_BYTES);
    out->terms = aligned_copy(&all.terms);
    out->rates = aligned_copy(&all.rates);
    all.has_failed |= !out->terms || !out->rates;
    return close_packer(&all, error);
}

myo_status layout_make(const flow_matrix *flows, product_matrix *out, myo_error *error)
{
    *out = (product_matrix){flows};
    bool suits_slices;
    TRY(layout_suits_slices(flows, &suits_slices, error));
    if (suits_slices)
        return pack_slices(out, error);
    for (int64_t row = 0; row < flows->count; row++)
        for (int64_t i = flows->starts[row]; i < flows->starts[row + 1]; i++)
            out->reach = greater(out->reach, llabs(flows->sources[i] - row));
    return MYO_OK;
}

void layout_free(product_matrix *self)
{
    free(self->heads);
    free(self->terms);
    free(self->block_terms);
    free(self->rates);
    *self = (product_matrix){0};
}

double layout_bytes(const product_matrix *self)
{
    const flow_matrix *flows = self->flows;
    if (!self->heads)
        return (double)flows->count * (sizeof(int64_t) + sizeof(double)) +
               (double)flows->starts[flows->count] * (sizeof(int32_t) + sizeof(double));
    return (double)flows->count / SLICE_ROWS * sizeof(slice_head) +
           (double)self->term_count * sizeof(slice_term) + (double)self->rate_count * RATES_BYTES;
}
