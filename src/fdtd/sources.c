/* The keys of what drives the field, and of the probes. */
#include <math.h>

#include "fdtd/plan.h"

/* Between an absorbing layer and the total field of a plane wave. */
enum { SCATTERED_CELLS = 2 };

static const char *const axis_names[] = {"x", "y", "z", NULL};
static const char *const directions[] = {"+x", "+y", "+z", "-x", "-y", "-z", "x", "y", "z", NULL};

typedef struct {
    doc_node *place;
    edge_source made;
} source_keys;

#define AT(member) offsetof(source_keys, member)

/* A probe's table is the first two. */
static const key_spec source_table[] = {
    {"node", KEY_ANY, AT(place), .optional = true,
     .help = "A corner of the cells, by its indices from 0."},
    {"at", KEY_ANY, AT(place), .optional = true, .help = "Or three lengths, for the nearest one."},
    {"along", KEY_CHOICE, AT(made.axis), .fallback = "z", .choices = axis_names,
     .help = "It lies on the edge that begins at the node."},
    {"current", KEY_NUMBER, AT(made.amplitude), "A", NULL, KEY_BETWEEN,
     "The waveform is multiplied by this. Waves pass through it.", -1e6, 1e6, .optional = true},
    {"edges", KEY_INTEGER, AT(made.edges), NULL, "1", KEY_POSITIVE,
     "A current may run along several."},
    {"voltage", KEY_NUMBER, AT(made.amplitude), "V", NULL, KEY_BETWEEN,
     "In place of a current, for a port. With 0 V it is a load.", -1e6, 1e6, .optional = true},
    {"resistance", KEY_NUMBER, AT(made.ohms), "Ohm", NULL, KEY_BETWEEN,
     "In series with the voltage; 50 Ω if left out.", 1e-3, 1e9, .optional = true},
    {"delay", KEY_NUMBER, AT(made.delay_s), "s", "0 ns", KEY_NOT_NEGATIVE,
     "Of its waveform. A quarter of a period is a phase of −90°."},
};

static const key_spec wave_table[] = {
    {"towards", KEY_CHOICE, offsetof(plane_wave, axis), .choices = directions,
     .help = "The walls along this axis must be absorbing."},
    {"electric", KEY_CHOICE, offsetof(plane_wave, electric_axis), .choices = axis_names,
     .help = "The axis of its E."},
    {"amplitude", KEY_NUMBER, offsetof(plane_wave, V_per_m), "V/m", "1 V/m", KEY_BETWEEN,
     "The waveform is multiplied by this.", 1e-9, 1e9},
};

static myo_status read_node(const doc_node *map, const yee_box *box, int64_t node[3],
                            myo_error *error)
{
    doc_node *indices = doc_find(map, "node"), *lengths = doc_find(map, "at");
    double at_m[3] = {0};
    if (!indices == !lengths)
        return DOC_FAIL(map, error, "needs just one of node and at");
    TRY(indices
            ? key_read_value(indices, &(key_spec){.type = KEY_INTEGERS, .length = 3}, node, error)
            : key_read_value(lengths, &(key_spec){.type = KEY_NUMBERS, .unit = "m", .length = 3},
                             at_m, error));
    for (int axis = 0; axis < 3; axis++) {
        const double index = indices ? (double)node[axis] : round(at_m[axis] / box->side_m[axis]);
        if (index < 0 || index > (double)box->size[axis])
            return DOC_FAIL(indices ? indices : lengths, error,
                            "is outside the box, which has %lld cells or %g mm along %c",
                            (long long)box->size[axis],
                            1000 * (double)box->size[axis] * box->side_m[axis], "xyz"[axis]);
        node[axis] = (int64_t)index;
    }
    return MYO_OK;
}

/* The axis in whose absorbing layer a line of edges ends, or -1. */
static int layer_at(const fdtd_plan *plan, const int64_t node[3], int along, int64_t edges)
{
    for (int axis = 0; axis < 3; axis++)
        if (plan->walls[axis] == WALL_ABSORBING &&
            (node[axis] < plan->layer_cells ||
             node[axis] + (axis == along ? edges : 0) > plan->box.size[axis] - plan->layer_cells))
            return axis;
    return -1;
}

static myo_status check_edges(const doc_node *map, const fdtd_plan *plan, const edge_source *source,
                              myo_error *error)
{
    if (source->edges > plan->box.size[source->axis] - source->node[source->axis])
        return DOC_FAIL(map, error, "runs out of the box along %c", "xyz"[source->axis]);
    const int axis = layer_at(plan, source->node, source->axis, source->edges);
    if (axis >= 0)
        return DOC_FAIL(
            map, error,
            "lies in the absorbing layer; along %c, keep it within the nodes %lld to %lld",
            "xyz"[axis], (long long)plan -> layer_cells,
            (long long)(plan->box.size[axis] - plan->layer_cells));
    int64_t node[3] = {source->node[0], source->node[1], source->node[2]};
    for (int64_t i = 0; i < source->edges; i++, node[source->axis]++)
        if (edge_medium_of(plan, node, source->axis).is_metal)
            return DOC_FAIL(map, error,
                            "has its edge from node [%lld, %lld, %lld] in metal or on a conducting "
                            "wall, where it could drive nothing; leave a gap there",
                            (long long)node[0], (long long)node[1], (long long)node[2]);
    return MYO_OK;
}

static myo_status read_source(doc_node *map, fdtd_plan *plan, myo_error *error)
{
    source_keys keys = {.made.first_slot = plan->slot_count};
    TRY(keys_read(map, (key_table)KEY_TABLE(source_table), &keys, error));
    edge_source *made = &keys.made;
    const bool is_port = doc_find(map, "voltage") != NULL;
    if (is_port == (doc_find(map, "current") != NULL))
        return DOC_FAIL(map, error, "needs just one of current and voltage");
    if (!is_port)
        TRY(solver_refuse_key(map, "resistance", "is for a port, which has a voltage", error));
    if (is_port && made->edges > 1)
        return DOC_FAIL(doc_find(map, "edges"), error, "is for a current; a port lies on one edge");
    made->ohms = is_port && made->ohms == 0 ? 50 : made->ohms;
    TRY(read_node(map, &plan->box, made->node, error));
    TRY(check_edges(map, plan, made, error));
    if (made->edges > FDTD_MOST_SLOTS - plan->slot_count)
        return DOC_FAIL(map, error, "makes more than %d edges of sources and components of probes",
                        FDTD_MOST_SLOTS);
    plan->slot_count += (int)made->edges;
    plan->sources[plan->source_count++] = *made;
    return MYO_OK;
}

/* Between walls that both mirror it, the wave has no far side, and may meet a half-space. */
static myo_status read_wave(doc_node *map, fdtd_plan *plan, myo_error *error)
{
    plane_wave *wave = &plan->incident;
    TRY(keys_read(map, (key_table)KEY_TABLE(wave_table), wave, error));
    wave->direction = wave->axis / 3 == 1 ? -1 : 1;
    wave->axis %= 3;
    wave->key = map;
    if (wave->electric_axis == wave->axis)
        return DOC_FAIL(doc_find(map, "electric"), error, "must be across the wave's direction");
    int open_axes = 0;
    for (int axis = 0; axis < 3; axis++) {
        const bool is_open = plan->walls[axis] == WALL_ABSORBING;
        const int64_t margin = is_open ? plan->layer_cells + SCATTERED_CELLS : 0;
        if (!is_open &&
            (axis == wave->axis ||
             plan->walls[axis] != (axis == wave->electric_axis ? WALL_CONDUCTING : WALL_MAGNETIC)))
            return DOC_FAIL(map, error, "needs the walls along %c to be absorbing%s", "xyz"[axis],
                            axis == wave->axis            ? ""
                            : axis == wave->electric_axis ? " or conducting"
                                                          : " or magnetic");
        if (plan->box.size[axis] <= 2 * margin)
            return DOC_FAIL(map, error, "needs more than %lld cells along %c",
                            2 * (long long)margin, "xyz"[axis]);
        wave->nodes[axis] = (team_range){margin, plan->box.size[axis] - margin + 1};
        open_axes += is_open;
    }
    if (open_axes == 1 && wave->direction > 0)
        wave->nodes[wave->axis].end = plan->box.size[wave->axis] + 1;
    else if (open_axes == 1)
        wave->nodes[wave->axis].begin = 0;
    return MYO_OK;
}

static myo_status read_probes(doc_node *map, fdtd_plan *plan, myo_error *error)
{
    if (doc_count(map) > FDTD_MOST_PROBES)
        return DOC_FAIL(map, error, "has %d entries; the limit is %d", doc_count(map),
                        FDTD_MOST_PROBES);
    for (; plan->probe_count < doc_count(map); plan->probe_count++) {
        doc_node *entry = doc_at(map, plan->probe_count);
        field_probe *made = &plan->probes[plan->probe_count];
        made->name = doc_key(entry);
        TRY(solver_check_probe_name(map, plan->probe_count, error));
        TRY(keys_read(entry, (key_table){source_table, 2}, &(source_keys){0}, error));
        TRY(read_node(entry, &plan->box, made->node, error));
        if (layer_at(plan, made->node, 0, 0) >= 0)
            doc_warn(entry, "lies in the absorbing layer, where the field is not physical");
    }
    plan->slot_count = YEE_COMPONENTS * plan->probe_count;
    return MYO_OK;
}

myo_status fdtd_sources_read(doc_node *root, fdtd_plan *plan, myo_error *error)
{
    doc_node *probes = doc_find(root, "probes"), *list = doc_find(root, "sources"),
             *wave = doc_find(root, "plane_wave");
    if (probes)
        TRY(read_probes(probes, plan, error));
    if (doc_count(list) > FDTD_MOST_SOURCES)
        return DOC_FAIL(list, error, "has %d entries; the limit is %d", doc_count(list),
                        FDTD_MOST_SOURCES);
    for (int i = 0; i < doc_count(list); i++)
        TRY(read_source(doc_at(list, i), plan, error));
    return wave ? read_wave(wave, plan, error) : MYO_OK;
}

void fdtd_sources_describe(text *out)
{
    solver_describe_keys("sources.N", (key_table)KEY_TABLE(source_table), out);
    solver_describe_keys("plane_wave", (key_table)KEY_TABLE(wave_table), out);
    solver_describe_keys("probes.NAME", (key_table){source_table, 2}, out);
}
