#include "formats/csv.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/bounds.h"
#include "base/file.h"
#include "base/number.h"
#include "base/text.h"

enum { EXACT_DIGITS = 17, LARGEST_EXACT_POWER = 22 };

static const double powers_of_ten[LARGEST_EXACT_POWER + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* The number digits / 10^decimals. */
typedef struct {
    int64_t digits;
    int decimals;
} decimal;

/* value * 10^decimals to the nearest whole number. The product is at least 10^16, so its leading
 * double is whole; a second one carries what the multiplications rounded away. */
static int64_t scaled(double value, int decimals)
{
    double rest = 0;
    for (; decimals > 0; decimals -= LARGEST_EXACT_POWER) {
        const double power =
            powers_of_ten[decimals < LARGEST_EXACT_POWER ? decimals : LARGEST_EXACT_POWER];
        const double product = value * power;
        rest = rest * power + fma(value, power, -product);
        value = product;
    }
    return (int64_t)value + llround(rest);
}

/* Seventeen digits always read back. Fifteen do if their quotient, which is one correctly rounded
 * operation on exact numbers, is the value. */
static decimal to_decimal(double value)
{
    decimal out = {.decimals = EXACT_DIGITS - 1 - (int)floor(log10(2) * ilogb(value))};
    out.digits = scaled(value, out.decimals);
    if (out.digits >= (int64_t)1e17)
        out.digits = scaled(value, --out.decimals);
    const decimal shorter = {(out.digits + 50) / 100, out.decimals - 2};
    if (shorter.decimals <= LARGEST_EXACT_POWER &&
        (double)shorter.digits / powers_of_ten[shorter.decimals] == value)
        out = shorter;
    for (; out.decimals > 0 && out.digits % 10 == 0; out.decimals--)
        out.digits /= 10;
    return out;
}

/* Writes backwards from `end`, and returns the first character. */
static char *spell(decimal number, char *end)
{
    for (int place = 0; number.digits > 0 || place <= number.decimals; place++) {
        if (place > 0 && place == number.decimals)
            *--end = '.';
        *--end = (char)('0' + number.digits % 10);
        number.digits /= 10;
    }
    return end;
}

static char *spell_with_exponent(decimal number, char *end)
{
    int after_point = 0;
    for (int64_t rest = number.digits; rest >= 10; rest /= 10)
        after_point++;
    end = spell((decimal){number.decimals - after_point, 0}, end);
    *--end = '-';
    *--end = 'e';
    return spell((decimal){number.digits, after_point}, end);
}

int csv_format_number(double value, char out[CSV_NUMBER_SIZE])
{
    const double size = fabs(value);
    if (value != 0 && !(size > 1e-280 && size < 1e14))
        return portable_snprintf(out, CSV_NUMBER_SIZE, "%s", number_exact(value).text);
    char spelled[CSV_NUMBER_SIZE];
    char *const end = spelled + sizeof spelled;
    char *first = value == 0    ? spell((decimal){0, 0}, end)
                  : size < 1e-4 ? spell_with_exponent(to_decimal(size), end)
                                : spell(to_decimal(size), end);
    if (value < 0)
        *--first = '-';
    memcpy(out, first, (size_t)(end - first));
    return (int)(end - first);
}

/* Returns the bytes written. If they are too few, errno says why. */
static size_t write_all(int file, const text *lines)
{
    size_t done = 0;
    while (done < lines->length) {
        const ssize_t written = write(file, lines->bytes + done, lines->length - done);
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            break;
    }
    return done;
}

static void count_in(csv_table *table, const char *bytes, size_t length)
{
    table->bytes_written += (int64_t)length;
    table->checksum = (int64_t)crc32_z((uLong)table->checksum, (const Bytef *)bytes, length);
}

static myo_status append(csv_table *table, const text *lines, myo_error *error)
{
    TRY(text_status(lines, error));
    const int file = open(table->path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0)
        return FAIL(error, MYO_IO, "%s: cannot write: %s", table->path, strerror(errno));
    size_t kept = write_all(file, lines);
    int cause = kept < lines->length ? errno : 0;
    while (kept > 0 && lines->bytes[kept - 1] != '\n')
        kept--;
    count_in(table, lines->bytes, kept);
    if (kept < lines->length && ftruncate(file, table->bytes_written) != 0)
        cause = errno;
    if (close(file) != 0 && cause == 0)
        cause = errno;
    if (kept < lines->length || cause != 0)
        return FAIL(error, MYO_IO, "%s: cannot write: %s", table->path, strerror(cause));
    return MYO_OK;
}

static bool allocate(csv_table *table, const char *path, int columns)
{
    *table = (csv_table){.path = strdup(path),
                         .columns = columns,
                         .held = malloc(sizeof(double) * CSV_HELD_ROWS * (size_t)columns)};
    return table->path && table->held;
}

myo_status csv_open(csv_table *table, const char *path, const char *const *names, int columns,
                    myo_error *error)
{
    text header = {0};
    for (int i = 0; i < columns; i++)
        text_printf(&header, "%s%c", names[i], i + 1 < columns ? ',' : '\n');
    const myo_status status = allocate(table, path, columns) && !header.failed
                                  ? file_write(path, header.bytes, header.length, error)
                                  : FAIL_NO_MEMORY(error);
    count_in(table, text_string(&header), header.length);
    text_free(&header);
    if (status != MYO_OK)
        csv_close(table);
    return status;
}

static void archive_extent(csv_table *table, archive *file)
{
    (void)archive_between(file, "csv_columns", table->columns, table->columns, table->columns);
    table->bytes_written = archive_between(file, "csv_bytes", table->bytes_written, 1, INT64_MAX);
    ARCHIVE_VALUE(file, "csv_crc32", table->checksum);
}

void csv_save(const csv_table *table, archive *to)
{
    csv_table copy = *table;
    archive_extent(&copy, to);
}

myo_status csv_reopen(csv_table *table, const char *path, int columns, archive *from,
                      myo_error *error)
{
    csv_table saved = {.columns = columns};
    archive_extent(&saved, from);
    TRY(archive_status(from, error));
    if (!allocate(table, path, columns))
        return FAIL_NO_MEMORY(error);
    const int file = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return FAIL(error, MYO_BAD_INPUT, "%.300s cannot be continued: %s", path, strerror(errno));
    char bytes[1 << 16];
    for (ssize_t length = 1; length > 0 && table->bytes_written < saved.bytes_written;) {
        length = read(file, bytes,
                      (size_t)lesser(sizeof bytes, saved.bytes_written - table->bytes_written));
        count_in(table, bytes, (size_t)greater(length, 0));
    }
    (void)close(file);
    if (table->bytes_written < saved.bytes_written)
        return FAIL(error, MYO_BAD_INPUT,
                    "%.300s cannot be continued: it has %s bytes, and had %s at the checkpoint",
                    path, number_grouped(table->bytes_written).text,
                    number_grouped(saved.bytes_written).text);
    if (table->checksum != saved.checksum)
        return FAIL(error, MYO_BAD_INPUT,
                    "%.300s cannot be continued: it has been changed since the checkpoint", path);
    return MYO_OK;
}

myo_status csv_cut(const csv_table *table, myo_error *error)
{
    if (table->path && truncate(table->path, table->bytes_written) != 0)
        return FAIL(error, MYO_IO, "%s: cannot write: %s", table->path, strerror(errno));
    return MYO_OK;
}

double *csv_add_row(csv_table *table)
{
    return table->held + (size_t)table->columns * (size_t)table->held_rows++;
}

myo_status csv_flush(csv_table *table, myo_error *error)
{
    if (table->held_rows == 0)
        return MYO_OK;
    text lines = {0};
    const double *value = table->held;
    for (int row = 0; row < table->held_rows; row++)
        for (int column = 1; column <= table->columns; column++) {
            char field[CSV_NUMBER_SIZE];
            const int length = csv_format_number(*value++, field);
            field[length] = column < table->columns ? ',' : '\n';
            text_add_bytes(&lines, field, (size_t)length + 1);
        }
    table->held_rows = 0;
    const myo_status status = append(table, &lines, error);
    text_free(&lines);
    return status;
}

void csv_close(csv_table *table)
{
    free(table->path);
    free(table->held);
    *table = (csv_table){0};
}
