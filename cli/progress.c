#include "progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "console.h"

#define ERASE_REST_OF_LINE "\033[K"

static const double SHORTEST_LOG_GAP_S = 5, LONGEST_LOG_GAP_S = 600;

time_text time_for_people(double seconds)
{
    time_text out;
    const double whole = round(seconds), minutes = round(seconds / 60);
    if (whole < 60)
        (void)snprintf(out.text, sizeof out.text, "%.*f s", whole < 10 ? 1 : 0, seconds);
    else if (whole < 3600)
        (void)snprintf(out.text, sizeof out.text, "%.0f min %02.0f s", floor(whole / 60),
                       fmod(whole, 60));
    else
        (void)snprintf(out.text, sizeof out.text, "%.0f h %02.0f min", floor(minutes / 60),
                       fmod(minutes, 60));
    return out;
}

progress progress_begin(double from_ms)
{
    const char *terminal = getenv("TERM");
    const bool draws_bar = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
    const double now = clock_seconds();
    return (progress){draws_bar, now, draws_bar ? now : now + SHORTEST_LOG_GAP_S, from_ms};
}

static int terminal_width(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/* The line stops short of the last column, for one that wraps cannot be drawn over. */
static void draw_bar(double done, const char *figures)
{
    enum { WIDEST_BAR = 40, NARROWEST_BAR = 8, ROOM_FOR_FIGURES = 48 };
    const int columns = terminal_width() - 1;
    const int width = (int)fmin(columns - ROOM_FOR_FIGURES, WIDEST_BAR);
    char bar[WIDEST_BAR + sizeof "[] "] = "";
    if (width >= NARROWEST_BAR) {
        (void)snprintf(bar, sizeof bar, "[%*s] ", width, "");
        memset(bar + 1, '#', (size_t)(done * width));
    }
    (void)fprintf(stderr, "\r%s%.*s" ERASE_REST_OF_LINE, bar, columns - (int)strlen(bar), figures);
}

void progress_show(const myo_run *run, void *context)
{
    progress *meter = context;
    const double now = clock_seconds(), elapsed = now - meter->began_s;
    const double time_ms = myo_run_time_ms(run), duration_ms = myo_run_duration_ms(run);
    if (now < meter->next_s || time_ms <= meter->from_ms)
        return;
    const double done = fmin(time_ms / duration_ms, 1);
    char figures[128];
    (void)snprintf(
        figures, sizeof figures, "%3.0f%%  %.*f of %.10g %s, %s left", floor(100 * done),
        duration_ms < 100 ? 2 : 0, time_ms, duration_ms, myo_run_time_unit(run),
        time_for_people(elapsed * (duration_ms - time_ms) / (time_ms - meter->from_ms)).text);
    if (meter->draws_bar) {
        draw_bar(done, figures);
        return;
    }
    say("%s", figures);
    /* The gaps grow, so that a run of days leaves a log that can still be read. */
    meter->next_s = now + fmin(fmax(elapsed / 4, SHORTEST_LOG_GAP_S), LONGEST_LOG_GAP_S);
}

void progress_end(const progress *meter)
{
    if (meter->draws_bar)
        (void)fputs("\r" ERASE_REST_OF_LINE, stderr);
}
