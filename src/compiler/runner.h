/* A routine with its kernel and the values of its constants, and the room in which it runs. */
#ifndef COMPILER_RUNNER_H
#define COMPILER_RUNNER_H

#include "compiler/routine.h"
#include "kernel/kernel.h"
#include "lane/lane.h"

typedef struct {
    const routine *routine;
    const kernel *kernel;
    leaf_values given;
    void *constants;
    const void *rows; /* of the fitted functions; the owner sets them */
    expr_walk moment;
} runner;

/* One thread's arrays. */
typedef struct {
    void *states, *exchange, *moment, *scratch;
    double *moment_nodes;
} runner_room;

/* The routine, the kernel and the parameters outlive the runner. It must be zero, and needs
 * runner_close also after a failure. */
myo_status runner_open(runner *self, const routine *code, const kernel *made,
                       const double *parameters, double dt_ms, myo_error *error);
void runner_close(runner *self);

/* Zeroed room for so many cells. It serves every runner of one routine and kernel. */
myo_status runner_room_open(runner_room *room, const runner *user, int count, myo_error *error);
void runner_room_close(runner_room *room);

/* Readies the room for the step of that number, which begins at `t_ms`. */
void runner_set_moment(const runner *self, runner_room *room, double t_ms, int64_t step);

/* On the room's own states if `states` is NULL. */
void runner_run(const runner *self, runner_room *room, void *states, int count);

/* Where a cell's value stands in the states or the exchange. */
static inline size_t slot_index(const program *code, program_array array, int slot, int64_t cell)
{
    const size_t group = (size_t)cell / LANE_GROUP, lane = (size_t)cell % LANE_GROUP;
    return (group * (size_t)code->slots[array] + (size_t)slot) * LANE_GROUP + lane;
}

/* Of the states or the exchange, for so many cells. */
static inline size_t array_bytes(const program *code, program_array array, int64_t count)
{
    const size_t groups = ((size_t)count + LANE_GROUP - 1) / LANE_GROUP;
    return groups * LANE_GROUP * (size_t)code->slots[array] *
           (code->is_double ? sizeof(double) : sizeof(float));
}

static inline double number_at(const program *code, const void *array, size_t index)
{
    return code->is_double ? ((const double *)array)[index] : ((const float *)array)[index];
}

static inline void set_number(const program *code, void *array, size_t index, double value)
{
    if (code->is_double)
        ((double *)array)[index] = value;
    else
        ((float *)array)[index] = (float)value;
}

#endif
