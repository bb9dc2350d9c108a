#include "base/digest.h"

#include <math.h>
#include <string.h>

static uint32_t fraction_bits(double value)
{
    return (uint32_t)((value - floor(value)) * 0x1p32);
}

/* The constants are the fractions of the square and cube roots of the first primes. */
void digest_begin(digester *self)
{
    *self = (digester){0};
    for (int number = 2, primes = 0; primes < 64; number++) {
        int factor = 2;
        while (number % factor)
            factor++;
        if (factor < number)
            continue;
        if (primes < 8)
            self->state[primes] = fraction_bits(sqrt(number));
        self->round_constants[primes++] = fraction_bits(cbrt(number));
    }
}

static uint32_t rotate(uint32_t word, int bits)
{
    return word >> bits | word << (32 - bits);
}

static void absorb_block(digester *self)
{
    uint32_t schedule[64] = {0}, v[8];
    for (int i = 0; i < 64; i++)
        schedule[i / 4] = schedule[i / 4] << 8 | self->block[i];
    for (int i = 16; i < 64; i++) {
        const uint32_t far = schedule[i - 15], near = schedule[i - 2];
        schedule[i] = schedule[i - 16] + (rotate(far, 7) ^ rotate(far, 18) ^ far >> 3) +
                      schedule[i - 7] + (rotate(near, 17) ^ rotate(near, 19) ^ near >> 10);
    }
    memcpy(v, self->state, sizeof v);
    for (int i = 0; i < 64; i++) {
        const uint32_t a = v[0], e = v[4];
        const uint32_t choice = (e & v[5]) ^ (~e & v[6]),
                       majority = (a & v[1]) ^ (a & v[2]) ^ (v[1] & v[2]);
        const uint32_t sum = v[7] + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + choice +
                             self->round_constants[i] + schedule[i];
#pragma GCC unroll 7
        for (int k = 7; k > 0; k--)
            v[k] = v[k - 1];
        v[4] += sum;
        v[0] = sum + (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + majority;
    }
    for (int i = 0; i < 8; i++)
        self->state[i] += v[i];
}

void digest_add(digester *self, const void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        self->block[self->length++ % sizeof self->block] = ((const unsigned char *)bytes)[i];
        if (self->length % sizeof self->block == 0)
            absorb_block(self);
    }
}

void digest_add_string(digester *self, const char *string)
{
    digest_add(self, string, strlen(string) + 1);
}

digest digest_end(digester *self)
{
    const uint64_t bits = 8 * self->length;
    digest_add(self, "\x80", 1);
    while (self->length % sizeof self->block != sizeof self->block - sizeof bits)
        digest_add(self, "", 1);
    for (int shift = 56; shift >= 0; shift -= 8)
        digest_add(self, &(unsigned char){(unsigned char)(bits >> shift)}, 1);
    digest result = {0};
    for (int i = 0; i < DIGEST_DIGITS; i++)
        result.hex[i] = "0123456789abcdef"[self->state[i / 8] >> (28 - 4 * (i % 8)) & 15];
    return result;
}
