#include "fdtd/media.h"

#include <complex.h>
#include <math.h>
#include <stddef.h>
#include <strings.h>

#include "base/nearest.h"
#include "fdtd/constants.h"
#include "solver/solver.h"

typedef struct {
    double change, seconds, spread;
} relaxation;

/* The fits of Gabriel, Lau and Gabriel (1996), with the densities of the IT'IS database. */
static const struct {
    const char *name;
    double kg_per_m3, permittivity, S_per_m;
    relaxation terms[4];
} tissues[] = {
    {"heart",
     1081,
     4,
     0.05,
     {{50, 7.958e-12, 0.1},
      {1200, 159.155e-9, 0.05},
      {4.5e5, 72.343e-6, 0.22},
      {2.5e7, 4.547e-3, 0}}},
    {"blood", 1050, 4, 0.7, {{56, 8.377e-12, 0.1}, {5200, 132.629e-9, 0.1}}},
    {"fat",
     911,
     2.5,
     0.01,
     {{3, 7.958e-12, 0.2}, {15, 15.915e-9, 0.1}, {3.3e4, 159.155e-6, 0.05}, {1e7, 7.958e-3, 0.01}}},
    {"infiltrated-fat",
     911,
     2.5,
     0.035,
     {{9, 7.958e-12, 0.2},
      {35, 15.915e-9, 0.1},
      {3.3e4, 159.155e-6, 0.05},
      {1e7, 15.915e-3, 0.01}}},
    {"muscle",
     1090,
     4,
     0.2,
     {{50, 7.234e-12, 0.1},
      {7000, 353.678e-9, 0.1},
      {1.2e6, 318.31e-6, 0.1},
      {2.5e7, 2.274e-3, 0}}}};

static const key_spec medium_table[] = {
    {"permittivity", KEY_NUMBER, offsetof(medium, permittivity), NULL, "1", KEY_BETWEEN,
     "Relative to the vacuum's.", 1, 1e8},
    {"conductivity", KEY_NUMBER, offsetof(medium, S_per_m), "S/m", "0 S/m", KEY_BETWEEN,
     "For a perfect conductor, use the material `metal`.", 0, 1e9},
    {"density", KEY_NUMBER, offsetof(medium, kg_per_m3), "kg/m^3", NULL, KEY_BETWEEN,
     "Only a material that has one counts as body, and has a SAR.", 0.01, 30000, .optional = true},
};

static medium tissue_at(int index, double Hz)
{
    const double w = TWO_PI * Hz;
    double complex permittivity = tissues[index].permittivity;
    for (const relaxation *term = tissues[index].terms;
         term < tissues[index].terms + 4 && term->change > 0; term++)
        permittivity += term->change / (1 + cpow(I * w * term->seconds, 1 - term->spread));
    return (medium){tissues[index].name, creal(permittivity),
                    tissues[index].S_per_m - w * EPSILON_0 * cimag(permittivity),
                    tissues[index].kg_per_m3, .is_tissue = true};
}

static int index_of(const media *self, const char *name)
{
    for (int i = 0; i < self->count; i++)
        if (strcasecmp(name, self->list[i].name) == 0)
            return i;
    return strcasecmp(name, "air") == 0 ? MEDIUM_VACUUM : -1;
}

myo_status media_read(doc_node *map, double Hz, media *out, myo_error *error)
{
    *out = (media){{{"vacuum", 1, .is_used = true}, {"metal", 1}}, 2, Hz > 0};
    for (int i = 0; i < COUNT_OF(tissues); i++)
        out->list[out->count++] = tissue_at(i, Hz > 0 ? Hz : 1);
    if (map && doc_count(map) > MOST_MEDIA - out->count)
        return DOC_FAIL(map, error, "has %d entries; the limit is %d", doc_count(map),
                        MOST_MEDIA - out->count);
    for (int i = 0; map && i < doc_count(map); i++) {
        doc_node *entry = doc_at(map, i);
        if (index_of(out, doc_key(entry)) >= 0)
            return DOC_FAIL(
                entry, error,
                "has the name of another material, or of a built-in one; choose another");
        out->list[out->count] = (medium){doc_key(entry)};
        TRY(keys_read(entry, (key_table)KEY_TABLE(medium_table), &out->list[out->count++], error));
    }
    return MYO_OK;
}

myo_status media_find(media *self, doc_node *key, uint8_t *out, myo_error *error)
{
    const char *name;
    TRY(key_read_value(key, &(key_spec){.type = KEY_TEXT}, (void *)&name, error));
    const int index = index_of(self, name);
    if (index < 0) {
        nearest search = {name};
        for (int i = 0; i < self->count; i++)
            nearest_offer(&search, self->list[i].name);
        return DOC_FAIL(
            key, error,
            "is %.80s, which is neither built in nor under materials; the nearest is %s", name,
            search.name);
    }
    if (self->list[index].is_tissue && !self->has_frequency)
        return DOC_FAIL(key, error,
                        "is a tissue, whose constants depend on the frequency; give one, as in "
                        "frequencies: 128 MHz");
    self->list[index].is_used = true;
    *out = (uint8_t)index;
    return MYO_OK;
}

double media_wavelength(const media *self, double Hz, const medium **densest)
{
    double greatest = 0;
    for (const medium *each = self->list; each < self->list + self->count; each++) {
        /* A good conductor lets no wave in. */
        const double loss = each->S_per_m < 1e3 ? each->S_per_m / (TWO_PI * Hz * EPSILON_0) : 0;
        const double index = sqrt((hypot(each->permittivity, loss) + each->permittivity) / 2);
        if (each->is_used && index > greatest) {
            greatest = index;
            *densest = each;
        }
    }
    return LIGHT_M_PER_S / (Hz * greatest);
}

void media_describe(text *out)
{
    solver_describe_keys("materials.NAME", (key_table)KEY_TABLE(medium_table), out);
}
