#include "base/stops.h"

#include <time.h>

#include "base/error.h"

static const int STOPS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

sigset_t stops_hold(void)
{
    sigset_t held, blocked;
    sigemptyset(&held);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int i = 0; i < COUNT_OF(STOPS); i++) {
        struct sigaction action;
        if (!sigismember(&blocked, STOPS[i]) && sigaction(STOPS[i], NULL, &action) == 0 &&
            action.sa_handler != SIG_IGN)
            sigaddset(&held, STOPS[i]);
    }
    pthread_sigmask(SIG_BLOCK, &held, NULL);
    return held;
}

bool stops_are_pending(const sigset_t *held)
{
    sigset_t pending;
    sigpending(&pending);
    for (int i = 0; i < COUNT_OF(STOPS); i++)
        if (sigismember(held, STOPS[i]) && sigismember(&pending, STOPS[i]))
            return true;
    return false;
}

bool stops_pause(const sigset_t *held)
{
    nanosleep(&(struct timespec){.tv_nsec = STOPS_PAUSE_MS * 1000000L}, NULL);
    return stops_are_pending(held);
}

void stops_release(const sigset_t *held)
{
    pthread_sigmask(SIG_UNBLOCK, held, NULL);
}
