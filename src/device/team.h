/* A team of OpenMP threads that stays together over many short steps. */
#ifndef DEVICE_TEAM_H
#define DEVICE_TEAM_H

#include <stdbool.h>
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

static inline int64_t range_length(team_range range)
{
    return range.end - range.begin;
}

static inline bool range_holds(team_range range, int64_t index)
{
    return index >= range.begin && index < range.end;
}

/* What two ranges have in common. It may be empty, but never ends before it begins. */
static inline team_range range_overlap(team_range a, team_range b)
{
    const int64_t begin = a.begin > b.begin ? a.begin : b.begin;
    const int64_t end = a.end < b.end ? a.end : b.end;
    return (team_range){begin, end > begin ? end : begin};
}

/* Calls `work` on up to `threads` threads, each in the kernels' floating-point mode. */
void team_run(int threads, void (*work)(const team_member *self, void *context), void *context);

/* Waits for the whole team, and readies it for the next team_deal. */
void team_barrier(const team_member *self);

/* One member's place in a deal of `count` items. Begin with `team_deal deal = {self, count};`. */
typedef struct {
    const team_member *self;
    int64_t count;
    int piles_emptied;
} team_deal;

/* Gives each item to one member, and then -1; there is one deal between two barriers. A member
 * gets its own share first and in order, which keeps it in the same memory from step to step,
 * and then helps with the others' shares. */
int64_t team_deal_next(team_deal *deal);

/* This member's part of `count` items, divided evenly and in order. */
team_range team_share(const team_member *self, int64_t count);

/* One per processor that this process may use, unless OMP_NUM_THREADS says otherwise. */
int team_default_threads(void);

#endif
