/* Each rank finds the pieces of its own nodes by union and find. Then all join those that touch. */
#include "tissue/islands.h"

#include <stdlib.h>

#include "anatomy/walk.h"
#include "base/bounds.h"
#include "base/text.h"
#include "grid/halo.h"

/* An entry is its parent's index, or for a root the negative of its piece's size. */
static int64_t root_of(int64_t *forest, int64_t entry)
{
    while (forest[entry] >= 0) {
        const int64_t parent = forest[entry];
        if (forest[parent] >= 0)
            forest[entry] = forest[parent];
        entry = parent;
    }
    return entry;
}

/* Returns whether they were apart. */
static bool join(int64_t *forest, int64_t a, int64_t b, int64_t *largest)
{
    const int64_t a_root = root_of(forest, a), b_root = root_of(forest, b);
    if (a_root == b_root)
        return false;
    const int64_t kept = forest[a_root] < forest[b_root] ? a_root : b_root;
    forest[kept] = forest[a_root] + forest[b_root];
    forest[a_root + b_root - kept] = kept;
    *largest = greater(*largest, -forest[kept]);
    return true;
}

/* -1 if there is none. Faces are numbered -x, -y, -z, +x, +y, +z. */
static int64_t muscle_beyond(const geometry *tissue, grid_node place, int face)
{
    place.at[face % 3] += face < 3 ? -1 : 1;
    const int64_t node = body_find(&tissue->body, place);
    return node >= 0 && geometry_is_muscle(tissue, node) ? node : -1;
}

static void join_own_nodes(const geometry *tissue, int64_t *forest, int64_t *count,
                           int64_t *largest)
{
    FOR_NODES_IN (walk, &tissue->body, tissue->part.own) {
        forest[walk.node] = -1;
        if (!geometry_is_muscle(tissue, walk.node))
            continue;
        ++*count;
        *largest = greater(*largest, 1);
        for (int face = 0; face < 3; face++) {
            const int64_t other = muscle_beyond(tissue, walk.place, face);
            if (partition_owns(&tissue->part, other))
                *count -= join(forest, walk.node, other, largest);
        }
    }
}

/* A piece of one rank touches one of another. Each is known by its root. */
typedef struct {
    int64_t root, other, size;
} contact;

static int by_root(const void *first, const void *second)
{
    const contact *a = first, *b = second;
    return (a->root > b->root) - (a->root < b->root);
}

static int by_both_roots(const void *first, const void *second)
{
    const contact *a = first, *b = second;
    return a->root != b->root ? by_root(a, b) : (a->other > b->other) - (a->other < b->other);
}

/* Returns how many are left when each is listed once. */
static size_t sort_out(contact *list, size_t count)
{
    size_t kept = 0;
    if (count > 0)
        qsort(list, count, sizeof *list, by_both_roots);
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || by_both_roots(&list[i], &list[kept - 1]) != 0)
            list[kept++] = list[i];
    return kept;
}

static myo_status list_contacts(const geometry *tissue, int64_t *forest, text *out,
                                myo_error *error)
{
    const partition *part = &tissue->part;
    for (int64_t node = part->own.begin; node < part->own.end; node++)
        if (forest[node] >= 0)
            forest[node] = root_of(forest, node);
    TRY(halo_fetch(part, part->held, forest, sizeof *forest, error));
    FOR_NODES_IN (walk, &tissue->body, part->own)
        for (int face = 0; face < 6 && geometry_is_muscle(tissue, walk.node); face++) {
            const int64_t other = muscle_beyond(tissue, walk.place, face);
            if (other < 0 || partition_owns(part, other))
                continue;
            const int64_t root = root_of(forest, walk.node);
            const contact found = {root, forest[other] < 0 ? other : forest[other], -forest[root]};
            text_add_bytes(out, (const char *)&found, sizeof found);
        }
    return text_status(out, error);
}

/* Both sides list a contact, and the list is in order. A piece goes by its first entry. */
static myo_status join_contacts(const contact *all, size_t count, int64_t *pieces, int64_t *largest,
                                myo_error *error)
{
    int64_t *forest = malloc(sizeof *forest * (count + 1));
    if (!forest)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        forest[i] = i > 0 && all[i].root == all[i - 1].root ? (int64_t)i - 1 : -all[i].size;
    for (size_t i = 0; i < count; i++) {
        const contact *other = bsearch(&(contact){all[i].other}, all, count, sizeof *all, by_root);
        *pieces -= other && join(forest, (int64_t)i, other - all, largest);
    }
    free(forest);
    return MYO_OK;
}

static myo_status join_ranks(const geometry *tissue, int64_t *forest, int64_t *count,
                             int64_t *largest, myo_error *error)
{
    myo_ranks *ranks = tissue->part.ranks;
    TRY(ranks_add_up(ranks, count, error));
    TRY(ranks_combine_integers(ranks, RANKS_GREATEST, largest, 1, error));
    text own = {0};
    void *all = NULL;
    size_t bytes = 0;
    myo_status status = list_contacts(tissue, forest, &own, error);
    if (status == MYO_OK) {
        const size_t kept = sort_out((contact *)own.bytes, own.length / sizeof(contact));
        status = ranks_pool(ranks, own.bytes, kept * sizeof(contact), &all, &bytes, error);
    }
    if (status == MYO_OK)
        status = join_contacts(all, bytes / sizeof(contact), count, largest, error);
    text_free(&own);
    free(all);
    return status;
}

myo_status islands_measure(const geometry *tissue, int64_t *count, int64_t *largest,
                           myo_error *error)
{
    int64_t *forest = partition_allocate(&tissue->part, sizeof *forest);
    if (!forest)
        return FAIL_NO_MEMORY(error);
    *count = *largest = 0;
    join_own_nodes(tissue, forest, count, largest);
    const myo_status status =
        tissue->part.ranks ? join_ranks(tissue, forest, count, largest, error) : MYO_OK;
    partial_free(forest);
    return status;
}
