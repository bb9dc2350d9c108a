#include "console.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/file.h"

static bool is_silent;

void console_fall_silent(void)
{
    is_silent = true;
    (void)!freopen("/dev/null", "w", stdout);
}

void say(const char *format, ...)
{
    if (is_silent)
        return;
    char line[2 * FILE_PATH_SIZE];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(line, sizeof line, format, values);
    va_end(values);
    for (char *at = line; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = ' ';
    (void)fprintf(stderr, "%s\n", line);
}

int conclude(myo_status status, const myo_error *error)
{
    if (status == MYO_OK)
        return EXIT_DONE;
    say("error: %s", error->message);
    return status == MYO_BAD_INPUT || status == MYO_UNAVAILABLE ? EXIT_BAD_INPUT : EXIT_FAILED;
}
