#include "fdtd/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CELLS = 65000 /* along an axis */, LEAST_CELLS_PER_WAVE = 10 };

#define MOST_SAMPLES 2e8
#define MOST_STEPS 1e9

typedef struct {
    solver_common_keys common;
    doc_node *duration, *spacing, *walls, *frequencies, *materials, *objects, *initial, *read_later;
    double courant, watts;
    int64_t layer_cells, energy_every;
    int precision;
} study_keys;

static const char *const precisions[] = {"mixed", "double", "single", NULL};
static const char *const wall_names[] = {[WALL_CONDUCTING] = "conducting",
                                         [WALL_ABSORBING] = "absorbing",
                                         [WALL_MAGNETIC] = "magnetic",
                                         NULL};

#define AT(member) offsetof(study_keys, member)

static const key_spec study_table[] = {
    SOLVER_COMMON_KEYS,
    {"duration", KEY_ANY, AT(duration),
     .help = "A time such as `20 ns`, or a count such as `1000 steps`."},
    {"spacing", KEY_ANY, AT(spacing), .help = "The side of a cell, or its three sides."},
    {"size", KEY_ANY, AT(read_later), .optional = true,
     .help = "The box's three lengths, rounded to cells. The absorbing layers are part of it."},
    {"cells", KEY_ANY, AT(read_later), .optional = true,
     .help = "In its place: the numbers of cells, each up to 65,000."},
    {"walls", KEY_ANY, AT(walls), .fallback = "absorbing",
     .help = "`absorbing`, `conducting` or `magnetic`; or one of those for each axis."},
    {"absorbing_cells", KEY_INTEGER, AT(layer_cells), NULL, "10", KEY_BETWEEN,
     "The thickness of an absorbing layer.", 4, 100},
    {"courant", KEY_NUMBER, AT(courant), NULL, "0.99", KEY_BETWEEN,
     "The step's share of its limit of stability.", 0.001, 1},
    {"precision", KEY_CHOICE, AT(precision), .fallback = "single", .choices = precisions,
     .help = "Of the fields; `mixed` is `single`."},
    {"frequencies", KEY_ANY, AT(frequencies), .optional = true,
     .help = "One, or a list of up to 8, at which the steady field, the power and the SAR are "
             "found. Tissues are taken at the first."},
    {"power", KEY_NUMBER, AT(watts), "W", NULL, KEY_POSITIVE,
     "Scales those results so that the `sources` deliver this. Left out, they are for the "
     "amplitudes as given.",
     .optional = true},
    {"materials", KEY_MAP, AT(materials), .optional = true,
     .help = "Up to 248 of your own, by name."},
    {"objects", KEY_LIST, AT(objects), .fallback = "[]",
     .help = "Up to 1,000 in the vacuum. A later one covers an earlier."},
    {"waveform", KEY_MAP, AT(read_later), .optional = true,
     .help = "The course in time of all sources."},
    {"sources", KEY_LIST, AT(read_later), .fallback = "[]",
     .help = "Up to 200 currents and ports."},
    {"plane_wave", KEY_MAP, AT(read_later), .optional = true,
     .help = "A wave from the vacuum outside, along an axis."},
    {"initial", KEY_MAP, AT(initial), .optional = true,
     .help = "`{mode: [m, n, p]}` starts E in that mode of the empty conducting box, with 1 V/m in "
             "its largest component."},
    {"probes", KEY_MAP, AT(read_later), .optional = true,
     .help = "Up to 100 nodes, by name, each with a trace of every step."},
    {"energy_every", KEY_INTEGER, AT(energy_every), NULL, "256", KEY_POSITIVE,
     "The steps between the rows of the trace of energy."},
};

static myo_status read_box(doc_node *root, doc_node *spacing, fdtd_plan *plan, myo_error *error)
{
    yee_box *box = &plan->box;
    const bool has_three = doc_type_of(spacing) == DOC_LIST;
    TRY(key_read_value(spacing,
                       &(key_spec){.type = has_three ? KEY_NUMBERS : KEY_NUMBER,
                                   .unit = "m",
                                   .range = KEY_BETWEEN,
                                   .low = 1e-6,
                                   100,
                                   3},
                       box->side_m, error));
    if (!has_three)
        box->side_m[1] = box->side_m[2] = box->side_m[0];
    if ((plan->size_key = doc_find(root, "cells"))) {
        TRY(solver_refuse_key(root, "size", "cannot stand beside cells, as each gives the box",
                              error));
        return key_read_value(
            plan->size_key,
            &(key_spec){.type = KEY_INTEGERS, .range = KEY_BETWEEN, .low = 1, MOST_CELLS, 3},
            box->size, error);
    }
    if (!(plan->size_key = doc_find(root, "size")))
        return DOC_FAIL(root, error,
                        "lacks the key size, such as [100 mm, 80 mm, 60 mm], or cells");
    double lengths_m[3];
    TRY(key_read_value(
        plan->size_key,
        &(key_spec){.type = KEY_NUMBERS, .unit = "m", .range = KEY_POSITIVE, .length = 3},
        lengths_m, error));
    for (int axis = 0; axis < 3; axis++) {
        const double count = lengths_m[axis] / box->side_m[axis];
        if (round(count) < 1 || round(count) > MOST_CELLS)
            return DOC_FAIL(plan->size_key, error,
                            "makes %.0f cells along %c; it must make from 1 to %d", count,
                            "xyz"[axis], MOST_CELLS);
        box->size[axis] = llround(count);
        if (fabs(count - round(count)) > 1e-6)
            doc_warn(plan->size_key, "is rounded to %g mm along %c, a whole number of cells",
                     1000 * round(count) * box->side_m[axis], "xyz"[axis]);
    }
    return MYO_OK;
}

static myo_status read_walls(doc_node *key, fdtd_plan *plan, myo_error *error)
{
    const bool is_list = doc_type_of(key) == DOC_LIST;
    if (is_list && doc_count(key) != 3)
        return DOC_FAIL(key, error, "must be one kind of wall, or a list of three");
    for (int axis = 0; axis < 3; axis++) {
        TRY(key_read_value(is_list ? doc_at(key, axis) : key,
                           &(key_spec){.type = KEY_CHOICE, .choices = wall_names},
                           &plan->walls[axis], error));
        if (plan->walls[axis] == WALL_ABSORBING && plan->box.size[axis] <= 2 * plan->layer_cells)
            return DOC_FAIL(plan->size_key, error,
                            "has %lld cells along %c, and the absorbing layers take %lld of them; "
                            "enlarge it, or set walls: conducting",
                            (long long)plan->box.size[axis], "xyz"[axis],
                            2 * (long long)plan -> layer_cells);
    }
    return MYO_OK;
}

static myo_status read_duration(doc_node *key, fdtd_plan *plan, myo_error *error)
{
    char *rest = NULL;
    double steps = doc_text(key) ? portable_strtod(doc_text(key), &rest) : 0;
    if (rest)
        rest += strspn(rest, " ");
    if (!rest || (strcmp(rest, "steps") != 0 && strcmp(rest, "step") != 0)) {
        TRY(key_read_value(key,
                           &(key_spec){.type = KEY_NUMBER, .unit = "ns", .range = KEY_POSITIVE},
                           &steps, error));
        steps = fmax(1, ceil(steps * 1e-9 / plan->dt_s - 1e-6));
    }
    if (!(steps >= 1 && steps <= MOST_STEPS && steps == floor(steps)))
        return DOC_FAIL(key, error,
                        "is %.9g steps of %.4g ps; it must be a whole number from 1 to 10^9", steps,
                        plan->dt_s * 1e12);
    plan->steps = (int64_t)steps;
    return MYO_OK;
}

static myo_status read_frequencies(doc_node *key, fdtd_plan *plan, myo_error *error)
{
    const bool is_list = doc_type_of(key) == DOC_LIST;
    plan->frequency_count = is_list ? doc_count(key) : 1;
    if (plan->frequency_count > YEE_MOST_FREQUENCIES)
        return DOC_FAIL(key, error, "has %d entries; the limit is %d", plan->frequency_count,
                        YEE_MOST_FREQUENCIES);
    for (int i = 0; i < plan->frequency_count; i++)
        TRY(key_read_value(
            is_list ? doc_at(key, i) : key,
            &(key_spec){.type = KEY_NUMBER, .unit = "Hz", .range = KEY_BETWEEN, .low = 1e3, 1e14},
            &plan->Hz[i], error));
    return MYO_OK;
}

static myo_status read_mode(doc_node *map, fdtd_plan *plan, myo_error *error)
{
    static const key_spec mode_table[] = {
        {"mode", KEY_INTEGERS, 0, .range = KEY_NOT_NEGATIVE, .length = 3}};
    TRY(keys_read(map, (key_table)KEY_TABLE(mode_table), plan->mode, error));
    plan->has_mode = true;
    for (int axis = 0; axis < 3; axis++)
        if (plan->mode[axis] >= plan->box.size[axis])
            return DOC_FAIL(doc_find(map, "mode"), error,
                            "must have fewer half waves along %c than the %lld cells", "xyz"[axis],
                            (long long)plan -> box.size[axis]);
    if (!plan->mode[0] + !plan->mode[1] + !plan->mode[2] > 1)
        return DOC_FAIL(doc_find(map, "mode"), error,
                        "has no field; at most one of its numbers may be 0");
    return MYO_OK;
}

/* The sums take a sample often enough that nothing in the waveform is mistaken for their frequency.
 */
static myo_status plan_sums(doc_node *key, fdtd_plan *plan, myo_error *error)
{
    if (!fdtd_is_driven(plan) || plan->has_mode || plan->wave.shape == WAVE_SINE)
        return DOC_FAIL(key, error,
                        "needs a source or a plane wave with a pulse, and no initial field; the "
                        "pulse gives the response to a sine at each");
    double highest_Hz = 0;
    for (int i = 0; i < plan->frequency_count; i++) {
        highest_Hz = fmax(highest_Hz, plan->Hz[i]);
        if (waveform_strength(&plan->wave, plan->Hz[i]) < 0.01)
            return DOC_FAIL(key, error,
                            "has %g MHz, where the waveform has under 1 %% of its strength; bring "
                            "its frequency nearer",
                            plan->Hz[i] / 1e6);
    }
    for (int i = 0; plan->frequency_count > 1 && i < plan->media.count; i++)
        if (plan->media.list[i].is_tissue && plan->media.list[i].is_used)
            doc_warn(key, "has several, but the tissues' constants hold only at the first");
    plan->sums_every = (int64_t)fmin(
        fmax(1, 0.5 / (plan->dt_s * (highest_Hz + waveform_top_Hz(&plan->wave)))), MOST_STEPS);
    return MYO_OK;
}

static void judge_resolution(doc_node *spacing, const fdtd_plan *plan)
{
    double Hz = plan->frequency_count > 0 ? 0 : plan->wave.Hz;
    for (int i = 0; i < plan->frequency_count; i++)
        Hz = fmax(Hz, plan->Hz[i]);
    if (Hz == 0)
        return;
    const medium *densest = plan->media.list;
    const double *side_m = plan->box.side_m,
                 wavelength_m = media_wavelength(&plan->media, Hz, &densest);
    const double count = wavelength_m / fmax(side_m[0], fmax(side_m[1], side_m[2]));
    if (count < LEAST_CELLS_PER_WAVE)
        doc_warn(
            spacing,
            "gives %.1f cells to a wavelength in %.64s at %.4g MHz; for %d, use %.3g mm or less",
            count, densest->name, Hz / 1e6, LEAST_CELLS_PER_WAVE,
            1000 * wavelength_m / LEAST_CELLS_PER_WAVE);
}

static void judge_anatomies(const doc_node *list, const fdtd_plan *plan)
{
    for (int i = 0; i < plan->objects.count; i++) {
        const field_object *object = &plan->objects.list[i];
        for (int axis = 0; object->node_media && axis < 3; axis++) {
            const team_range taken = object->bounds[axis], interior = fdtd_interior(plan, axis);
            if (taken.begin < interior.begin || taken.end > interior.end)
                doc_warn(doc_find(doc_at(list, i), "anatomy"),
                         "reaches into the absorbing layer along %c, where its mass and power are "
                         "not counted",
                         "xyz"[axis]);
        }
    }
}

/* That of a plane wave, from wall to wall. */
static double crossing_s(const fdtd_plan *plan)
{
    const int axis = plan->incident.axis;
    return (double)plan->box.size[axis] * plan->box.side_m[axis] / LIGHT_M_PER_S;
}

static int64_t find_pulse_step(const fdtd_plan *plan)
{
    double delay_s = plan->incident.V_per_m != 0 ? crossing_s(plan) / 2 : INFINITY;
    for (int i = 0; i < plan->source_count; i++)
        if (plan->sources[i].amplitude != 0)
            delay_s = fmin(delay_s, plan->sources[i].delay_s);
    const double step = (waveform_end_s(&plan->wave) / 2 + delay_s) / plan->dt_s;
    return step <= MOST_STEPS ? llround(step) : 0;
}

static myo_status read_drive(doc_node *root, const study_keys *keys, fdtd_plan *plan,
                             myo_error *error)
{
    TRY(fdtd_sources_read(root, plan, error));
    if (keys->initial)
        TRY(read_mode(keys->initial, plan, error));
    if (fdtd_is_driven(plan)) {
        TRY(doc_default(root, "waveform", "{}", error));
        TRY(waveform_read(doc_find(root, "waveform"), plan->Hz[0], plan->dt_s, &plan->wave, error));
        plan->pulse_step = find_pulse_step(plan);
    } else if (!plan->has_mode && !keys->common.start_from) {
        return DOC_FAIL(
            root, error,
            "has no field; add a source that is not 0, a plane_wave or an initial mode");
    } else {
        TRY(solver_refuse_key(root, "waveform",
                              "drives nothing; add a source that is not 0, or a plane_wave",
                              error));
    }
    if (plan->frequency_count == 0 || plan->incident.V_per_m != 0)
        TRY(solver_refuse_key(root, "power",
                              "needs frequencies, and is for sources without a plane wave", error));
    if (keys->common.start_from)
        TRY(solver_refuse_key(root, "initial",
                              "cannot stand beside start_from, which gives the fields", error));
    if (keys->common.start_from)
        TRY(solver_refuse_key(
            root, "frequencies",
            "needs fields that start from nothing, so it cannot stand beside start_from", error));
    return plan->frequency_count > 0 ? plan_sums(keys->frequencies, plan, error) : MYO_OK;
}

myo_status fdtd_plan_read(doc_node *root, fdtd_plan *plan, myo_error *error)
{
    study_keys keys = {0};
    TRY(keys_read(root, (key_table)KEY_TABLE(study_table), &keys, error));
    *plan = (fdtd_plan){.is_double = keys.precision == 1,
                        .layer_cells = keys.layer_cells,
                        .watts = keys.watts,
                        .energy_every = keys.energy_every,
                        .duration_key = keys.duration,
                        .power_key = doc_find(root, "power")};
    TRY(read_box(root, keys.spacing, plan, error));
    TRY(read_walls(keys.walls, plan, error));
    const double *side_m = plan->box.side_m;
    plan->dt_s = keys.courant /
                 (LIGHT_M_PER_S * sqrt(1 / (side_m[0] * side_m[0]) + 1 / (side_m[1] * side_m[1]) +
                                       1 / (side_m[2] * side_m[2])));
    TRY(read_duration(keys.duration, plan, error));
    if (keys.frequencies)
        TRY(read_frequencies(keys.frequencies, plan, error));
    double tissue_Hz = plan->Hz[0];
    doc_node *wave = doc_find(root, "waveform");
    if (tissue_Hz == 0 && wave && doc_find(wave, "frequency"))
        TRY(key_read_value(doc_find(wave, "frequency"),
                           &(key_spec){.type = KEY_NUMBER, .unit = "Hz", .range = KEY_POSITIVE},
                           &tissue_Hz, error));
    TRY(media_read(keys.materials, tissue_Hz, &plan->media, error));
    TRY(objects_read(keys.objects, &plan->box, &plan->media, &plan->objects, error));
    judge_anatomies(keys.objects, plan);
    TRY(read_drive(root, &keys, plan, error));
    judge_resolution(keys.spacing, plan);
    if ((double)plan->steps * (plan->slot_count + 1 / (double)plan->energy_every) > MOST_SAMPLES)
        return DOC_FAIL(
            keys.duration, error,
            "is %lld steps with %d recorded values in each; the limit is 2 x 10^8 in all",
            (long long)plan->steps, plan->slot_count);
    return MYO_OK;
}

double fdtd_quiet_s(const fdtd_plan *plan)
{
    double delay_s = plan->incident.V_per_m != 0 ? crossing_s(plan) : 0;
    for (int i = 0; i < plan->source_count; i++)
        if (plan->sources[i].amplitude != 0)
            delay_s = fmax(delay_s, plan->sources[i].delay_s);
    return fdtd_is_driven(plan) ? waveform_end_s(&plan->wave) + delay_s : 0;
}

void fdtd_plan_free(fdtd_plan *plan)
{
    objects_free(&plan->objects);
}

void fdtd_plan_describe(text *out)
{
    text_add(out, "### Top level\n\n");
    keys_describe((key_table)KEY_TABLE(study_table), "", out);
    media_describe(out);
    objects_describe(out);
    waveform_describe(out);
    fdtd_sources_describe(out);
}
