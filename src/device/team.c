#include "device/team.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/clock.h"
#include "base/pages.h"
#include "lane/float_mode.h"

enum { SPINS_BEFORE_YIELDING = 2000, MAX_PILES = 64 };

/* An offer of the core that takes this long was taken up by another program. */
static const double crowded_yield_seconds = 500e-6;

struct team {
    alignas(CACHE_LINE) atomic_int arrived;
    alignas(CACHE_LINE) atomic_uint barriers_passed;
    atomic_bool crowded;
    atomic_int sleepers;
    pthread_mutex_t lock;
    pthread_cond_t released;
    struct {
        alignas(CACHE_LINE) atomic_llong taken;
    } piles[MAX_PILES]; /* of a deal; in a larger team, neighbours share one */
};

static int pile_count(const team_member *self)
{
    return self->size < MAX_PILES ? self->size : MAX_PILES;
}

static void work_in_kernel_mode(team_member self, void (*work)(const team_member *, void *),
                                void *context)
{
    const float_mode callers = float_mode_enter();
    work(&self, context);
    float_mode_leave(callers);
}

void team_run(int threads, void (*work)(const team_member *self, void *context), void *context)
{
    team shared = {.lock = PTHREAD_MUTEX_INITIALIZER, .released = PTHREAD_COND_INITIALIZER};
#pragma omp parallel num_threads(threads) if (threads > 1)
    work_in_kernel_mode((team_member){&shared, omp_get_thread_num(), omp_get_num_threads()}, work,
                        context);
    pthread_cond_destroy(&shared.released);
    pthread_mutex_destroy(&shared.lock);
}

static void release_team(const team_member *self)
{
    team *shared = self->team;
    atomic_store_explicit(&shared->arrived, 0, memory_order_relaxed);
    for (int pile = 0; pile < pile_count(self); pile++)
        if (atomic_load_explicit(&shared->piles[pile].taken, memory_order_relaxed))
            atomic_store_explicit(&shared->piles[pile].taken, 0, memory_order_relaxed);
    shared->barriers_passed++;
    if (shared->sleepers > 0) {
        pthread_mutex_lock(&shared->lock);
        pthread_cond_broadcast(&shared->released);
        pthread_mutex_unlock(&shared->lock);
    }
}

static void sleep_until_released(team *shared, unsigned passed)
{
    pthread_mutex_lock(&shared->lock);
    shared->sleepers++;
    while (shared->barriers_passed == passed)
        pthread_cond_wait(&shared->released, &shared->lock);
    shared->sleepers--;
    pthread_mutex_unlock(&shared->lock);
}

/* Barriers are microseconds apart, and OpenMP's own may spin for a whole time slice while the
 * thread that it waits for has no core. This one soon offers its core, which is cheap on an idle
 * machine. On a busy one each offer would lose a time slice, so there the team sleeps instead. */
void team_barrier(const team_member *self)
{
    team *shared = self->team;
    const unsigned passed = atomic_load_explicit(&shared->barriers_passed, memory_order_relaxed);
    if (self->size == 1 || atomic_fetch_add(&shared->arrived, 1) == self->size - 1) {
        release_team(self);
        return;
    }
    for (int spins = 0; shared->barriers_passed == passed;) {
        if (spins < SPINS_BEFORE_YIELDING) {
            spins++;
        } else if (shared->crowded) {
            sleep_until_released(shared, passed);
        } else {
            const double began = clock_seconds();
            sched_yield();
            if (clock_seconds() - began > crowded_yield_seconds)
                shared->crowded = true;
        }
    }
}

int64_t team_deal_next(team_deal *deal)
{
    const team_member *self = deal->self;
    const int piles = pile_count(self);
    for (; deal->piles_emptied < piles; deal->piles_emptied++) {
        const int pile = (self->rank * piles / self->size + deal->piles_emptied) % piles;
        const team_range items =
            team_share(&(team_member){.rank = pile, .size = piles}, deal->count);
        const int64_t item = items.begin + atomic_fetch_add_explicit(&self->team->piles[pile].taken,
                                                                     1, memory_order_relaxed);
        if (item < items.end)
            return item;
    }
    return -1;
}

team_range team_share(const team_member *self, int64_t count)
{
    return (team_range){count * self->rank / self->size, count * (self->rank + 1) / self->size};
}

int team_default_threads(void)
{
    return omp_get_max_threads();
}
