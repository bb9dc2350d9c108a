#include "tissue/levels.h"

#include "measure/voltage_scale.h"

activation_levels levels_of_model(const cell_model *model)
{
    activation_levels levels = ACTIVATION_USUAL_LEVELS;
    if (model->has_levels && !isnan(model->activation_mV))
        levels.activation_mV = model->activation_mV;
    if (model->has_levels && !isnan(model->repolarisation_mV))
        levels.repolarisation_mV = model->repolarisation_mV;
    return levels;
}

activation_levels levels_in_study(const cell_model *model, const doc_node *key)
{
    static const key_spec level = {.type = KEY_NUMBER, .unit = "mV"};
    activation_levels levels = levels_of_model(model);
    while (doc_parent(key))
        key = doc_parent(key);
    const doc_node *record = doc_find(key, "record");
    doc_node *given = record ? doc_find(record, "activation_level") : NULL;
    double mV;
    /* A bad value is reported when `record` is read. */
    if (given && key_read_value(given, &level, &mV, NULL) == MYO_OK &&
        mV > levels.repolarisation_mV && mV < levels.activation_mV)
        levels.activation_mV = mV;
    return levels;
}

typedef enum { SCALE_MV, SCALE_NORMALISED, SCALE_FROM_REST } kind_scale;

static kind_scale scale_of(const cell_kind *kind)
{
    const activation_levels levels = levels_of_model(kind->model);
    if (levels.repolarisation_mV < 0)
        return SCALE_MV;
    return voltage_may_be_normalised(levels.activation_mV) ? SCALE_NORMALISED : SCALE_FROM_REST;
}

myo_status levels_check_kinds(const cell_kind *kinds, int count, myo_error *error)
{
    static const char *const scales[] = {[SCALE_MV] = "is in mV",
                                         [SCALE_NORMALISED] = "is scaled from 0 to about 1",
                                         [SCALE_FROM_REST] = "is counted from rest"};
    for (const cell_kind *kind = kinds + 1; kind < kinds + count; kind++)
        if (scale_of(kind) != scale_of(kinds))
            return DOC_FAIL(doc_find(kind->key, "model"), error,
                            "has a voltage that %s, but that of %.80s %s, so no true current could "
                            "flow between them; use models on one scale",
                            scales[scale_of(kind)], kinds->model->name, scales[scale_of(kinds)]);
    return MYO_OK;
}
