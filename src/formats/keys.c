#include "formats/keys.h"

#include <string.h>
#include <strings.h>

#include "base/nearest.h"
#include "base/number.h"
#include "base/units.h"
#include "formats/document_tree.h"

/* A few words of a message or of the manual, returned by value. */
typedef struct {
    char text[200];
} phrase;

static void extend(phrase *out, const char *first, const char *second)
{
    const size_t length = strlen(out->text);
    portable_snprintf(out->text + length, sizeof out->text - length, "%s%s", first, second);
}

/* Such as "positive" or "from 0 to 1 ms"; empty if there are no bounds. */
static phrase range_phrase(const key_spec *spec)
{
    phrase out = {""};
    if (spec->range == KEY_POSITIVE)
        extend(&out, "positive", "");
    if (spec->range == KEY_NOT_NEGATIVE)
        extend(&out, "zero or more", "");
    if (spec->range == KEY_BETWEEN) {
        extend(&out, "from ", number_exact(spec->low).text);
        extend(&out, " to ", number_exact(spec->high).text);
        if (spec->unit)
            extend(&out, " ", spec->unit);
    }
    return out;
}

/* What a key takes, such as "a list of 3 whole numbers". */
static phrase type_phrase(const key_spec *spec)
{
    static const char *const names[] = {[KEY_NUMBER] = "a number",
                                        [KEY_INTEGER] = "a whole number",
                                        [KEY_BOOLEAN] = "true or false",
                                        [KEY_CHOICE] = "",
                                        [KEY_TEXT] = "text",
                                        [KEY_NUMBERS] = "numbers",
                                        [KEY_INTEGERS] = "whole numbers",
                                        [KEY_MAP] = "a map of keys and values",
                                        [KEY_LIST] = "a list",
                                        [KEY_ANY] = "as described"};
    phrase out = {""};
    if (spec->type == KEY_NUMBERS || spec->type == KEY_INTEGERS)
        portable_snprintf(out.text, sizeof out.text, "a list of %d ", spec->length);
    extend(&out, names[spec->type], "");
    if (spec->unit)
        extend(&out, " with a unit like ", spec->unit);
    for (int i = 0; spec->type == KEY_CHOICE && spec->choices[i]; i++)
        extend(&out, i == 0 ? "" : (spec->choices[i + 1] ? ", " : " or "), spec->choices[i]);
    return out;
}

static myo_status refuse_form(const doc_node *node, const key_spec *spec, const char *advice,
                              myo_error *error)
{
    phrase found = {"empty"};
    if (node->type == DOC_SCALAR && *node->text)
        portable_snprintf(found.text, sizeof found.text, "%.80s", node->text);
    if (node->type == DOC_LIST)
        portable_snprintf(found.text, sizeof found.text, "a list of %d", node->count);
    if (node->type == DOC_MAP)
        found = (phrase){"a map"};
    return DOC_FAIL(node, error, "is %s; it must be %s%s", found.text, type_phrase(spec).text,
                    advice);
}

static bool is_in_range(const key_spec *spec, double value)
{
    switch (spec->range) {
    case KEY_POSITIVE:
        return value > 0;
    case KEY_NOT_NEGATIVE:
        return value >= 0;
    case KEY_BETWEEN:
        return value >= spec->low && value <= spec->high;
    default:
        return true;
    }
}

static myo_status read_number(const doc_node *node, const key_spec *spec, void *field,
                              myo_error *error)
{
    const bool whole = spec->type == KEY_INTEGER;
    double real = 0;
    int64_t integer = 0;
    myo_error reason;
    if ((whole ? units_read_integer(node->text, &integer, &reason)
               : units_read(node->text, spec->unit, &real, &reason)) != MYO_OK)
        return DOC_FAIL(node, error, "is %.80s; %s", node->text, reason.message);
    if (!is_in_range(spec, whole ? (double)integer : real))
        return DOC_FAIL(node, error, "is %.80s; it must be %s", node->text,
                        range_phrase(spec).text);
    if (whole)
        *(int64_t *)field = integer;
    else
        *(double *)field = real;
    return MYO_OK;
}

static myo_status read_numbers(const doc_node *list, const key_spec *spec, void *field,
                               myo_error *error)
{
    if (list->type != DOC_LIST || list->count != spec->length)
        return refuse_form(list, spec, ", in square brackets with commas between", error);
    key_spec each = *spec;
    each.type = spec->type == KEY_INTEGERS ? KEY_INTEGER : KEY_NUMBER;
    const size_t size = each.type == KEY_INTEGER ? sizeof(int64_t) : sizeof(double);
    for (int i = 0; i < list->count; i++)
        TRY(key_read_value(list->entries[i], &each, (char *)field + (size_t)i * size, error));
    return MYO_OK;
}

/* The index of a word in a list that ends with NULL, whatever its case; -1 if it is not there. */
static int find_word(const char *word, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (strcasecmp(word, words[i]) == 0)
            return i;
    return -1;
}

static myo_status read_boolean(const doc_node *node, const key_spec *spec, bool *field,
                               myo_error *error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", NULL};
    const int index = find_word(node->text, words);
    if (index < 0)
        return refuse_form(node, spec, "", error);
    *field = index % 2 == 1;
    return MYO_OK;
}

static myo_status read_choice(const doc_node *node, const key_spec *spec, int *field,
                              myo_error *error)
{
    const int index = find_word(node->text, spec->choices);
    if (index < 0)
        return refuse_form(node, spec, nearest_hint(nearest_among(node->text, spec->choices)).text,
                           error);
    *field = index;
    return MYO_OK;
}

static myo_status read_scalar(const doc_node *node, const key_spec *spec, void *field,
                              myo_error *error)
{
    if (node->type != DOC_SCALAR || !*node->text)
        return refuse_form(node, spec, "", error);
    switch (spec->type) {
    case KEY_BOOLEAN:
        return read_boolean(node, spec, field, error);
    case KEY_CHOICE:
        return read_choice(node, spec, field, error);
    case KEY_TEXT:
        *(const char **)field = node->text;
        return MYO_OK;
    default:
        return read_number(node, spec, field, error);
    }
}

myo_status key_read_value(doc_node *node, const key_spec *spec, void *field, myo_error *error)
{
    switch (spec->type) {
    case KEY_NUMBERS:
    case KEY_INTEGERS:
        return read_numbers(node, spec, field, error);
    case KEY_MAP:
        if (!doc_expect(node, DOC_MAP))
            return refuse_form(node, spec, "", error);
        break;
    case KEY_LIST:
        if (!doc_expect(node, DOC_LIST))
            return refuse_form(node, spec, ": begin each entry with \"- \"", error);
        break;
    case KEY_ANY:
        break;
    default:
        return read_scalar(node, spec, field, error);
    }
    *(doc_node **)field = node;
    return MYO_OK;
}

/* Slips of syntax that YAML reads as a key. */
static const char *slip_behind(const doc_node *entry)
{
    if (entry->type == DOC_NULL && strchr(entry->key, ':'))
        return "a colon needs a space after it";
    if (entry->type == DOC_NULL && *entry->key >= '0' && *entry->key <= '9')
        return "a comma ends a value, so write decimals as 0.5 and thousands as 1000";
    if (strchr(entry->key, '.'))
        return "dots join keys only in --set; in a file, indent each key under its parent";
    return NULL;
}

static myo_status check_known(const doc_node *entry, key_table table, myo_error *error)
{
    enum { MOST_KEYS_TO_LIST = 14 };
    for (int i = 0; i < table.count; i++)
        if (strcmp(entry->key, table.keys[i].name) == 0)
            return MYO_OK;
    nearest search = {entry->key};
    phrase known = {""};
    for (int i = 0; i < table.count; i++) {
        nearest_offer(&search, table.keys[i].name);
        extend(&known, i ? ", " : "", table.keys[i].name);
    }
    if (slip_behind(entry))
        return DOC_FAIL(entry, error, "is an unknown key; %s", slip_behind(entry));
    if (nearest_match(search) || table.count == 0)
        return DOC_FAIL(entry, error, "is an unknown key%s", nearest_hint(search).text);
    if (table.count > MOST_KEYS_TO_LIST)
        return DOC_FAIL(entry, error, "is an unknown key; the nearest is %s", search.name);
    return DOC_FAIL(entry, error, "is an unknown key; the keys here are %s", known.text);
}

myo_status keys_read(doc_node *map, key_table table, void *target, myo_error *error)
{
    if (!doc_expect(map, DOC_MAP))
        return refuse_form(map, &(key_spec){.type = KEY_MAP}, "", error);
    for (int i = 0; i < map->count; i++)
        TRY(check_known(map->entries[i], table, error));
    for (const key_spec *spec = table.keys; spec < table.keys + table.count; spec++) {
        if (spec->fallback)
            TRY(doc_default(map, spec->name, spec->fallback, error));
        doc_node *node = doc_find(map, spec->name);
        if (node)
            TRY(key_read_value(node, spec, (char *)target + spec->offset, error));
        else if (!spec->optional)
            return DOC_FAIL(map, error, "lacks the key %s: %s", spec->name,
                            spec->type == KEY_ANY && spec->help ? spec->help
                                                                : type_phrase(spec).text);
    }
    return MYO_OK;
}

/* A bar in a cell would end it. */
static void add_cell(text *out, const char *content)
{
    for (; *content; content++) {
        if (*content == '|')
            text_add(out, "\\");
        text_add_bytes(out, content, 1);
    }
    text_add(out, " |");
}

void keys_describe(key_table table, const char *prefix, text *out)
{
    text_add(out, "| Key | Value | Default | Meaning |\n|---|---|---|---|\n");
    for (const key_spec *spec = table.keys; spec < table.keys + table.count; spec++) {
        text_printf(out, "| `%s%s` | %s", prefix, spec->name, type_phrase(spec).text);
        if (spec->range != KEY_UNBOUNDED)
            text_printf(out, ", %s", range_phrase(spec).text);
        if (spec->fallback)
            text_printf(out, " | `%s` | ", spec->fallback);
        else
            text_add(out, spec->optional ? " | optional | " : " | required | ");
        add_cell(out, spec->help ? spec->help : "");
        text_add(out, "\n");
    }
}
