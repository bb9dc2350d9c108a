/* From libyaml's events to the tree. */
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "base/number.h"
#include "formats/document_source.h"
#include "formats/document_tree.h"

typedef struct {
    char *name;
    doc_node *node;
} anchor;

typedef struct {
    document *doc;
    doc_origin origin;
    const char *source;
    yaml_parser_t parser;
    yaml_event_t event; /* the one being looked at */
    anchor *anchors;
    int anchor_count;
    size_t values, bytes; /* so far, with aliases expanded */
    myo_error *error;
} reader;

#define REFUSE(in, line, format, ...)                                                              \
    FAIL((in)->error, MYO_BAD_INPUT, "%s: " format,                                                \
         doc_place_at((in)->doc, line, (in)->origin.setting).text, __VA_ARGS__)

static int event_line(const reader *in)
{
    return (int)in->event.start_mark.line + 1;
}

static const char *start_of_line(const char *source, int line)
{
    for (; line > 1 && strchr(source, '\n'); line--)
        source = strchr(source, '\n') + 1;
    return source;
}

static int line_of_offset(const char *source, size_t offset)
{
    int line = 1;
    for (size_t i = 0; i < offset && source[i]; i++)
        line += source[i] == '\n';
    return line;
}

/* The likely cause of a syntax error in a line, or NULL. */
static const char *diagnose(const char *line)
{
    if (memchr(line, '\t', strspn(line, " \t-")))
        return "this line is indented with a tab; use spaces";
    const size_t length = strcspn(line, "#\n");
    for (size_t i = 0; i < length; i++)
        if (line[i] == ':' && !strchr(" \t\n", line[i + 1]))
            return "a colon needs a space after it";
    if (memchr(line, '=', length) && !memchr(line, ':', length))
        return "write `key: value`, not `key = value`";
    return NULL;
}

static myo_status refuse_syntax(const reader *in)
{
    const yaml_parser_t *parser = &in->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        return FAIL_NO_MEMORY(in->error);
    if (parser->error == YAML_READER_ERROR)
        return REFUSE(in, line_of_offset(in->source, parser->problem_offset),
                      "this is not YAML text: %s", parser->problem);

    /* The parser often notices a fault only on the line after it. */
    const int noticed = (int)parser->problem_mark.line + 1;
    const int opened = parser->context ? (int)parser->context_mark.line + 1 : noticed;
    for (int line = noticed; line >= noticed - 1 && line >= 1; line--) {
        const char *cause = diagnose(start_of_line(in->source, line));
        if (cause)
            return REFUSE(in, line, "this is not valid YAML: %s", cause);
    }
    if (parser->context && !strstr(parser->context, "block") && !strstr(parser->context, "node"))
        return REFUSE(in, opened, "this is not valid YAML: %s %s that begins here", parser->problem,
                      parser->context);
    return REFUSE(in, noticed, "this is not valid YAML: %s; check indentation, colons and brackets",
                  parser->problem);
}

static myo_status next_event(reader *in)
{
    yaml_event_delete(&in->event);
    return yaml_parser_parse(&in->parser, &in->event) ? MYO_OK : refuse_syntax(in);
}

/* Counts one value against the limits. */
static myo_status admit(reader *in, int depth, size_t bytes)
{
    if (depth > DOC_MAX_DEPTH)
        return REFUSE(in, event_line(in), "values are nested deeper than the limit of %d levels",
                      DOC_MAX_DEPTH);
    in->bytes += bytes;
    if (++in->values > DOC_MAX_VALUES || in->bytes > DOC_MAX_BYTES)
        return REFUSE(in, event_line(in),
                      "the study passes the limit of %s values or %s, counting aliases in full",
                      number_grouped(DOC_MAX_VALUES).text, number_bytes(DOC_MAX_BYTES).text);
    return MYO_OK;
}

static myo_status admit_tree(reader *in, const doc_node *node, int depth)
{
    TRY(admit(in, depth,
              (node->key ? strlen(node->key) : 0) + (node->text ? strlen(node->text) : 0)));
    for (int i = 0; i < node->count; i++)
        TRY(admit_tree(in, node->entries[i], depth + 1));
    return MYO_OK;
}

static void place_at(const reader *in, doc_node *node, int line)
{
    node->given = !in->origin.is_default;
    node->line = in->origin.setting || in->origin.is_default ? 0 : line;
}

static myo_status read_alias(reader *in, int depth, doc_node **out)
{
    const char *name = (const char *)in->event.data.alias.anchor;
    for (int i = in->anchor_count - 1; i >= 0; i--) {
        if (strcmp(in->anchors[i].name, name) == 0) {
            TRY(admit_tree(in, in->anchors[i].node, depth));
            *out = doc_clone(in->doc, in->anchors[i].node);
            return *out ? MYO_OK : FAIL_NO_MEMORY(in->error);
        }
    }
    return REFUSE(in, event_line(in), "the alias *%.60s has no complete &%.60s before it", name,
                  name);
}

/* An anchor counts only once its value is complete, so that a value cannot contain itself. */
static myo_status add_anchor(reader *in, const char *name, doc_node *node)
{
    if (in->anchor_count == DOC_MAX_ANCHORS)
        return REFUSE(in, node->line, "the study passes the limit of %s anchors",
                      number_grouped(DOC_MAX_ANCHORS).text);
    anchor *anchors = realloc(in->anchors, (size_t)(in->anchor_count + 1) * sizeof *anchors);
    if (!anchors)
        return FAIL_NO_MEMORY(in->error);
    in->anchors = anchors;
    anchors[in->anchor_count] = (anchor){strdup(name), node};
    return anchors[in->anchor_count++].name ? MYO_OK : FAIL_NO_MEMORY(in->error);
}

static myo_status read_scalar(reader *in, const yaml_event_t *event, doc_node *node)
{
    const char *value = (const char *)event->data.scalar.value;
    if (strlen(value) != event->data.scalar.length)
        return REFUSE(in, event_line(in), "%s", "text may not hold a zero byte");
    in->bytes += event->data.scalar.length;
    if (event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && doc_means_null(value))
        return MYO_OK;
    node->type = DOC_SCALAR;
    node->text = strdup(value);
    if (!node->text)
        return FAIL_NO_MEMORY(in->error);
    source_plain_spaces(node->text);
    return MYO_OK;
}

static myo_status read_value(reader *in, int depth, doc_node **out);

static myo_status read_list(reader *in, int depth, doc_node *list)
{
    list->type = DOC_LIST;
    while (in->event.type != YAML_SEQUENCE_END_EVENT) {
        doc_node *entry;
        TRY(read_value(in, depth + 1, &entry));
        if (!doc_append(list, NULL, entry))
            return FAIL_NO_MEMORY(in->error);
        TRY(next_event(in));
    }
    return MYO_OK;
}

static myo_status add_entry(reader *in, doc_node *map, const char *key, doc_node *value)
{
    if (map->count == DOC_MAX_KEYS)
        return REFUSE(in, value->line, "a map passes the limit of %s keys",
                      number_grouped(DOC_MAX_KEYS).text);
    return doc_append(map, key, value) ? MYO_OK : FAIL_NO_MEMORY(in->error);
}

/* Adds what `<<` names to a map. The map's own keys win, and then the earlier of several maps. */
static myo_status merge(reader *in, doc_node *map, const doc_node *from)
{
    if (from->type != DOC_MAP && from->type != DOC_LIST)
        return REFUSE(in, from->line, "%s", "<< merges a map or a list of maps, as in <<: *name");
    for (int i = 0; i < from->count; i++) {
        const doc_node *entry = from->entries[i];
        if (from->type == DOC_LIST) {
            TRY(merge(in, map, entry));
        } else if (!doc_find(map, entry->key)) {
            doc_node *copy = doc_clone(in->doc, entry);
            if (!copy)
                return FAIL_NO_MEMORY(in->error);
            TRY(add_entry(in, map, entry->key, copy));
        }
    }
    return MYO_OK;
}

static myo_status read_map(reader *in, int depth, doc_node *map)
{
    map->type = DOC_MAP;
    const doc_node *merged = NULL;
    while (in->event.type != YAML_MAPPING_END_EVENT) {
        const int line = event_line(in);
        doc_node *key, *value;
        TRY(read_value(in, depth, &key));
        if (key->type != DOC_SCALAR)
            return REFUSE(in, line, "%s", "a key must be a name, not empty, a list or a map");
        const bool merges = strcmp(key->text, "<<") == 0;
        const doc_node *earlier = merges ? merged : doc_find(map, key->text);
        if (earlier && earlier->line)
            return REFUSE(in, line, "%.60s is given twice; the first is on line %d", key->text,
                          earlier->line);
        if (earlier)
            return REFUSE(in, line, "%.60s is given twice", key->text);
        TRY(next_event(in));
        TRY(read_value(in, depth + 1, &value));
        place_at(in, value, line);
        if (merges)
            merged = value;
        else
            TRY(add_entry(in, map, key->text, value));
        TRY(next_event(in));
    }
    return merged ? merge(in, map, merged) : MYO_OK;
}

static myo_status read_content(reader *in, const yaml_event_t *opening, int depth, doc_node *node)
{
    /* libyaml begins a scalar, a sequence and a mapping with the same two members. */
    const char *tag = (const char *)opening->data.scalar.tag;
    const char *anchor_name = (const char *)opening->data.scalar.anchor;
    static const char standard[] = "tag:yaml.org,2002:";
    if (tag && strcmp(tag, "!") != 0 && strncmp(tag, standard, sizeof standard - 1) != 0)
        return REFUSE(in, node->line, "the tag %.60s has no meaning in a study", tag);
    if (opening->type == YAML_SCALAR_EVENT) {
        TRY(read_scalar(in, opening, node));
    } else {
        TRY(next_event(in));
        TRY((opening->type == YAML_SEQUENCE_START_EVENT ? read_list : read_map)(in, depth, node));
    }
    return anchor_name ? add_anchor(in, anchor_name, node) : MYO_OK;
}

/* Reads the value that the current event opens, up to its last event. */
static myo_status read_value(reader *in, int depth, doc_node **out)
{
    if (in->event.type == YAML_ALIAS_EVENT)
        return read_alias(in, depth, out);
    TRY(admit(in, depth, 0));
    *out = doc_new(in->doc, DOC_NULL);
    if (!*out)
        return FAIL_NO_MEMORY(in->error);
    place_at(in, *out, event_line(in));
    yaml_event_t opening = in->event;
    in->event = (yaml_event_t){.start_mark = opening.start_mark};
    const myo_status status = read_content(in, &opening, depth, *out);
    yaml_event_delete(&opening);
    return status;
}

/* Finds the one document that is not empty; *out is NULL if there is none. */
static myo_status read_stream(reader *in, doc_node **out)
{
    TRY(next_event(in));
    for (;;) {
        TRY(next_event(in));
        if (in->event.type == YAML_STREAM_END_EVENT)
            return MYO_OK;
        const int line = event_line(in);
        doc_node *value;
        TRY(next_event(in));
        TRY(read_value(in, in->origin.depth, &value));
        TRY(next_event(in));
        if (value->type != DOC_NULL && doc_type_of(*out) != DOC_NULL)
            return REFUSE(in, line, "%s", "a second YAML document begins here; a file holds one");
        if (doc_type_of(*out) == DOC_NULL)
            *out = value;
    }
}

myo_status doc_parse_value(document *doc, const char *yaml, doc_origin origin, doc_node **out,
                           myo_error *error)
{
    *out = NULL;
    reader in = {.doc = doc, .origin = origin, .error = error};
    if (!yaml_parser_initialize(&in.parser))
        return FAIL_NO_MEMORY(error);
    text source = {0};
    source_tidy(yaml, &source);
    myo_status status = text_status(&source, error);
    if (status == MYO_OK) {
        in.source = text_string(&source);
        yaml_parser_set_input_string(&in.parser, (const unsigned char *)in.source, source.length);
        status = read_stream(&in, out);
    }
    for (int i = 0; i < in.anchor_count; i++)
        free(in.anchors[i].name);
    free(in.anchors);
    yaml_event_delete(&in.event);
    yaml_parser_delete(&in.parser);
    text_free(&source);
    return status;
}

static myo_status parse_root(document *doc, const char *yaml, myo_error *error)
{
    const doc_place file = doc_place_at(doc, 0, NULL);
    if (strlen(yaml) > DOC_MAX_BYTES)
        return FAIL(error, MYO_BAD_INPUT, "%s: is larger than %s, the limit for a study", file.text,
                    number_bytes(DOC_MAX_BYTES).text);
    TRY(doc_parse_value(doc, yaml, (doc_origin){0}, &doc->root, error));
    if (doc_type_of(doc->root) == DOC_NULL)
        return FAIL(error, MYO_BAD_INPUT, "%s: is empty; `myoscale example` offers studies to copy",
                    file.text);
    if (doc->root->type != DOC_MAP)
        return DOC_FAIL(doc->root, error, "must be lines of `key: value`, such as `kind: cell`");
    return MYO_OK;
}

myo_status document_parse(const char *yaml, const char *name, document **out, myo_error *error)
{
    *out = document_new(name);
    const myo_status status = *out ? parse_root(*out, yaml, error) : FAIL_NO_MEMORY(error);
    if (status != MYO_OK) {
        document_free(*out);
        *out = NULL;
    }
    return status;
}

myo_status document_load(const char *path, document **out, myo_error *error)
{
    *out = NULL;
    text source = {0};
    myo_status status = source_read(path, &source, error);
    if (status == MYO_OK)
        status = document_parse(text_string(&source), path, out, error);
    text_free(&source);
    return status;
}
