#include "sparks/plan.h"

#include <math.h>
#include <stdlib.h>

/* Thousandths of the RyRs' usual dwell times. */
static const double usual_gating_ms = 4e-3;

typedef struct {
    solver_common_keys common;
    double duration_ms, dt_ms, voxel_nm, growth, gating_ms;
    int64_t seed;
    int preset, scheme, precision;
    bool starts_inactivated, ends_when_quiet;
    doc_node *set, *read_later;
} study_keys;

static const char *const presets[] = {[PRESET_SPARK] = "spark", [PRESET_CHAI] = "chai", NULL};
static const char *const schemes[] = {[SCHEME_FAST] = "fast", [SCHEME_UNIFORM] = "uniform", NULL};
static const char *const precisions[] = {"mixed", "double", NULL};

#define LATER offsetof(study_keys, read_later)

static const key_spec study_table[] = {
    SOLVER_COMMON_KEYS,
    {"duration", KEY_NUMBER, offsetof(study_keys, duration_ms), "ms", NULL, KEY_POSITIVE,
     "The time to simulate."},
    {"until_quiet", KEY_BOOLEAN, offsetof(study_keys, ends_when_quiet), .fallback = "false",
     .help = "End sooner, once RyRs have opened and all have then been shut for 1 ms, or for 10 ms "
             "after a spark."},
    {"seed", KEY_INTEGER, offsetof(study_keys, seed), NULL, "1", KEY_NOT_NEGATIVE,
     "Chooses the random numbers. The same seed gives the same result."},
    {"preset", KEY_CHOICE, offsetof(study_keys, preset), .fallback = "spark", .choices = presets,
     .help = "The defaults of `set`: for realistic sparks, or as in Chai et al. (2015)."},
    {"set", KEY_MAP, offsetof(study_keys, set), .fallback = "{}",
     .help = "Parameters of the model."},
    {"voxel", KEY_NUMBER, offsetof(study_keys, voxel_nm), "nm", "30 nm", KEY_POSITIVE,
     "The side of a voxel, which must divide `set.a` and `set.t`."},
    {"size", KEY_ANY, LATER, .optional = true,
     .help = "The box's lengths along x, y and z, rounded to voxels. With two, z is a "
             "`set.spacing` for each plane."},
    {"voxels", KEY_ANY, LATER, .optional = true,
     .help = "In its place: the numbers of voxels, each up to 65,000."},
    {"planes", KEY_LIST, LATER, .fallback = "[{grow: healthy}]",
     .help = "Up to 1,000 Z-planes, by rising z."},
    {"trigger", KEY_MAP, LATER, .optional = true,
     .help = "RyRs that start active, and then gate freely."},
    {"force_open", KEY_MAP, LATER, .optional = true,
     .help = "RyRs that are held open, while all others stay shut."},
    {"start_inactivated", KEY_BOOLEAN, offsetof(study_keys, starts_inactivated),
     .fallback = "false", .help = "As many RyRs start inactivated as would be after a long rest."},
    {"source", KEY_MAP, LATER, .optional = true,
     .help = "A steady current of calcium into one voxel."},
    {"scheme", KEY_CHOICE, offsetof(study_keys, scheme), .fallback = "fast", .choices = schemes,
     .help = "`uniform` advances everything in every voxel at every step."},
    {"growth", KEY_NUMBER, offsetof(study_keys, growth), NULL, NULL, KEY_BETWEEN,
     "With `fast`: how much wider each cell may be than the last, away from the RyRs; 1.2 if left "
     "out. With 1 all are voxels.",
     1, 2, .optional = true},
    {"dt", KEY_NUMBER, offsetof(study_keys, dt_ms), "ms", NULL, KEY_POSITIVE,
     "The step. Left out, it is 5/6 of the limit of diffusion: 0.5 µs at 30 nm.", .optional = true},
    {"gating_every", KEY_NUMBER, offsetof(study_keys, gating_ms), "ms", NULL, KEY_BETWEEN,
     "How often the RyRs may switch; 4 µs if left out.", 0, 0.1, .optional = true},
    {"precision", KEY_CHOICE, offsetof(study_keys, precision), .fallback = "mixed",
     .choices = precisions,
     .help = "Both compute in double precision, as single stalls the slow reactions."},
    {"record", KEY_MAP, LATER, .fallback = "{}", .help = "How often results are written."},
    {"scan", KEY_MAP, LATER, .fallback = "{}", .help = "The microscope's line scan."},
    {"probes", KEY_MAP, LATER, .optional = true,
     .help = "Up to 100 places, by name, each with a trace."},
};

myo_status spark_read_interval(doc_node *map, const char *key, double usual_ms,
                               const timeline *time, int64_t *steps, myo_error *error)
{
    double ms;
    TRY(timeline_default(
        map, key, timeline_ms(time, llround(fmin(fmax(1, usual_ms / time->dt_ms), 1e11))), error));
    TRY(key_read_value(doc_find(map, key),
                       &(key_spec){.type = KEY_NUMBER, .unit = "ms", .range = KEY_POSITIVE}, &ms,
                       error));
    return timeline_steps(time, doc_find(map, key), ms, TIME_INTERVAL, steps, error);
}

myo_status spark_read_place(const doc_node *map, const spark_geometry *box, int64_t voxel[3],
                            double at_nm[3], myo_error *error)
{
    doc_node *indices = doc_find(map, "voxel"), *lengths = doc_find(map, "at");
    if (!indices == !lengths)
        return DOC_FAIL(map, error, "needs just one of voxel and at");
    TRY(indices
            ? key_read_value(indices, &(key_spec){.type = KEY_INTEGERS, .length = 3}, voxel, error)
            : key_read_value(lengths, &(key_spec){.type = KEY_NUMBERS, .unit = "nm", .length = 3},
                             at_nm, error));
    for (int axis = 0; axis < 3; axis++) {
        if (indices)
            at_nm[axis] = ((double)voxel[axis] + 0.5) * box->voxel_nm;
        if (at_nm[axis] < 0 || at_nm[axis] > spark_box_nm(box, axis))
            return DOC_FAIL(indices ? indices : lengths, error,
                            "is outside the box, which has %lld voxels or %g nm along %c",
                            (long long)box->voxels[axis], spark_box_nm(box, axis), "xyz"[axis]);
        voxel[axis] =
            (int64_t)fmin(at_nm[axis] / box->voxel_nm + 1e-9, (double)(box->voxels[axis] - 1));
    }
    return MYO_OK;
}

myo_status spark_plan_read(doc_node *root, spark_plan *plan, myo_error *error)
{
    study_keys keys = {.growth = 1.2};
    TRY(keys_read(root, (key_table)KEY_TABLE(study_table), &keys, error));
    *plan = (spark_plan){.seed = (uint64_t)keys.seed,
                         .preset = (spark_preset)keys.preset,
                         .scheme = (spark_scheme)keys.scheme,
                         .box.voxel_nm = keys.voxel_nm,
                         .starts_inactivated = keys.starts_inactivated,
                         .ends_when_quiet = keys.ends_when_quiet,
                         .size_key = doc_find(root, doc_find(root, "size") ? "size" : "voxels")};
    const bool is_fast = plan->scheme == SCHEME_FAST;
    if (!is_fast)
        TRY(solver_refuse_key(root, "growth", "is for scheme: fast", error));
    TRY(spark_parameters_read(keys.set, plan->preset, &plan->p, error));
    TRY(spark_geometry_read(root, &plan->p, plan->seed, &plan->box, error));
    TRY(rhythm_choose_step(root, keys.dt_ms, &plan->p, keys.voxel_nm, &plan->time, error));
    TRY(timeline_steps(&plan->time, doc_find(root, "duration"), keys.duration_ms, TIME_LENGTH,
                       &plan->time.steps, error));
    TRY(spark_read_interval(root, "gating_every", usual_gating_ms, &plan->time, &plan->gating_every,
                            error));
    plan->rhythm = rhythm_choose(&plan->p, keys.voxel_nm, plan->time.dt_ms, is_fast);
    plan->constants = rhythm_constants(&plan->rhythm, &plan->p, &plan->box, plan->time.dt_ms);
    TRY(spark_protocol_read(root, plan, error));
    TRY(spark_mesh_make(&plan->box, is_fast ? keys.growth : 1,
                        plan->has_source ? plan->source : NULL, &plan->mesh, error));
    return spark_records_read(root, plan, error);
}

void spark_plan_free(spark_plan *plan)
{
    free(plan->is_chosen);
    spark_mesh_free(&plan->mesh);
    spark_geometry_free(&plan->box);
}

void spark_plan_describe(text *out)
{
    text_add(out, "### Top level\n\n");
    keys_describe((key_table)KEY_TABLE(study_table), "", out);
    spark_geometry_describe(out);
    spark_protocol_describe(out);
    spark_records_describe(out);
    spark_parameters_describe(out);
}
