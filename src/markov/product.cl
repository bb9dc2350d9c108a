/* The products of markov/pass.h on a device. The rows are in slices, whose entries are stored side
 * by side, so that neighbouring items read neighbouring memory (Kreutzer et al. 2014). */
#include "markov/product_gpu.h"

GPU_KERNEL void multiply(int64_t count, GPU_GLOBAL const int64_t *restrict slice_starts,
                         GPU_GLOBAL const int32_t *restrict sources,
                         GPU_GLOBAL const double *restrict rates,
                         GPU_GLOBAL const double *restrict exits, GPU_GLOBAL const double *from,
                         GPU_GLOBAL const double *base, double factor, GPU_GLOBAL double *to)
{
    const int64_t row = gpu_global_id(0), slice = row / MIRROR_SLICE_ROWS;
    if (row >= count)
        return;
    double sum = -exits[row] * from[row];
    for (int64_t i = slice_starts[slice] + row % MIRROR_SLICE_ROWS; i < slice_starts[slice + 1];
         i += MIRROR_SLICE_ROWS)
        sum = fma(rates[i], from[sources[i]], sum);
    to[row] = fma(factor, sum, base[row]);
}

GPU_KERNEL void add_weighted(int64_t count, GPU_GLOBAL const double *restrict x, double weight,
                             GPU_GLOBAL double *restrict sum)
{
    const int64_t row = gpu_global_id(0);
    if (row < count)
        sum[row] = fma(weight, x[row], sum[row]);
}

/* Each group writes its part of a dot product, from `first` on. */
GPU_KERNEL void dot_parts(int64_t count, GPU_GLOBAL const double *restrict x,
                          GPU_GLOBAL const double *restrict y, GPU_GLOBAL double *restrict parts,
                          int32_t first)
{
    GPU_SHARED double sums[MIRROR_GROUP_SIZE];
    const int item = gpu_local_id(0);
    double sum = 0;
    for (int64_t row = gpu_global_id(0); row < count;
         row += (int64_t)gpu_group_count(0) * MIRROR_GROUP_SIZE)
        sum = fma(x[row], y[row], sum);
    sums[item] = sum;
    for (int width = MIRROR_GROUP_SIZE / 2; width > 0; width /= 2) {
        gpu_barrier();
        if (item < width)
            sums[item] += sums[item + width];
    }
    if (item == 0)
        parts[first + gpu_group_id(0)] = sums[0];
}
