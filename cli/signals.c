#include "signals.h"

#include <signal.h>
#include <stdatomic.h>

#include "base/clock.h"

/* Tools such as `timeout` deliver one request twice; a person's second Ctrl-C comes later. */
static const double ECHO_S = 0.1;

static myo_run *_Atomic interruptible;
static _Atomic double first_ctrl_c_s;

static void on_request_to_stop(int number)
{
    if (number == SIGINT && first_ctrl_c_s == 0) {
        first_ctrl_c_s = clock_seconds();
    } else if (number == SIGINT && clock_seconds() > first_ctrl_c_s + ECHO_S) {
        (void)signal(SIGINT, SIG_DFL);
        (void)raise(SIGINT);
    }
    myo_run *run = interruptible;
    if (run)
        myo_run_interrupt(run);
}

static void on_request_to_save(int number)
{
    (void)number;
    myo_run_request_checkpoint(interruptible);
}

void signals_accept_checkpoint_requests(void)
{
    const struct sigaction save = {.sa_handler = on_request_to_save, .sa_flags = SA_RESTART};
    sigaction(SIGUSR1, &save, NULL);
}

void signals_interrupt(myo_run *run)
{
    interruptible = run;
    const struct sigaction stop = {.sa_handler = on_request_to_stop, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);

    /* Under nohup a hangup stays ignored. */
    struct sigaction before;
    if (sigaction(SIGHUP, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &stop, NULL);

    /* A closed log or a limit on file size then fails one write, instead of killing the run. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
}
