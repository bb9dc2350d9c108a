#include "lane/float_mode.h"

#if defined(__x86_64__)
#include <xmmintrin.h>

float_mode float_mode_enter(void)
{
    enum { FLUSH_RESULTS = 0x8000, MASK_ALL_TRAPS = 0x1f80, FLUSH_INPUTS = 0x0040 };
    const float_mode callers = _mm_getcsr();
    _mm_setcsr(FLUSH_RESULTS | MASK_ALL_TRAPS | FLUSH_INPUTS);
    return callers;
}

void float_mode_leave(float_mode callers)
{
    _mm_setcsr((unsigned)callers);
}

#elif defined(__aarch64__)

float_mode float_mode_enter(void)
{
    const float_mode flush_to_zero = 1u << 24;
    float_mode callers;
    __asm__ volatile("mrs %0, fpcr" : "=r"(callers));
    __asm__ volatile("msr fpcr, %0" : : "r"(flush_to_zero));
    return callers;
}

void float_mode_leave(float_mode callers)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(callers));
}

#else
#include <fenv.h>

/* Standard C cannot flush subnormals, so on these processors the last bits may differ. */
float_mode float_mode_enter(void)
{
    const int callers = fegetround();
    fesetround(FE_TONEAREST);
    return (float_mode)callers;
}

void float_mode_leave(float_mode callers)
{
    fesetround((int)callers);
}

#endif
