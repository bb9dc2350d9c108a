/* A growing string. A failed allocation is remembered, so that a writer checks once, at the end. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* Zero is the empty text. */
typedef struct {
    char *bytes;
    size_t length, capacity;
    bool failed;
} text;

void text_add_bytes(text *out, const void *bytes, size_t length);
void text_add(text *out, const char *string);
void text_printf(text *out, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vprintf(text *out, const char *format, va_list values) PRINTF_LIKE(2, 0);

/* The content, terminated; never NULL. */
const char *text_string(const text *in);

/* MYO_NO_MEMORY if anything added was lost. */
myo_status text_status(const text *in, myo_error *error);

/* Hands the content to the caller, who frees it, and leaves the text empty even on failure. */
myo_status text_release(text *in, char **out, myo_error *error);

void text_free(text *in);

#endif
