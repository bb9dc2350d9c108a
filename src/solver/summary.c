#include "solver/summary.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

summary_map summary_open(bool *failed)
{
    json_t *root = json_object();
    *failed = !root;
    return (summary_map){root, failed};
}

static int add_to_text(const char *bytes, size_t length, void *out)
{
    text_add_bytes(out, bytes, length);
    return 0;
}

myo_status summary_close(summary_map root, text *out, myo_error *error)
{
    if (!*root.failed) {
        *root.failed = json_dump_callback(root.json, add_to_text, out, JSON_INDENT(2)) != 0;
        text_add(out, "\n");
    }
    json_decref(root.json);
    return *root.failed || out->failed ? FAIL_NO_MEMORY(error) : MYO_OK;
}

/* Jansson takes over the value, also on failure, and accepts NULL for it and for the parent. */
static summary_map add(summary_map parent, const char *key, json_t *value)
{
    const int status = key ? json_object_set_new(parent.json, key, value)
                           : json_array_append_new(parent.json, value);
    if (status != 0)
        *parent.failed = true;
    return (summary_map){status == 0 ? value : NULL, parent.failed};
}

summary_map summary_add_map(summary_map parent, const char *key)
{
    return add(parent, key, json_object());
}

summary_map summary_add_list(summary_map parent, const char *key)
{
    return add(parent, key, json_array());
}

void summary_number(summary_map parent, const char *key, double value)
{
    add(parent, key, isfinite(value) ? json_real(value) : json_null());
}

void summary_integer(summary_map parent, const char *key, int64_t value)
{
    add(parent, key, json_integer(value));
}

void summary_boolean(summary_map parent, const char *key, bool value)
{
    add(parent, key, json_boolean(value));
}

static json_t *ascii_string(const char *value)
{
    char *ascii = strdup(value);
    for (char *at = ascii; at && *at; at++)
        if ((unsigned char)*at >= 0x80)
            *at = '?';
    json_t *string = json_string(ascii);
    free(ascii);
    return string;
}

void summary_text(summary_map parent, const char *key, const char *value)
{
    json_t *string = value ? json_string(value) : json_null();
    add(parent, key, string || !value ? string : ascii_string(value));
}
