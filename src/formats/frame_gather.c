#include "formats/frame_gather.h"

#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "formats/frame_array.h"

enum { PIECE_NODES = 1 << 16 };

/* Entries of one array that one rank owns. A request for none ends the file. */
typedef struct {
    int64_t array, first, count;
} piece;

typedef struct {
    const frame_grid *points;
    const frame_array *arrays;
    piece held;
    float entries[3 * PIECE_NODES];
} gathering;

typedef struct {
    gathering *job;
    int64_t array;
} source;

static void serve(gathering *job)
{
    myo_ranks *ranks = frame_ranks(job->points);
    for (piece *asked = &job->held;;) {
        ranks_post_receive(ranks, 0, asked, sizeof *asked);
        ranks_wait(ranks);
        if (asked->count == 0)
            return;
        const frame_array *array = &job->arrays[asked->array];
        frame_take_nodes(job->points, array, asked->first, asked->count, job->entries);
        ranks_post_send(ranks, 0, job->entries, (size_t)asked->count * frame_entry_bytes(array));
        ranks_wait(ranks);
    }
}

static void dismiss(myo_ranks *ranks)
{
    const piece none = {0};
    for (int rank = 1; rank < ranks_count(ranks); rank++)
        ranks_post_send(ranks, rank, &none, sizeof none);
    ranks_wait(ranks);
}

static void hold_piece(gathering *job, int64_t index, int64_t first)
{
    const partition *part = job->points->part;
    const frame_array *array = &job->arrays[index];
    const int owner = partition_owner(part, first);
    const int64_t count = lesser(PIECE_NODES, partition_of_rank(part, owner).end - first);
    job->held = (piece){index, first, count};
    if (owner == 0) {
        frame_take_nodes(job->points, array, first, count, job->entries);
        return;
    }
    ranks_post_send(part->ranks, owner, &job->held, sizeof job->held);
    ranks_post_receive(part->ranks, owner, job->entries, (size_t)count * frame_entry_bytes(array));
    ranks_wait(part->ranks);
}

static void fetch(const void *context, int64_t first, int64_t count, float *entries)
{
    const source *from = context;
    gathering *job = from->job;
    const piece *held = &job->held;
    const int64_t width = job->arrays[from->array].is_vector ? 3 : 1;
    for (const int64_t end = first + count; first < end;) {
        if (held->array != from->array || first < held->first || first >= held->first + held->count)
            hold_piece(job, from->array, first);
        const int64_t taken = lesser(end, held->first + held->count) - first;
        memcpy(entries, job->entries + (first - held->first) * width,
               sizeof(float) * (size_t)(taken * width));
        entries += taken * width;
        first += taken;
    }
}

static myo_status write_gathered(gathering *job, int count, frame_writer *write, void *context,
                                 myo_error *error)
{
    source *sources = calloc((size_t)count + 1, sizeof *sources);
    frame_array *whole = calloc((size_t)count + 1, sizeof *whole);
    for (int i = 0; sources && whole && i < count; i++) {
        sources[i] = (source){job, i};
        whole[i] = job->arrays[i];
        whole[i].fetch = fetch;
        whole[i].context = &sources[i];
    }
    const myo_status status =
        sources && whole ? write(context, whole, count, error) : FAIL_NO_MEMORY(error);
    dismiss(frame_ranks(job->points));
    free(sources);
    free(whole);
    return status;
}

myo_status frame_gather(const frame_grid *points, const frame_array *arrays, int count,
                        frame_writer *write, void *context, myo_error *error)
{
    myo_ranks *ranks = frame_ranks(points);
    if (!ranks)
        return write(context, arrays, count, error);
    gathering *job = malloc(sizeof *job);
    if (!job)
        return FAIL_NO_MEMORY(error);
    job->points = points;
    job->arrays = arrays;
    job->held = (piece){0};
    myo_status status = ranks_agree(ranks, MYO_OK, error);
    if (status == MYO_OK && ranks_is_first(ranks))
        status = write_gathered(job, count, write, context, error);
    else if (status == MYO_OK)
        serve(job);
    free(job);
    return ranks_agree(ranks, status, error);
}
