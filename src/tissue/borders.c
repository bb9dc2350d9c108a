#include "tissue/borders.h"

#include <string.h>

#include "base/bounds.h"

myo_status borders_open(borders *self, const partition *part, const coupling *links,
                        myo_error *error)
{
    *self = (borders){.links = links, .inner = part->own};
    if (!part->ranks)
        return MYO_OK;
    const team_range own = part->own;
    if (own.begin > 0)
        self->inner.begin = lesser(own.begin + links->reach, own.end);
    if (own.end < part->count)
        self->inner.end = greater(own.end - links->reach, self->inner.begin);
    const team_range wanted = {greater(own.begin - links->reach, 0),
                               lesser(own.end + links->reach, part->count)};
    return halo_open(&self->around, part, wanted, error);
}

void borders_close(borders *self)
{
    halo_close(&self->around);
}

void borders_post(borders *self, int64_t turn)
{
    if (!borders_exist(self) || turn < self->next_turn)
        return;
    halo_post(&self->around, coupling_field(self->links, turn), coupling_value_bytes(self->links));
    self->next_turn = turn + 1;
}

void borders_refresh(const borders *self, int64_t turn)
{
    halo_post(&self->around, coupling_field(self->links, turn), coupling_value_bytes(self->links));
    borders_wait(self);
}

void borders_catch_up(borders *self, int64_t end_turn)
{
    enum { NAN_BYTE = 0xff }; /* in either precision */
    const size_t size = coupling_value_bytes(self->links);
    for (borders_wait(self); borders_exist(self) && self->next_turn < end_turn;
         borders_wait(self)) {
        for (int i = 0; i < self->around.count; i++) {
            const team_range sent = self->around.partners[i].sent;
            memset(coupling_field(self->links, self->next_turn) + size * (size_t)sent.begin,
                   NAN_BYTE, size * (size_t)(sent.end - sent.begin));
        }
        borders_post(self, self->next_turn);
    }
}
