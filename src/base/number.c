#include "base/number.h"

#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

/* Switches this thread to the C locale, and returns what leave_c_locale needs. */
static locale_t enter_c_locale(void)
{
    const locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return c_locale ? uselocale(c_locale) : (locale_t)0;
}

static void leave_c_locale(locale_t previous)
{
    if (previous)
        freelocale(uselocale(previous));
}

double portable_strtod(const char *text, char **end)
{
    const locale_t previous = enter_c_locale();
    const double value = strtod(text, end);
    leave_c_locale(previous);
    return value;
}

int portable_vsnprintf(char *buffer, size_t size, const char *format, va_list values)
{
    const locale_t previous = enter_c_locale();
    const int length = vsnprintf(buffer, size, format, values);
    leave_c_locale(previous);
    return length;
}

int portable_snprintf(char *buffer, size_t size, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const int length = portable_vsnprintf(buffer, size, format, values);
    va_end(values);
    return length;
}

number_text number_exact(double value)
{
    number_text out;
    for (int digits = 15; digits <= 17; digits++) {
        portable_snprintf(out.text, sizeof out.text, "%.*g", digits, value);
        if (digits == 17 || portable_strtod(out.text, NULL) == value)
            break;
    }
    return out;
}

number_text number_bytes(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    int unit = 0;
    for (; bytes >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1000;
    number_text out;
    portable_snprintf(out.text, sizeof out.text, "%.3g %s", bytes, units[unit]);
    return out;
}

number_text number_grouped(int64_t count)
{
    char digits[24];
    const int length = portable_snprintf(digits, sizeof digits, "%" PRId64, count);
    number_text out = {{0}};
    for (int from = 0, to = 0; from < length; from++) {
        if (from > (count < 0) && (length - from) % 3 == 0)
            out.text[to++] = ',';
        out.text[to++] = digits[from];
    }
    return out;
}
