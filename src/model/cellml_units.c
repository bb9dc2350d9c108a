/* The meaning of CellML units. A definition is worked out when it is first used. */
#include <math.h>
#include <string.h>

#include "model/cellml.h"

#define CELSIUS_ZERO_K 273.15

/* In the grammar of study files. It lacks the candela. */
static const struct {
    const char *name, *meaning;
    bool has_candela;
} built_in[] = {
    {"dimensionless", ""}, {"second", "s"},       {"volt", "V"},     {"ampere", "A"},
    {"metre", "m"},        {"meter", "m"},        {"litre", "L"},    {"liter", "L"},
    {"mole", "mol"},       {"siemens", "S"},      {"farad", "F"},    {"coulomb", "C"},
    {"joule", "J"},        {"kelvin", "K"},       {"celsius", "K"},  {"gram", "g"},
    {"kilogram", "kg"},    {"ohm", "Ohm"},        {"hertz", "Hz"},   {"becquerel", "Hz"},
    {"newton", "J/m"},     {"pascal", "Pa"},      {"watt", "W"},     {"henry", "Ohm*s"},
    {"weber", "V*s"},      {"tesla", "V*s/m^2"},  {"gray", "J/kg"},  {"sievert", "J/kg"},
    {"katal", "mol/s"},    {"radian", ""},        {"steradian", ""}, {"candela", "", true},
    {"lumen", "", true},   {"lux", "1/m^2", true}};

static const struct {
    const char *name;
    int decade;
} prefixes[] = {{"yotta", 24}, {"zetta", 21}, {"exa", 18},    {"peta", 15},  {"tera", 12},
                {"giga", 9},   {"mega", 6},   {"kilo", 3},    {"hecto", 2},  {"deka", 1},
                {"deca", 1},   {"deci", -1},  {"centi", -2},  {"milli", -3}, {"micro", -6},
                {"nano", -9},  {"pico", -12}, {"femto", -15}, {"atto", -18}, {"zepto", -21},
                {"yocto", -24}};

static myo_status look_up(cellml_reader *reader, const xml_element *scope, const char *name,
                          model_place place, int depth, cellml_unit *out);

static double base_weight(const char *name)
{
    return 1 + (double)(cellml_hash(name) >> 12) * 0x1p-52;
}

/* Leaves *value alone if there is no such attribute. */
static myo_status read_number(const xml_element *unit, const char *name, double *value,
                              myo_error *error)
{
    const char *stated = xml_attribute(unit, name);
    if (stated && !xml_number(stated, strlen(stated), value))
        return MODEL_FAIL(unit->place, error, "'%.60s' is not a valid %s", stated, name);
    return MYO_OK;
}

static myo_status read_prefix(const xml_element *unit, double *decade, myo_error *error)
{
    const char *stated = xml_attribute(unit, "prefix");
    for (int i = 0; stated && i < COUNT_OF(prefixes); i++) {
        if (strcmp(stated, prefixes[i].name) == 0) {
            *decade = prefixes[i].decade;
            return MYO_OK;
        }
    }
    return read_number(unit, "prefix", decade, error);
}

/* By multiplier (prefix units)^exponent. A scale keeps its zero only where it stands alone. */
static myo_status multiply(cellml_reader *reader, const xml_element *unit, bool is_first, int depth,
                           cellml_unit *product)
{
    const char *name;
    double decade = 0, exponent = 1, multiplier = 1, offset = 0;
    TRY(xml_require(unit, "units", &name, reader->error));
    TRY(read_prefix(unit, &decade, reader->error));
    TRY(read_number(unit, "exponent", &exponent, reader->error));
    TRY(read_number(unit, "multiplier", &multiplier, reader->error));
    TRY(read_number(unit, "offset", &offset, reader->error));
    cellml_unit factor;
    TRY(look_up(reader, unit, name, unit->place, depth, &factor));
    factor.si.factor *= pow(10, decade);
    product->si.factor *= multiplier;
    product->si = model_unit_times(product->si, factor.si, exponent);
    product->new_bases += exponent * factor.new_bases;
    const bool is_alone = is_first && exponent == 1;
    product->zero_K = is_alone ? factor.zero_K : 0;
    product->offset = is_alone ? factor.offset + offset : 0;
    return MYO_OK;
}

static myo_status work_out(cellml_reader *reader, const xml_element *units, int depth,
                           cellml_unit *out)
{
    const char *name = xml_attribute(units, "name");
    if (xml_is(units->parent, "import")) {
        const cellml_file *source = cellml_find(reader, units->parent, NAME_SOURCE, "");
        TRY(xml_require(units, "units_ref", &name, reader->error));
        return look_up(reader, source->tree.root, name, units->place, depth, out);
    }
    *out = (cellml_unit){{1}};
    int count = 0;
    FOR_CHILDREN (unit, units) {
        if (cellml_is(unit, "unit"))
            TRY(multiply(reader, unit, count++ == 0, depth, out));
        else if (cellml_is_own(unit))
            return XML_UNSUPPORTED(unit, reader->error);
    }
    if (count == 0)
        out->new_bases = base_weight(name);
    if (!isnormal(out->si.factor))
        return MODEL_FAIL(units->place, reader->error,
                          "units %.100s have a size that is zero or out of range", name);
    return MYO_OK;
}

/* Some files repeat a definition, which does no harm if it is the same. */
static myo_status meaning_of(cellml_reader *reader, const cellml_entry *entry, int depth,
                             cellml_unit *out)
{
    const xml_element *units = entry->value;
    cellml_unit *known = cellml_find(reader, units, NAME_MEANING, "");
    if (known && known->si.factor == 0)
        return MODEL_FAIL(units->place, reader->error,
                          "units %.100s are defined in terms of themselves", entry->name);
    if (known) {
        *out = *known;
        return MYO_OK;
    }
    if (depth > MODEL_MAX_DEPTH)
        return MODEL_FAIL(units->place, reader->error,
                          "units %.100s: definitions may nest at most %d deep", entry->name,
                          MODEL_MAX_DEPTH);
    known = cellml_allocate(reader, sizeof *known);
    if (!known)
        return FAIL_NO_MEMORY(reader->error);
    TRY(cellml_enter(reader, units, NAME_MEANING, "", known));
    TRY(work_out(reader, units, depth + 1, out));
    for (const cellml_entry *other = entry->earlier; other; other = other->earlier) {
        cellml_unit twin;
        TRY(work_out(reader, other->value, depth + 1, &twin));
        const cellml_conversion between = cellml_convert(&twin, out);
        if (between.factor != 1 || between.shift != 0)
            return MODEL_FAIL(units->place, reader->error,
                              "units %.100s are defined twice, and differently on line %d",
                              entry->name, ((const xml_element *)other->value)->place.line);
    }
    *known = *out;
    return MYO_OK;
}

static myo_status look_up(cellml_reader *reader, const xml_element *scope, const char *name,
                          model_place place, int depth, cellml_unit *out)
{
    for (; scope; scope = scope->parent) {
        const bool has_units = xml_is(scope, "component") || !scope->parent;
        const cellml_entry *entry =
            has_units ? cellml_entries(reader, scope, NAME_UNITS, name) : NULL;
        if (entry)
            return meaning_of(reader, entry, depth, out);
    }
    for (int i = 0; i < COUNT_OF(built_in); i++) {
        if (strcmp(name, built_in[i].name) == 0) {
            *out = (cellml_unit){model_unit_named(built_in[i].meaning),
                                 built_in[i].has_candela ? base_weight("candela") : 0,
                                 strcmp(name, "celsius") == 0 ? CELSIUS_ZERO_K : 0};
            return MYO_OK;
        }
    }
    return MODEL_FAIL(place, reader->error, "units %.100s are not defined", name);
}

myo_status cellml_unit_named(cellml_reader *reader, const xml_element *user, const char *name,
                             cellml_unit *out)
{
    return look_up(reader, user, name, user->place, 1, out);
}

static bool cancel(double new_bases)
{
    return fabs(new_bases) < 1e-12;
}

/* Tools disagree on what a stated offset means, so such a scale converts only to itself. */
cellml_conversion cellml_convert(const cellml_unit *from, const cellml_unit *to)
{
    const cellml_conversion conversion = {model_unit_factor(from->si, to->si),
                                          (from->zero_K - to->zero_K) / to->si.factor};
    const bool is_identity = conversion.factor == 1 && conversion.shift == 0;
    if (!cancel(from->new_bases - to->new_bases) || from->offset != to->offset ||
        (from->offset != 0 && !is_identity))
        return (cellml_conversion){0};
    return conversion;
}

model_unit cellml_model_unit(const cellml_unit *unit)
{
    return cancel(unit->new_bases) && unit->zero_K == 0 && unit->offset == 0 ? unit->si
                                                                             : (model_unit){0};
}
