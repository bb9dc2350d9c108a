/* Numbers as text, with a decimal point whatever locale the host program has set. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Returned by value, so that a call can stand among printf's arguments: number_exact(x).text */
typedef struct {
    char text[32];
} number_text;

/* Few digits, but enough to read back as the same double. */
number_text number_exact(double value);

/* A size for people, such as "94.4 GB". */
number_text number_bytes(double bytes);

/* A count with thousands separated, such as "10,000". */
number_text number_grouped(int64_t count);

double portable_strtod(const char *text, char **end);
int portable_snprintf(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);
int portable_vsnprintf(char *buffer, size_t size, const char *format, va_list values)
    PRINTF_LIKE(3, 0);

#endif
