/* What a study records: traces, frames, the line scan and probes. */
#include <strings.h>

#include "base/bounds.h"
#include "sparks/plan.h"

#define MOST_SCAN_VALUES 2e8

typedef struct {
    double every_ms, fields_every_ms;
} record_keys;

static const key_spec record_table[] = {
    {"every", KEY_NUMBER, offsetof(record_keys, every_ms), "ms", NULL, KEY_POSITIVE,
     "Between the rows of the traces; 0.25 ms if left out.", .optional = true},
    {"fields_every", KEY_NUMBER, offsetof(record_keys, fields_every_ms), "ms", NULL, KEY_POSITIVE,
     "Between frames of the x-z slice through the line scan.", .optional = true},
};

typedef struct {
    scan_plan plan;
    int along;
    double every_ms;
} scan_keys;

static const char *const directions[] = {"z", "x", NULL};

static const key_spec scan_table[] = {
    {"along", KEY_CHOICE, offsetof(scan_keys, along), .fallback = "z", .choices = directions,
     .help = "The line's axis. The light comes along y."},
    {"through", KEY_NUMBERS, offsetof(scan_keys, plan.through_nm), "nm", NULL, KEY_NOT_NEGATIVE,
     "A point of the line. Left out, it is the middle of the RyRs that are triggered or forced, or "
     "else of the largest unit.",
     .length = 3, .optional = true},
    {"pixel", KEY_NUMBER, offsetof(scan_keys, plan.pixel_nm), "nm", "30 nm", KEY_BETWEEN,
     "Along the line.", 1, 1000},
    {"every", KEY_NUMBER, offsetof(scan_keys, every_ms), "ms", NULL, KEY_POSITIVE,
     "Between lines; 0.5 ms if left out.", .optional = true},
    {"spot", KEY_NUMBERS, offsetof(scan_keys, plan.spot_nm), "nm", "[400 nm, 800 nm, 400 nm]",
     KEY_BETWEEN, "The full widths at half maximum of the Gaussian point-spread function.", 10, 1e5,
     3},
    {"photons", KEY_NUMBER, offsetof(scan_keys, plan.photons), NULL, NULL, KEY_BETWEEN,
     "The mean count of a pixel at rest, for an image with photon noise.", 0.1, 5000,
     .optional = true},
};

static const key_spec probe_table[] = {
    {"voxel", KEY_ANY, 0, .optional = true, .help = "Its indices, from 0."},
    {"at", KEY_ANY, 0, .optional = true,
     .help = "Or three lengths. The fields are those of the voxel there, and `dff0` is for that "
             "very point."},
};

static void aim_scan(const spark_plan *plan, double through_nm[3])
{
    const spark_geometry *box = &plan->box;
    const release_unit *largest = box->units;
    for (const release_unit *unit = box->units; unit < box->units + box->unit_count; unit++)
        largest = unit->ryrs > largest->ryrs ? unit : largest;
    for (int axis = 0; axis < 3; axis++) {
        double sum = 0, count = 0;
        for (int32_t i = 0; i < box->ryr_count; i++) {
            sum += plan->is_chosen[i] ? ryr_position_nm(box, &box->ryrs[i], axis) : 0;
            count += plan->is_chosen[i];
        }
        through_nm[axis] = count > 0          ? sum / count
                           : plan->has_source ? ((double)plan->source[axis] + 0.5) * box->voxel_nm
                           : box->unit_count > 0 ? largest->at_nm[axis]
                                                 : spark_box_nm(box, axis) / 2;
    }
}

static myo_status read_scan(doc_node *map, spark_plan *plan, myo_error *error)
{
    scan_keys keys = {{0}};
    aim_scan(plan, keys.plan.through_nm);
    TRY(keys_read(map, (key_table)KEY_TABLE(scan_table), &keys, error));
    scan_plan *scan = &plan->scan;
    *scan = keys.plan;
    scan->axis = keys.along == 0 ? 2 : 0;
    scan->pixels =
        greater(1, (int64_t)(spark_box_nm(&plan->box, scan->axis) / scan->pixel_nm + 1e-9));
    for (int axis = 0; axis < 3; axis++)
        if (scan->through_nm[axis] > spark_box_nm(&plan->box, axis))
            return DOC_FAIL(doc_find(map, "through"), error,
                            "is outside the box, which has %g nm along %c",
                            spark_box_nm(&plan->box, axis), "xyz"[axis]);
    TRY(spark_read_interval(map, "every", 0.5, &plan->time, &scan->every, error));
    const int64_t lines = plan->time.steps / scan->every + 1;
    if ((double)lines * (double)scan->pixels > MOST_SCAN_VALUES)
        return DOC_FAIL(doc_find(map, "every"), error,
                        "makes %lld lines of %lld pixels; the limit is 2 x 10^8 in all",
                        (long long)lines, (long long)scan->pixels);
    return MYO_OK;
}

static myo_status read_probes(doc_node *map, spark_plan *plan, myo_error *error)
{
    if (doc_count(map) > SPARK_MAX_PROBES)
        return DOC_FAIL(map, error, "has %d entries; the limit is %d", doc_count(map),
                        SPARK_MAX_PROBES);
    for (; plan->probe_count < doc_count(map); plan->probe_count++) {
        doc_node *entry = doc_at(map, plan->probe_count), *place;
        spark_probe *probe = &plan->probes[plan->probe_count];
        probe->name = doc_key(entry);
        TRY(solver_check_probe_name(map, plan->probe_count, error));
        if (strcasecmp(probe->name, "release") == 0)
            return DOC_FAIL(entry, error,
                            "has the name of the trace of the whole box; choose another");
        TRY(keys_read(entry, (key_table)KEY_TABLE(probe_table), (void *)&place, error));
        TRY(spark_read_place(entry, &plan->box, probe->voxel, probe->focus_nm, error));
    }
    return MYO_OK;
}

myo_status spark_records_read(doc_node *root, spark_plan *plan, myo_error *error)
{
    doc_node *map = doc_find(root, "record"), *probes = doc_find(root, "probes");
    record_keys keys = {0};
    TRY(keys_read(map, (key_table)KEY_TABLE(record_table), &keys, error));
    TRY(spark_read_interval(map, "every", 0.25, &plan->time, &plan->traces_every, error));
    if (keys.fields_every_ms > 0)
        TRY(spark_read_interval(map, "fields_every", 0, &plan->time, &plan->fields_every, error));
    TRY(read_scan(doc_find(root, "scan"), plan, error));
    return probes ? read_probes(probes, plan, error) : MYO_OK;
}

void spark_records_describe(text *out)
{
    solver_describe_keys("record", (key_table)KEY_TABLE(record_table), out);
    solver_describe_keys("scan", (key_table)KEY_TABLE(scan_table), out);
    solver_describe_keys("probes.NAME", (key_table)KEY_TABLE(probe_table), out);
}
