/* Union and find, on whole runs. */
#include "anatomy/pieces.h"

#include <stdlib.h>

#include "anatomy/element_hull.h"
#include "base/bounds.h"

static int64_t root_of(int64_t *parents, int64_t run)
{
    while (parents[run] != run)
        run = parents[run] = parents[parents[run]];
    return run;
}

/* Joins the runs of two rows that overlap, and gives the number of pieces that this ends. */
static int64_t join_rows(const body *nodes, int64_t row, int64_t other, int64_t *parents)
{
    int64_t joined = 0, a = nodes->row_runs[row], b = nodes->row_runs[other];
    while (a < nodes->row_runs[row + 1] && b < nodes->row_runs[other + 1]) {
        const int64_t a_from = nodes->runs[a].start.at[0], a_end = a_from + nodes->runs[a].length;
        const int64_t b_from = nodes->runs[b].start.at[0], b_end = b_from + nodes->runs[b].length;
        if (a_from < b_end && b_from < a_end) {
            const int64_t a_root = root_of(parents, a), b_root = root_of(parents, b);
            joined += a_root != b_root;
            parents[a_root] = b_root;
        }
        if (a_end < b_end)
            a++;
        else
            b++;
    }
    return joined;
}

myo_status pieces_measure(const body *nodes, int64_t *count, int64_t *largest, myo_error *error)
{
    *count = 1;
    *largest = nodes->count;
    if (body_is_box(nodes))
        return MYO_OK;
    int64_t *parents = calloc(2 * (size_t)nodes->run_count + 1, sizeof *parents);
    if (!parents)
        return FAIL_NO_MEMORY(error);
    for (int64_t run = 0; run < nodes->run_count; run++)
        parents[run] = run;
    *count = nodes->run_count;
    const int64_t *size = nodes->grid.size;
    for (int64_t row = 0; row < size[1] * size[2]; row++) {
        if (row % size[1] > 0)
            *count -= join_rows(nodes, row, row - 1, parents);
        if (row >= size[1])
            *count -= join_rows(nodes, row, row - size[1], parents);
    }
    int64_t *sizes = parents + nodes->run_count;
    *largest = 0;
    for (int64_t run = 0; run < nodes->run_count; run++) {
        const int64_t root = root_of(parents, run);
        sizes[root] += nodes->runs[run].length;
        *largest = greater(*largest, sizes[root]);
    }
    free(parents);
    return MYO_OK;
}

myo_status pieces_count(const body *nodes, int64_t *count, myo_error *error)
{
    int64_t largest;
    return pieces_measure(nodes, count, &largest, error);
}

myo_status pieces_count_mesh(const mesh *file, const bool *is_chosen, int64_t *count,
                             myo_error *error)
{
    /* Point i is entry i + 1, and 0 marks one that no element has used yet. */
    int64_t *parents = calloc((size_t)file->point_count + 1, sizeof *parents);
    if (!parents)
        return FAIL_NO_MEMORY(error);
    *count = 0;
    for (int64_t index = 0; index < file->element_count; index++) {
        const mesh_element *element = &file->elements[index];
        for (int i = 0; is_chosen[index] && i < element_point_count(element->type); i++) {
            const int64_t entry = element->points[i] + 1;
            if (!parents[entry])
                parents[entry] = entry, ++*count;
            const int64_t root = root_of(parents, entry);
            const int64_t first = root_of(parents, element->points[0] + 1);
            *count -= root != first;
            parents[root] = first;
        }
    }
    free(parents);
    return MYO_OK;
}
