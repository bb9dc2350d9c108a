/* How ranks write one file with serial HDF5: the others note their calls, and the first rank makes
 * them, for one rank after another. */
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "formats/archive_state.h"

enum { BATCH_BYTES = 2 << 20, ALIGNMENT = 8 };

static size_t row_bytes(archive_call call)
{
    static const size_t sizes[] = {
        [STORED_BOOL] = 1,   [STORED_UINT8] = 1, [STORED_INT32] = 4, [STORED_INT64] = 8,
        [STORED_UINT64] = 8, [STORED_FLOAT] = 4, [STORED_DOUBLE] = 8};
    return sizes[call.type] * (size_t)call.piece.columns;
}

static size_t padded(size_t bytes)
{
    return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static void add_padded(text *out, const void *bytes, size_t size)
{
    static const char zeros[ALIGNMENT];
    if (size > 0)
        text_add_bytes(out, bytes, size);
    text_add_bytes(out, zeros, padded(size) - size);
}

/* A rank offers the size of a batch, and sends it only if the first is ready for it. A size of 0
 * ends its turn. */
static void send_batch(archive *self)
{
    text *batch = &self->unsent;
    if (self->status == MYO_OK)
        self->status = text_status(batch, &self->cause);
    if (self->status == MYO_OK && batch->length > 0) {
        bool is_wanted;
        ranks_post_send(self->ranks, 0, &batch->length, sizeof batch->length);
        ranks_post_receive(self->ranks, 0, &is_wanted, sizeof is_wanted);
        ranks_wait(self->ranks);
        if (is_wanted)
            ranks_post_send(self->ranks, 0, batch->bytes, batch->length);
        ranks_wait(self->ranks);
    }
    batch->length = 0;
}

static void end_turn(archive *self)
{
    const size_t nothing = 0;
    send_batch(self);
    ranks_post_send(self->ranks, 0, &nothing, sizeof nothing);
    ranks_wait(self->ranks);
    text_free(&self->unsent);
}

void archive_relay(archive *self, archive_call call, const char *name, const void *values)
{
    if (!self->is_in_turn || self->status != MYO_OK)
        return;
    const archive_piece whole = call.piece;
    const size_t row = row_bytes(call);
    const int64_t most_rows = (int64_t)(BATCH_BYTES / (row + 1)) + 1;
    int64_t done = 0;
    do {
        call.piece.first = whole.first + done;
        call.piece.count = lesser(most_rows, whole.count - done);
        const size_t bytes = (size_t)call.piece.count * row;
        add_padded(&self->unsent, &call, sizeof call);
        add_padded(&self->unsent, name, strlen(name) + 1);
        if (bytes > 0)
            add_padded(&self->unsent, (const char *)values + (size_t)done * row, bytes);
        if (self->unsent.length >= BATCH_BYTES)
            send_batch(self);
        done += call.piece.count;
    } while (done < whole.count);
}

static void replay(archive *self, char *batch, size_t length)
{
    for (char *at = batch; at < batch + length;) {
        archive_call call;
        memcpy(&call, at, sizeof call);
        char *name = at + padded(sizeof call), *values = name + padded(strlen(name) + 1);
        if (call.what == ARCHIVE_ENTER)
            archive_enter(self, name);
        else if (call.what == ARCHIVE_LEAVE)
            archive_leave(self);
        else if (call.what == ARCHIVE_TEXT)
            (void)archive_text(self, name, values);
        else
            archive_table(self, name, call.type, call.piece, values);
        at = values + padded((size_t)call.piece.count * row_bytes(call));
    }
}

/* After a failure the offers are still answered, so that no rank is left waiting. */
static void take_turn_of(archive *self, int rank)
{
    for (;;) {
        size_t length;
        ranks_post_receive(self->ranks, rank, &length, sizeof length);
        ranks_wait(self->ranks);
        if (length == 0)
            return;
        char *batch = self->status == MYO_OK ? malloc(length) : NULL;
        if (!batch && self->status == MYO_OK)
            self->status = FAIL_NO_MEMORY(&self->cause);
        const bool is_wanted = batch != NULL;
        ranks_post_send(self->ranks, rank, &is_wanted, sizeof is_wanted);
        if (batch)
            ranks_post_receive(self->ranks, rank, batch, length);
        ranks_wait(self->ranks);
        if (batch)
            replay(self, batch, length);
        free(batch);
    }
}

bool archive_agree(archive *self)
{
    self->status = ranks_agree(self->ranks, self->status, &self->cause);
    return self->status == MYO_OK;
}

myo_status archive_in_turn(archive *self, archive_work *work, void *context, myo_error *error)
{
    if (!archive_agree(self))
        return archive_status(self, error);
    myo_error cause;
    self->is_in_turn = true;
    const myo_status worked = work(context, &cause);
    self->is_in_turn = false;
    if (worked != MYO_OK) {
        self->status = worked;
        self->cause = cause;
    }
    if (archive_is_relayed(self)) {
        end_turn(self);
    } else if (!self->is_reading) {
        self->is_replaying = true;
        for (int rank = 1; rank < ranks_count(self->ranks); rank++)
            take_turn_of(self, rank);
        self->is_replaying = false;
    }
    (void)archive_agree(self);
    return archive_status(self, error);
}

typedef struct {
    archive *file;
    const char *name;
    stored_type type;
    archive_piece piece;
    void *values;
} own_rows;

static myo_status move_rows(void *context, myo_error *error)
{
    const own_rows *rows = context;
    archive_table(rows->file, rows->name, rows->type, rows->piece, rows->values);
    return archive_status(rows->file, error);
}

void archive_own_rows(archive *self, const char *name, stored_type type, archive_piece piece,
                      void *values)
{
    (void)archive_in_turn(self, move_rows, &(own_rows){self, name, type, piece, values}, NULL);
}
