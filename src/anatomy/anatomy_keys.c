#include "anatomy/anatomy_keys.h"

#include <string.h>

#include "base/number.h"
#include "base/units.h"

#define OPTIONAL(name, field) name, KEY_ANY, offsetof(anatomy_keys, field), .optional = true

static const char *const species_names[] = {"rabbit", "human", NULL};
static const char *const axes_names[] = {[AXES_WORLD] = "world", [AXES_INDEX] = "index", NULL};

static const key_spec anatomy_table[] = {
    {"ventricles", KEY_CHOICE, offsetof(anatomy_keys, species), .choices = species_names,
     .optional = true, .help = "An idealised pair of ventricles, in place of a `file`."},
    {"scale", KEY_NUMBER, offsetof(anatomy_keys, scale), .range = KEY_BETWEEN, .low = 0.01,
     .high = 100, .optional = true, .help = "Multiplies the lengths of the `ventricles`."},
    {OPTIONAL("file", file),
     .help = "A label image (NIfTI, NRRD, .vti, BeatBox .bbg) or an openCARP mesh. "
             "`anatomy: PATH` is short for it."},
    {OPTIONAL("spacing", spacing),
     .help = "The size of the image's voxels, if it does not say: one length or three."},
    {OPTIONAL("unit", unit),
     .help = "The unit of the file's lengths, if it names none: `mm`, `um`, `cm` or `m`. Left out, "
             "a .vti is in mm and a mesh in um."},
    {OPTIONAL("labels", labels),
     .help = "The labels or tags that are tissue, such as `[1, 2]`. Left out, every voxel that is "
             "not 0 or NaN, or every element that is not bath."},
    {OPTIONAL("array", array), .help = "The array of a .vti that holds the labels."},
    {OPTIONAL("fibres", fibres.key),
     .help = "An image, or a map with the keys below. Left out, the file's own, or else "
             "`{endo: 60 deg, epi: -60 deg}`."},
    {OPTIONAL("sheets", sheets.key),
     .help = "Likewise, for diffusion with a `normal`. Left out, the file's own, or else "
             "`{endo: -65 deg, epi: 25 deg}`."},
    {OPTIONAL("depth", depth.key),
     .help = "The depth in the wall, from 0 to 1: an image, a map with `file` or `array`, or "
             "`computed`. Left out, the array `depth` of a .vti, or else computed."},
    {OPTIONAL("apex", apex),
     .help = "Where the apex is, such as `[12 mm, 9 mm, 0 mm]`, if it is found wrongly."},
    {OPTIONAL("base", base), .help = "Likewise, the middle of the left ventricle's opening."},
};

typedef struct {
    doc_node *file, *array, *endo, *epi;
    int axes;
} layer_map;

/* The depth takes only the first two. */
static const key_spec layer_table[] = {
    {"file", KEY_ANY, offsetof(layer_map, file), .optional = true,
     .help = "An image with the voxels of the anatomy's."},
    {"array", KEY_ANY, offsetof(layer_map, array), .optional = true,
     .help = "An array of that .vti, or of the anatomy's own."},
    {"axes", KEY_CHOICE, offsetof(layer_map, axes), .choices = axes_names, .optional = true,
     .help = "Whether the components are along the world's axes (the default) or the image's."},
    {"endo", KEY_ANY, offsetof(layer_map, endo), .optional = true,
     .help = "In place of those: the angle at the endocardium, such as `60 deg`."},
    {"epi", KEY_ANY, offsetof(layer_map, epi), .optional = true,
     .help = "The angle at the epicardium."},
};

static myo_status refuse_given(const doc_node *map, const char *const *names, const char *reason,
                               myo_error *error)
{
    for (; *names; names++)
        if (doc_find(map, *names))
            return DOC_FAIL(doc_find(map, *names), error, "has no effect %s", reason);
    return MYO_OK;
}

#define REFUSE_GIVEN(map, reason, error, ...)                                                      \
    refuse_given(map, (const char *const[]){__VA_ARGS__, NULL}, reason, error)

static myo_status read_angle(doc_node *key, double *degrees, myo_error *error)
{
    const char *typed = doc_text(key) ? doc_text(key) : "";
    char *unit;
    *degrees = portable_strtod(typed, &unit);
    const bool has_number = unit > typed;
    unit += strspn(unit, " ");
    if (strcmp(unit, "rad") == 0)
        *degrees *= 180 / M_PI;
    else if (strcmp(unit, "deg") != 0 && strcmp(unit, "degrees") != 0 && strcmp(unit, "°") != 0)
        *degrees = NAN;
    if (!has_number || !(fabs(*degrees) <= 180))
        return DOC_FAIL(key, error, "must be an angle from -180 deg to 180 deg, with its unit");
    return MYO_OK;
}

/* `rule` is NULL for the depth. */
static myo_status read_layer(layer_keys *layer, bool is_wanted, angle_rule *rule, myo_error *error)
{
    layer->is_read = is_wanted;
    if (!layer->key)
        return MYO_OK;
    if (doc_type_of(layer->key) == DOC_SCALAR) {
        layer->is_read = rule || strcmp(doc_text(layer->key), "computed") != 0;
        layer->file = layer->is_read ? layer->key : NULL;
        return MYO_OK;
    }
    layer_map given = {0};
    TRY(keys_read(layer->key, (key_table){layer_table, rule ? COUNT_OF(layer_table) : 2}, &given,
                  error));
    *layer = (layer_keys){layer->key, given.file, given.array, given.axes, true};
    if (!rule || (!given.endo && !given.epi))
        return doc_count(layer->key) > 0 ? MYO_OK : DOC_FAIL(layer->key, error, "is empty");
    TRY(REFUSE_GIVEN(layer->key, "beside angles", error, "file", "array", "axes"));
    if (!given.endo || !given.epi)
        return DOC_FAIL(layer->key, error, "needs both angles, endo and epi");
    layer->is_read = false;
    rule->is_used = true;
    TRY(read_angle(given.endo, &rule->endo_deg, error));
    return read_angle(given.epi, &rule->epi_deg, error);
}

static myo_status read_labels(anatomy_keys *keys, myo_error *error)
{
    /* Images are held in single precision, which has every whole number up to 2^24. */
    const key_spec spec = {.type = KEY_INTEGER, .range = KEY_BETWEEN, .low = -16e6, .high = 16e6};
    const bool is_list = doc_type_of(keys->labels) == DOC_LIST;
    const int count = is_list ? doc_count(keys->labels) : 1;
    if (count == 0 || count > MAX_LISTED_LABELS)
        return DOC_FAIL(keys->labels, error, "lists %d labels; it takes from 1 to %d", count,
                        MAX_LISTED_LABELS);
    for (int i = 0; i < count; i++) {
        int64_t label;
        TRY(key_read_value(is_list ? doc_at(keys->labels, i) : keys->labels, &spec, &label, error));
        if (anatomy_keys_find_label(keys, (double)label) < 0)
            keys->listed[keys->listed_count++] = (int32_t)label;
    }
    return MYO_OK;
}

static myo_status check_source(const anatomy_keys *keys, myo_error *error)
{
    if (keys->file)
        return REFUSE_GIVEN(keys->key, "on an anatomy from a file", error, "ventricles", "scale");
    if (keys->species < 0)
        return DOC_FAIL(keys->key, error, "needs a file, or ventricles: rabbit or human");
    if (keys->spacing)
        return DOC_FAIL(keys->spacing, error, "is for images; set tissue.spacing");
    TRY(REFUSE_GIVEN(keys->key, "on the built-in ventricles", error, "unit", "labels", "array",
                     "depth", "apex", "base"));
    const layer_keys *layer =
        keys->fibres.key && keys->fibres.is_read ? &keys->fibres : &keys->sheets;
    if (layer->key && layer->is_read)
        return DOC_FAIL(layer->key, error,
                        "takes only angles with the built-in ventricles, such as "
                        "{endo: 60 deg, epi: -60 deg}");
    return MYO_OK;
}

myo_status anatomy_keys_read(doc_node *key, const anatomy_request *request, anatomy_keys *out,
                             myo_error *error)
{
    *out = (anatomy_keys){key, .species = -1, .scale = 1,
                          .rules = {{false, 60, -60}, {false, -65, 25}}};
    if (doc_type_of(key) == DOC_SCALAR) {
        out->file = key;
        for (const char *const *name = species_names; *name; name++)
            if (strcmp(doc_text(key), *name) == 0)
                return DOC_FAIL(key, error, "is %s; write {ventricles: %s}, or ./%s for a file",
                                *name, *name, *name);
    } else {
        TRY(keys_read(key, (key_table)KEY_TABLE(anatomy_table), out, error));
    }
    const bool wants_fibres = request->wants_fibres || request->wants_sheets;
    if (out->fibres.key && !wants_fibres)
        return DOC_FAIL(
            out->fibres.key, error,
            "has no effect; it needs a diffusion with along and across, and no tissue.fibres");
    if (out->sheets.key && !request->wants_sheets)
        return DOC_FAIL(out->sheets.key, error,
                        "has no effect; it needs a diffusion with a normal, and no tissue.fibres");
    TRY(read_layer(&out->fibres, wants_fibres, &out->rules.fibres, error));
    TRY(read_layer(&out->sheets, request->wants_sheets, &out->rules.sheets, error));
    TRY(read_layer(&out->depth, true, NULL, error));
    const key_spec point = {.type = KEY_NUMBERS, .unit = "mm", .length = 3};
    if (out->apex)
        TRY(key_read_value(out->apex, &point, out->apex_mm, error));
    if (out->base)
        TRY(key_read_value(out->base, &point, out->base_mm, error));
    if (out->labels)
        TRY(read_labels(out, error));
    return check_source(out, error);
}

static myo_status use_rule(doc_node *map, const char *name, angle_rule *rule, myo_error *error)
{
    char yaml[96];
    (void)portable_snprintf(yaml, sizeof yaml, "{endo: %g deg, epi: %g deg}", rule->endo_deg,
                            rule->epi_deg);
    rule->is_used = true;
    return doc_type_of(map) == DOC_MAP ? doc_default(map, name, yaml, error) : MYO_OK;
}

myo_status anatomy_keys_settle_rules(anatomy_keys *keys, const anatomy_request *request,
                                     const anatomy *found, myo_error *error)
{
    if ((request->wants_fibres || request->wants_sheets) && !found->fibres)
        TRY(use_rule(keys->key, "fibres", &keys->rules.fibres, error));
    if (request->wants_sheets && !found->sheets)
        TRY(use_rule(keys->key, "sheets", &keys->rules.sheets, error));
    return MYO_OK;
}

int anatomy_keys_find_label(const anatomy_keys *keys, double label)
{
    for (int i = 0; i < keys->listed_count; i++)
        if (keys->listed[i] == label)
            return i;
    return -1;
}

myo_status anatomy_keys_check_labels(const anatomy_keys *keys, const bool *is_seen,
                                     myo_error *error)
{
    for (int i = 0; i < keys->listed_count; i++)
        if (!is_seen[i])
            return DOC_FAIL(keys->labels, error, "lists %d, which %.200s does not have",
                            keys->listed[i], doc_text(keys->file));
    return MYO_OK;
}

myo_status anatomy_keys_read_unit(doc_node *key, double *mm_per_unit, myo_error *error)
{
    char one[64];
    const char *name = doc_text(key) ? doc_text(key) : "";
    (void)portable_snprintf(one, sizeof one, "1 %.40s", name);
    if (units_read(one, "mm", mm_per_unit, NULL) != MYO_OK)
        return DOC_FAIL(key, error, "is \"%.40s\"; it must be a unit of length: mm, um, cm or m",
                        name);
    return MYO_OK;
}

void anatomy_describe(text *out)
{
    keys_describe((key_table)KEY_TABLE(anatomy_table), "tissue.anatomy.", out);
    text_add(out, "\nThe keys of `fibres` and `sheets`:\n\n");
    keys_describe((key_table)KEY_TABLE(layer_table), "", out);
}
