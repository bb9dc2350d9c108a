/* What a study does to the cell: a trigger, RyRs that are held open, or a source. */
#include <stdlib.h>

#include "sparks/plan.h"

typedef struct {
    doc_node *ryrs;
    int64_t plane;
    double duration_ms;
} choice_keys;

/* A trigger's table ends before the last. */
static const key_spec choice_table[] = {
    {"ryrs", KEY_ANY, offsetof(choice_keys, ryrs),
     .help = "Sites and blocks as for a plane; `all`; `centre`, the RyR nearest the middle of the "
             "plane's largest unit; or `unit`, all of that unit."},
    {"plane", KEY_INTEGER, offsetof(choice_keys, plane), NULL, "0", KEY_NOT_NEGATIVE,
     "Counted from 0."},
    {"duration", KEY_NUMBER, offsetof(choice_keys, duration_ms), "ms", NULL, KEY_POSITIVE,
     "Left out, they stay open.", .optional = true},
};

typedef struct {
    doc_node *place;
    double current_pA;
} source_keys;

static const key_spec source_table[] = {
    {"voxel", KEY_ANY, offsetof(source_keys, place), .optional = true,
     .help = "Its indices, from 0; it must be bulk."},
    {"at", KEY_ANY, offsetof(source_keys, place), .optional = true, .help = "Or three lengths."},
    {"current", KEY_NUMBER, offsetof(source_keys, current_pA), "pA", NULL, KEY_BETWEEN,
     "From t = 0 on.", 0, 1},
};

static double distance_squared(const spark_geometry *box, const spark_ryr *ryr)
{
    const double *middle_nm = box->units[ryr->unit].at_nm;
    const double x = ryr_position_nm(box, ryr, 0) - middle_nm[0],
                 y = ryr_position_nm(box, ryr, 1) - middle_nm[1];
    return x * x + y * y;
}

static int32_t central_ryr(const spark_geometry *box, const spark_plane *plane)
{
    const spark_ryr *best = box->ryrs + plane->first_ryr;
    for (const spark_ryr *ryr = best; ryr < box->ryrs + plane->end_ryr; ryr++)
        if (ryr->unit == best->unit ? distance_squared(box, ryr) < distance_squared(box, best)
                                    : box->units[ryr->unit].ryrs > box->units[best->unit].ryrs)
            best = ryr;
    return (int32_t)(best - box->ryrs);
}

static myo_status choose_by_word(doc_node *key, const spark_plane *plane, spark_plan *plan,
                                 myo_error *error)
{
    enum { ALL, UNIT };
    static const char *const words[] = {[ALL] = "all", [UNIT] = "unit", "centre", "center", NULL};
    const spark_ryr *ryrs = plan->box.ryrs;
    const int32_t centre = central_ryr(&plan->box, plane);
    int word;
    TRY(key_read_value(key, &(key_spec){.type = KEY_CHOICE, .choices = words}, &word, error));
    for (int32_t i = plane->first_ryr; i < plane->end_ryr; i++)
        plan->is_chosen[i] =
            word == ALL || (word == UNIT ? ryrs[i].unit == ryrs[centre].unit : i == centre);
    return MYO_OK;
}

static myo_status choose_by_site(doc_node *key, const spark_plane *plane, spark_plan *plan,
                                 myo_error *error)
{
    site_map chosen = plane->sites;
    if (!(chosen.has_ryr = calloc((size_t)(chosen.size[0] * chosen.size[1]), 1)))
        return FAIL_NO_MEMORY(error);
    const myo_status status = sites_read(key, &plane->sites, &chosen, error);
    for (int32_t i = plane->first_ryr; i < plane->end_ryr; i++)
        plan->is_chosen[i] = sites_have_ryr(&chosen, plan->box.ryrs[i].x, plan->box.ryrs[i].y);
    free(chosen.has_ryr);
    return status;
}

static myo_status read_choice(doc_node *map, bool is_forced, spark_plan *plan, myo_error *error)
{
    const spark_geometry *box = &plan->box;
    choice_keys keys = {0};
    TRY(keys_read(map, (key_table){choice_table, COUNT_OF(choice_table) - !is_forced}, &keys,
                  error));
    if (box->ryr_count == 0)
        return DOC_FAIL(map, error, "needs RyRs, and the study's planes have none");
    if (keys.plane >= box->plane_count)
        return DOC_FAIL(doc_find(map, "plane"), error, "is %lld; the planes go from 0 to %d",
                        (long long)keys.plane, box->plane_count - 1);
    if (box->planes[keys.plane].first_ryr == box->planes[keys.plane].end_ryr)
        return DOC_FAIL(doc_find(map, "plane"), error, "is %lld, which has no RyRs; choose another",
                        (long long)keys.plane);
    plan->forced_steps = is_forced ? INT64_MAX : -1;
    if (keys.duration_ms > 0)
        TRY(timeline_steps(&plan->time, doc_find(map, "duration"), keys.duration_ms, TIME_LENGTH,
                           &plan->forced_steps, error));
    return (doc_type_of(keys.ryrs) == DOC_SCALAR ? choose_by_word : choose_by_site)(
        keys.ryrs, &box->planes[keys.plane], plan, error);
}

static myo_status read_source(doc_node *map, spark_plan *plan, myo_error *error)
{
    const spark_geometry *box = &plan->box;
    const int64_t *at = plan->source;
    source_keys keys;
    double at_nm[3];
    TRY(keys_read(map, (key_table)KEY_TABLE(source_table), &keys, error));
    TRY(spark_read_place(map, box, plan->source, at_nm, error));
    for (const spark_plane *plane = box->planes; plane < box->planes + box->plane_count; plane++)
        if (plane_type_at(box, plane, at[2]) != VOXEL_BULK &&
            plane_covers(box, plane, at[0], at[1]))
            return DOC_FAIL(map, error,
                            "lies in the T-tubule, cleft or SR of plane %d; move it into the bulk",
                            (int)(plane - box->planes));
    plan->has_source = true;
    plan->constants.source_uM = keys.current_pA / PICOAMPS_PER_FLOW * plan->time.dt_ms /
                                (box->voxel_nm * box->voxel_nm * box->voxel_nm);
    return MYO_OK;
}

myo_status spark_protocol_read(doc_node *root, spark_plan *plan, myo_error *error)
{
    doc_node *trigger = doc_find(root, "trigger"), *forced = doc_find(root, "force_open"),
             *source = doc_find(root, "source");
    plan->forced_steps = -1;
    if (!(plan->is_chosen = calloc((size_t)plan->box.ryr_count + 1, sizeof *plan->is_chosen)))
        return FAIL_NO_MEMORY(error);
    if (forced)
        TRY(solver_refuse_key(root, "trigger",
                              "cannot stand beside force_open, under which no RyR gates", error));
    if (forced || trigger)
        TRY(read_choice(forced ? forced : trigger, forced != NULL, plan, error));
    return source ? read_source(source, plan, error) : MYO_OK;
}

void spark_protocol_describe(text *out)
{
    solver_describe_keys("trigger", (key_table){choice_table, COUNT_OF(choice_table) - 1}, out);
    solver_describe_keys("force_open", (key_table)KEY_TABLE(choice_table), out);
    solver_describe_keys("source", (key_table)KEY_TABLE(source_table), out);
}
