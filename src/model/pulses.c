/* A model's own stimulus as trains of pulses. A function of time is bounded over whole intervals,
 * so no pulse can fall between two samples. */
#include <math.h>
#include <stdlib.h>

#include "model/membrane.h"
#include "model/walk.h"

enum { MOST_EDGES = 4000, MOST_OPERATIONS = 50000000, REMEMBERED_STRETCHES = 8 };

/* A period may hold pulses of so many kinds, such as two phases and a holding current. */
enum { MOST_INTERLEAVED = 4 };

/* Edges are found to within the resolution, and rounded to a millionth of a ms. */
static const double resolution_ms = 1e-8, shortest_ms = 1e-4, horizon_ms = 1e9;

typedef struct {
    double low, high;
} bounds;

typedef struct {
    const expr_graph *graph;
    expr_walk walk;
    bounds *values;
    int64_t operations, stretch_count;
    double stretches_ms[REMEMBERED_STRETCHES];
} time_scan;

typedef struct {
    const membrane *self;
    const double *parameters;
    double pace;
} setting;

static bounds spanning(double a, double b)
{
    return a <= b ? (bounds){a, b} : b < a ? (bounds){b, a} : (bounds){-HUGE_VAL, HUGE_VAL};
}

static bounds either(bounds a, bounds b)
{
    return (bounds){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
}

/* For an operation that is monotonic in each operand. */
static bounds at_corners(expr_op op, bounds a, bounds b)
{
    if (a.low == a.high && b.low == b.high) {
        const double value = expr_compute(op, (double[EXPR_MAX_OPERANDS]){a.low, b.low});
        return spanning(value, value);
    }
    const double corners[4][EXPR_MAX_OPERANDS] = {
        {a.low, b.low}, {a.high, b.high}, {a.low, b.high}, {a.high, b.low}};
    return either(spanning(expr_compute(op, corners[0]), expr_compute(op, corners[1])),
                  spanning(expr_compute(op, corners[2]), expr_compute(op, corners[3])));
}

static bounds bound_operation(expr_op op, const bounds *operands)
{
    const bounds a = operands[0], b = operands[1];
    if (op == OP_IF_LESS)
        return a.high < b.low    ? operands[2]
               : a.low >= b.high ? operands[3]
                                 : either(operands[2], operands[3]);
    if (op == OP_FMA)
        return at_corners(OP_ADD, at_corners(OP_MULTIPLY, a, b), operands[2]);
    if (op == OP_DIVIDE && b.low <= 0 && b.high >= 0)
        return (bounds){-HUGE_VAL, HUGE_VAL};
    const bounds result = at_corners(op, a, b);
    const bool folds = (op == OP_ABS || op == OP_BINADE) && a.low < 0 && a.high > 0;
    return folds ? (bounds){0, result.high} : result;
}

/* The stimulus if it is surely constant over the interval, and otherwise NaN. */
static double level_over(time_scan *scan, double from_ms, double to_ms)
{
    for (int i = 0; i < scan->walk.count; i++) {
        const expr_node node = expr_at(scan->graph, scan->walk.nodes[i]);
        bounds operands[EXPR_MAX_OPERANDS] = {{0}};
        for (int k = 0; k < expr_operand_count(node.op); k++)
            operands[k] = scan->values[scan->walk.place[node.operands[k]]];
        scan->values[i] = node.op == OP_NUMBER ? spanning(node.number, node.number)
                          : node.op == OP_LEAF ? (bounds){from_ms, to_ms}
                                               : bound_operation(node.op, operands);
    }
    scan->operations += scan->walk.count;
    const bounds result = scan->values[scan->walk.count - 1];
    return result.low == result.high && isfinite(result.low) ? result.low : (double)NAN;
}

static double least_step_ms(double t_ms)
{
    return fmax(resolution_ms, 1e-15 * t_ms);
}

/* A time just past the first point at which the level may end, the horizon, or NaN if that takes
 * too long to tell. Stretches repeat, so the latest ones say where to look. */
static double end_of_stretch(time_scan *scan, double from_ms, double level)
{
    const double margin_ms = 8 * least_step_ms(from_ms);
    double t_ms = from_ms;
    for (int i = 0; i < REMEMBERED_STRETCHES; i++) {
        const double guess_ms = from_ms + scan->stretches_ms[i] - margin_ms;
        if (guess_ms > t_ms && level_over(scan, t_ms, guess_ms) == level)
            t_ms = guess_ms;
    }
    double step_ms = t_ms > from_ms ? margin_ms / 2 : 1;
    for (bool last_held = true; t_ms < horizon_ms;) {
        if (scan->operations > MOST_OPERATIONS)
            return NAN;
        const bool holds = level_over(scan, t_ms, t_ms + step_ms) == level;
        if (!holds && step_ms <= least_step_ms(t_ms)) {
            scan->stretches_ms[scan->stretch_count++ % REMEMBERED_STRETCHES] = t_ms - from_ms;
            return t_ms + 4 * least_step_ms(t_ms);
        }
        t_ms += holds ? step_ms : 0;
        step_ms *= holds && last_held ? 2 : 0.5;
        last_held = holds;
    }
    return horizon_ms;
}

static double end_of_level(time_scan *scan, double t_ms, double level)
{
    do
        t_ms = end_of_stretch(scan, t_ms, level);
    while (t_ms < horizon_ms && level_over(scan, t_ms, t_ms) == level);
    return t_ms;
}

static double rounded_ms(double t_ms)
{
    return round(t_ms * 1e6) / 1e6;
}

/* Drops what rounding leaves in a product such as 0.5 / 0.01. */
static double rounded_strength(double strength)
{
    char digits[32];
    portable_snprintf(digits, sizeof digits, "%.13g", strength);
    return portable_strtod(digits, NULL);
}

static bool continues(const system_pulses *train, const system_pulses *pulse)
{
    const double tolerance_ms = shortest_ms / 10;
    const double due_ms = train->start_ms + (double)train->count * train->period_ms;
    return train->strength_A_per_F == pulse->strength_A_per_F &&
           fabs(train->duration_ms - pulse->duration_ms) < tolerance_ms &&
           (train->count == 1 || fabs(due_ms - pulse->start_ms) < tolerance_ms);
}

/* Returns false if there is no room. */
static bool add_pulse(system_pulses *trains, int *count, system_pulses pulse)
{
    system_pulses *best = NULL;
    for (int i = *count - 1; i >= 0 && i >= *count - MOST_INTERLEAVED; i--)
        if (continues(&trains[i], &pulse) && (!best || trains[i].count > best->count))
            best = &trains[i];
    if (best)
        best->period_ms = (pulse.start_ms - best->start_ms) / (double)best->count++;
    else if (*count < MODEL_MAX_PULSES)
        trains[(*count)++] = pulse;
    else
        return false;
    return true;
}

/* For a train that has outlasted the scan: it goes on until the stimulus is surely 0 for ever. */
static void extend_train(time_scan *scan, system_pulses *train)
{
    double running_ms = train->start_ms, ended_ms = horizon_ms;
    train->count = 0;
    if (level_over(scan, ended_ms, 2 * horizon_ms) != 0)
        return;
    while (ended_ms - running_ms > shortest_ms / 10) {
        const double middle_ms = (running_ms + ended_ms) / 2;
        *(level_over(scan, middle_ms, 2 * horizon_ms) == 0 ? &ended_ms : &running_ms) = middle_ms;
    }
    train->count = (int64_t)ceil((ended_ms - shortest_ms - train->start_ms) / train->period_ms);
}

/* Returns false if the stimulus is not made of rectangular pulses. */
static bool scan_trains(time_scan *scan, system_pulses *trains, int *count)
{
    double t_ms = resolution_ms;
    for (int edges = 0; t_ms < horizon_ms && edges < MOST_EDGES; edges++) {
        const double level = level_over(scan, t_ms, t_ms);
        const double end_ms = end_of_level(scan, t_ms, level);
        if (!(end_ms - t_ms >= shortest_ms))
            return false;
        const system_pulses pulse = {t_ms, end_ms - t_ms, 0, 1, rounded_strength(level)};
        if (level != 0 && !add_pulse(trains, count, pulse))
            return false;
        t_ms = end_ms;
    }
    if (t_ms < horizon_ms && trains[*count - 1].count < 3)
        return false;
    for (system_pulses *train = trains; t_ms < horizon_ms && train < trains + *count; train++)
        if (train->start_ms + (double)train->count * train->period_ms > t_ms - shortest_ms)
            extend_train(scan, train);
    for (system_pulses *train = trains; train < trains + *count; train++)
        *train =
            (system_pulses){rounded_ms(train->start_ms), rounded_ms(train->duration_ms),
                            rounded_ms(train->period_ms), train->count, train->strength_A_per_F};
    return true;
}

static expr fix_leaf(expr_graph *graph, expr original, expr rebuilt, void *context)
{
    const setting *at = context;
    const expr_node node = expr_at(graph, original);
    if (node.op != OP_LEAF || node.leaf == LEAF_TIME)
        return rebuilt;
    return expr_number(graph, node.leaf == LEAF_VARIABLE ? at->pace
                              : node.leaf == LEAF_PARAMETER
                                  ? at->parameters[node.index]
                                  : membrane_at_start(at->self, at->parameters, original));
}

/* The stimulus as a function of time alone. */
static expr stimulus_at(setting at)
{
    expr stimulus = at.self->own_stimulus;
    expr_rewrite(at.self->system.graph, &stimulus, 1, fix_leaf, &at);
    return stimulus;
}

static bool follow_protocol(const membrane *self, const double *parameters, system_pulses *trains,
                            int *count)
{
    const double to_ms = self->ms_per_time;
    for (int i = 0; i < self->model->pulse_count; i++) {
        const model_pulses *row = &self->model->pulses[i];
        const expr_node strength =
            expr_at(self->system.graph, stimulus_at((setting){self, parameters, row->level}));
        if (strength.op != OP_NUMBER || !isfinite(strength.number))
            return false;
        if (strength.number != 0 && row->duration > 0)
            trains[(*count)++] =
                (system_pulses){rounded_ms(row->start * to_ms), rounded_ms(row->duration * to_ms),
                                rounded_ms(row->period * to_ms), row->period > 0 ? row->count : 1,
                                rounded_strength(strength.number)};
    }
    return true;
}

myo_status membrane_pulses(const membrane *self, const double *parameters, system_pulses **pulses,
                           int *count, myo_error *error)
{
    expr_graph *graph = self->system.graph;
    *count = 0;
    *pulses = walk_allocate(graph, MODEL_MAX_PULSES, sizeof **pulses);
    const expr unpaced = stimulus_at((setting){self, parameters, 0});
    time_scan scan = {graph, walk_from(graph, &unpaced, 1)};
    scan.values = walk_allocate(graph, scan.walk.count, sizeof *scan.values);
    bool is_rectangular = false;
    if (*pulses && scan.values && scan.walk.count > 0)
        is_rectangular = unpaced == EXPR_ZERO ? follow_protocol(self, parameters, *pulses, count)
                                              : scan_trains(&scan, *pulses, count);
    if (unpaced != EXPR_ZERO && self->model->pulse_count > 0 &&
        expr_leaf_kinds(graph, self->own_stimulus) & 1u << LEAF_VARIABLE)
        is_rectangular = false;
    free(scan.values);
    walk_free(&scan.walk);
    TRY(expr_status(graph, self->model->file, error));
    if (is_rectangular)
        return MYO_OK;
    const model_variable *stimulus = &self->model->variables[self->roles[ROLE_STIMULUS].variable];
    return MODEL_FAIL(stimulus->place, error,
                      "the stimulus %s is not a train of rectangular pulses; keep it as it is with "
                      "cell.stimulus: none, or switch it off with the key stimuli",
                      stimulus->name);
}
