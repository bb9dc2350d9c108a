/* Hashes of state. A sum of hashes keyed by global index does not depend on who added what. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stdint.h>
#include <string.h>

/* A bijection in which every input bit reaches every output bit (the SplitMix64 finaliser). */
static inline uint64_t hash_mix(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebu;
    return bits ^ (bits >> 31);
}

/* Extends a hash, or a key such as a global index, by one value. */
static inline uint64_t hash_bits(uint64_t hash, uint64_t bits)
{
    return hash_mix(hash_mix(hash + 0x9e3779b97f4a7c15u) ^ bits);
}

static inline uint64_t hash_double(uint64_t hash, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return hash_bits(hash, bits);
}

#endif
