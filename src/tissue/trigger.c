#include "tissue/trigger.h"

#include <string.h>

#include "base/nearest.h"
#include "solver/solver.h"

typedef struct {
    const char *probe;
    double level_mV, delay_ms;
} trigger_keys;

static const key_spec trigger_table[] = {
    {"probe", KEY_TEXT, offsetof(trigger_keys, probe), .help = "The name of the probe."},
    {"falls_below", KEY_NUMBER, offsetof(trigger_keys, level_mV), "mV", .optional = true,
     .help = "The level. The voltage must cross it; to start below it is not enough."},
    {"rises_above", KEY_NUMBER, offsetof(trigger_keys, level_mV), "mV", .optional = true,
     .help = "In place of `falls_below`."},
    {"delay", KEY_NUMBER, offsetof(trigger_keys, delay_ms), "ms", "0 ms", KEY_NOT_NEGATIVE,
     "From the crossing to the first pulse. Crossings are looked for every 10 steps, so a delay "
     "shorter than that may be lengthened."},
};

myo_status trigger_read(doc_node *map, const timeline *time, trigger *out, myo_error *error)
{
    trigger_keys keys = {0};
    TRY(keys_read(map, (key_table)KEY_TABLE(trigger_table), &keys, error));
    *out = (trigger){map, keys.probe, .rises = doc_find(map, "rises_above") != NULL,
                     .level_mV = keys.level_mV};
    if (out->rises == (doc_find(map, "falls_below") != NULL))
        return DOC_FAIL(
            map, error,
            "needs exactly one of falls_below and rises_above, such as falls_below: -70 mV");
    return timeline_steps(time, doc_find(map, "delay"), keys.delay_ms, TIME_INSTANT, &out->delay,
                          error);
}

myo_status trigger_find_probe(trigger *self, const recording *record, myo_error *error)
{
    nearest search = {self->probe_name};
    for (self->probe = 0; self->probe < record->probe_count; self->probe++) {
        if (strcmp(self->probe_name, record->probes[self->probe].name) == 0)
            return MYO_OK;
        nearest_offer(&search, record->probes[self->probe].name);
    }
    return DOC_FAIL(doc_find(self->key, "probe"), error,
                    "is %.80s, a probe that the study does not have%s", self->probe_name,
                    nearest_hint(search).text);
}

void trigger_describe(text *out)
{
    solver_describe_keys("stimuli.N.trigger", (key_table)KEY_TABLE(trigger_table), out);
}
