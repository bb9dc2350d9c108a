/* A team of OpenMP threads that stays together over many short steps. */
#ifndef DEVICE_TEAM_H
#define DEVICE_TEAM_H

#include <stdint.h>

typedef struct team team;

/* One thread's place in its team. */
typedef struct {
    team *team;
    int rank, size;
} team_member;

typedef struct {
    int64_t begin, end; /* end is excluded */
} team_range;

/* Calls `work` on up to `threads` threads, each in the kernels' floating-point mode. */
void team_run(int threads, void (*work)(const team_member *self, void *context), void *context);

/* Waits for the whole team, and restarts the count of team_claim. */
void team_barrier(const team_member *self);

/* Hands out 0, 1, 2, ... between two barriers, each number to one member. */
int64_t team_claim(const team_member *self);

/* This member's part of `count` items, divided evenly and in order. */
team_range team_share(const team_member *self, int64_t count);

/* One per processor that this process may use, unless OMP_NUM_THREADS says otherwise. */
int team_default_threads(void);

#endif
