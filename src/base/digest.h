/* SHA-256 (FIPS 180-4), for names that must never be shared by two different kernels. */
#ifndef BASE_DIGEST_H
#define BASE_DIGEST_H

#include <stddef.h>
#include <stdint.h>

enum { DIGEST_DIGITS = 64 };

typedef struct {
    char hex[DIGEST_DIGITS + 1];
} digest;

typedef struct {
    uint32_t state[8], round_constants[64];
    unsigned char block[64];
    uint64_t length;
} digester;

void digest_begin(digester *self);
void digest_add(digester *self, const void *bytes, size_t length);

/* With its terminator, so that where one string ends is part of the digest. */
void digest_add_string(digester *self, const char *string);

digest digest_end(digester *self);

#endif
