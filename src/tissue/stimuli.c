#include "tissue/stimuli.h"

#include <stdlib.h>

#include "base/bounds.h"
#include "solver/solver.h"
#include "tissue/geometry.h"

enum { MAX_STIMULI = 1000, PLACE_KEYS = 3 };

typedef struct {
    double start_ms, duration_ms, strength_A_per_F, period_ms;
    int64_t count;
    doc_node *nodes, *box, *sphere;
} stimulus_keys;

/* The keys of the place come last, as a single cell's table ends before them. */
static const key_spec stimulus_table[] = {
    {"start", KEY_NUMBER, offsetof(stimulus_keys, start_ms), "ms", "0 ms", KEY_NOT_NEGATIVE,
     "When the first pulse begins."},
    {"duration", KEY_NUMBER, offsetof(stimulus_keys, duration_ms), "ms", "0.5 ms", KEY_POSITIVE,
     "The length of each pulse; at least one step."},
    {"strength", KEY_NUMBER, offsetof(stimulus_keys, strength_A_per_F), "A/F", "80 A/F",
     KEY_UNBOUNDED, "Positive depolarises. Stimuli that overlap add."},
    {"period", KEY_NUMBER, offsetof(stimulus_keys, period_ms), "ms", NULL, KEY_POSITIVE,
     "From the start of one pulse to the start of the next.", .optional = true},
    {"count", KEY_INTEGER, offsetof(stimulus_keys, count), NULL, NULL, KEY_BETWEEN,
     "The number of pulses. Left out, it is 1, or with a period as many as fit in the run.", 1,
     TIMELINE_MAX_STEPS, .optional = true},
    {"nodes", KEY_MAP, offsetof(stimulus_keys, nodes), .optional = true,
     .help = "Tissue only: the place, as ranges of nodes. With no place, every node."},
    {"box", KEY_MAP, offsetof(stimulus_keys, box), .optional = true,
     .help = "Tissue only: the place, as a box in mm."},
    {"sphere", KEY_MAP, offsetof(stimulus_keys, sphere), .optional = true,
     .help = "Tissue only: the place, as a sphere in mm."},
};

static myo_status read_place(doc_node *map, const stimulus_keys *keys, const grid *box, shape *out,
                             myo_error *error)
{
    if ((keys->nodes != NULL) + (keys->box != NULL) + (keys->sphere != NULL) > 1)
        return DOC_FAIL(map, error, "has more than one place; give one of nodes, box and sphere");
    *out = (shape){.block = grid_whole(box)};
    return keys->nodes    ? geometry_read_ranges(box, keys->nodes, out, error)
           : keys->box    ? geometry_read_box(box, keys->box, out, error)
           : keys->sphere ? geometry_read_sphere(box, keys->sphere, out, error)
                          : MYO_OK;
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

static myo_status read_stimulus(doc_node *map, const grid *box, bool single_cell,
                                const timeline *time, stimulus *train, myo_error *error)
{
    key_table table = KEY_TABLE(stimulus_table);
    for (int i = 0; single_cell && i < PLACE_KEYS; i++)
        TRY(solver_refuse_key(map, table.keys[--table.count].name,
                              "has no meaning for kind: cell; remove it, or use kind: tissue",
                              error));
    stimulus_keys keys = {0};
    TRY(keys_read(map, table, &keys, error));
    TRY(read_place(map, &keys, box, &train->place, error));
    doc_node *start = doc_find(map, "start");
    TRY(timeline_steps(time, start, keys.start_ms, TIME_INSTANT, &train->start, error));
    TRY(timeline_steps(time, doc_find(map, "duration"), keys.duration_ms, TIME_LENGTH,
                       &train->length, error));
    train->strength_A_per_F = keys.strength_A_per_F;
    if (train->start >= time->steps)
        doc_warn(start, "is %s, so the run ends before this stimulus begins", doc_text(start));
    if (keys.strength_A_per_F < 0)
        doc_warn(doc_find(map, "strength"),
                 "is negative, so it hyperpolarises; a positive strength starts a beat");
    return read_repeats(map, &keys, time, train, error);
}

myo_status stimuli_read(doc_node *list, const grid *box, bool single_cell, const timeline *time,
                        stimuli *out, myo_error *error)
{
    const int count = doc_count(list);
    if (count > MAX_STIMULI)
        return DOC_FAIL(list, error, "has %d entries; the limit is %d", count, MAX_STIMULI);
    *out = (stimuli){calloc((size_t)count + 1, sizeof(stimulus)), count};
    if (!out->list)
        return FAIL_NO_MEMORY(error);
    for (int i = 0; i < count; i++)
        TRY(read_stimulus(doc_at(list, i), box, single_cell, time, &out->list[i], error));
    return MYO_OK;
}

int64_t stimuli_first_step(const stimuli *all)
{
    int64_t first = -1;
    for (int i = 0; i < all->count; i++)
        if (first < 0 || all->list[i].start < first)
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

team_range stimuli_fill(const stimuli *all, const grid *box, int64_t step, double *field_A_per_F)
{
    team_range on = {grid_count(box), 0};
    for (int i = 0; i < all->count; i++)
        shape_set(&all->list[i].place, box, 0, field_A_per_F);
    for (const stimulus *train = all->list; train < all->list + all->count; train++) {
        if (step >= latest_onset(train, step) + train->length)
            continue;
        shape_add(&train->place, box, train->strength_A_per_F, field_A_per_F);
        const int64_t *low = train->place.block.low, *high = train->place.block.high;
        on.begin = lesser(on.begin, grid_index(box, (grid_node){{low[0], low[1], low[2]}}));
        on.end = greater(on.end, grid_index(box, (grid_node){{high[0], high[1], high[2]}}) + 1);
    }
    return on;
}

bool stimulus_excites(const stimulus *train, const grid *box, grid_node node)
{
    return train->strength_A_per_F > 0 && shape_contains(&train->place, box, node);
}

void stimuli_describe(text *out)
{
    solver_describe_keys("stimuli.N", (key_table)KEY_TABLE(stimulus_table), out);
    geometry_describe_stimulus_shapes(out);
}
