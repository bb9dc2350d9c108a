/* Messages on standard error, and exit statuses. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include "base/error.h"

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_BAD_INPUT = 2 };

/* For every rank but the first, which speaks for all. */
void console_fall_silent(void);

/* Writes one line. Control characters from a user's file never reach the terminal. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);

/* Says why a call failed, if it did, and returns the exit status that goes with it. */
int conclude(myo_status status, const myo_error *error);

#endif
