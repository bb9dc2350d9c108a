/* What annotations call a variable: terms of the Oxford metadata ontology. */
#include <string.h>

#include "model/cellml.h"

/* Every term that the element and those in it point to describes `id`. */
static myo_status enter_terms(cellml_reader *reader, const cellml_file *file, const char *id,
                              const xml_element *element)
{
    const char *address = xml_attribute(element, "resource");
    if (!address)
        address = xml_attribute(element, "about");
    const char *mark = address && strstr(address, "/ns/oxford-") ? strrchr(address, '#') : NULL;
    if (mark && cellml_is_identifier(mark + 1))
        TRY(cellml_enter(reader, file, NAME_ID, id, mark + 1));
    FOR_CHILDREN (child, element) {
        TRY(enter_terms(reader, file, id, child));
    }
    return MYO_OK;
}

static myo_status enter_descriptions(cellml_reader *reader, const cellml_file *file,
                                     const xml_element *element)
{
    const char *about = xml_attribute(element, "about"), *mark = about ? strrchr(about, '#') : NULL;
    const bool has_subject = mark && strlen(mark + 1) <= MODEL_MAX_NAME;
    FOR_CHILDREN (child, element) {
        if (has_subject && child->space == SPACE_METADATA && xml_is(child, "is"))
            TRY(enter_terms(reader, file, mark + 1, child));
        else
            TRY(enter_descriptions(reader, file, child));
    }
    return MYO_OK;
}

myo_status cellml_enter_annotations(cellml_reader *reader, const cellml_file *file)
{
    return enter_descriptions(reader, file, file->tree.root);
}

/* CellML 2.0 has no annotations, so there an id stands in for one. */
static bool is_known_term(const char *id)
{
    static const char *const terms[] = {"time",
                                        "temperature",
                                        "membrane_voltage",
                                        "membrane_capacitance",
                                        "membrane_stimulus_current_amplitude",
                                        "membrane_stimulus_current_duration",
                                        "membrane_stimulus_current_end",
                                        "membrane_stimulus_current_offset",
                                        "membrane_stimulus_current_period"};
    static const struct {
        const char *start, *end;
    } families[] = {{"membrane_", "_current"},
                    {"membrane_", "_current_conductance"},
                    {"cytosolic_", "_concentration"},
                    {"extracellular_", "_concentration"}};
    for (int i = 0; i < COUNT_OF(terms); i++)
        if (strcmp(id, terms[i]) == 0)
            return true;
    for (int i = 0; i < COUNT_OF(families); i++) {
        const char *rest = id;
        const size_t tail = strlen(families[i].end);
        if (unit_skip(&rest, families[i].start) && strlen(rest) > tail &&
            strcmp(rest + strlen(rest) - tail, families[i].end) == 0)
            return cellml_is_identifier(id);
    }
    return false;
}

static myo_status give_term(cellml_reader *reader, cellml_variable *alias, const char *term)
{
    const char **terms = reader->model->variables[cellml_head(alias)->index].terms;
    int at = 0;
    while (at < MODEL_MAX_TERMS && terms[at] && strcmp(terms[at], term) != 0)
        at++;
    if (at == MODEL_MAX_TERMS || terms[at])
        return MYO_OK;
    terms[at] = model_keep(reader->model, term, strlen(term));
    if (!terms[at])
        return FAIL_NO_MEMORY(reader->error);
    return cellml_enter(reader, reader->model, NAME_TERM, term, term);
}

myo_status cellml_give_terms(cellml_reader *reader)
{
    for (cellml_variable *alias = reader->variables; alias; alias = alias->next) {
        const char *id = xml_attribute(alias->element, "id");
        const cellml_entry *entry =
            id ? cellml_entries(reader, alias->component->file, NAME_ID, id) : NULL;
        for (int count = 0; entry && count < 4 * MODEL_MAX_TERMS; entry = entry->earlier, count++)
            TRY(give_term(reader, alias, entry->value));
    }
    for (cellml_variable *alias = reader->variables; alias; alias = alias->next) {
        const char *id = xml_attribute(alias->element, "id");
        if (id && is_known_term(id) &&
            !cellml_entries(reader, alias->component->file, NAME_ID, id) &&
            !cellml_find(reader, reader->model, NAME_TERM, id))
            TRY(give_term(reader, alias, id));
    }
    return MYO_OK;
}
