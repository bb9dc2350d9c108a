#include "tissue/ecg_map_plan.h"

#include <math.h>

#include "grid/vector.h"
#include "solver/solver.h"
#include "tissue/electrodes.h"

/* In sizes of the heart: the vest passes near V1 to V6, and reaches well above and below. */
static const double usual_radius = 1.2, usual_height = 3;

typedef struct {
    int64_t grid[2];
    double radius_mm, height_mm;
    doc_node *plane;
} map_keys;

static const key_spec map_table[] = {
    {"grid", KEY_INTEGERS, offsetof(map_keys, grid), NULL, "[32, 16]", KEY_BETWEEN,
     "The columns and rows of electrodes: up to 4,096 electrodes in all.", .low = 2,
     .high = ECG_MAP_MAX_ELECTRODES, .length = 2},
    {"radius", KEY_NUMBER, offsetof(map_keys, radius_mm), "mm", NULL, KEY_BETWEEN,
     "Of the vest, a cylinder about the heart. The default passes near V1 to V6.", .low = 1e-3,
     .high = ELECTRODE_FARTHEST_MM, .optional = true},
    {"height", KEY_NUMBER, offsetof(map_keys, height_mm), "mm", NULL, KEY_BETWEEN,
     "From the vest's lowest row to its highest. The default is three times the heart's size.",
     .low = 1e-3, .high = ELECTRODE_FARTHEST_MM, .optional = true},
    {"plane", KEY_LIST, offsetof(map_keys, plane), .optional = true,
     .help = "In place of the vest, a flat grid: the points of its lower left, lower right and "
             "upper left electrodes."},
};

static myo_status read_plane(doc_node *key, const geometry *tissue, ecg_map_plan *plan,
                             myo_error *error)
{
    if (doc_count(key) != 3)
        return DOC_FAIL(key, error,
                        "has %d entries; it must have three points: the lower left, lower right "
                        "and upper left electrodes",
                        doc_count(key));
    double sides[3][3];
    for (int i = 0; i < 3; i++) {
        TRY(electrode_read_point(doc_at(key, i), tissue, &plan->corners[i], error));
        for (int axis = 0; axis < 3; axis++)
            sides[i][axis] = plan->corners[i].mm[axis] - plan->corners[0].mm[axis];
    }
    const double shared = vector_dot(sides[1], sides[2]);
    if (shared * shared >=
        (1 - 1e-9) * vector_dot(sides[1], sides[1]) * vector_dot(sides[2], sides[2]))
        return DOC_FAIL(key, error, "has its three points in one line, so they span no plane");
    plan->is_plane = true;
    return MYO_OK;
}

static myo_status warn_of_muscle(doc_node *key, const geometry *tissue, const ecg_map_plan *plan,
                                 myo_error *error)
{
    bool is_near = false;
    for (int i = 0; i < ecg_map_count(plan); i++)
        is_near = is_near || electrode_touches_muscle(tissue, ecg_map_electrode(plan, i));
    TRY(ranks_any(tissue->part.ranks, &is_near, error));
    if (is_near)
        doc_warn(key, "has electrodes in the muscle or within a spacing of it, whose signals are "
                      "local electrograms with sizes that depend on the grid");
    return MYO_OK;
}

myo_status ecg_map_plan_read(doc_node *key, const geometry *tissue, ecg_map_plan *out,
                             myo_error *error)
{
    if (!key)
        return MYO_OK;
    map_keys keys = {.grid = {32, 16}};
    if (doc_type_of(key) == DOC_MAP) {
        TRY(keys_read(key, (key_table)KEY_TABLE(map_table), &keys, error));
    } else {
        bool is_on;
        if (key_read_value(key, &(key_spec){.type = KEY_BOOLEAN}, &is_on, NULL) != MYO_OK)
            return DOC_FAIL(key, error, "must be true, false, or a map such as {grid: [32, 16]}");
        if (!is_on)
            return MYO_OK;
    }
    out->columns = (int)keys.grid[0];
    out->rows = (int)keys.grid[1];
    if (ecg_map_count(out) > ECG_MAP_MAX_ELECTRODES)
        return DOC_FAIL(doc_find(key, "grid"), error, "makes %d electrodes; the limit is %d",
                        ecg_map_count(out), ECG_MAP_MAX_ELECTRODES);
    if (keys.plane && (keys.radius_mm > 0 || keys.height_mm > 0))
        return DOC_FAIL(doc_find(key, keys.radius_mm > 0 ? "radius" : "height"), error,
                        "belongs to a vest; leave out either this or plane");
    if (keys.plane) {
        TRY(read_plane(keys.plane, tissue, out, error));
    } else {
        const anatomy *heart = &tissue->anatomy;
        out->chest = chest_around(&tissue->body, heart->apex_mm, heart->base_mm, heart->to_left);
        out->radius_mm = keys.radius_mm > 0 ? keys.radius_mm : usual_radius * out->chest.size_mm;
        out->height_mm = keys.height_mm > 0 ? keys.height_mm : usual_height * out->chest.size_mm;
        if (!electrodes_know_left(tissue))
            doc_warn(key, "is a vest around a heart whose left side is not known, so it may be "
                          "turned wrongly; see its places in summary.json");
    }
    return warn_of_muscle(key, tissue, out, error);
}

/* A vest is cut open down the back, and seen from the front. */
lead_point ecg_map_electrode(const ecg_map_plan *plan, int electrode)
{
    const int column = electrode % plan->columns, row = electrode / plan->columns;
    const double across = (double)column / (plan->columns - 1), up = (double)row / (plan->rows - 1);
    const double angle = acos(-1) * ((2.0 * column + 1) / plan->columns - 1);
    const lead_point *corners = plan->corners;
    const chest_frame *chest = &plan->chest;
    lead_point point;
    for (int i = 0; i < 3; i++) {
        const double mm =
            plan->is_plane
                ? corners[0].mm[i] + across * (corners[1].mm[i] - corners[0].mm[i]) +
                      up * (corners[2].mm[i] - corners[0].mm[i])
                : chest->centre_mm[i] + plan->height_mm * (up - 0.5) * chest->axes[2][i] +
                      plan->radius_mm *
                          (sin(angle) * chest->axes[0][i] - cos(angle) * chest->axes[1][i]);
        point.mm[i] = round(1e6 * mm) / 1e6; /* so that it can be typed into a study */
    }
    return point;
}

void ecg_map_describe(text *out)
{
    solver_describe_keys("ecg.map", (key_table)KEY_TABLE(map_table), out);
}
