/* cmocka, with the assertions and the seeded generator that the unit tests share. */
#ifndef TESTS_TESTING_H
#define TESTS_TESTING_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/hash.h"
#include "myoscale.h"

#define assert_near(found, expected, tolerance)                                                    \
    check_near(found, expected, tolerance, #found, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
/* For a call that takes `&error`, which the test declares. */
#define assert_ok(call) check_ok(call, &error, __FILE__, __LINE__)

static inline void check_near(double found, double expected, double tolerance, const char *what,
                              const char *file, int line)
{
    if (!(fabs(found - expected) <= tolerance)) {
        print_error("%s is %.17g, not %.17g within %.3g\n", what, found, expected, tolerance);
        _fail(file, line);
    }
}

static inline void check_contains(const char *whole, const char *part, const char *file, int line)
{
    if (!whole || !strstr(whole, part)) {
        print_error("\"%s\" lacks \"%s\"\n", whole ? whole : "(null)", part);
        _fail(file, line);
    }
}

static inline void check_ok(myo_status status, const myo_error *error, const char *file, int line)
{
    if (status != MYO_OK) {
        print_error("%s\n", error->message);
        _fail(file, line);
    }
}

/* Test inputs: a sequence that depends only on the first value of *seed. */
static inline uint64_t test_bits(uint64_t *seed)
{
    return hash_mix(*seed += 0x9e3779b97f4a7c15u);
}

static inline double test_uniform(uint64_t *seed, double low, double high)
{
    return low + (high - low) * (double)(test_bits(seed) >> 11) * 0x1p-53;
}

#endif
