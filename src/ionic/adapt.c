#include "ionic/adapt.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/pages.h"

/* The changes in one step, as parts of a beat's height, at which the step is first divided. */
static const double dividing_rise = 0.002, dividing_fall = 0.008;

static const float fading = 0.5f;

myo_status adapter_open(adapter *self, const stepper_setting *setting, double dt_ms,
                        int most_substeps, myo_error *error)
{
    const double height_mV = setting->model->beat.height_mV;
    self->weights.of_rise = (float)(1 / (dividing_rise * height_mV));
    self->weights.of_fall = (float)(1 / (dividing_fall * height_mV));
    self->weights.of_stimulus = (float)(dt_ms / (dividing_rise * height_mV));
    self->weights.of_past = fading;
    self->substeps[0] = (int)ceil(sqrt(most_substeps));
    self->substeps[1] = most_substeps;
    for (int level = 0; level < ADAPT_LEVELS; level++)
        TRY(stepper_open(&self->levels[level], setting, dt_ms / self->substeps[level], error));
    return MYO_OK;
}

myo_status adapter_start(adapter *self, int64_t count, const double *V_mV, myo_error *error)
{
    const size_t padded = (size_t)count + LANE_GROUP;
    self->last_mV = pages_allocate(sizeof(float) * padded);
    self->stir = pages_allocate(sizeof(float) * padded);
    if (!self->last_mV || !self->stir)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; count > 0 && i < padded; i++) {
        self->last_mV[i] = (float)V_mV[lesser((int64_t)i, count - 1)];
        self->stir[i] = 0;
    }
    return MYO_OK;
}

myo_status adapt_room_open(adapt_room *room, const program *code, myo_error *error)
{
    const size_t bytes = array_bytes(code, ARRAY_STATES, STRIP_CELLS) + LANE_ALIGNMENT;
    for (adapt_queue *queue = room->queues; queue < room->queues + ADAPT_LEVELS; queue++) {
        queue->states = pages_allocate(bytes);
        if (!queue->states)
            return FAIL_NO_MEMORY(error);
        memset(queue->states, 0, bytes);
    }
    return MYO_OK;
}

void adapter_close(adapter *self)
{
    for (int level = 0; level < ADAPT_LEVELS; level++)
        stepper_close(&self->levels[level]);
    free(self->last_mV);
    free(self->stir);
}

void adapt_room_close(adapt_room *room)
{
    for (int level = 0; level < ADAPT_LEVELS; level++)
        free(room->queues[level].states);
}

static void copy_cell(const program *code, void *to, int64_t to_cell, const void *from,
                      int64_t from_cell)
{
    const size_t to_first = slot_index(code, ARRAY_STATES, 0, to_cell);
    const size_t from_first = slot_index(code, ARRAY_STATES, 0, from_cell);
    const size_t end = (size_t)code->slots[ARRAY_STATES] * LANE_GROUP;
    if (code->is_double)
        for (size_t i = 0; i < end; i += LANE_GROUP)
            ((double *)to)[to_first + i] = ((const double *)from)[from_first + i];
    else
        for (size_t i = 0; i < end; i += LANE_GROUP)
            ((float *)to)[to_first + i] = ((const float *)from)[from_first + i];
}

static void empty_queue(const adapt_pass *pass, int level)
{
    adapt_queue *queue = &pass->queues->queues[level];
    const stepper *own = &pass->adapter->levels[level];
    const int substeps = pass->adapter->substeps[level];
    if (queue->count == 0)
        return;
    /* The rest of the last vector must not stray beyond the fit, which would be slow. */
    for (int i = queue->count; i % LANE_GROUP; i++) {
        queue->V_mV[i] = queue->V_mV[0];
        queue->stimulus_A_per_F[i] = queue->stimulus_A_per_F[0];
    }
    for (int k = 0; k < substeps; k++) {
        stepper_begin(own, pass->room, pass->step * substeps + k);
        stepper_advance(own, pass->room, queue->states, queue->count, queue->V_mV,
                        queue->stimulus_A_per_F);
    }
    for (int i = 0; i < queue->count; i++) {
        copy_cell(&own->runner.routine->code, pass->states, queue->cell[i], queue->states, i);
        *queue->home_mV[i] = queue->V_mV[i];
    }
    queue->count = 0;
    stepper_begin(pass->whole, pass->room, pass->step);
}

void adapt_advance(const adapt_pass *pass, int64_t first, int count, double *V_mV,
                   const double *stimulus_A_per_F)
{
    const adapter *self = pass->adapter;
    const program *code = &pass->whole->runner.routine->code;
    const float *stir = self->stir + first;
    const uint64_t all = ~UINT64_C(0) >> (STRIP_CELLS - count);
    const uint64_t stirred =
        all & pass->whole->exchange->stir(count, V_mV, stimulus_A_per_F, self->weights,
                                          self->last_mV + first, self->stir + first);
    /* A queue is emptied only between strips, or the whole step would follow on its results. */
    for (int level = 0; stirred && level < ADAPT_LEVELS; level++)
        if (pass->queues->queues[level].count + __builtin_popcountll(stirred) > STRIP_CELLS)
            empty_queue(pass, level);
    for (uint64_t left = stirred; left; left &= left - 1) {
        const int i = __builtin_ctzll(left);
        adapt_queue *queue = &pass->queues->queues[stir[i] >= FULL_STIR];
        const int place = queue->count++;
        queue->V_mV[place] = V_mV[i];
        queue->stimulus_A_per_F[place] = stimulus_A_per_F ? stimulus_A_per_F[i] : 0;
        queue->home_mV[place] = V_mV + i;
        queue->cell[place] = first + i;
        copy_cell(code, queue->states, place, pass->states, first + i);
    }
    if (stirred != all)
        stepper_advance(pass->whole, pass->room,
                        (char *)pass->states + array_bytes(code, ARRAY_STATES, first), count, V_mV,
                        stimulus_A_per_F);
}

void adapt_finish(const adapt_pass *pass)
{
    for (int level = 0; level < ADAPT_LEVELS; level++)
        empty_queue(pass, level);
}
