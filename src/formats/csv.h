/* Tables of numbers that grow on disk by whole rows, so that a kill or a full disk leaves a file
 * that can be read. No file stays open between writes. */
#ifndef FORMATS_CSV_H
#define FORMATS_CSV_H

#include <stdint.h>

#include "formats/archive.h"

enum {
    CSV_NUMBER_SIZE = 32,
    CSV_TYPICAL_NUMBER_BYTES = 20,
    CSV_HELD_ROWS = 256 /* the most that can wait for csv_flush */
};

/* Zero is a table that is not open. */
typedef struct {
    char *path;
    int columns, held_rows;
    double *held;
    int64_t bytes_written;
    int64_t checksum; /* the CRC-32 of those */
} csv_table;

/* Makes the file, with its header. The names must need no quoting. */
myo_status csv_open(csv_table *table, const char *path, const char *const *names, int columns,
                    myo_error *error);

/* Writes to a checkpoint how far a flushed table has come. */
void csv_save(const csv_table *table, archive *to);

/* In place of csv_open: reads that, and checks that the file still begins with what had been
 * written. It changes no file; csv_cut then drops what was written later. */
myo_status csv_reopen(csv_table *table, const char *path, int columns, archive *from,
                      myo_error *error);
myo_status csv_cut(const csv_table *table, myo_error *error);

/* The next row, for the caller to fill. The table must hold fewer than CSV_HELD_ROWS. */
double *csv_add_row(csv_table *table);

/* Writes the rows held, and forgets them even on failure. */
myo_status csv_flush(csv_table *table, myo_error *error);

/* Writes nothing. */
void csv_close(csv_table *table);

/* Writes digits that read back as the same double, several times faster than printf. Returns their
 * count; no terminator is promised. */
int csv_format_number(double value, char out[CSV_NUMBER_SIZE]);

#endif
