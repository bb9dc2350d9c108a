#include "tissue/conductivity.h"

#include <stdlib.h>

#include "base/units.h"
#include "solver/solver.h"
#include "tissue/geometry.h"

typedef struct {
    doc_node *values[3], *scale;
} conductivity_keys;

static const key_spec conductivity_table[] = {
    {"along", KEY_ANY, offsetof(conductivity_keys, values[0]), .optional = true,
     .help = "Along the fibres: a diffusivity from 0 to 1000 mm^2/ms, or the velocity that a plane "
             "wave should have, such as `55 cm/s`."},
    {"across", KEY_ANY, offsetof(conductivity_keys, values[1]), .optional = true,
     .help = "Across them, likewise; with `normal`, within the sheets."},
    {"normal", KEY_ANY, offsetof(conductivity_keys, values[2]), .optional = true,
     .help = "From sheet to sheet, likewise. Left out, it is `across`."},
    {"scale", KEY_ANY, offsetof(conductivity_keys, scale), .optional = true,
     .help = "A factor from 0 to 1000 on the diffusivities, or a field of factors. Alone in a "
             "region, it scales what lies beneath."},
};

const key_spec conductivity_scale_spec = {
    .type = KEY_NUMBER, .range = KEY_BETWEEN, .low = 0, .high = 1000};

static myo_status read_diffusivity(geometry *tissue, doc_node *key, int region_index,
                                   double *D_mm2_per_ms, myo_error *error)
{
    static const key_spec diffusivity = {
        .type = KEY_NUMBER, .unit = "mm^2/ms", .range = KEY_BETWEEN, .low = 0, .high = 1000};
    static const key_spec velocity = {.type = KEY_NUMBER, .unit = "cm/s", .range = KEY_POSITIVE};
    velocity_wish wish = {key, region_index, .D_mm2_per_ms = D_mm2_per_ms};
    if (!doc_text(key) || units_read(doc_text(key), "cm/s", &wish.cm_per_s, NULL) != MYO_OK)
        return key_read_value(key, &diffusivity, D_mm2_per_ms, error);
    TRY(key_read_value(key, &velocity, &wish.cm_per_s, error));
    velocity_wish *grown = realloc(tissue->wishes, sizeof wish * ((size_t)tissue->wish_count + 1));
    if (!grown)
        return FAIL_NO_MEMORY(error);
    tissue->wishes = grown;
    grown[tissue->wish_count++] = wish;
    return MYO_OK;
}

myo_status conductivity_read(geometry *tissue, doc_node *key, int region_index, conductivity *out,
                             myo_error *error)
{
    *out = (conductivity){CONDUCTS_EVENLY};
    if (doc_type_of(key) != DOC_MAP)
        return read_diffusivity(tissue, key, region_index, out->D_mm2_per_ms, error);
    if (value_is_field(key))
        return DOC_FAIL(key, error,
                        "cannot be a field itself, but its scale can; in a region, write "
                        "diffusion: {scale: {...}}");
    conductivity_keys keys = {0};
    TRY(solver_refuse_key(key, "fibres", "belongs directly under tissue", error));
    TRY(solver_refuse_key(key, "sheets", "belongs directly under tissue", error));
    TRY(keys_read(key, (key_table)KEY_TABLE(conductivity_table), &keys, error));
    out->scale = keys.scale;
    if (region_index >= 0 && keys.scale && doc_count(key) == 1) {
        out->kind = CONDUCTS_AS_BENEATH;
        return MYO_OK;
    }
    out->kind = keys.values[2] ? CONDUCTS_IN_SHEETS : CONDUCTS_ALONG_FIBRES;
    for (int i = 0; i < (int)out->kind; i++) {
        if (!keys.values[i])
            return DOC_FAIL(key, error,
                            "lacks the key %s: a diffusivity such as 0.1 mm^2/ms, or a velocity "
                            "such as 55 cm/s",
                            conductivity_table[i].name);
        TRY(read_diffusivity(tissue, keys.values[i], region_index, &out->D_mm2_per_ms[i], error));
    }
    return MYO_OK;
}

static diffusion_tensor tensor_of(const conductivity *self, const geometry *tissue, int64_t node)
{
    const double *given = self->D_mm2_per_ms;
    if (self->kind < CONDUCTS_ALONG_FIBRES)
        return (diffusion_tensor){{given[0], given[0], given[0]}};
    double f[3], s[3];
    geometry_fibre_at(tissue, node, f);
    if (self->kind == CONDUCTS_ALONG_FIBRES)
        return diffusion_tensor_of(given[0], given[1], f);

    /* along f f' + across s s' + normal n n', where the three outer products sum to I. */
    geometry_sheet_at(tissue, node, s);
    diffusion_tensor D = diffusion_tensor_of(given[0], given[2], f);
    const diffusion_tensor in_sheet = diffusion_tensor_of(given[1] - given[2], 0, s);
    for (int i = 0; i < 3; i++) {
        D.diagonal[i] = D.diagonal[i] + in_sheet.diagonal[i] > 0
                            ? D.diagonal[i] + in_sheet.diagonal[i]
                            : 0; /* rounding, where a diffusivity is 0 */
        D.cross[i] += in_sheet.cross[i];
    }
    return D;
}

diffusion_tensor geometry_tensor_at(const geometry *tissue, int64_t node)
{
    if (!geometry_is_muscle(tissue, node))
        return (diffusion_tensor){{0}};
    const int owner = tissue->diffusion_of ? tissue->diffusion_of[node] : 0;
    diffusion_tensor D =
        tensor_of(owner ? &tissue->regions[owner - 1].diffusion : &tissue->diffusion, tissue, node);
    for (int i = 0; tissue->diffusion_scale && i < 3; i++) {
        D.diagonal[i] *= tissue->diffusion_scale[node];
        D.cross[i] *= tissue->diffusion_scale[node];
    }
    return D;
}

void conductivity_describe(text *out)
{
    solver_describe_keys("tissue.diffusion", (key_table)KEY_TABLE(conductivity_table), out);
}
