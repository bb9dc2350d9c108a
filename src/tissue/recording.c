#include "tissue/recording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "measure/movie.h"
#include "measure/tips.h"
#include "solver/solver.h"
#include "tissue/geometry.h"

enum { MAX_PROBES = 1000, MAX_FRAMES = 1000000 };

typedef struct {
    double dyads_every_ms, every_ms, fields_every_ms;
    activation_levels levels;
    doc_node *tips_every, *movie_every;
    int fields_format;
} record_keys;

enum { FIELDS_VTI, FIELDS_VTKHDF };
static const char *const field_formats[] = {"vti", "vtkhdf", NULL};

/* A single cell has the first few keys, and tissue all but the first. */
enum { SINGLE_CELL_KEYS = 4 };
static const key_spec record_table[] = {
    {"dyads_every", KEY_NUMBER, offsetof(record_keys, dyads_every_ms), "ms", NULL, KEY_POSITIVE,
     "Single cell only: write its dyads as 3D frames this often. At most a million frames.",
     .optional = true},
    {"every", KEY_NUMBER, offsetof(record_keys, every_ms), "ms", "1 ms", KEY_POSITIVE,
     "The time between rows of the traces. Beats are measured at every step whatever it is."},
    {"activation_level", KEY_NUMBER, offsetof(record_keys, levels.activation_mV), "mV", "0 mV",
     KEY_UNBOUNDED, "A node is activated when its voltage rises through this."},
    {"repolarisation_level", KEY_NUMBER, offsetof(record_keys, levels.repolarisation_mV), "mV",
     "-70 mV", KEY_UNBOUNDED,
     "It is repolarised when its voltage then falls through this. The maps use both levels; a "
     "probe's beats use neither."},
    {"fields_every", KEY_NUMBER, offsetof(record_keys, fields_every_ms), "ms", NULL, KEY_POSITIVE,
     "Tissue only: write the voltage of every node this often. At most a million frames.",
     .optional = true},
    {"fields_format", KEY_CHOICE, offsetof(record_keys, fields_format), .choices = field_formats,
     .optional = true,
     .help = "With `fields_every`: a file for each frame and an index (`vti`, the default), or one "
             "compressed file (`vtkhdf`)."},
    {"tips_every", KEY_ANY, offsetof(record_keys, tips_every), .optional = true,
     .help = "Sheets and slabs only: a time between looks for the tips of spiral waves, or `off`. "
             "Left out, it is about 2 ms."},
    {"movie_every", KEY_ANY, offsetof(record_keys, movie_every), .optional = true,
     .help = "Tissue only: a time between frames of the report's movie, or `off`. Left out, there "
             "are up to 400 frames."},
};

typedef struct {
    doc_node *node, *at;
    double dyads_every_ms;
} probe_keys;

static const key_spec probe_table[] = {
    {"node", KEY_ANY, offsetof(probe_keys, node), .optional = true,
     .help = "Its indices from 0, such as `[63, 0, 0]`; `[63]` will do in a cable."},
    {"at", KEY_ANY, offsetof(probe_keys, at), .optional = true,
     .help = "In place of `node`: the muscle nearest to a point such as `[2 mm, 2 mm, 0 mm]`, or "
             "to an anatomy's `apex` or `base`."},
    {"dyads_every", KEY_NUMBER, offsetof(probe_keys, dyads_every_ms), "ms", NULL, KEY_POSITIVE,
     "Write the dyads of the probe's cell as 3D frames this often. At most a million frames.",
     .optional = true},
};

/* Leaves `every` as it is if `key` is NULL. */
static myo_status read_frame_interval(doc_node *key, double ms, const timeline *time,
                                      int64_t *every, myo_error *error)
{
    if (!key)
        return MYO_OK;
    TRY(timeline_steps(time, key, ms, TIME_INTERVAL, every, error));
    const int64_t frames = recording_count(time, *every);
    if (frames > MAX_FRAMES)
        return DOC_FAIL(key, error, "is %s, which makes %s frames; the limit is %s", doc_text(key),
                        number_grouped(frames).text, number_grouped(MAX_FRAMES).text);
    return MYO_OK;
}

static myo_status read_dyad_interval(doc_node *map, double ms, const recording_context *context,
                                     probe_plan *probe, myo_error *error)
{
    if (!context->has_dyads)
        return solver_refuse_key(map, "dyads_every", "needs a cell model that has dyads", error);
    return read_frame_interval(doc_find(map, "dyads_every"), ms, context->time, &probe->dyads_every,
                               error);
}

static myo_status find_by_indices(doc_node *key, const geometry *tissue, nearest_muscle *out,
                                  myo_error *error)
{
    grid_node asked;
    TRY(geometry_read_node(&tissue->body.grid, key, &asked, error));
    TRY(geometry_muscle_near_node(tissue, asked, out, error));
    const int64_t index = body_find(&tissue->body, asked);
    if (index == out->index || (index >= 0 && !partition_owns(&tissue->part, index)))
        return MYO_OK;
    return DOC_FAIL(key, error, "is %s, which is %s; the nearest muscle is node %s",
                    node_as_indices(asked).text,
                    index < 0                              ? "empty space"
                    : tissue->matter[index] == MATTER_SCAR ? "scar"
                                                           : "fibrosis",
                    node_as_indices(out->node).text);
}

static myo_status find_by_point(doc_node *key, const geometry *tissue, nearest_muscle *out,
                                myo_error *error)
{
    double point_mm[3];
    TRY(geometry_read_inner_point(tissue, key, point_mm, error));
    TRY(geometry_nearest_muscle(tissue, point_mm, out, error));
    if (doc_type_of(key) == DOC_LIST && out->distance_mm > 2 * tissue->body.grid.spacing_mm)
        doc_warn(key, "is %.3g mm from the nearest muscle; the probe is at %s", out->distance_mm,
                 node_as_point(&tissue->body.grid, out->node).text);
    return MYO_OK;
}

static myo_status read_probe(doc_node *map, const recording_context *context, probe_plan *probe,
                             myo_error *error)
{
    probe_keys keys = {0};
    probe->name = doc_key(map);
    TRY(keys_read(map, (key_table)KEY_TABLE(probe_table), &keys, error));
    if (!keys.node == !keys.at)
        return DOC_FAIL(map, error, "%s, such as node: [3, 0, 0] or at: [2 mm, 0 mm, 0 mm]",
                        keys.node ? "needs only one of node and at" : "lacks the key node or at");
    nearest_muscle found;
    TRY(keys.node ? find_by_indices(keys.node, context->tissue, &found, error)
                  : find_by_point(keys.at, context->tissue, &found, error));
    probe->node = found.node;
    probe->index = found.index;
    return read_dyad_interval(map, keys.dyads_every_ms, context, probe, error);
}

static myo_status make_probes(recording *out, int count, myo_error *error)
{
    out->probes = calloc((size_t)count + 1, sizeof *out->probes);
    out->probe_count = count;
    return out->probes ? MYO_OK : FAIL_NO_MEMORY(error);
}

/* Only the rank that owns a node knows its region. */
static myo_status find_regions(const geometry *tissue, recording *out, myo_error *error)
{
    int64_t regions[MAX_PROBES];
    for (int i = 0; i < out->probe_count; i++) {
        const int64_t node = out->probes[i].index;
        regions[i] = partition_owns(&tissue->part, node) ? geometry_cell_region(tissue, node) : -1;
    }
    TRY(ranks_combine_integers(tissue->part.ranks, RANKS_GREATEST, regions,
                               (size_t)out->probe_count, error));
    for (int i = 0; i < out->probe_count; i++)
        out->probes[i].region = (int)regions[i];
    return MYO_OK;
}

static myo_status read_probes(doc_node *root, const recording_context *context, recording *out,
                              myo_error *error)
{
    const int64_t *size = context->tissue->body.grid.size;
    const grid_node middle = {{size[0] / 2, size[1] / 2, size[2] / 2}};
    nearest_muscle central;
    TRY(geometry_muscle_near_node(context->tissue, middle, &central, error));
    char centre[128];
    portable_snprintf(centre, sizeof centre, "{centre: {node: %s}}",
                      node_as_indices(central.node).text);
    TRY(doc_default(root, "probes", centre, error));
    const doc_node *probes = doc_find(root, "probes");
    if (doc_count(probes) > MAX_PROBES)
        return DOC_FAIL(probes, error,
                        "has %d entries; the limit is %d. record.fields_every records every node",
                        doc_count(probes), MAX_PROBES);
    TRY(make_probes(out, doc_count(probes), error));
    for (int i = 0; i < out->probe_count; i++) {
        TRY(solver_check_probe_name(probes, i, error));
        TRY(read_probe(doc_at(probes, i), context, &out->probes[i], error));
    }
    return find_regions(context->tissue, out, error);
}

static double in_whole_steps_ms(const timeline *time, double ms)
{
    return timeline_ms(time, llround(fmin(fmax(ms / time->dt_ms, 1), TIMELINE_MAX_STEPS)));
}

/* A time, or `off`. Where it is left out, `usual_ms` holds, and 0 then means never. */
static myo_status read_look_interval(doc_node *record, const char *name, double usual_ms,
                                     const timeline *time, int64_t *every, myo_error *error)
{
    static const key_spec interval = {.type = KEY_NUMBER, .unit = "ms", .range = KEY_POSITIVE};
    if (usual_ms > 0)
        TRY(timeline_default(record, name, in_whole_steps_ms(time, usual_ms), error));
    doc_node *key = doc_find(record, name);
    bool is_on = false;
    if (!key || key_read_value(key, &(key_spec){.type = KEY_BOOLEAN}, &is_on, NULL) == MYO_OK)
        return is_on ? DOC_FAIL(key, error, "is %s; it must be a time, such as 2 ms, or off",
                                doc_text(key))
                     : MYO_OK;
    double ms;
    TRY(key_read_value(key, &interval, &ms, error));
    return timeline_steps(time, key, ms, TIME_INTERVAL, every, error);
}

static myo_status read_looks(doc_node *record, const recording_context *context, recording *out,
                             myo_error *error)
{
    const timeline *time = context->time;
    const body *nodes = &context->tissue->body;
    const int64_t *size = nodes->grid.size;
    const bool is_solid_shape = !body_is_box(nodes) && size[0] > 1 && size[1] > 1 && size[2] > 1;
    const bool has_plane = tips_are_possible(&nodes->grid) && !is_solid_shape;
    const double movie_ms = movie_default_every_ms(timeline_ms(time, time->steps));
    TRY(read_look_interval(record, "tips_every", has_plane ? TIPS_DEFAULT_EVERY_MS : 0, time,
                           &out->tips_every, error));
    if (out->tips_every > 0 && !has_plane)
        return solver_refuse_key(
            record, "tips_every",
            is_solid_shape ? "needs a sheet or a slab; no one plane shows the waves of a 3D anatomy"
                           : "needs a sheet or a slab; a cable has no spiral waves",
            error);
    return read_look_interval(record, "movie_every", nodes->count > 1 ? movie_ms : 0, time,
                              &out->movie_every, error);
}

static myo_status read_record_keys(doc_node *record, const recording_context *context,
                                   record_keys *keys, myo_error *error)
{
    const timeline *time = context->time;
    TRY(timeline_default(record, "every", in_whole_steps_ms(time, 1), error));
    if (context->single_cell) {
        TRY(solver_refuse_key(record, "fields_every",
                              "has no meaning for kind: cell; record.dyads_every writes its dyads",
                              error));
        for (int i = SINGLE_CELL_KEYS; i < COUNT_OF(record_table); i++)
            TRY(solver_refuse_key(record, record_table[i].name, "has no meaning for kind: cell",
                                  error));
        return keys_read(record, (key_table){record_table, SINGLE_CELL_KEYS}, keys, error);
    }
    TRY(solver_refuse_key(record, "dyads_every",
                          "belongs to a probe in tissue; write probes.NAME.dyads_every", error));
    TRY(doc_find(record, "fields_every")
            ? doc_default(record, "fields_format", "vti", error)
            : solver_refuse_key(record, "fields_format", "has no effect without fields_every",
                                error));
    return keys_read(record, (key_table){record_table + 1, COUNT_OF(record_table) - 1}, keys,
                     error);
}

myo_status recording_read(doc_node *root, const recording_context *context, recording *out,
                          myo_error *error)
{
    doc_node *record = doc_find(root, "record");
    record_keys keys = {0};
    TRY(read_record_keys(record, context, &keys, error));
    out->levels = keys.levels;
    out->fields_are_vtkhdf = keys.fields_format == FIELDS_VTKHDF;
    TRY(timeline_steps(context->time, doc_find(record, "every"), keys.every_ms, TIME_INTERVAL,
                       &out->traces_every, error));
    TRY(read_frame_interval(doc_find(record, "fields_every"), keys.fields_every_ms, context->time,
                            &out->fields_every, error));
    if (!context->single_cell) {
        TRY(read_looks(record, context, out, error));
        return read_probes(root, context, out, error);
    }
    TRY(make_probes(out, 1, error));
    out->probes[0] = (probe_plan){"cell", .region = -1};
    return read_dyad_interval(record, keys.dyads_every_ms, context, &out->probes[0], error);
}

void recording_describe(text *out)
{
    solver_describe_keys("probes.NAME", (key_table)KEY_TABLE(probe_table), out);
    solver_describe_keys("record", (key_table)KEY_TABLE(record_table), out);
}
