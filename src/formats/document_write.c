/* From the tree to YAML, laid out as a person would write it. */
#include <string.h>
#include <yaml.h>

#include "formats/document_tree.h"

static int append(void *out, unsigned char *bytes, size_t length)
{
    text_add_bytes(out, bytes, length);
    return 1;
}

static bool is_flat_list(const doc_node *node)
{
    for (int i = 0; i < node->count; i++)
        if (node->entries[i]->type == DOC_MAP)
            return false;
    return node->type == DOC_LIST;
}

/* True for [100, 10, 10], and for an inner map of such lists or of a pair of scalars. */
static bool fits_one_line(const doc_node *node)
{
    if (node->type == DOC_LIST)
        return is_flat_list(node);
    for (int i = 0; i < node->count; i++)
        if (!is_flat_list(node->entries[i]) &&
            !(node->count == 2 && node->entries[i]->type == DOC_SCALAR))
            return false;
    return node->parent && node->parent->parent;
}

/* The emitter adds quotes where the syntax needs them. */
static bool emit_scalar(yaml_emitter_t *emitter, const char *value, bool quoted)
{
    const yaml_scalar_style_t style =
        quoted || strchr(value, '\n') ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE;
    yaml_event_t event;
    return yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)value,
                                        (int)strlen(value), 1, 1, style) &&
           yaml_emitter_emit(emitter, &event);
}

static bool emit_text(yaml_emitter_t *emitter, const char *value)
{
    return emit_scalar(emitter, value, doc_means_null(value));
}

static bool emit_opening(yaml_emitter_t *emitter, const doc_node *node)
{
    const bool flow = fits_one_line(node);
    yaml_event_t event;
    const int made =
        node->type == DOC_LIST
            ? yaml_sequence_start_event_initialize(&event, NULL, NULL, 1,
                                                   flow ? YAML_FLOW_SEQUENCE_STYLE
                                                        : YAML_BLOCK_SEQUENCE_STYLE)
            : yaml_mapping_start_event_initialize(
                  &event, NULL, NULL, 1, flow ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE);
    return made && yaml_emitter_emit(emitter, &event);
}

static bool emit_node(yaml_emitter_t *emitter, const doc_node *node)
{
    if (node->type == DOC_NULL)
        return emit_scalar(emitter, "null", false);
    if (node->type == DOC_SCALAR)
        return emit_text(emitter, node->text);
    if (!emit_opening(emitter, node))
        return false;
    for (int i = 0; i < node->count; i++) {
        const doc_node *entry = node->entries[i];
        if ((entry->key && !emit_text(emitter, entry->key)) || !emit_node(emitter, entry))
            return false;
    }
    yaml_event_t event;
    return (node->type == DOC_LIST ? yaml_sequence_end_event_initialize(&event)
                                   : yaml_mapping_end_event_initialize(&event)) &&
           yaml_emitter_emit(emitter, &event);
}

myo_status document_write(const document *doc, text *out, myo_error *error)
{
    yaml_emitter_t emitter;
    if (!yaml_emitter_initialize(&emitter))
        return FAIL_NO_MEMORY(error);
    yaml_emitter_set_output(&emitter, append, out);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    yaml_event_t event;
    const bool written = yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING) &&
                         yaml_emitter_emit(&emitter, &event) &&
                         yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1) &&
                         yaml_emitter_emit(&emitter, &event) && emit_node(&emitter, doc->root) &&
                         yaml_document_end_event_initialize(&event, 1) &&
                         yaml_emitter_emit(&emitter, &event) && yaml_emitter_flush(&emitter);
    yaml_emitter_delete(&emitter);
    if (!written)
        return DOC_FAIL(doc->root, error, "cannot be written: one of its keys is not UTF-8 text");
    return text_status(out, error);
}
