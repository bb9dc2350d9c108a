/* Quantities as people type them, such as "0.5 mm", "500µm" or "2e-3 cm^2/ms". */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include <stdint.h>

#include "base/error.h"

/* Reads a quantity and converts it to `unit`, or reads a plain number if `unit` is NULL.
 * Spellings that differ only by decimal prefixes give the same double.
 *
 * On MYO_BAD_INPUT the message is a clause to follow "KEY is TEXT; ". */
myo_status units_read(const char *quantity, const char *unit, double *value, myo_error *error);

/* Reads a whole number, such as "1000" or "1e3". Fails in the same way. */
myo_status units_read_integer(const char *number, int64_t *value, myo_error *error);

#endif
