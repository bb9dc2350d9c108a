#include "lane/isa.h"

#include <strings.h>

const char *isa_name(lane_isa isa)
{
    static const char *const names[ISA_COUNT] = {"avx512", "avx2", "neon", "generic"};
    return names[isa];
}

bool isa_is_available(lane_isa isa)
{
#if defined(__x86_64__)
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    if (isa == ISA_AVX2)
        return avx2;
    if (isa == ISA_AVX512)
        return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
#elif defined(__aarch64__)
    if (isa == ISA_NEON)
        return true;
#endif
    return isa == ISA_GENERIC;
}

lane_isa isa_best(void)
{
    lane_isa isa = 0;
    while (!isa_is_available(isa))
        isa++;
    return isa;
}

myo_status isa_from_name(const char *name, lane_isa *out, myo_error *error)
{
    for (lane_isa isa = 0; isa < ISA_COUNT; isa++) {
        if (strcasecmp(name, isa_name(isa)) != 0)
            continue;
        if (!isa_is_available(isa))
            return FAIL(error, MYO_UNAVAILABLE,
                        "this processor cannot run %s; the best that it has is %s", isa_name(isa),
                        isa_name(isa_best()));
        *out = isa;
        return MYO_OK;
    }
    return FAIL(error, MYO_BAD_INPUT,
                "'%.100s' is not an instruction set; use avx512, avx2, neon or generic", name);
}
