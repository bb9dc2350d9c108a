/* Copies scattered values, as words, to one row of a table. */
GPU_KERNEL void gather(int32_t count, int32_t words, GPU_GLOBAL const int64_t *restrict places,
                       GPU_GLOBAL const uint32_t *restrict from,
                       GPU_GLOBAL uint32_t *restrict table, int32_t row)
{
    const int64_t i = gpu_global_id(0);
    for (int word = 0; i < count && word < words; word++)
        table[((int64_t)row * count + i) * words + word] = from[places[i] * words + word];
}
