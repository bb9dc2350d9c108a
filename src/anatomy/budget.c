#include "anatomy/budget.h"

#include <math.h>

#include "base/memory.h"
#include "base/number.h"

/* Labels, fibres, sheets and depth take 32 bytes; the rest is for finding the depth. */
#define BYTES_PER_NODE 96
#define MAX_NODES 2e9
#define MAX_VOXELS 1e10 /* each is looked at once */
#define MAX_ROWS 1e8

/* No heart leaves so large a box so empty; a stray voxel or point does. */
#define LARGE_BOX 1e8
#define LEAST_FILLING 1e-3

myo_status anatomy_budget_nodes(const doc_node *blamed, double spacing_mm, double node_count,
                                const myo_ranks *ranks, myo_error *error)
{
    const double available = (double)memory_available_bytes();
    const double needed = node_count * BYTES_PER_NODE * ranks_host_share(ranks);
    if (needed > available)
        return DOC_FAIL(blamed, error,
                        "has about %.3g nodes at a spacing of %g mm, which need %s of memory, and "
                        "%s is available; check the units, or use a wider spacing",
                        node_count, spacing_mm, number_bytes(needed).text,
                        number_bytes(available).text);
    if (node_count > MAX_NODES)
        return DOC_FAIL(blamed, error,
                        "has about %.3g nodes at a spacing of %g mm; the limit is %g", node_count,
                        spacing_mm, MAX_NODES);
    return MYO_OK;
}

myo_status anatomy_budget_box(const doc_node *blamed, const double *size, double spacing_mm,
                              double node_count, const myo_ranks *ranks, grid *out,
                              myo_error *error)
{
    TRY(anatomy_budget_nodes(blamed, spacing_mm, node_count, ranks, error));
    if (!(size[0] * size[1] * size[2] <= MAX_VOXELS && size[1] * size[2] <= MAX_ROWS &&
          size[0] <= MAX_ROWS))
        return DOC_FAIL(blamed, error,
                        "spans %.4g x %.4g x %.4g voxels of %g mm; the limits are %g in all, and "
                        "%g along x or across it. Check the units, or use a wider spacing",
                        size[0], size[1], size[2], spacing_mm, MAX_VOXELS, MAX_ROWS);
    const double voxels = size[0] * size[1] * size[2];
    if (voxels > LARGE_BOX && node_count < LEAST_FILLING * voxels)
        return DOC_FAIL(
            blamed, error,
            "has about %.3g nodes in a box of %.4g x %.4g x %.4g at a spacing of %g mm, "
            "which is less than a thousandth full; remove parts that lie far from the rest",
            node_count, size[0], size[1], size[2], spacing_mm);
    *out = (grid){.spacing_mm = spacing_mm};
    for (int axis = 0; axis < 3; axis++)
        out->size[axis] = (int64_t)fmax(1, ceil(size[axis] - 1e-3));
    return MYO_OK;
}
