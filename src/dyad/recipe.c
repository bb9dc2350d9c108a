#include "dyad/recipe.h"

#include <math.h>

typedef struct {
    dyad_recipe *recipe;
    field_reader *fields;
    bool is_factor; /* `scale` is being read */
} recipe_reader;

static void *place_in(dyad_parameters *p, size_t offset)
{
    return (char *)p + offset;
}

static const char *parameter_at(size_t offset)
{
    const key_spec *spec = dyad_parameter_table.keys;
    while (spec->offset != offset)
        spec++;
    return spec->name;
}

static myo_status read_field(const recipe_reader *reader, doc_node *node, const key_spec *spec,
                             bool is_used, myo_error *error)
{
    dyad_recipe *recipe = reader->recipe;
    if (spec->type == KEY_BOOLEAN)
        return DOC_FAIL(node, error,
                        "is a switch, and cannot be a field; use a region, or make fields of the "
                        "parameters that follow it");
    if (!reader->fields)
        return DOC_FAIL(node, error, "is a field, which needs tissue; a single cell takes a value");
    if (is_used && recipe->field_count == CELLS_MAX_FIELDS)
        return DOC_FAIL(node, error, "is one field too many; a cell can have %d", CELLS_MAX_FIELDS);
    key_spec real = *spec;
    real.type = KEY_NUMBER;
    const cell_field *by_node;
    TRY(reader->fields->read(reader->fields, node, &real, &by_node, error));
    if (is_used)
        recipe->fields[recipe->field_count++] =
            (dyad_field){parameter_at(spec->offset), spec->offset, reader->is_factor,
                         spec->type == KEY_INTEGER,  by_node,      node};
    return MYO_OK;
}

static myo_status read_value(const recipe_reader *reader, doc_node *node, const key_spec *spec,
                             bool is_used, myo_error *error)
{
    if (value_is_field(node))
        return read_field(reader, node, spec, is_used, error);
    dyad_parameters unused;
    dyad_parameters *target = !is_used            ? &unused
                              : reader->is_factor ? &reader->recipe->factors
                                                  : &reader->recipe->values;
    return key_read_value(node, spec, place_in(target, spec->offset), error);
}

/* Refuses unknown keys and fills in defaults, whatever the form of the values. */
static myo_status admit(doc_node *map, key_table table, myo_error *error)
{
    /* No table has more keys than there are parameters. */
    key_spec any[sizeof(dyad_parameters) / sizeof(double)];
    for (int i = 0; i < table.count; i++)
        any[i] = (key_spec){table.keys[i].name, KEY_ANY, .fallback = table.keys[i].fallback};
    doc_node *unread;
    return keys_read(map, (key_table){any, table.count}, &unread, error);
}

/* A map with a value for each position of the switch; one that it leaves out keeps its default. */
static myo_status read_by_iso(const recipe_reader *reader, doc_node *map, const key_spec *spec,
                              myo_error *error)
{
    document *defaults = NULL;
    TRY(document_parse(spec->fallback, spec->name, &defaults, error));
    key_spec positions[2];
    for (int iso = 0; iso < 2; iso++) {
        const doc_node *position = doc_at(document_root(defaults), iso);
        positions[iso] = (key_spec){doc_key(position), .fallback = doc_text(position)};
    }
    myo_status status = admit(map, (key_table)KEY_TABLE(positions), error);
    for (int iso = 0; status == MYO_OK && iso < 2; iso++)
        status = read_value(reader, doc_find(map, positions[iso].name), spec,
                            iso == reader->recipe->values.iso, error);
    document_free(defaults);
    return status;
}

/* `iso` is the first key of its table, and so is known when the others are read. */
static myo_status read_map(const recipe_reader *reader, doc_node *map, key_table table,
                           myo_error *error)
{
    TRY(admit(map, table, error));
    for (const key_spec *spec = table.keys; spec < table.keys + table.count; spec++) {
        doc_node *node = doc_find(map, spec->name);
        const bool follows_iso = spec->fallback[0] == '{';
        if (follows_iso && doc_type_of(node) == DOC_MAP && !value_is_field(node))
            TRY(read_by_iso(reader, node, spec, error));
        else
            TRY(read_value(reader, node, spec, true, error));
    }
    return MYO_OK;
}

myo_status dyad_recipe_read(doc_node *set, doc_node *scale, field_reader *fields, dyad_recipe *out,
                            myo_error *error)
{
    *out = (dyad_recipe){0};
    TRY(read_map(&(recipe_reader){out, fields, false}, set, dyad_parameter_table, error));
    return read_map(&(recipe_reader){out, fields, true}, scale, dyad_scale_table, error);
}

void dyad_recipe_means(const dyad_recipe *recipe, double *values)
{
    for (int f = 0; f < recipe->field_count; f++)
        values[f] = recipe->fields[f].by_node->mean;
}

void dyad_recipe_apply(const dyad_recipe *recipe, const double *values, dyad_parameters *out)
{
    dyad_parameters factors = recipe->factors;
    *out = recipe->values;
    for (int f = 0; f < recipe->field_count; f++) {
        const dyad_field *field = &recipe->fields[f];
        void *place = place_in(field->is_factor ? &factors : out, field->offset);
        if (field->is_count)
            *(int64_t *)place = llround(values[f]);
        else
            *(double *)place = values[f];
    }
    for (int i = 0; i < dyad_scale_table.count; i++) {
        const size_t offset = dyad_scale_table.keys[i].offset;
        *(double *)place_in(out, offset) *= *(double *)place_in(&factors, offset);
    }
}
