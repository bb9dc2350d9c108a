#include "base/error.h"

#include "base/number.h"

void error_write(myo_error *error, const char *format, ...)
{
    if (!error)
        return;
    va_list values;
    va_start(values, format);
    portable_vsnprintf(error->message, sizeof error->message, format, values);
    va_end(values);
}
