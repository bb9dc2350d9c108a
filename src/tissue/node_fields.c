#include "tissue/node_fields.h"

#include <math.h>
#include <stdlib.h>

#include "base/exact_sum.h"
#include "base/number.h"
#include "base/units.h"
#include "grid/halo.h"
#include "solver/solver.h"
#include "tissue/geometry.h"

enum { GRADIENT_DEPTH = 3, GRADIENT_APEX_BASE };

static const char *const gradient_names[] = {"x", "y", "z", "depth", "apex-base", NULL};

typedef struct {
    int along;
    doc_node *from, *to, *between;
} gradient_keys;

static const key_spec gradient_table[] = {
    {"gradient", KEY_CHOICE, offsetof(gradient_keys, along), .choices = gradient_names,
     .help = "What the value changes with, in a straight line."},
    {"from", KEY_ANY, offsetof(gradient_keys, from),
     .help = "The value at the whole tissue's first node that way, or at depth 0."},
    {"to", KEY_ANY, offsetof(gradient_keys, to), .help = "The value at its last, or at depth 1."},
    {"between", KEY_ANY, offsetof(gradient_keys, between), .optional = true,
     .help = "Where those two values hold instead, such as `[2 mm, 5 mm]`, or `[0.2, 0.8]` for "
             "`depth` and `apex-base`. Beyond them the value is constant."},
};

typedef struct {
    doc_node *image;
    const char *unit;
} image_keys;

static const key_spec image_table[] = {
    ANATOMY_FIELD_KEYS(image_keys, image),
    {"unit", KEY_TEXT, offsetof(image_keys, unit), .optional = true,
     .help = "The unit of those values, such as `nS/pF`, unless they are plain numbers."},
};

bool node_field_applies(const node_field *self, const geometry *tissue, int64_t node)
{
    if (!geometry_is_muscle(tissue, node))
        return false;
    if (self->is_of_cell)
        return geometry_cell_region(tissue, node) == self->region_index;
    return self->region_index < 0 || geometry_region_holds(tissue, self->region_index, node);
}

static double coordinate_of(const geometry *tissue, int along, const place_walk *walk)
{
    const grid *box = &tissue->body.grid;
    if (along < GRADIENT_DEPTH)
        return grid_position_mm(box, walk->at.at[along]);
    const anatomy *parts = &tissue->anatomy;
    if (along == GRADIENT_DEPTH)
        return parts->depth[walk->node];
    double sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += grid_position_mm(box, walk->at.at[axis]) *
               (parts->base_mm[axis] - parts->apex_mm[axis]);
    return sum;
}

/* The coordinates at which the gradient has its two values. */
static myo_status find_ends(geometry *tissue, doc_node *map, const gradient_keys *keys,
                            const tissue_place *whole, double ends[2], myo_error *error)
{
    static const key_spec lengths = {.type = KEY_NUMBERS, .unit = "mm", .length = 2};
    static const key_spec shares = {
        .type = KEY_NUMBERS, .range = KEY_BETWEEN, .low = 0, .high = 1, .length = 2};
    const doc_node *key = doc_find(map, "gradient");
    if (keys->along == GRADIENT_APEX_BASE && !tissue->has_anatomy)
        return DOC_FAIL(key, error, "is apex-base, but a box has neither; use x, y, z or depth");
    double low = 0, high = 1, between[2] = {0, 1};
    if (keys->along == GRADIENT_DEPTH) {
        TRY(geometry_need_depth(tissue, key, error));
    } else {
        low = INFINITY;
        high = -INFINITY;
        for (place_walk walk = {whole, tissue}; place_next(&walk);) {
            const double at = coordinate_of(tissue, keys->along, &walk);
            low = fmin(low, at);
            high = fmax(high, at);
        }
        TRY(ranks_combine_reals(tissue->part.ranks, RANKS_LEAST, &low, 1, error));
        TRY(ranks_combine_reals(tissue->part.ranks, RANKS_GREATEST, &high, 1, error));
    }
    if (!(high > low))
        return DOC_FAIL(key, error, "is %s, but the tissue is one node thick that way",
                        doc_text(key));
    const bool in_mm = keys->between && keys->along < GRADIENT_DEPTH;
    if (keys->between)
        TRY(key_read_value(keys->between, in_mm ? &lengths : &shares, between, error));
    if (between[0] >= between[1])
        return DOC_FAIL(keys->between, error, "must rise; write the lower limit first");
    for (int i = 0; i < 2; i++) {
        if (in_mm)
            TRY(points_check_position(&tissue->body.grid, keys->between, keys->along, between[i],
                                      error));
        ends[i] = in_mm ? between[i] : low + between[i] * (high - low);
    }
    return MYO_OK;
}

static myo_status fill_gradient(geometry *tissue, doc_node *map, const key_spec *spec,
                                float *values, myo_error *error)
{
    gradient_keys keys = {0};
    key_spec number = *spec;
    number.type = KEY_NUMBER;
    double from, to, ends[2];
    const tissue_place whole = {{grid_whole(&tissue->body.grid)}};
    TRY(solver_refuse_key(map, "file", "cannot stand beside gradient; give one of them", error));
    TRY(keys_read(map, (key_table)KEY_TABLE(gradient_table), &keys, error));
    TRY(key_read_value(keys.from, &number, &from, error));
    TRY(key_read_value(keys.to, &number, &to, error));
    TRY(find_ends(tissue, map, &keys, &whole, ends, error));
    for (place_walk walk = {&whole, tissue}; place_next(&walk);) {
        const double at = coordinate_of(tissue, keys.along, &walk);
        const double share = fmin(fmax((at - ends[0]) / (ends[1] - ends[0]), 0), 1);
        values[walk.node] = (float)((1 - share) * from + share * to);
    }
    return MYO_OK;
}

/* What a number in the image's unit is in the wanted one. */
static myo_status convert(doc_node *map, const char *unit, int number, const key_spec *spec,
                          double *out, myo_error *error)
{
    char quantity[128];
    myo_error reason;
    portable_snprintf(quantity, sizeof quantity, "%d %.100s", number, unit ? unit : "");
    if (units_read(quantity, spec->unit, out, &reason) == MYO_OK)
        return MYO_OK;
    if (!unit)
        return DOC_FAIL(map, error, "lacks the key unit: that of the image's values, such as %s",
                        spec->unit);
    if (!spec->unit || !*spec->unit)
        return DOC_FAIL(doc_find(map, "unit"), error,
                        "is %.80s, but the values must be plain numbers; remove it", unit);
    return DOC_FAIL(doc_find(map, "unit"), error, "is %.80s, which cannot be converted to %s", unit,
                    spec->unit);
}

static myo_status fill_from_image(const geometry *tissue, doc_node *map, const key_spec *spec,
                                  const bool *is_wanted, float *values, myo_error *error)
{
    image_keys keys = {0};
    double zero, one;
    TRY(keys_read(map, (key_table)KEY_TABLE(image_table), &keys, error));
    TRY(convert(map, keys.unit, 0, spec, &zero, error));
    TRY(convert(map, keys.unit, 1, spec, &one, error));
    TRY(anatomy_read_field(&tissue->anatomy, &tissue->body, tissue->part.own, map, is_wanted,
                           values, error));
    for (int64_t node = tissue->part.own.begin; node < tissue->part.own.end; node++)
        values[node] = (float)(zero + (one - zero) * values[node]);
    return MYO_OK;
}

/* NULL if the value will do. */
static const char *fault_of(float value, const key_spec *spec, char *room, size_t size)
{
    if (!isfinite(value))
        return "finite";
    if (spec->range == KEY_POSITIVE && value <= 0)
        return "positive";
    if (spec->range == KEY_NOT_NEGATIVE && value < 0)
        return "zero or more";
    if (spec->range != KEY_BETWEEN || (value >= (float)spec->low && value <= (float)spec->high))
        return NULL;
    portable_snprintf(room, size, "from %g to %g", spec->low, spec->high);
    return room;
}

static myo_status sum_up(const geometry *tissue, const key_spec *spec, const bool *is_wanted,
                         float *values, node_field *self, myo_error *error)
{
    const partition *part = &tissue->part;
    double least = INFINITY, greatest = -INFINITY;
    exact_sum sum = {0};
    for (int64_t node = part->own.begin; node < part->own.end; node++) {
        if (!is_wanted[node])
            continue;
        char room[80];
        const char *fault = fault_of(values[node], spec, room, sizeof room);
        if (fault) {
            const grid_node at = body_place_of(&tissue->body, node);
            return DOC_FAIL(
                self->key, error, "is %g%s%s at node %s, which lies at %s; it must be %s",
                isnan(values[node]) ? NAN : values[node], *self->unit ? " " : "", self->unit,
                node_as_indices(at).text, node_as_point(&tissue->body.grid, at).text, fault);
        }
        least = fmin(least, values[node]);
        greatest = fmax(greatest, values[node]);
        exact_sum_add(&sum, values[node]);
    }
    TRY(ranks_combine_reals(part->ranks, RANKS_LEAST, &least, 1, error));
    TRY(ranks_combine_reals(part->ranks, RANKS_GREATEST, &greatest, 1, error));
    TRY(exact_sums_combine(part->ranks, &sum, 1, error));
    self->field =
        (cell_field){values, least, greatest, fmin(fmax(exact_sum_mean(&sum), least), greatest)};
    for (int64_t node = part->own.begin; node < part->own.end; node++)
        if (!is_wanted[node])
            values[node] = (float)self->field.mean;
    return MYO_OK;
}

/* A cell that is hidden everywhere still needs values: those of its whole place. */
static myo_status mark_wanted(const geometry *tissue, const node_field *self, bool *is_wanted,
                              myo_error *error)
{
    const tissue_place whole = {{grid_whole(&tissue->body.grid)}};
    const tissue_place *where =
        self->region_index < 0 ? &whole : &tissue->regions[self->region_index].where;
    bool has_any = false;
    for (place_walk walk = {where, tissue}; place_next(&walk);)
        has_any |= is_wanted[walk.node] = node_field_applies(self, tissue, walk.node);
    TRY(ranks_any(tissue->part.ranks, &has_any, error));
    for (place_walk walk = {where, tissue}; !has_any && place_next(&walk);)
        is_wanted[walk.node] = true;
    return MYO_OK;
}

static myo_status fill(geometry *tissue, doc_node *map, const key_spec *spec, node_field *self,
                       myo_error *error)
{
    float *values = geometry_allocate(tissue, map, sizeof *values, error);
    self->field.values = values;
    bool *is_wanted = values ? geometry_allocate(tissue, map, sizeof *is_wanted, error) : NULL;
    if (!is_wanted)
        return MYO_NO_MEMORY;
    myo_status status = mark_wanted(tissue, self, is_wanted, error);
    if (status == MYO_OK)
        status = doc_find(map, "gradient")
                     ? fill_gradient(tissue, map, spec, values, error)
                     : fill_from_image(tissue, map, spec, is_wanted, values, error);
    if (status == MYO_OK)
        status = sum_up(tissue, spec, is_wanted, values, self, error);
    partial_free(is_wanted);
    return status;
}

static void free_field(node_field *self)
{
    partial_free((void *)self->field.values);
    free(self);
}

static myo_status read_field(field_reader *reader, doc_node *value, const key_spec *spec,
                             const cell_field **out, myo_error *error)
{
    const node_field_source *source = (node_field_source *)reader;
    geometry *tissue = source->tissue;
    for (int i = 0; i < tissue->field_count; i++) {
        *out = &tissue->fields[i]->field;
        if (tissue->fields[i]->key == value &&
            tissue->fields[i]->region_index == source->region_index)
            return MYO_OK;
    }
    node_field **grown = (node_field **)realloc(
        (void *)tissue->fields, sizeof(node_field *) * ((size_t)tissue->field_count + 1));
    if (grown)
        tissue->fields = grown;
    node_field *self = grown ? malloc(sizeof *self) : NULL;
    if (!self)
        return FAIL_NO_MEMORY(error);
    *self = (node_field){
        .key = value, .region_index = source->region_index, .is_of_cell = source->is_of_cell};
    const char *group = doc_key(doc_parent(value)), *name = doc_key(value);
    portable_snprintf(self->name, sizeof self->name, "%.20s.%.100s", group ? group : "",
                      name ? name : "");
    portable_snprintf(self->unit, sizeof self->unit, "%.63s", spec->unit ? spec->unit : "");
    const myo_status status = fill(tissue, value, spec, self, error);
    if (status != MYO_OK) {
        free_field(self);
        return status;
    }
    tissue->fields[tissue->field_count++] = self;
    *out = &self->field;
    return MYO_OK;
}

static myo_status fetch_values(field_reader *reader, int64_t node, myo_error *error)
{
    const geometry *tissue = ((node_field_source *)reader)->tissue;
    for (int i = 0; i < tissue->field_count; i++)
        TRY(halo_fetch(&tissue->part, (team_range){node, node + 1},
                       (float *)tissue->fields[i]->field.values, sizeof(float), error));
    return MYO_OK;
}

node_field_source node_field_source_of(geometry *tissue, int region_index, bool is_of_cell)
{
    return (node_field_source){{read_field, fetch_values}, tissue, region_index, is_of_cell};
}

void node_fields_free(geometry *tissue)
{
    for (int i = 0; i < tissue->field_count; i++)
        free_field(tissue->fields[i]);
    free((void *)tissue->fields);
}

void node_fields_describe(text *out)
{
    solver_describe_keys("FIELD", (key_table)KEY_TABLE(gradient_table), out);
    text_add(out, "\n");
    keys_describe((key_table)KEY_TABLE(image_table), "FIELD.", out);
}
