#include "fdtd/objects.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "anatomy/anatomy.h"
#include "base/bounds.h"
#include "solver/solver.h"

enum { MOST_OBJECTS = 1000, MOST_LABELS = 1000 };

typedef struct {
    doc_node *material, *box, *sphere, *cylinder, *anatomy, *labels, *centre;
} object_keys;

static const key_spec object_table[] = {
    {"material", KEY_ANY, offsetof(object_keys, material), .optional = true,
     .help = "`vacuum`, `metal`, `heart`, `blood`, `fat`, `infiltrated-fat`, `muscle`, or one of "
             "`materials`. It takes the cells whose centres are in all the object's shapes."},
    {"box", KEY_MAP, offsetof(object_keys, box), .optional = true,
     .help =
         "Ranges of lengths, as in `{x: [0 mm, 20 mm]}`. An axis that is left out has no limits."},
    {"sphere", KEY_MAP, offsetof(object_keys, sphere), .optional = true,
     .help = "A sphere, or an ellipsoid."},
    {"cylinder", KEY_MAP, offsetof(object_keys, cylinder), .optional = true,
     .help = "It has no ends, unless `box` gives them."},
    {"anatomy", KEY_ANY, offsetof(object_keys, anatomy), .optional = true,
     .help = "A label image, a mesh or the built-in ventricles, as for `tissue.anatomy`."},
    {"labels", KEY_MAP, offsetof(object_keys, labels), .optional = true,
     .help = "The anatomy's materials by label, as in `{1: heart, 2: blood}`. `material` is for "
             "all others."},
    {"centre", KEY_ANY, offsetof(object_keys, centre), .optional = true,
     .help = "Where the middle of the anatomy goes. Left out, it is that of the box."},
};

typedef struct {
    double ends_m[3][2];
} range_keys;

static const key_spec range_table[] = {
    {"x", KEY_NUMBERS, offsetof(range_keys, ends_m[0]), "m", .length = 2, .optional = true},
    {"y", KEY_NUMBERS, offsetof(range_keys, ends_m[1]), "m", .length = 2, .optional = true},
    {"z", KEY_NUMBERS, offsetof(range_keys, ends_m[2]), "m", .length = 2, .optional = true},
};

typedef struct {
    double centre_m[3];
    doc_node *radius;
    int along;
} round_keys;

static const char *const axis_names[] = {"x", "y", "z", NULL};

/* A sphere's table ends before the last. */
static const key_spec round_table[] = {
    {"centre", KEY_NUMBERS, offsetof(round_keys, centre_m), "m", .length = 3, .optional = true,
     .help = "Left out, it is that of the box."},
    {"radius", KEY_ANY, offsetof(round_keys, radius),
     .help = "A length; or one for each axis, leaving out a cylinder's own."},
    {"along", KEY_CHOICE, offsetof(round_keys, along), .fallback = "z", .choices = axis_names,
     .help = "A cylinder's axis."},
};

static double middle_m(const yee_box *box, int axis)
{
    return (double)box->size[axis] * box->side_m[axis] / 2;
}

/* A centre on a limit is inside, whichever way rounding went. */
static void keep_within(const yee_box *box, int axis, double low_m, double high_m,
                        field_object *self)
{
    const double most = (double)box->size[axis], low = ceil(low_m / box->side_m[axis] - 0.5 - 1e-9),
                 high = floor(high_m / box->side_m[axis] + 0.5 + 1e-9);
    self->bounds[axis] =
        range_overlap(self->bounds[axis], (team_range){(int64_t)fmin(fmax(low, 0), most),
                                                       (int64_t)fmin(fmax(high, 0), most)});
}

static myo_status read_ranges(doc_node *map, const yee_box *box, field_object *self,
                              myo_error *error)
{
    range_keys keys = {{{-INFINITY, INFINITY}, {-INFINITY, INFINITY}, {-INFINITY, INFINITY}}};
    TRY(keys_read(map, (key_table)KEY_TABLE(range_table), &keys, error));
    for (int axis = 0; axis < 3; axis++) {
        if (keys.ends_m[axis][0] > keys.ends_m[axis][1])
            return DOC_FAIL(doc_find(map, axis_names[axis]), error, "ends before it begins");
        keep_within(box, axis, keys.ends_m[axis][0], keys.ends_m[axis][1], self);
    }
    return MYO_OK;
}

static myo_status read_round(doc_node *map, bool is_cylinder, const yee_box *box,
                             field_object *self, myo_error *error)
{
    round_keys keys = {{middle_m(box, 0), middle_m(box, 1), middle_m(box, 2)}, .along = -1};
    TRY(keys_read(map, (key_table){round_table, COUNT_OF(round_table) - !is_cylinder}, &keys,
                  error));
    const bool is_list = doc_type_of(keys.radius) == DOC_LIST;
    double radii_m[3] = {0};
    TRY(key_read_value(keys.radius,
                       &(key_spec){.type = is_list ? KEY_NUMBERS : KEY_NUMBER,
                                   .unit = "m",
                                   .range = KEY_POSITIVE,
                                   .length = 3 - is_cylinder},
                       radii_m, error));
    round_form *form = is_cylinder ? &self->cylinder : &self->sphere;
    for (int axis = 0, next = 0; axis < 3; axis++) {
        form->centre_m[axis] = keys.centre_m[axis];
        form->radii_m[axis] = axis == keys.along ? INFINITY : radii_m[is_list ? next++ : 0];
        keep_within(box, axis, form->centre_m[axis] - form->radii_m[axis],
                    form->centre_m[axis] + form->radii_m[axis], self);
    }
    return MYO_OK;
}

typedef struct {
    int32_t labels[MOST_LABELS];
    uint8_t media[MOST_LABELS];
    bool is_found[MOST_LABELS + 1]; /* the entry after the last is for all others */
    int count;
} label_table;

static myo_status read_labels(doc_node *map, media *known, label_table *out, myo_error *error)
{
    if (doc_count(map) > MOST_LABELS)
        return DOC_FAIL(map, error, "has %d entries; the limit is %d", doc_count(map), MOST_LABELS);
    for (; out->count < doc_count(map); out->count++) {
        doc_node *entry = doc_at(map, out->count);
        char *end;
        const long label = strtol(doc_key(entry), &end, 10);
        if (*end || end == doc_key(entry) || label != (int32_t)label)
            return DOC_FAIL(entry, error, "must be a label's number, as in {1: heart}");
        out->labels[out->count] = (int32_t)label;
        TRY(media_find(known, entry, &out->media[out->count], error));
    }
    return MYO_OK;
}

static myo_status assign_media(const object_keys *keys, const int32_t *labels, media *known,
                               field_object *self, myo_error *error)
{
    label_table table = {.count = 0};
    if (keys->labels)
        TRY(read_labels(keys->labels, known, &table, error));
    if (!(self->node_media = malloc((size_t)self->nodes.count)))
        return FAIL_NO_MEMORY(error);
    for (int64_t node = 0; node < self->nodes.count; node++) {
        const int32_t label = labels ? labels[node] : 1;
        int i = 0;
        while (i < table.count && table.labels[i] != label)
            i++;
        if (i == table.count && !keys->material)
            return DOC_FAIL(keys->labels, error,
                            "has no material for the anatomy's label %d; add it, or give the "
                            "object a material for all other labels",
                            label);
        self->node_media[node] = i < table.count ? table.media[i] : self->medium;
        table.is_found[i] = true;
    }
    for (int i = 0; i < table.count; i++)
        if (!table.is_found[i])
            doc_warn(doc_at(keys->labels, i), "is the label of no cell of the anatomy%s",
                     table.labels[i] == 0
                         ? ", as 0 is its outside; put an object before it for that"
                         : "");
    return MYO_OK;
}

static myo_status place_anatomy(const object_keys *keys, const yee_box *box, field_object *self,
                                myo_error *error)
{
    double centre_m[3] = {middle_m(box, 0), middle_m(box, 1), middle_m(box, 2)};
    if (keys->centre)
        TRY(key_read_value(
            keys->centre,
            &(key_spec){
                .type = KEY_NUMBERS, .unit = "m", .range = KEY_BETWEEN, .low = -1e3, 1e3, 3},
            centre_m, error));
    for (int axis = 0; axis < 3; axis++) {
        const int64_t size = self->nodes.grid.size[axis];
        self->corner[axis] = llround(centre_m[axis] / box->side_m[axis] - (double)size / 2 + 1e-9);
        self->bounds[axis] = range_overlap(
            self->bounds[axis], (team_range){self->corner[axis], self->corner[axis] + size});
        if (self->corner[axis] < 0 || self->corner[axis] + size > box->size[axis])
            doc_warn(keys->anatomy, "is %g mm along %c, and the box cuts it off",
                     1000 * (double)size * box->side_m[axis], "xyz"[axis]);
    }
    return MYO_OK;
}

/* Every rank reads the whole of it. */
static myo_status read_anatomy(const object_keys *keys, const yee_box *box, media *known,
                               field_object *self, myo_error *error)
{
    if (box->side_m[0] != box->side_m[1] || box->side_m[0] != box->side_m[2])
        return DOC_FAIL(keys->anatomy, error, "needs cubic cells; give spacing as one length");
    partition part = {0};
    anatomy parts = {0};
    myo_status status = anatomy_read(keys->anatomy, &(anatomy_request){1000 * box->side_m[0]},
                                     &self->nodes, &part, &parts, error);
    if (status == MYO_OK)
        status = assign_media(keys, parts.labels, known, self, error);
    anatomy_free(&parts);
    partition_free(&part);
    return status == MYO_OK ? place_anatomy(keys, box, self, error) : status;
}

static bool round_holds(const round_form *form, const yee_box *box, const int64_t cell[3])
{
    double sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double share =
            (((double)cell[axis] + 0.5) * box->side_m[axis] - form->centre_m[axis]) /
            form->radii_m[axis];
        sum += share * share;
    }
    return sum <= 1 + 1e-9;
}

/* Tries the cell within the bounds that is nearest to the centre. */
static bool round_holds_any(const round_form *form, const yee_box *box, const team_range bounds[3])
{
    int64_t cell[3];
    for (int axis = 0; axis < 3; axis++)
        cell[axis] = (int64_t)fmin(
            fmax(form->centre_m[axis] / box->side_m[axis], (double)bounds[axis].begin),
            (double)bounds[axis].end - 1);
    return round_holds(form, box, cell);
}

static myo_status read_object(doc_node *map, const yee_box *box, media *known, field_object *self,
                              myo_error *error)
{
    object_keys keys = {0};
    const round_form everywhere = {{0}, {INFINITY, INFINITY, INFINITY}};
    *self = (field_object){
        {{0, box->size[0]}, {0, box->size[1]}, {0, box->size[2]}}, everywhere, everywhere};
    TRY(keys_read(map, (key_table)KEY_TABLE(object_table), &keys, error));
    if (!keys.anatomy && (keys.labels || keys.centre))
        return DOC_FAIL(keys.labels ? keys.labels : keys.centre, error,
                        "is for an object with an anatomy");
    if (!keys.material && !keys.labels)
        return DOC_FAIL(map, error, "lacks the key material%s", keys.anatomy ? ", or labels" : "");
    TRY(keys.material ? media_find(known, keys.material, &self->medium, error) : MYO_OK);
    TRY(keys.box ? read_ranges(keys.box, box, self, error) : MYO_OK);
    TRY(keys.sphere ? read_round(keys.sphere, false, box, self, error) : MYO_OK);
    TRY(keys.cylinder ? read_round(keys.cylinder, true, box, self, error) : MYO_OK);
    TRY(keys.anatomy ? read_anatomy(&keys, box, known, self, error) : MYO_OK);
    for (int axis = 0; axis < 3; axis++)
        if (range_length(self->bounds[axis]) == 0)
            return DOC_FAIL(map, error,
                            "holds the centre of no cell along %c, where the box has %lld of %g mm",
                            "xyz"[axis], (long long)box -> size[axis], 1000 * box -> side_m[axis]);
    const bool has_sphere = round_holds_any(&self->sphere, box, self->bounds);
    if (!has_sphere || !round_holds_any(&self->cylinder, box, self->bounds))
        return DOC_FAIL(
            has_sphere ? keys.cylinder : keys.sphere, error,
            "holds the centre of no cell; enlarge it, or move it to the middle of a cell");
    return MYO_OK;
}

myo_status objects_read(doc_node *list, const yee_box *box, media *known, field_objects *out,
                        myo_error *error)
{
    if (doc_count(list) > MOST_OBJECTS)
        return DOC_FAIL(list, error, "has %d entries; the limit is %d", doc_count(list),
                        MOST_OBJECTS);
    *out = (field_objects){box, calloc((size_t)doc_count(list) + 1, sizeof(field_object))};
    if (!out->list)
        return FAIL_NO_MEMORY(error);
    while (out->count < doc_count(list)) {
        const int i = out->count++;
        TRY(read_object(doc_at(list, i), box, known, &out->list[i], error));
    }
    return MYO_OK;
}

void objects_free(field_objects *self)
{
    for (int i = 0; i < self->count; i++) {
        body_free(&self->list[i].nodes);
        free(self->list[i].node_media);
    }
    free(self->list);
}

void objects_describe(text *out)
{
    solver_describe_keys("objects.N", (key_table)KEY_TABLE(object_table), out);
    solver_describe_keys("objects.N.sphere", (key_table){round_table, COUNT_OF(round_table) - 1},
                         out);
    solver_describe_keys("objects.N.cylinder", (key_table)KEY_TABLE(round_table), out);
}

/* Of a cell within its bounds. */
static void paint(const field_object *self, const yee_box *box, const int64_t cell[3], uint8_t *out)
{
    if (!round_holds(&self->sphere, box, cell) || !round_holds(&self->cylinder, box, cell))
        return;
    const int64_t node = self->node_media
                             ? body_find(&self->nodes, (grid_node){{cell[0] - self->corner[0],
                                                                    cell[1] - self->corner[1],
                                                                    cell[2] - self->corner[2]}})
                             : 0;
    if (node >= 0)
        *out = self->node_media ? self->node_media[node] : self->medium;
}

uint8_t objects_at(const field_objects *self, const int64_t cell[3])
{
    uint8_t found = MEDIUM_VACUUM;
    for (const field_object *each = self->list; each < self->list + self->count; each++)
        if (range_holds(each->bounds[0], cell[0]) && range_holds(each->bounds[1], cell[1]) &&
            range_holds(each->bounds[2], cell[2]))
            paint(each, self->box, cell, &found);
    return found;
}

void objects_fill_plane(const field_objects *self, int64_t plane, uint8_t *out)
{
    const int64_t *size = self->box->size;
    memset(out, MEDIUM_VACUUM, (size_t)(size[0] * size[1]));
    for (const field_object *each = self->list; each < self->list + self->count; each++)
        for (int64_t y = each->bounds[1].begin;
             range_holds(each->bounds[2], plane) && y < each->bounds[1].end; y++)
            for (int64_t x = each->bounds[0].begin; x < each->bounds[0].end; x++)
                paint(each, self->box, (const int64_t[]){x, y, plane}, &out[y * size[0] + x]);
}
