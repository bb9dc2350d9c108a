#include "dyad/maps.h"

#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "dyad/map_files.h"
#include "formats/keys.h"
#include "formats/named_file.h"
#include "lane/binomial.h"

enum { MOST_ENTRIES = 100 };

const char *const dyad_channel_names[CHANNEL_KINDS] = {
    [CHANNEL_LTYPE] = "ltype", [CHANNEL_RYR] = "ryrs"};

typedef struct {
    doc_node *dyads, *counts[CHANNEL_KINDS], *file;
    double fraction;
    int64_t seed;
} entry_keys;

static const key_spec entry_table[] = {
    {"dyads", KEY_MAP, offsetof(entry_keys, dyads), NULL, NULL, KEY_UNBOUNDED,
     "ranges of dyads from 0, with both ends, such as `{x: [0, 49], z: 3}`; left out, all",
     .optional = true},
    {"fraction", KEY_NUMBER, offsetof(entry_keys, fraction), NULL, NULL, KEY_BETWEEN,
     "only this share of them, chosen at random", 0, 1, .optional = true},
    {"ltype", KEY_ANY, offsetof(entry_keys, counts[CHANNEL_LTYPE]), NULL, NULL, KEY_UNBOUNDED,
     "their L-type channels: a whole number up to 255, `{mean, sd}` or `{file, times}`",
     .optional = true},
    {"ryrs", KEY_ANY, offsetof(entry_keys, counts[CHANNEL_RYR]), NULL, NULL, KEY_UNBOUNDED,
     "their RyRs, likewise", .optional = true},
    {"file", KEY_ANY, offsetof(entry_keys, file), NULL, NULL, KEY_UNBOUNDED,
     "in place of those two: a table or an image that has either or both by name",
     .optional = true},
    {"seed", KEY_INTEGER, offsetof(entry_keys, seed), NULL, NULL, KEY_NOT_NEGATIVE,
     "of `fraction` and `sd`; left out, the study's", .optional = true},
};

/* How an entry gives one kind of count. */
typedef struct {
    double mean, sd, times;
    doc_node *file;
} count_keys;

static const key_spec normal_table[] = {
    {"mean", KEY_NUMBER, offsetof(count_keys, mean), NULL, NULL, KEY_BETWEEN,
     "of a normal distribution, whose draws are rounded and clipped to 0 and 255", 0,
     BINOMIAL_MAX_TRIALS},
    {"sd", KEY_NUMBER, offsetof(count_keys, sd), NULL, NULL, KEY_BETWEEN, "its standard deviation",
     0, BINOMIAL_MAX_TRIALS},
};

static const key_spec file_table[] = {
    {"file", KEY_ANY, offsetof(count_keys, file), NULL, NULL, KEY_UNBOUNDED,
     "in place of those two: a table, or an image with a voxel for each dyad"},
    {"times", KEY_NUMBER, offsetof(count_keys, times), NULL, NULL, KEY_POSITIVE,
     "the file's values are multiplied by this and rounded", .optional = true},
};

void dyad_maps_describe(text *out)
{
    text_printf(out,
                "## Maps\n\n`cell.maps` has up to %d entries. Where they overlap, the later one "
                "wins.\n\n",
                MOST_ENTRIES);
    keys_describe((key_table)KEY_TABLE(entry_table), "cell.maps.N.", out);
    text_add(out, "\nUnder `ltype` or `ryrs`:\n\n");
    const key_spec both[] = {normal_table[0], normal_table[1], file_table[0], file_table[1]};
    keys_describe((key_table)KEY_TABLE(both), "", out);
}

/* One entry, while it is applied. */
typedef struct {
    const dyad_grid *grid;
    int64_t range[3][2];
    uint64_t key; /* of its random numbers */
    count_keys how[CHANNEL_KINDS];
    bool gives[CHANNEL_KINDS];
    int16_t *from_file[CHANNEL_KINDS];
} map_entry;

static myo_status read_ranges(doc_node *map, map_entry *entry, myo_error *error)
{
    static const key_spec axes[] = {{"x", KEY_ANY, 0, .optional = true},
                                    {"y", KEY_ANY, sizeof(doc_node *), .optional = true},
                                    {"z", KEY_ANY, 2 * sizeof(doc_node *), .optional = true}};
    doc_node *given[3] = {NULL};
    if (map)
        TRY(keys_read(map, (key_table)KEY_TABLE(axes), given, error));
    for (int axis = 0; axis < 3; axis++) {
        int64_t *ends = entry->range[axis];
        ends[1] = entry->grid->size[axis] - 1;
        if (!given[axis])
            continue;
        const bool is_single = doc_type_of(given[axis]) == DOC_SCALAR;
        const key_spec spec = {.type = is_single ? KEY_INTEGER : KEY_INTEGERS,
                               .range = KEY_BETWEEN,
                               .high = (double)ends[1],
                               .length = 2};
        TRY(key_read_value(given[axis], &spec, ends, error));
        if (is_single)
            ends[1] = ends[0];
        if (ends[0] > ends[1])
            return DOC_FAIL(given[axis], error, "covers no dyad; write the lower index first");
    }
    return MYO_OK;
}

static int16_t *unmapped_counts(const dyad_grid *grid)
{
    int16_t *counts = malloc((size_t)grid->count * sizeof *counts);
    for (int index = 0; counts && index < grid->count; index++)
        counts[index] = UNMAPPED;
    return counts;
}

/* Reads the kinds from `first` to `last`, as far as the file has them. */
static myo_status read_file(doc_node *key, channel_kind first, channel_kind last, double times,
                            map_entry *entry, myo_error *error)
{
    file_path path;
    TRY(named_file_find(key, &path, error));
    map_file file = {path.text, entry->grid, times};
    for (channel_kind kind = first; kind <= last; kind++) {
        file.counts[kind] = entry->from_file[kind] = unmapped_counts(entry->grid);
        if (!file.counts[kind])
            return FAIL_NO_MEMORY(error);
    }
    TRY(map_file_read(&file, error));
    for (channel_kind kind = first; kind <= last; kind++)
        entry->gives[kind] = file.found[kind];
    return MYO_OK;
}

static myo_status read_count(doc_node *node, channel_kind kind, map_entry *entry, myo_error *error)
{
    static const key_spec whole = {
        .type = KEY_INTEGER, .range = KEY_BETWEEN, .high = BINOMIAL_MAX_TRIALS};
    count_keys *how = &entry->how[kind];
    entry->gives[kind] = true;
    if (doc_type_of(node) != DOC_MAP) {
        int64_t count;
        TRY(key_read_value(node, &whole, &count, error));
        how->mean = (double)count;
        return MYO_OK;
    }
    if (!doc_find(node, "file"))
        return keys_read(node, (key_table)KEY_TABLE(normal_table), how, error);
    TRY(keys_read(node, (key_table)KEY_TABLE(file_table), how, error));
    return read_file(how->file, kind, kind, how->times, entry, error);
}

/* Between 0 and 1, and neither. */
static double uniform_at(const map_entry *entry, int purpose, int index)
{
    const uint64_t bits = hash_bits(hash_bits(entry->key, (uint64_t)purpose), (uint64_t)index);
    return ((double)(bits >> 12) + 0.5) * 0x1p-52;
}

static int count_at(const map_entry *entry, channel_kind kind, int index)
{
    const count_keys *how = &entry->how[kind];
    if (entry->from_file[kind])
        return entry->from_file[kind][index];
    if (how->sd == 0)
        return (int)round(how->mean);
    /* Box and Muller (1958). */
    const double normal = sqrt(-2 * log(uniform_at(entry, 1 + 2 * (int)kind, index))) *
                          cos(2 * M_PI * uniform_at(entry, 2 + 2 * (int)kind, index));
    return (int)fmin(fmax(round(how->mean + how->sd * normal), 0), BINOMIAL_MAX_TRIALS);
}

/* Selection sampling (Knuth's algorithm S) takes exactly `wanted` of the `left` dyads. */
static void paint(const map_entry *entry, int64_t wanted, int64_t left, channel_map *maps)
{
    int64_t at[3];
    for (at[2] = entry->range[2][0]; at[2] <= entry->range[2][1]; at[2]++)
        for (at[1] = entry->range[1][0]; at[1] <= entry->range[1][1]; at[1]++)
            for (at[0] = entry->range[0][0]; at[0] <= entry->range[0][1]; at[0]++, left--) {
                const int index = dyad_index(entry->grid, at);
                if (wanted < left && uniform_at(entry, 0, index) * (double)left >= (double)wanted)
                    continue;
                wanted--;
                for (channel_kind kind = 0; kind < CHANNEL_KINDS; kind++) {
                    const int count = entry->gives[kind] ? count_at(entry, kind, index) : UNMAPPED;
                    if (count != UNMAPPED)
                        maps[kind].counts[index] = (int16_t)count;
                }
            }
}

static myo_status apply_entry(doc_node *map, int number, uint64_t seed, map_entry *entry,
                              channel_map *maps, myo_error *error)
{
    entry_keys keys = {.fraction = 1, .seed = -1};
    TRY(keys_read(map, (key_table)KEY_TABLE(entry_table), &keys, error));
    TRY(read_ranges(keys.dyads, entry, error));
    const bool has_counts = keys.counts[CHANNEL_LTYPE] || keys.counts[CHANNEL_RYR];
    if (keys.file && has_counts)
        return DOC_FAIL(keys.file, error, "cannot stand with ltype or ryrs; make two entries");
    if (!keys.file && !has_counts)
        return DOC_FAIL(map, error, "changes nothing; give it ltype, ryrs or file");
    if (keys.file)
        TRY(read_file(keys.file, CHANNEL_LTYPE, CHANNEL_RYR, 0, entry, error));
    bool is_random = doc_find(map, "fraction") != NULL;
    for (channel_kind kind = 0; kind < CHANNEL_KINDS; kind++) {
        if (keys.counts[kind])
            TRY(read_count(keys.counts[kind], kind, entry, error));
        is_random |= keys.counts[kind] && doc_type_of(keys.counts[kind]) == DOC_MAP &&
                     !entry->from_file[kind];
        if (entry->gives[kind] && !maps[kind].counts)
            maps[kind].counts = unmapped_counts(entry->grid);
        if (entry->gives[kind] && !maps[kind].counts)
            return FAIL_NO_MEMORY(error);
    }
    if (keys.seed >= 0 && !is_random)
        return DOC_FAIL(doc_find(map, "seed"), error, "has no effect without fraction or sd");

    /* Entries that name one seed choose alike; the others each choose in their own way. */
    entry->key = keys.seed >= 0 ? hash_bits((uint64_t)keys.seed, MOST_ENTRIES)
                                : hash_bits(seed, (uint64_t)number);
    int64_t covered = 1;
    for (int axis = 0; axis < 3; axis++)
        covered *= entry->range[axis][1] - entry->range[axis][0] + 1;
    const int64_t wanted = llround(keys.fraction * (double)covered);
    if (wanted == 0 && keys.fraction > 0)
        doc_warn(doc_find(map, "fraction"), "comes to none of the %lld dyads", (long long)covered);
    paint(entry, wanted, covered, maps);
    return MYO_OK;
}

static void summarise(const dyad_grid *grid, channel_map *map)
{
    for (int index = 0; map->counts && index < grid->count; index++) {
        const int count = map->counts[index];
        if (count == UNMAPPED)
            continue;
        map->mapped++;
        map->total += count;
        map->most = count > map->most ? count : map->most;
    }
}

myo_status dyad_maps_read(doc_node *list, const dyad_grid *grid, uint64_t seed,
                          channel_map maps[CHANNEL_KINDS], myo_error *error)
{
    if (doc_count(list) > MOST_ENTRIES)
        return DOC_FAIL(list, error, "has %d entries; the limit is %d, so use a file",
                        doc_count(list), MOST_ENTRIES);
    for (int number = 0; number < doc_count(list); number++) {
        map_entry entry = {grid};
        const myo_status status =
            apply_entry(doc_at(list, number), number, seed, &entry, maps, error);
        for (channel_kind kind = 0; kind < CHANNEL_KINDS; kind++)
            free(entry.from_file[kind]);
        TRY(status);
    }
    for (channel_kind kind = 0; kind < CHANNEL_KINDS; kind++)
        summarise(grid, &maps[kind]);
    return MYO_OK;
}

void dyad_maps_free(channel_map maps[CHANNEL_KINDS])
{
    for (channel_kind kind = 0; kind < CHANNEL_KINDS; kind++)
        free(maps[kind].counts);
}
