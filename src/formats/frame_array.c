#include "formats/frame_array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/bounds.h"

enum { BLOCK_POINTS = 1 << 15, HEAD_WORDS = 3 };

static int64_t point_count(const frame_grid *points)
{
    return points->size[0] * points->size[1] * points->size[2];
}

uint64_t frame_array_bytes(const frame_grid *points, const frame_array *array)
{
    return (uint64_t)point_count(points) * frame_entry_bytes(array);
}

void frame_take_nodes(const frame_grid *points, const frame_array *array, int64_t first,
                      int64_t count, float *out)
{
    if (array->fetch) {
        array->fetch(array->context, first, count, out);
        return;
    }
    const int64_t width = array->is_vector ? 3 : 1;
    if (array->floats)
        memcpy(out, array->floats + first * width, (size_t)count * frame_entry_bytes(array));
    for (int64_t i = 0; array->doubles && i < count * width; i++)
        out[i] = (float)array->doubles[first * width + i];
    for (int64_t i = 0; array->compute && i < count; i++)
        array->compute(array->context, first + i, out + i * width);
    for (int64_t i = 0; points->is_blank && !array->is_whole && i < count * width; i++)
        if (points->is_blank[first + i / width])
            out[i] = NAN;
}

size_t frame_read(frame_reader *self, int64_t count)
{
    const int64_t begin = self->next_point, width = self->array->is_vector ? 3 : 1;
    const int64_t end = self->next_point = lesser(begin + count, point_count(self->points));
    const size_t bytes = (size_t)(end - begin) * frame_entry_bytes(self->array);
    if (!frame_is_compressed(self->points)) {
        frame_take_nodes(self->points, self->array, begin, end - begin, self->block);
        return bytes;
    }
    const body *nodes = self->points->nodes;
    const float outside = self->array->is_whole ? 0 : NAN;
    for (int64_t i = 0; i < (end - begin) * width; i++)
        self->block[i] = outside;
    for (; self->next_run < nodes->run_count; self->next_run++) {
        const body_run run = body_run_at(nodes, self->next_run);
        const int64_t start = grid_index(&nodes->grid, run.start);
        const int64_t from = greater(start, begin), to = lesser(start + run.length, end);
        if (from < to)
            frame_take_nodes(self->points, self->array, run.first + from - start, to - from,
                             self->block + (from - begin) * width);
        if (start + run.length > end)
            break;
    }
    return bytes;
}

/* The head is the number of blocks, the size of a whole one, that of a ragged last one, and then
 * the size of each when it is compressed. */
static myo_status write_compressed(FILE *stream, frame_reader *reader, myo_error *error)
{
    const uint64_t whole = BLOCK_POINTS * frame_entry_bytes(reader->array);
    const size_t blocks = (size_t)groups_of(point_count(reader->points), BLOCK_POINTS);
    uint64_t *head = calloc(HEAD_WORDS + blocks, sizeof *head);
    Bytef *packed = malloc(compressBound(whole));
    bool has_memory = head && packed;
    const off_t start = ftello(stream);
    if (has_memory) {
        head[0] = blocks;
        head[1] = whole;
        head[2] = frame_array_bytes(reader->points, reader->array) % whole;
        (void)fwrite(head, sizeof *head, HEAD_WORDS + blocks, stream);
    }
    for (size_t i = 0; has_memory && i < blocks; i++) {
        const size_t bytes = frame_read(reader, BLOCK_POINTS);
        uLongf length = compressBound(whole);
        has_memory =
            compress2(packed, &length, (const Bytef *)reader->block, bytes, Z_BEST_SPEED) == Z_OK;
        head[HEAD_WORDS + i] = has_memory ? fwrite(packed, 1, length, stream) : 0;
    }
    if (has_memory && fseeko(stream, start, SEEK_SET) == 0) {
        (void)fwrite(head, sizeof *head, HEAD_WORDS + blocks, stream);
        (void)fseeko(stream, 0, SEEK_END);
    }
    free(head);
    free(packed);
    return has_memory ? MYO_OK : FAIL_NO_MEMORY(error);
}

myo_status frame_array_write(FILE *stream, const frame_grid *points, const frame_array *array,
                             myo_error *error)
{
    const size_t block_points = (size_t)lesser(BLOCK_POINTS, point_count(points));
    frame_reader reader = {points, array, .block = malloc(block_points * frame_entry_bytes(array))};
    if (!reader.block)
        return FAIL_NO_MEMORY(error);
    myo_status status = MYO_OK;
    if (frame_is_compressed(points)) {
        status = write_compressed(stream, &reader, error);
    } else {
        const uint64_t total = frame_array_bytes(points, array);
        (void)fwrite(&total, sizeof total, 1, stream);
        for (size_t bytes; (bytes = frame_read(&reader, BLOCK_POINTS)) > 0;)
            (void)fwrite(reader.block, 1, bytes, stream);
    }
    free(reader.block);
    return status;
}
