/* Reporting failure to the caller. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "myoscale.h"

#define PRINTF_LIKE(format_at, values_at) __attribute__((format(printf, format_at, values_at)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Returns a failed call's status. Only for functions that have nothing to clean up. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const myo_status status_of_call = (call);                                                  \
        if (status_of_call != MYO_OK)                                                              \
            return status_of_call;                                                                 \
    } while (0)

/* Writes the message, if `error` is not NULL, and yields `status`. It is a macro so that static
 * analysis sees which status comes back. */
#define FAIL(error, status, ...) (error_write(error, __VA_ARGS__), (status))
#define FAIL_NO_MEMORY(error) FAIL(error, MYO_NO_MEMORY, "out of memory")

void error_write(myo_error *error, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
