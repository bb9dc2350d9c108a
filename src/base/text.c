#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#include "base/number.h"

/* Makes room for `extra` bytes and the terminator. */
static bool reserve(text *out, size_t extra)
{
    if (out->failed)
        return false;
    const size_t needed = out->length + extra + 1;
    if (needed <= out->capacity)
        return true;
    char *bytes = realloc(out->bytes, 2 * needed);
    if (!bytes) {
        out->failed = true;
        return false;
    }
    out->bytes = bytes;
    out->capacity = 2 * needed;
    return true;
}

void text_add_bytes(text *out, const void *bytes, size_t length)
{
    if (!reserve(out, length))
        return;
    memcpy(out->bytes + out->length, bytes, length);
    out->length += length;
    out->bytes[out->length] = '\0';
}

void text_add(text *out, const char *string)
{
    text_add_bytes(out, string, strlen(string));
}

void text_vprintf(text *out, const char *format, va_list values)
{
    char first_try[256];
    va_list again;
    va_copy(again, values);
    const int length = portable_vsnprintf(first_try, sizeof first_try, format, values);
    if (length < 0) {
        out->failed = true;
    } else if ((size_t)length < sizeof first_try) {
        text_add_bytes(out, first_try, (size_t)length);
    } else if (reserve(out, (size_t)length)) {
        portable_vsnprintf(out->bytes + out->length, (size_t)length + 1, format, again);
        out->length += (size_t)length;
    }
    va_end(again);
}

void text_printf(text *out, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    text_vprintf(out, format, values);
    va_end(values);
}

const char *text_string(const text *in)
{
    return in->bytes ? in->bytes : "";
}

myo_status text_status(const text *in, myo_error *error)
{
    return in->failed ? FAIL_NO_MEMORY(error) : MYO_OK;
}

myo_status text_release(text *in, char **out, myo_error *error)
{
    text_add(in, "");
    const myo_status status = text_status(in, error);
    *out = NULL;
    if (status == MYO_OK) {
        *out = in->bytes;
        in->bytes = NULL;
    }
    text_free(in);
    return status;
}

void text_free(text *in)
{
    free(in->bytes);
    *in = (text){0};
}
