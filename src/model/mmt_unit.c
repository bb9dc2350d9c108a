/* Myokit's units, such as [mS/uF] and [cm (2.54)]. */
#include <math.h>
#include <string.h>

#include "model/mmt_reader.h"

typedef struct {
    const char *symbol; /* which takes a prefix; "" if there is none */
    const char *words;  /* which take none; each is between spaces */
    double factor;
    const char *meaning; /* in the grammar of study files */
} known_unit;

/* There is no base unit of light here, so those units read as not stated. */
static const known_unit known_units[] = {
    {"s", " second ", 1, "s"},
    {"V", " volt Volt ", 1, "V"},
    {"M", " molar ", 1, "M"},
    {"A", " ampere Ampere ", 1, "A"},
    {"F", " farad Farad ", 1, "F"},
    {"S", " siemens Siemens ", 1, "S"},
    {"m", " metre meter ", 1, "m"},
    {"L", " litre liter ", 1, "L"},
    {"mol", " mole ", 1, "mol"},
    {"g", "", 1, "g"},
    {"K", " kelvin Kelvin ", 1, "K"},
    {"C", " coulomb Coulomb ", 1, "C"},
    {"J", " joule Joule ", 1, "J"},
    {"W", " watt Watt ", 1, "W"},
    {"N", " newton Newton ", 1, "J/m"},
    {"Pa", " pascal Pascal ", 1, "Pa"},
    {"Hz", " hertz Hertz ", 1, "Hz"},
    {"Ohm", "", 1, "Ohm"},
    {"ohm", "", 1, "Ohm"},
    {"Wb", " weber Weber ", 1, "V*s"},
    {"T", " tesla Tesla ", 1, "V*s/m^2"},
    {"H", " henry Henry ", 1, "V*s/A"},
    {"Bq", " becquerel Becquerel ", 1, "Hz"},
    {"Gy", " gray Gray ", 1, "J/kg"},
    {"Sv", " sievert Sievert ", 1, "J/kg"},
    {"kat", " katal ", 1, "mol/s"},
    {"Da", " dalton ", 1.66053886e-24, "g"},
    {"cd", " candela ", 0, ""},
    {"lm", " lumen ", 0, ""},
    {"lx", " lux ", 0, ""},
    {"", " dimensionless rad radian sr steradian ", 1, ""},
    {"", " kilogram ", 1, "kg"},
    {"", " tonne ", 1000, "kg"},
    {"", " minute ", 1, "min"},
    {"", " h hr hour ", 1, "h"},
    {"", " day ", 24, "h"},
    {"", " wk week ", 168, "h"},
    {"", " yr year julian_year ", 8766, "h"},
    {"", " angstrom ", 0.1, "nm"},
    {"", " cc ", 1, "mL"},
    {"", " bar ", 1e5, "Pa"},
    {"", " atm ", 101325, "Pa"},
    {"", " torr ", 101325.0 / 760, "Pa"},
};

static const char prefixes[] = "yzafpnumcdhkMGTPEZY";
static const double prefix_factors[] = {1e-24, 1e-21, 1e-18, 1e-15, 1e-12, 1e-9, 1e-6,
                                        1e-3,  1e-2,  1e-1,  1e2,   1e3,   1e6,  1e9,
                                        1e12,  1e15,  1e18,  1e21,  1e24};

static model_unit multiple_of(const known_unit *known, double factor)
{
    return model_unit_times(model_unit_named(known->meaning), (model_unit){known->factor * factor},
                            1);
}

static bool has_word(const char *words, mmt_token name)
{
    for (const char *space = words; *space && space[1]; space = strchr(space + 1, ' '))
        if (strncmp(space + 1, name.start, (size_t)name.length) == 0 &&
            space[name.length + 1] == ' ')
            return true;
    return false;
}

static model_unit parse_name(mmt_reader *reader)
{
    if (mmt_accept(reader, "1"))
        return (model_unit){1};
    if (reader->token.kind != TOKEN_NAME) {
        mmt_unexpected(reader, "a unit");
        return (model_unit){0};
    }
    const mmt_token name = mmt_next(reader);
    for (int i = 0; i < COUNT_OF(known_units); i++)
        if (mmt_is(name, known_units[i].symbol) || has_word(known_units[i].words, name))
            return multiple_of(&known_units[i], 1);
    const char *prefix = strchr(prefixes, *name.start);
    const mmt_token rest = {TOKEN_NAME, name.start + 1, name.length - 1};
    for (int i = 0; prefix && rest.length > 0 && i < COUNT_OF(known_units); i++)
        if (mmt_is(rest, known_units[i].symbol))
            return multiple_of(&known_units[i], prefix_factors[prefix - prefixes]);
    mmt_fail(reader, name.line, "there is no unit %s", mmt_name_of(NULL, name).text);
    return (model_unit){0};
}

model_unit mmt_unit(mmt_reader *reader)
{
    mmt_expect(reader, "[");
    model_unit unit = {1};
    for (int sign = 1; sign; sign = mmt_accept(reader, "*") ? 1 : -mmt_accept(reader, "/")) {
        const model_unit factor = parse_name(reader);
        const double power = mmt_accept(reader, "^") ? mmt_expect_number(reader, "a power") : 1;
        unit = model_unit_times(unit, factor, sign * power);
    }
    if (mmt_accept(reader, "(")) {
        const int line = reader->token.line;
        const expr_node multiplier = expr_at(&reader->model->graph, mmt_expression(reader));
        if (multiplier.op != OP_NUMBER || !(multiplier.number > 0) || isinf(multiplier.number))
            mmt_fail(reader, line, "the multiplier of a unit must be a positive number");
        mmt_expect(reader, ")");
        unit = model_unit_times(unit, (model_unit){multiplier.number}, 1);
    }
    mmt_expect(reader, "]");
    return unit;
}
