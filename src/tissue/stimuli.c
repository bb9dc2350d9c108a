#include "tissue/stimuli.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/memory.h"
#include "solver/solver.h"
#include "tissue/geometry.h"

enum { MAX_STIMULI = 1000 };

/* Setting a voltage above this can start a beat. */
static const double exciting_mV = -60;

typedef struct {
    double start_ms, duration_ms, strength_A_per_F, voltage_mV, period_ms;
    int64_t count;
    doc_node *trigger;
    place_keys where;
} stimulus_keys;

/* The keys of the place come last, as a single cell's table ends before them. */
static const key_spec stimulus_table[] = {
    {"start", KEY_NUMBER, offsetof(stimulus_keys, start_ms), "ms", "0 ms", KEY_NOT_NEGATIVE,
     "When the first pulse begins."},
    {"trigger", KEY_MAP, offsetof(stimulus_keys, trigger), .optional = true,
     .help = "In place of `start`: begin when the voltage at a probe first crosses a level."},
    {"duration", KEY_NUMBER, offsetof(stimulus_keys, duration_ms), "ms", "0.5 ms", KEY_POSITIVE,
     "The length of each pulse; at least one step."},
    {"strength", KEY_NUMBER, offsetof(stimulus_keys, strength_A_per_F), "A/F", "80 A/F",
     KEY_UNBOUNDED, "Positive depolarises. Stimuli that overlap add."},
    {"voltage", KEY_NUMBER, offsetof(stimulus_keys, voltage_mV), "mV", NULL, KEY_BETWEEN,
     "In place of `strength` and `duration`: each pulse sets the voltage to this, and then lets "
     "go.",
     -1000, 1000, .optional = true},
    {"period", KEY_NUMBER, offsetof(stimulus_keys, period_ms), "ms", NULL, KEY_POSITIVE,
     "From the start of one pulse to the start of the next.", .optional = true},
    {"count", KEY_INTEGER, offsetof(stimulus_keys, count), NULL, NULL, KEY_BETWEEN,
     "The number of pulses. Left out, it is 1, or with a period as many as fit in the run.", 1,
     TIMELINE_MAX_STEPS, .optional = true},
    PLACE_KEYS(offsetof(stimulus_keys, where), "Tissue only. "),
};

/* Counts the stretches of muscle in the place, and writes them unless `spans` is NULL. */
static int64_t find_spans(const tissue_place *where, const geometry *tissue, team_range *spans)
{
    int64_t count = 0;
    team_range span = {-1, -1};
    for (place_walk walk = {where, tissue}; place_next(&walk);) {
        if (!geometry_is_muscle(tissue, walk.node))
            continue;
        if (walk.node != span.end) {
            span.begin = walk.node;
            count++;
        }
        span.end = walk.node + 1;
        if (spans)
            spans[count - 1] = span;
    }
    return count;
}

static myo_status list_spans(const geometry *tissue, stimulus *train, myo_error *error)
{
    if (body_is_box(&tissue->body) && !tissue->matter && place_is_only_shape(&train->where))
        return MYO_OK;
    train->span_count = find_spans(&train->where, tissue, NULL);
    free(train->spans);
    train->spans = NULL;

    const double bytes = (double)train->span_count * sizeof *train->spans;
    if (bytes > 1e6 && bytes > (double)memory_available_bytes())
        return FAIL_NO_MEMORY(error);
    train->spans = calloc((size_t)train->span_count + 1, sizeof *train->spans);
    if (!train->spans)
        return FAIL_NO_MEMORY(error);
    find_spans(&train->where, tissue, train->spans);
    return MYO_OK;
}

static myo_status read_place(doc_node *map, const place_keys *keys, geometry *tissue,
                             stimulus *train, myo_error *error)
{
    TRY(place_read(tissue, map, keys, &train->where, error));
    TRY(list_spans(tissue, train, error));
    bool has_muscle = !train->spans || train->span_count > 0;
    TRY(ranks_any(tissue->part.ranks, &has_muscle, error));
    return has_muscle
               ? MYO_OK
               : DOC_FAIL(map, error, "covers no muscle: all of its nodes are scar or fibrosis");
}

myo_status stimuli_follow_partition(stimuli *all, const geometry *tissue, myo_error *error)
{
    for (int i = 0; i < all->count; i++)
        TRY(list_spans(tissue, &all->list[i], error));
    return MYO_OK;
}

static myo_status read_repeats(doc_node *map, const stimulus_keys *keys, const timeline *time,
                               stimulus *train, myo_error *error)
{
    doc_node *period = doc_find(map, "period");
    train->period = train->length;
    train->count = keys->count > 0 ? keys->count : period ? INT64_MAX : 1;
    if (period)
        TRY(timeline_steps(time, period, keys->period_ms, TIME_LENGTH, &train->period, error));
    else if (keys->count > 1)
        return DOC_FAIL(doc_find(map, "count"), error, "is %lld, so the stimulus needs a period",
                        (long long)keys->count);
    if (train->period < train->length)
        return DOC_FAIL(period, error, "is %s, shorter than the pulse's duration of %g ms",
                        doc_text(period), keys->duration_ms);
    /* An endless train gets no count, so that the resolved study still paces if made longer. */
    return period ? MYO_OK : doc_default(map, "count", "1", error);
}

/* Keys that another stands in for. They then get no default. */
static const struct {
    const char *name, *replaced_by, *reason;
} alternatives[] = {
    {"start", "trigger", "cannot stand beside trigger; to begin later, write trigger.delay"},
    {"strength", "voltage", "cannot stand beside voltage; give one of them"},
    {"duration", "voltage", "cannot stand beside voltage, which is set at an instant and not held"},
};

static myo_status read_keys(doc_node *map, bool single_cell, stimulus_keys *keys, myo_error *error)
{
    key_spec specs[COUNT_OF(stimulus_table)];
    memcpy(specs, stimulus_table, sizeof specs);
    key_table table = KEY_TABLE(specs);
    for (int i = 0; single_cell && i < PLACE_KEY_COUNT; i++)
        TRY(solver_refuse_key(map, table.keys[--table.count].name,
                              "has no meaning for kind: cell; remove it, or use kind: tissue",
                              error));
    for (int i = 0; i < COUNT_OF(alternatives); i++) {
        if (!doc_find(map, alternatives[i].replaced_by))
            continue;
        TRY(solver_refuse_key(map, alternatives[i].name, alternatives[i].reason, error));
        for (key_spec *spec = specs; spec < specs + table.count; spec++)
            if (strcmp(spec->name, alternatives[i].name) == 0) {
                spec->fallback = NULL;
                spec->optional = true;
            }
    }
    return keys_read(map, table, keys, error);
}

static myo_status read_start(doc_node *map, const stimulus_keys *keys, const timeline *time,
                             stimulus *train, myo_error *error)
{
    if (keys->trigger) {
        train->start = INT64_MAX;
        return trigger_read(keys->trigger, time, &train->trigger, error);
    }
    doc_node *start = doc_find(map, "start");
    TRY(timeline_steps(time, start, keys->start_ms, TIME_INSTANT, &train->start, error));
    if (train->start >= time->steps)
        doc_warn(start, "is %s, so the run ends before this stimulus begins", doc_text(start));
    return MYO_OK;
}

static myo_status read_stimulus(doc_node *map, geometry *tissue, bool single_cell,
                                const timeline *time, stimulus *train, myo_error *error)
{
    stimulus_keys keys = {0};
    TRY(read_keys(map, single_cell, &keys, error));
    *train = (stimulus){.length = 1,
                        .strength_A_per_F = keys.strength_A_per_F,
                        .sets_voltage = doc_find(map, "voltage") != NULL,
                        .voltage_mV = keys.voltage_mV};
    TRY(read_place(map, &keys.where, tissue, train, error));
    TRY(read_start(map, &keys, time, train, error));
    if (!train->sets_voltage)
        TRY(timeline_steps(time, doc_find(map, "duration"), keys.duration_ms, TIME_LENGTH,
                           &train->length, error));
    if (keys.strength_A_per_F < 0 && doc_is_given(map))
        doc_warn(doc_find(map, "strength"),
                 "is negative, so it hyperpolarises; a positive strength starts a beat");
    return read_repeats(map, &keys, time, train, error);
}

myo_status stimuli_read(doc_node *list, geometry *tissue, bool single_cell, const timeline *time,
                        stimuli *out, myo_error *error)
{
    const int count = doc_count(list);
    if (count > MAX_STIMULI)
        return DOC_FAIL(list, error, "has %d entries; the limit is %d", count, MAX_STIMULI);
    *out = (stimuli){calloc((size_t)count + 1, sizeof(stimulus)), count};
    if (!out->list)
        return FAIL_NO_MEMORY(error);
    for (int i = 0; i < count; i++)
        TRY(read_stimulus(doc_at(list, i), tissue, single_cell, time, &out->list[i], error));
    return MYO_OK;
}

myo_status stimuli_find_probes(stimuli *all, const recording *record, myo_error *error)
{
    for (int i = 0; i < all->count; i++)
        if (all->list[i].trigger.key)
            TRY(trigger_find_probe(&all->list[i].trigger, record, error));
    return MYO_OK;
}

bool stimuli_any_waits(const stimuli *all)
{
    for (int i = 0; i < all->count; i++)
        if (stimulus_waits(&all->list[i]))
            return true;
    return false;
}

double stimulus_start_ms(const stimulus *train, const timeline *time)
{
    return stimulus_waits(train) ? NAN : timeline_ms(time, train->start);
}

void stimuli_warn_of_idle_triggers(const stimuli *all, const timeline *time)
{
    for (const stimulus *train = all->list; train < all->list + all->count; train++) {
        const trigger *cause = &train->trigger;
        if (stimulus_waits(train))
            doc_warn(cause->key, "never fired: the voltage at probe %s was not seen to %s %g mV",
                     cause->probe_name, cause->rises ? "rise above" : "fall below",
                     cause->level_mV);
        else if (cause->key && train->start >= time->steps)
            doc_warn(cause->key, "fired, but the run ended before its stimulus began");
    }
}

int64_t stimuli_first_step(const stimuli *all)
{
    int64_t first = -1;
    for (int i = 0; i < all->count; i++)
        if (!stimulus_waits(&all->list[i]) && (first < 0 || all->list[i].start < first))
            first = all->list[i].start;
    return first;
}

int64_t stimulus_pulses_before(const stimulus *train, int64_t step)
{
    const int64_t pulses = step > train->start ? (step - train->start - 1) / train->period + 1 : 0;
    return pulses < train->count ? pulses : train->count;
}

/* The first step of the last pulse that has begun by `step`; far in the past if there is none. */
static int64_t latest_onset(const stimulus *train, int64_t step)
{
    const int64_t begun = stimulus_pulses_before(train, step + 1);
    return begun > 0 ? train->start + (begun - 1) * train->period : INT64_MIN;
}

bool stimulus_begins(const stimulus *train, int64_t step)
{
    return latest_onset(train, step) == step;
}

static int64_t next_edge(const stimulus *train, int64_t step)
{
    const int64_t end = latest_onset(train, step) + train->length;
    const int64_t begun = stimulus_pulses_before(train, step + 1);
    return end > step             ? end
           : begun < train->count ? train->start + begun * train->period
                                  : INT64_MAX;
}

int64_t stimuli_next_edge(const stimuli *all, int64_t step)
{
    int64_t first = INT64_MAX;
    for (int i = 0; i < all->count; i++) {
        const int64_t edge = next_edge(&all->list[i], step);
        first = edge < first ? edge : first;
    }
    return first;
}

static void paint(const stimulus *train, const geometry *tissue, bool adding, double value,
                  double *field)
{
    if (!train->spans)
        shape_paint(&train->where.form, &tissue->body.grid, tissue->part.own, adding, value, field);
    for (int64_t i = 0; train->spans && i < train->span_count; i++)
        for (int64_t node = train->spans[i].begin; node < train->spans[i].end; node++)
            field[node] = adding ? field[node] + value : value;
}

static team_range extent_of(const stimulus *train, const grid *box)
{
    if (train->spans)
        return (team_range){train->spans[0].begin, train->spans[train->span_count - 1].end};
    const int64_t *low = train->where.form.block.low, *high = train->where.form.block.high;
    return (team_range){grid_index(box, (grid_node){{low[0], low[1], low[2]}}),
                        grid_index(box, (grid_node){{high[0], high[1], high[2]}}) + 1};
}

team_range stimuli_fill(const stimuli *all, const geometry *tissue, int64_t step,
                        double *field_A_per_F)
{
    team_range on = {tissue->body.count, 0};
    for (int i = 0; i < all->count; i++)
        paint(&all->list[i], tissue, false, 0, field_A_per_F);
    for (const stimulus *train = all->list; train < all->list + all->count; train++) {
        if (train->sets_voltage || step >= latest_onset(train, step) + train->length ||
            (train->spans && train->span_count == 0))
            continue;
        paint(train, tissue, true, train->strength_A_per_F, field_A_per_F);
        const team_range extent = extent_of(train, &tissue->body.grid);
        on = (team_range){lesser(on.begin, extent.begin), greater(on.end, extent.end)};
    }
    return on;
}

bool stimuli_any_sets_voltage(const stimuli *all, int64_t step)
{
    for (const stimulus *train = all->list; train < all->list + all->count; train++)
        if (train->sets_voltage && stimulus_begins(train, step))
            return true;
    return false;
}

void stimuli_set_voltages(const stimuli *all, const geometry *tissue, int64_t step, double *V_mV)
{
    for (const stimulus *train = all->list; train < all->list + all->count; train++)
        if (train->sets_voltage && stimulus_begins(train, step))
            paint(train, tissue, false, train->voltage_mV, V_mV);
}

bool stimulus_excites(const stimulus *train, const geometry *tissue, int64_t node)
{
    const bool depolarises =
        train->sets_voltage ? train->voltage_mV > exciting_mV : train->strength_A_per_F > 0;
    return depolarises && node >= 0 && geometry_is_muscle(tissue, node) &&
           place_holds(&train->where, tissue, node);
}

void stimuli_free(stimuli *all)
{
    for (int i = 0; all->list && i < all->count; i++)
        free(all->list[i].spans);
    free(all->list);
}

void stimuli_describe(text *out)
{
    solver_describe_keys("stimuli.N", (key_table)KEY_TABLE(stimulus_table), out);
    trigger_describe(out);
    places_describe(out);
}
