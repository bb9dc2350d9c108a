#include "tissue/ecg_plan.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/nearest.h"
#include "solver/solver.h"
#include "tissue/ecg.h"
#include "tissue/electrodes.h"

/* `conductivity_ratio` is stated for tissue of this diffusivity. */
static const double reference_mm2_per_ms = 0.1;

typedef struct {
    doc_node *electrodes, *leads, *map;
    double every_ms, ratio;
} ecg_keys;

static const key_spec ecg_table[] = {
    {"electrodes", KEY_MAP, offsetof(ecg_keys, electrodes), .optional = true,
     .help = "Points by name, such as `{tip: [40 mm, 0 mm, 5 mm]}`: up to 256, within 2 m of the "
             "tissue. RA, LA and LL give the six limb leads, and with V1 to V6 all twelve."},
    {"leads", KEY_ANY, offsetof(ecg_keys, leads), .optional = true,
     .help = "`standard` places those of the nine standard electrodes that are not given, and is "
             "the default if none is. Or up to 256 leads by name, with `standard: true` for both."},
    {"map", KEY_ANY, offsetof(ecg_keys, map), .optional = true,
     .help = "A grid of hundreds of electrodes: `true` for a vest around the chest, or the keys of "
             "`ecg.map`."},
    {"every", KEY_NUMBER, offsetof(ecg_keys, every_ms), "ms", "1 ms", KEY_POSITIVE,
     "The time between samples."},
    {"conductivity_ratio", KEY_NUMBER, offsetof(ecg_keys, ratio), NULL, "1", KEY_BETWEEN,
     "The scale: the conductivity of tissue whose diffusivity is 0.1 mm^2/ms, over that of the "
     "medium around it.",
     .low = 1e-6, .high = 1e6},
};

typedef struct {
    doc_node *plus, *minus;
} lead_keys;

static const key_spec lead_table[] = {
    {"plus", KEY_ANY, offsetof(lead_keys, plus), .help = "The electrode that it measures."},
    {"minus", KEY_ANY, offsetof(lead_keys, minus),
     .help = "The electrode that it is measured against, or a list of up to three for their mean."},
};

static int find_electrode(const ecg_plan *plan, const char *name)
{
    for (int i = 0; i < plan->electrode_count; i++)
        if (strcmp(name, plan->electrode_names[i]) == 0)
            return i;
    return -1;
}

static bool has_lead(const ecg_plan *plan, const char *name)
{
    for (int i = 0; i < plan->lead_count; i++)
        if (strcmp(name, plan->leads[i].name) == 0)
            return true;
    return false;
}

ecg_column ecg_channel_column(const ecg_plan *plan, int channel)
{
    const char *name = ecg_channel_name(plan, channel);
    const bool is_taken = channel >= plan->lead_count && has_lead(plan, name);
    ecg_column column;
    portable_snprintf(column.text, sizeof column.text, "%s%s_mV", name,
                      is_taken ? "_electrode" : "");
    return column;
}

static myo_status check_names(const doc_node *map, myo_error *error)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    if (doc_count(map) > ECG_MAX_ELECTRODES)
        return DOC_FAIL(map, error, "has %d entries; the limit is %d", doc_count(map),
                        ECG_MAX_ELECTRODES);
    for (int i = 0; i < doc_count(map); i++) {
        const char *name = doc_key(doc_at(map, i));
        const size_t length = strlen(name);
        if (length == 0 || length > ECG_MAX_NAME_LENGTH || name[strspn(name, allowed)] ||
            *name == '-')
            return DOC_FAIL(doc_at(map, i), error,
                            "cannot name a column; a name is 1 to %d of A-Z, a-z, 0-9, _ and -, "
                            "and does not begin with -",
                            ECG_MAX_NAME_LENGTH);
    }
    return MYO_OK;
}

static myo_status read_electrode(doc_node *key, const geometry *tissue, ecg_plan *plan,
                                 myo_error *error)
{
    lead_point *point = &plan->points[plan->electrode_count];
    TRY(electrode_read_point(key, tissue, point, error));
    bool is_near = electrode_touches_muscle(tissue, *point);
    TRY(ranks_any(tissue->part.ranks, &is_near, error));
    if (is_near)
        doc_warn(key, "is in the muscle or within a spacing of it, so its signal is a local "
                      "electrogram whose size depends on the grid");
    for (int i = 0; i < STANDARD_ELECTRODES; i++)
        if (strcasecmp(doc_key(key), standard_electrode_names[i]) == 0 &&
            strcmp(doc_key(key), standard_electrode_names[i]) != 0)
            doc_warn(key, "is in no standard lead; for that, write %s",
                     standard_electrode_names[i]);
    plan->electrode_names[plan->electrode_count++] = doc_key(key);
    return MYO_OK;
}

static void place_standard_electrodes(doc_node *key, const geometry *tissue, ecg_plan *plan)
{
    const anatomy *heart = &tissue->anatomy;
    const chest_frame chest =
        chest_around(&tissue->body, heart->apex_mm, heart->base_mm, heart->to_left);
    const int given = plan->electrode_count;
    for (int i = 0; i < STANDARD_ELECTRODES; i++)
        if (find_electrode(plan, standard_electrode_names[i]) < 0) {
            plan->points[plan->electrode_count] = chest_electrode(&chest, i);
            plan->electrode_names[plan->electrode_count++] = standard_electrode_names[i];
        }
    if (plan->electrode_count > given && !electrodes_know_left(tissue))
        doc_warn(key, "places the standard electrodes without knowing which side of the heart is "
                      "its left; see their places in summary.json, or give ecg.electrodes");
}

static void add_standard_leads(ecg_plan *plan)
{
    int index[STANDARD_ELECTRODES], found = 0;
    for (; found < STANDARD_ELECTRODES; found++)
        if ((index[found] = find_electrode(plan, standard_electrode_names[found])) < 0)
            break;
    plan->standard_count = found == STANDARD_ELECTRODES ? STANDARD_LEADS
                           : found >= LIMB_ELECTRODES   ? LIMB_LEADS
                                                        : 0;
    for (; plan->lead_count < plan->standard_count; plan->lead_count++) {
        ecg_lead *lead = &plan->leads[plan->lead_count];
        *lead = standard_leads[plan->lead_count];
        lead->plus = index[lead->plus];
        for (int i = 0; i < lead->minus_count; i++)
            lead->minus[i] = index[lead->minus[i]];
    }
}

static myo_status read_terminal(doc_node *key, const ecg_plan *plan, int *electrode,
                                myo_error *error)
{
    const char *name;
    TRY(key_read_value(key, &(key_spec){.type = KEY_TEXT}, (void *)&name, error));
    *electrode = find_electrode(plan, name);
    if (*electrode >= 0)
        return MYO_OK;
    nearest search = {.word = name};
    for (int i = 0; i < plan->electrode_count; i++)
        nearest_offer(&search, plan->electrode_names[i]);
    return DOC_FAIL(key, error, "is %.80s, which is not among the electrodes%s", name,
                    nearest_hint(search).text);
}

static myo_status read_lead(doc_node *key, ecg_plan *plan, myo_error *error)
{
    if (doc_type_of(key) != DOC_MAP)
        return DOC_FAIL(key, error, "must name its electrodes, as in {plus: LA, minus: RA}");
    if (has_lead(plan, doc_key(key)))
        return DOC_FAIL(key, error, "is a standard lead, which is there already; rename it");
    lead_keys keys = {0};
    TRY(keys_read(key, (key_table)KEY_TABLE(lead_table), &keys, error));
    const bool is_list = doc_type_of(keys.minus) == DOC_LIST;
    ecg_lead lead = {.name = doc_key(key), .minus_count = is_list ? doc_count(keys.minus) : 1};
    if (lead.minus_count < 1 || lead.minus_count > LEAD_MAX_TERMINALS)
        return DOC_FAIL(keys.minus, error, "has %d electrodes; it must have 1 to %d",
                        lead.minus_count, LEAD_MAX_TERMINALS);
    TRY(read_terminal(keys.plus, plan, &lead.plus, error));
    for (int i = 0; i < lead.minus_count; i++)
        TRY(read_terminal(is_list ? doc_at(keys.minus, i) : keys.minus, plan, &lead.minus[i],
                          error));
    if (lead.minus_count == 1 && lead.minus[0] == lead.plus)
        return DOC_FAIL(key, error, "measures %s against itself", doc_text(keys.plus));
    plan->leads[plan->lead_count++] = lead;
    return MYO_OK;
}

static myo_status read_wish_for_standard(doc_node *leads, bool *wanted, myo_error *error)
{
    *wanted = leads && doc_text(leads) && strcasecmp(doc_text(leads), "standard") == 0;
    if (!leads || *wanted)
        return MYO_OK;
    if (doc_type_of(leads) != DOC_MAP)
        return DOC_FAIL(leads, error,
                        "must be standard, or leads by name, as in {mine: {plus: a, minus: b}}");
    TRY(check_names(leads, error));
    doc_node *key = doc_find(leads, "standard");
    return key ? key_read_value(key, &(key_spec){.type = KEY_BOOLEAN}, wanted, error) : MYO_OK;
}

static myo_status check_columns(const doc_node *key, const ecg_plan *plan, myo_error *error)
{
    for (int i = plan->lead_count; i < ecg_channel_count(plan); i++) {
        const ecg_column column = ecg_channel_column(plan, i);
        for (int j = 0; has_lead(plan, ecg_channel_name(plan, i)) && j < ecg_channel_count(plan);
             j++)
            if (j != i && strcmp(column.text, ecg_channel_column(plan, j).text) == 0)
                return DOC_FAIL(key, error, "would have two columns called %s; rename %s",
                                column.text, ecg_channel_name(plan, j));
    }
    return MYO_OK;
}

static myo_status read_channels(doc_node *key, const ecg_keys *keys, const geometry *tissue,
                                ecg_plan *plan, myo_error *error)
{
    bool wants_standard = true;
    if (doc_type_of(key) == DOC_MAP)
        TRY(read_wish_for_standard(keys->leads, &wants_standard, error));
    if (keys->electrodes)
        TRY(check_names(keys->electrodes, error));
    for (int i = 0; keys->electrodes && i < doc_count(keys->electrodes); i++)
        TRY(read_electrode(doc_at(keys->electrodes, i), tissue, plan, error));
    if (wants_standard)
        place_standard_electrodes(key, tissue, plan);
    if (plan->electrode_count == 0)
        return DOC_FAIL(key, error, "has no electrodes; give some, or ask for the standard leads");
    add_standard_leads(plan);
    for (int i = 0; keys->leads && i < doc_count(keys->leads); i++)
        if (strcmp(doc_key(doc_at(keys->leads, i)), "standard") != 0)
            TRY(read_lead(doc_at(keys->leads, i), plan, error));
    return check_columns(key, plan, error);
}

static bool has_built_in_ventricles(const doc_node *root)
{
    const doc_node *tissue = doc_find(root, "tissue");
    const doc_node *shape_key = tissue ? doc_find(tissue, "anatomy") : NULL;
    return shape_key && doc_find(shape_key, "ventricles");
}

myo_status ecg_plan_read(doc_node *root, const geometry *tissue, const timeline *time,
                         ecg_plan *out, myo_error *error)
{
    if (has_built_in_ventricles(root))
        TRY(doc_default(root, "ecg", "{leads: standard}", error));
    doc_node *key = doc_find(root, "ecg");
    if (!key)
        return MYO_OK;
    ecg_keys keys = {.ratio = 1};
    int64_t every = llround(fmin(fmax(1 / time->dt_ms, 1), TIMELINE_MAX_STEPS));
    if (doc_type_of(key) == DOC_MAP) {
        if (!doc_find(key, "electrodes"))
            TRY(doc_default(key, "leads", "standard", error));
        TRY(timeline_default(key, "every", timeline_ms(time, every), error));
        TRY(keys_read(key, (key_table)KEY_TABLE(ecg_table), &keys, error));
        TRY(timeline_steps(time, doc_find(key, "every"), keys.every_ms, TIME_INTERVAL, &every,
                           error));
    } else {
        bool is_on;
        if (key_read_value(key, &(key_spec){.type = KEY_BOOLEAN}, &is_on, NULL) != MYO_OK)
            return DOC_FAIL(key, error, "must be true, false, or a map such as {leads: standard}");
        if (!is_on)
            return MYO_OK;
    }
    out->every = every;
    out->K_ms_per_mm2 = keys.ratio / (4 * acos(-1) * reference_mm2_per_ms);
    TRY(read_channels(key, &keys, tissue, out, error));
    return ecg_map_plan_read(keys.map, tissue, &out->map, error);
}

void ecg_describe(text *out)
{
    solver_describe_keys("ecg", (key_table)KEY_TABLE(ecg_table), out);
    solver_describe_keys("ecg.leads.NAME", (key_table)KEY_TABLE(lead_table), out);
    ecg_map_describe(out);
}
