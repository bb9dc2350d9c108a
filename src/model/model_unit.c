#include "model/model_unit.h"

#include <math.h>

/* Far above the rounding of any chain of unit definitions, and far below any real difference. */
#define ROUNDING 1e-12

model_unit model_unit_named(const char *name)
{
    unit_meaning meaning;
    if (!unit_parse(name, &meaning))
        return (model_unit){0};
    model_unit unit = {pow(10, meaning.decade) * pow(60, meaning.sixties)};
    for (int base = 0; base < UNIT_BASES; base++)
        unit.powers[base] = meaning.powers[base];
    return unit;
}

model_unit model_unit_times(model_unit a, model_unit b, double power)
{
    a.factor *= pow(b.factor, power);
    if (b.factor == 0 || a.factor == 0 || !isfinite(a.factor))
        return (model_unit){0};
    for (int base = 0; base < UNIT_BASES; base++)
        a.powers[base] += power * b.powers[base];
    return a;
}

static bool have_one_dimension(const model_unit *a, const model_unit *b)
{
    for (int base = 0; base < UNIT_BASES; base++)
        if (!(fabs(a->powers[base] - b->powers[base]) < ROUNDING))
            return false;
    return a->factor != 0 && b->factor != 0;
}

double model_unit_factor(model_unit from, model_unit to)
{
    if (!have_one_dimension(&from, &to))
        return 0;
    const double factor = from.factor / to.factor;
    if (!isnormal(factor))
        return 0;

    /* Through text, because pow need not round correctly. */
    number_text decade;
    portable_snprintf(decade.text, sizeof decade.text, "1e%ld", lround(log10(fabs(factor))));
    const double round_factor = portable_strtod(decade.text, NULL);
    return fabs(factor / round_factor - 1) < ROUNDING ? round_factor : factor;
}

/* Where two names mean the same, the one that modellers prefer comes first. */
static const char *const whole_names[] = {"",        "1/ms",    "1/s",   "A/F",       "uA/cm^2",
                                          "mS/cm^2", "uF/cm^2", "mM/ms", "J/(mol*K)", "mJ/(mol*K)"};
static const char *const numerators[] = {
    "1",  "mV", "V",  "ms",  "s",   "mM", "uM",   "nM",   "M",    "pA",   "nA",   "uA", "mA",
    "A",  "pF", "nF", "uF",  "mF",  "F",  "pS",   "nS",   "uS",   "mS",   "S",    "um", "mm",
    "cm", "m",  "pL", "nL",  "uL",  "mL", "L",    "um^2", "mm^2", "cm^2", "m^2",  "K",  "C",
    "J",  "mJ", "Pa", "kPa", "min", "h",  "um^3", "mol",  "mmol", "umol", "kOhm", "Ohm"};
static const char *const denominators[] = {"",      "/ms",   "/s",     "/mV",    "/V",     "/mM",
                                           "/uM",   "/cm^2", "/mm^2",  "/m^2",   "/uF",    "/pF",
                                           "/mol",  "/mmol", "/mM/ms", "/uM/ms", "/mV/ms", "/mM/s",
                                           "/mV/s", "/mM^2", "/cm",    "/mm",    "/um^2"};

static bool is_named(model_unit unit, const char *top, const char *bottom, number_text *name)
{
    portable_snprintf(name->text, sizeof name->text, "%s%s", top, bottom);
    return model_unit_factor(unit, model_unit_named(name->text)) == 1;
}

bool model_unit_name(model_unit unit, number_text *name)
{
    for (int i = 0; i < COUNT_OF(whole_names); i++)
        if (is_named(unit, whole_names[i], "", name))
            return true;
    for (int below = 0; below < COUNT_OF(denominators) && unit.factor != 0; below++)
        for (int above = 0; above < COUNT_OF(numerators); above++)
            if (is_named(unit, numerators[above], denominators[below], name))
                return true;
    name->text[0] = '\0';
    return false;
}
