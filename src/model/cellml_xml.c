#include "model/cellml_xml.h"

#include <expat.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

/* Expat copies a namespace's address for every name in it. */
enum { LONGEST_NAMESPACE = 1000, NAMESPACE_END = '|' };

typedef struct {
    XML_Parser parser;
    xml_tree *tree;
    xml_element *open;
    model_place start; /* the lines before the first that Expat sees */
    int depth;
    myo_status status;
    myo_error *error;
} tree_builder;

static model_place here(const tree_builder *builder)
{
    return (model_place){builder->start.file,
                         builder->start.line + (int)XML_GetCurrentLineNumber(builder->parser)};
}

static void stop(tree_builder *builder, myo_status status)
{
    builder->status = status;
    XML_StopParser(builder->parser, XML_FALSE);
}

static const char *local_name(const char *name)
{
    const char *end = strrchr(name, NAMESPACE_END);
    return end ? end + 1 : name;
}

static xml_space space_of(const char *name)
{
    static const struct {
        const char *start;
        xml_space space;
    } spaces[] = {{"http://www.cellml.org/cellml/1.0", SPACE_CELLML_1},
                  {"http://www.cellml.org/cellml/1.1", SPACE_CELLML_1},
                  {"http://www.cellml.org/cellml/2.0", SPACE_CELLML_2},
                  {"http://www.w3.org/1998/Math/MathML", SPACE_MATHML},
                  {"http://www.cellml.org/metadata/", SPACE_METADATA},
                  {"http://www.w3.org/1999/xlink", SPACE_METADATA},
                  {"http://www.w3.org/1999/02/22-rdf-syntax-ns", SPACE_METADATA},
                  {"http://biomodels.net/biology-qualifiers", SPACE_METADATA}};
    for (int i = 0; i < COUNT_OF(spaces); i++)
        if (unit_skip(&name, spaces[i].start))
            return spaces[i].space;
    return SPACE_OTHER;
}

static size_t without_last_blanks(const char *string, size_t length)
{
    while (length > 0 && strchr(BLANKS, string[length - 1]))
        length--;
    return length;
}

/* Returns where the next string goes. */
static char *put_trimmed(char *room, const char *string)
{
    string += strspn(string, BLANKS);
    const size_t length = without_last_blanks(string, strlen(string));
    memcpy(room, string, length);
    room[length] = '\0';
    return room + length + 1;
}

static xml_element *new_element(const char *name, const char **attributes)
{
    size_t size = sizeof(xml_element) + strlen(local_name(name)) + 2;
    for (const char **at = attributes; *at; at += 2)
        size += strlen(local_name(at[0])) + strlen(at[1]) + 2;
    xml_element *element = calloc(1, size);
    if (!element)
        return NULL;
    char *room = element->attributes;
    for (const char **at = attributes; *at; at += 2)
        if (local_name(at[0]) == at[0] || space_of(at[0]) != SPACE_OTHER)
            room = put_trimmed(put_trimmed(room, local_name(at[0])), at[1]);
    put_trimmed(room + 1, local_name(name));
    element->name = room + 1;
    element->space = space_of(name);
    return element;
}

static myo_status open_element(tree_builder *builder, const char *name, const char **attributes)
{
    if (++builder->depth > MODEL_MAX_DEPTH)
        return MODEL_FAIL(here(builder), builder->error, "elements may nest at most %d deep",
                          MODEL_MAX_DEPTH);
    if (++builder->tree->element_count > XML_MAX_ELEMENTS)
        return MODEL_FAIL(here(builder), builder->error, "a file may have at most %s elements",
                          number_grouped(XML_MAX_ELEMENTS).text);
    xml_element *element = new_element(name, attributes), *parent = builder->open;
    if (!element)
        return FAIL_NO_MEMORY(builder->error);
    element->place = here(builder);
    element->parent = parent;
    builder->open = element;
    if (!parent) {
        builder->tree->root = element;
        return MYO_OK;
    }
    element->previous = parent->last;
    *(parent->last ? &parent->last->next : &parent->first) = element;
    parent->last = element;
    if (xml_is(element, "sep"))
        text_add(&parent->content, XML_SEPARATOR);
    return MYO_OK;
}

static void on_start(void *context, const char *name, const char **attributes)
{
    tree_builder *builder = context;
    if (builder->status != MYO_OK)
        return;
    const myo_status status = open_element(builder, name, attributes);
    if (status != MYO_OK)
        stop(builder, status);
}

static void on_end(void *context, const char *name)
{
    (void)name;
    tree_builder *builder = context;
    if (builder->status != MYO_OK)
        return;
    text *content = &builder->open->content;
    if (content->failed) {
        stop(builder, FAIL_NO_MEMORY(builder->error));
    } else if (content->length > 0) {
        content->length = without_last_blanks(content->bytes, content->length);
        content->bytes[content->length] = '\0';
    }
    builder->open = builder->open->parent;
    builder->depth--;
}

static void on_characters(void *context, const char *bytes, int length)
{
    xml_element *open = ((tree_builder *)context)->open;
    if (!xml_is(open, "ci") && !xml_is(open, "cn"))
        return;
    for (; open->content.length == 0 && length > 0 && strchr(BLANKS, *bytes); length--)
        bytes++;
    text_add_bytes(&open->content, bytes, (size_t)length);
}

static void on_namespace(void *context, const char *prefix, const char *address)
{
    (void)prefix;
    tree_builder *builder = context;
    if (address && strlen(address) > LONGEST_NAMESPACE)
        stop(builder, MODEL_FAIL(here(builder), builder->error,
                                 "a namespace may have at most %d bytes", LONGEST_NAMESPACE));
}

/* Declarations can multiply the text, or bring in other files. */
static void on_doctype(void *context, const char *name, const char *system_id,
                       const char *public_id, int has_declarations)
{
    (void)name, (void)system_id, (void)public_id;
    tree_builder *builder = context;
    if (has_declarations)
        stop(builder, MODEL_FAIL(here(builder), builder->error,
                                 "a DOCTYPE that declares entities or anything else is not read"));
}

static void on_unknown_entity(void *context, const char *name, int is_parameter)
{
    (void)is_parameter;
    tree_builder *builder = context;
    stop(builder, MODEL_FAIL(here(builder), builder->error,
                             "&%.60s; is not defined; external entities are not read", name));
}

static myo_status parse_as(const char *encoding, const char *bytes, size_t length,
                           tree_builder builder, enum XML_Error *cause)
{
    builder.parser = XML_ParserCreateNS(encoding, NAMESPACE_END);
    if (!builder.parser)
        return FAIL_NO_MEMORY(builder.error);
    XML_SetUserData(builder.parser, &builder);
    XML_SetElementHandler(builder.parser, on_start, on_end);
    XML_SetCharacterDataHandler(builder.parser, on_characters);
    XML_SetStartNamespaceDeclHandler(builder.parser, on_namespace);
    XML_SetStartDoctypeDeclHandler(builder.parser, on_doctype);
    XML_SetSkippedEntityHandler(builder.parser, on_unknown_entity);
    XML_Parse(builder.parser, bytes, (int)length, XML_TRUE);
    *cause = XML_GetErrorCode(builder.parser);
    if (*cause == XML_ERROR_NO_MEMORY)
        builder.status = FAIL_NO_MEMORY(builder.error);
    else if (*cause != XML_ERROR_NONE && builder.status == MYO_OK && builder.open)
        builder.status =
            MODEL_FAIL(here(&builder), builder.error, "broken XML: %s, in the <%.60s> of line %d",
                       XML_ErrorString(*cause), builder.open->name, builder.open->place.line);
    else if (*cause != XML_ERROR_NONE && builder.status == MYO_OK)
        builder.status =
            MODEL_FAIL(here(&builder), builder.error, "broken XML: %s", XML_ErrorString(*cause));
    XML_ParserFree(builder.parser);
    return builder.status;
}

/* Editors change a file's encoding and leave its declaration, so the bytes decide. */
myo_status xml_tree_parse(const char *bytes, size_t length, const char *file, xml_tree *tree,
                          myo_error *error)
{
    tree_builder builder = {.tree = tree, .start = {file, 0}, .error = error};
    enum XML_Error cause = XML_ERROR_NONE;
    if (length >= 2 && (!bytes[0] || !bytes[1] || (unsigned char)bytes[0] >= 0xfe))
        return parse_as("UTF-16", bytes, length, builder, &cause);

    size_t first = length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    for (; first < length && bytes[first] && strchr(BLANKS, bytes[first]); first++)
        builder.start.line += bytes[first] == '\n';
    const myo_status status = parse_as("UTF-8", bytes + first, length - first, builder, &cause);
    if (cause != XML_ERROR_INVALID_TOKEN)
        return status;
    xml_tree_free(tree);
    return parse_as("ISO-8859-1", bytes + first, length - first, builder, &cause);
}

static void free_elements(xml_element *element)
{
    while (element) {
        xml_element *next = element->next;
        free_elements(element->first);
        text_free(&element->content);
        free(element);
        element = next;
    }
}

void xml_tree_free(xml_tree *tree)
{
    free_elements(tree->root);
    *tree = (xml_tree){0};
}

bool xml_is(const xml_element *element, const char *name)
{
    return element && strcmp(element->name, name) == 0;
}

const char *xml_attribute(const xml_element *element, const char *name)
{
    for (const char *at = element->attributes; *at;) {
        const char *value = at + strlen(at) + 1;
        if (strcmp(at, name) == 0)
            return value;
        at = value + strlen(value) + 1;
    }
    return NULL;
}

bool xml_states(const xml_element *element, const char *name, const char *value)
{
    const char *found = xml_attribute(element, name);
    return found && strcmp(found, value) == 0;
}

myo_status xml_require(const xml_element *element, const char *name, const char **value,
                       myo_error *error)
{
    *value = xml_attribute(element, name);
    if (*value && **value)
        return MYO_OK;
    const char *own_name = xml_attribute(element, "name");
    return MODEL_FAIL(element->place, error, "<%.60s>%s%.100s needs the attribute %s",
                      element->name, own_name ? " " : "", own_name ? own_name : "", name);
}

bool xml_number(const char *string, size_t length, double *value)
{
    length = without_last_blanks(string, length);
    if (length == 0 || strspn(string, BLANKS "+-.0123456789eE") < length)
        return false;
    char *end;
    *value = portable_strtod(string, &end);
    return end == string + length && isfinite(*value);
}
