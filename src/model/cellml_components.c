/* The components that a model is made of, and the connections between their variables. */
#include <string.h>

#include "model/cellml.h"

/* A component that is to be part of the model. */
typedef struct {
    cellml_instance *instance;
    const char *name;   /* in the instance's file */
    const char *prefix; /* for the names of its children; NULL in the main file */
    const char *shown;  /* in the model; NULL for the prefix and its own name */
    model_place place;  /* of what asks for it */
    int depth;
} inclusion;

static myo_status include(cellml_reader *reader, inclusion wanted, cellml_component **out);

static myo_status new_instance(cellml_reader *reader, const cellml_file *file, model_place place,
                               cellml_instance **out)
{
    reader->expanded_bytes += file->length;
    if (reader->expanded_bytes > CELLML_MAX_EXPANDED_BYTES)
        return MODEL_FAIL(place, reader->error, "the imports multiply to more than %d MiB",
                          CELLML_MAX_EXPANDED_BYTES >> 20);
    *out = cellml_allocate(reader, sizeof **out);
    if (!*out)
        return FAIL_NO_MEMORY(reader->error);
    **out = (cellml_instance){file, reader->instances};
    reader->instances = *out;
    return MYO_OK;
}

static myo_status add_variable(cellml_reader *reader, const cellml_component *component,
                               const xml_element *element)
{
    const char *name, *units;
    TRY(cellml_name_of(element, &name, reader->error));
    const cellml_variable *other = cellml_find(reader, component, NAME_VARIABLE, name);
    if (other)
        return MODEL_FAIL(element->place, reader->error,
                          "%s.%s is declared twice, first on line %d", component->name, name,
                          other->element->place.line);
    if (++reader->variable_count > CELLML_MAX_DECLARED)
        return MODEL_FAIL(element->place, reader->error,
                          "a model with its imports may declare at most %s variables",
                          number_grouped(CELLML_MAX_DECLARED).text);
    cellml_variable *variable = cellml_allocate(reader, sizeof *variable);
    if (!variable)
        return FAIL_NO_MEMORY(reader->error);
    *variable = (cellml_variable){name, element, component,
                                  xml_states(element, "public_interface", "in") ||
                                      xml_states(element, "private_interface", "in")};
    TRY(xml_require(element, "units", &units, reader->error));
    TRY(cellml_unit_named(reader, element, units, &variable->unit));
    *(reader->last_variable ? &reader->last_variable->next : &reader->variables) = variable;
    reader->last_variable = variable;
    return cellml_enter(reader, component, NAME_VARIABLE, name, variable);
}

static myo_status add_component(cellml_reader *reader, const inclusion *wanted,
                                const xml_element *element, cellml_component **out)
{
    if (++reader->component_count > CELLML_MAX_COMPONENTS)
        return MODEL_FAIL(wanted->place, reader->error,
                          "a model with its imports may have at most %s components",
                          number_grouped(CELLML_MAX_COMPONENTS).text);
    cellml_component *component = *out = cellml_allocate(reader, sizeof *component);
    if (!component)
        return FAIL_NO_MEMORY(reader->error);
    *component = (cellml_component){wanted->shown, element, wanted->instance->file};
    *(reader->last_component ? &reader->last_component->next : &reader->components) = component;
    reader->last_component = component;
    FOR_CHILDREN (child, element) {
        if (cellml_is(child, "variable"))
            TRY(add_variable(reader, component, child));
        else if (xml_is(child, "math"))
            component->has_maths = true;
        else if (child->space == SPACE_MATHML || (cellml_is_own(child) && !xml_is(child, "units") &&
                                                  !xml_is(child, "documentation")))
            return MODEL_FAIL(child->place, reader->error,
                              "<%.60s> is not supported in component %s", child->name,
                              component->name);
    }
    return MYO_OK;
}

/* In CellML 1.1 the components of one <import> share an instance, and so keep their connections. */
static myo_status import_component(cellml_reader *reader, const inclusion *wanted,
                                   const xml_element *element, cellml_component **out)
{
    const xml_element *import = element->parent;
    inclusion inner = {.prefix = wanted->shown,
                       .shown = wanted->shown,
                       .place = element->place,
                       .depth = wanted->depth + 1};
    TRY(xml_require(element, "component_ref", &inner.name, reader->error));
    const cellml_entry *shared = cellml_entries(reader, import, NAME_INSTANCE, "");
    while (shared && ((const cellml_instance *)shared->value)->importer != wanted->instance)
        shared = shared->earlier;
    if (shared && !cellml_find(reader, shared->value, NAME_INCLUDED, inner.name)) {
        inner.instance = (cellml_instance *)shared->value;
        return include(reader, inner, out);
    }
    TRY(new_instance(reader, cellml_find(reader, import, NAME_SOURCE, ""), element->place,
                     &inner.instance));
    inner.instance->importer = wanted->instance;
    if (import->space == SPACE_CELLML_1 && !shared)
        TRY(cellml_enter(reader, import, NAME_INSTANCE, "", inner.instance));
    return include(reader, inner, out);
}

static myo_status name_in_model(cellml_reader *reader, inclusion *wanted)
{
    const size_t size = strlen(wanted->prefix) + strlen(wanted->name) + 2;
    if (size - 1 > MODEL_MAX_NAME)
        return MODEL_FAIL(wanted->place, reader->error,
                          "the name %.100s.%.100s is longer than %d bytes", wanted->prefix,
                          wanted->name, MODEL_MAX_NAME);
    char *shown = cellml_allocate(reader, size);
    if (!shown)
        return FAIL_NO_MEMORY(reader->error);
    portable_snprintf(shown, size, "%s.%s", wanted->prefix, wanted->name);
    wanted->shown = shown;
    return MYO_OK;
}

static myo_status include_children(cellml_reader *reader, const inclusion *parent)
{
    const cellml_entry *entry =
        cellml_entries(reader, parent->instance->file, NAME_PARENT, parent->name);
    for (; entry; entry = entry->earlier) {
        FOR_CHILDREN (child, (const xml_element *)entry->value) {
            if (!cellml_is(child, "component_ref"))
                continue;
            inclusion wanted = {parent->instance, .prefix = parent->prefix, .place = child->place,
                                .depth = parent->depth + 1};
            cellml_component *included;
            TRY(xml_require(child, "component", &wanted.name, reader->error));
            TRY(include(reader, wanted, &included));
        }
    }
    return MYO_OK;
}

static myo_status include(cellml_reader *reader, inclusion wanted, cellml_component **out)
{
    *out = cellml_find(reader, wanted.instance, NAME_INCLUDED, wanted.name);
    if (*out)
        return MYO_OK;
    const cellml_file *file = wanted.instance->file;
    const xml_element *element = cellml_find(reader, file, NAME_COMPONENT, wanted.name);
    if (!element)
        return MODEL_FAIL(wanted.place, reader->error, "there is no component %.100s in %.200s",
                          wanted.name, file->path);
    if (wanted.depth > MODEL_MAX_DEPTH)
        return MODEL_FAIL(wanted.place, reader->error, "%s: components may nest at most %d deep",
                          wanted.name, MODEL_MAX_DEPTH);
    if (!wanted.shown)
        TRY(name_in_model(reader, &wanted));
    if (xml_is(element->parent, "import"))
        TRY(import_component(reader, &wanted, element, out));
    else
        TRY(add_component(reader, &wanted, element, out));
    TRY(cellml_enter(reader, wanted.instance, NAME_INCLUDED, wanted.name, *out));
    return wanted.prefix ? include_children(reader, &wanted) : MYO_OK;
}

/* Every component of the main file belongs to the model, whatever encapsulates it. */
static myo_status include_all(cellml_reader *reader, cellml_instance *instance,
                              const xml_element *parent)
{
    FOR_CHILDREN (child, parent) {
        const char *name = xml_attribute(child, "name");
        cellml_component *included;
        if (cellml_is(child, "import"))
            TRY(include_all(reader, instance, child));
        else if (cellml_is(child, "component") && name)
            TRY(include(reader, (inclusion){instance, name, NULL, name, child->place}, &included));
    }
    return MYO_OK;
}

cellml_variable *cellml_head(cellml_variable *variable)
{
    for (; variable->joined; variable = variable->joined)
        if (variable->joined->joined)
            variable->joined = variable->joined->joined;
    return variable;
}

myo_status cellml_variable_named(const cellml_reader *reader, const cellml_component *component,
                                 const char *name, model_place place, cellml_variable **out)
{
    *out = cellml_find(reader, component, NAME_VARIABLE, name);
    if (!*out)
        return MODEL_FAIL(place, reader->error, "component %s has no variable '%.100s'",
                          component->name, name);
    return MYO_OK;
}

static myo_status join(cellml_reader *reader, const xml_element *map,
                       const cellml_component *const components[2])
{
    cellml_variable *ends[2];
    for (int side = 0; side < 2; side++) {
        const char *name;
        TRY(xml_require(map, side ? "variable_2" : "variable_1", &name, reader->error));
        TRY(cellml_variable_named(reader, components[side], name, map->place, &ends[side]));
    }
    if (cellml_convert(&ends[0]->unit, &ends[1]->unit).factor == 0)
        return MODEL_FAIL(
            map->place, reader->error, "%s.%s in %.60s cannot be converted to %s.%s in %.60s",
            components[0]->name, ends[0]->name, xml_attribute(ends[0]->element, "units"),
            components[1]->name, ends[1]->name, xml_attribute(ends[1]->element, "units"));
    cellml_variable *first = cellml_head(ends[0]), *second = cellml_head(ends[1]);
    if (first != second)
        second->joined = first;
    return MYO_OK;
}

static myo_status make_connection(cellml_reader *reader, const cellml_instance *instance,
                                  const xml_element *connection)
{
    const xml_element *pair = connection;
    FOR_CHILDREN (child, connection) {
        if (cellml_is(child, "map_components") && pair == connection)
            pair = child;
        else if (cellml_is_own(child) && !xml_is(child, "map_variables"))
            return XML_UNSUPPORTED(child, reader->error);
    }
    const cellml_component *components[2];
    for (int side = 0; side < 2; side++) {
        const char *name;
        TRY(xml_require(pair, side ? "component_2" : "component_1", &name, reader->error));
        if (!cellml_find(reader, instance->file, NAME_COMPONENT, name))
            return MODEL_FAIL(pair->place, reader->error, "there is no component %.100s", name);
        components[side] = cellml_find(reader, instance, NAME_INCLUDED, name);
    }
    if (!components[0] || !components[1])
        return MYO_OK; /* it leads to a part of the file that was not imported */
    FOR_CHILDREN (map, connection) {
        if (cellml_is(map, "map_variables"))
            TRY(join(reader, map, components));
    }
    return MYO_OK;
}

myo_status cellml_instantiate(cellml_reader *reader, const cellml_file *file)
{
    cellml_instance *whole;
    TRY(new_instance(reader, file, file->tree.root->place, &whole));
    TRY(include_all(reader, whole, file->tree.root));
    for (const cellml_instance *instance = reader->instances; instance; instance = instance->next) {
        FOR_CHILDREN (child, instance->file->tree.root) {
            if (cellml_is(child, "connection"))
                TRY(make_connection(reader, instance, child));
        }
    }
    return MYO_OK;
}
