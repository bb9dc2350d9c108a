#include "report/scale.h"

#include <string.h>

/* In steps: how far rounding may have moved a value that belongs on a tick. */
static const double slack = 1e-6;

/* Fixed-point labels are short between these magnitudes. */
static const double smallest_plain = 1e-5, largest_plain = 1e7;

static number_text with_sign(double value, const char *magnitude)
{
    const bool is_zero = magnitude[strspn(magnitude, "0.")] == '\0';
    number_text out;
    portable_snprintf(out.text, sizeof out.text, "%s%s", value < 0 && !is_zero ? "−" : "",
                      magnitude);
    return out;
}

number_text report_number(double value, int decimals)
{
    if (!isfinite(value))
        return (number_text){"–"};
    char digits[28];
    if (fabs(value) < 1e12 && decimals <= 13)
        portable_snprintf(digits, sizeof digits, "%.*f", decimals, fabs(value));
    else
        portable_snprintf(digits, sizeof digits, "%.3g", fabs(value));
    return with_sign(value, digits);
}

int report_decimals(double value, int digits)
{
    if (!isfinite(value) || value == 0)
        return 0;
    return (int)fmax(0, digits - 1 - floor(log10(fabs(value)) + slack));
}

/* Gives width to a range that has none, or too little for its ticks to read differently. */
static span with_width(span range)
{
    if (!is_drawable(range.low) || range.low > range.high)
        return (span){0, 1};
    const double size = fmax(fabs(range.low), fabs(range.high));
    if (size < 1e-150)
        return (span){-1, 1};
    if (range.high - range.low > 1e-6 * size)
        return range;
    return (span){range.low - 0.01 * size, range.high + 0.01 * size};
}

/* The smallest of 1, 2 or 5 times a power of ten that is at least `least`. */
static double round_step(double least)
{
    const double decade = pow(10, floor(log10(least)));
    static const double factors[] = {1, 2, 5};
    for (int i = 0; i < COUNT_OF(factors); i++)
        if (factors[i] * decade >= least * (1 - slack))
            return factors[i] * decade;
    return 10 * decade;
}

scale scale_fit(const report_axis *axis, span data, double intervals, bool rounded)
{
    const bool given = axis->low < axis->high && is_drawable(axis->low) && is_drawable(axis->high);
    data.high = fmax(data.high, data.low + axis->least_span);
    const span range = with_width(given ? (span){axis->low, axis->high} : data);
    scale ruler = {range.low, range.high};
    ruler.step = round_step((range.high - range.low) / fmax(intervals, 2));
    if (axis->whole)
        ruler.step = fmax(ruler.step, 1);
    if (rounded && !given) {
        /* Data that barely pass a tick get a sliver of room, not a whole empty interval. */
        const double sliver = 0.15;
        ruler.low = fmin(range.low, floor(range.low / ruler.step + sliver) * ruler.step);
        ruler.high = fmax(range.high, ceil(range.high / ruler.step - sliver) * ruler.step);
    }
    ruler.first = ceil(ruler.low / ruler.step - slack);
    ruler.count = (int)(floor(ruler.high / ruler.step + slack) - ruler.first) + 1;
    return ruler;
}

double scale_tick(const scale *ruler, int index)
{
    return (ruler->first + index) * ruler->step;
}

number_text scale_label(const scale *ruler, int index)
{
    const double value = scale_tick(ruler, index);
    const double size = fmax(fabs(ruler->low), fabs(ruler->high));
    if (size >= smallest_plain && size < largest_plain)
        return report_number(value, report_decimals(ruler->step, 1));
    char digits[28];
    portable_snprintf(digits, sizeof digits, "%.8g", fabs(value));
    return with_sign(value, digits);
}

span span_of_most(const float *values, int count)
{
    enum { BINS = 1024, ONE_IN = 200 };
    span all = SPAN_EMPTY;
    for (int i = 0; i < count; i++)
        span_include(&all, values[i]);
    const double width = (all.high - all.low) / (BINS - 1);
    if (!(width > 0 && isfinite(width)))
        return all;
    int counts[BINS] = {0}, known = 0, top = BINS - 1;
    for (int i = 0; i < count; i++)
        if (isfinite(values[i])) {
            counts[(int)((values[i] - all.low) / width)]++;
            known++;
        }
    for (int dropped = counts[top]; dropped <= known / ONE_IN; dropped += counts[top])
        top--;
    return top < BINS * 2 / 3 ? (span){all.low, all.low + (top + 1) * width} : all;
}
