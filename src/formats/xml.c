#include "formats/xml.h"

#include <stdint.h>
#include <string.h>

/* The bytes in the character at `at`, or 0 if XML 1.0 does not allow what is there. */
static size_t character_length(const char *at)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)at;
    if (bytes[0] < 0x80)
        return bytes[0] >= ' ' || bytes[0] == '\n' || bytes[0] == '\t' || bytes[0] == '\r';
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    const size_t length = 2 + (size_t)(bytes[0] >= 0xe0) + (size_t)(bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fu);
    }
    const bool reserved = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;
    return code < smallest[length] || code > 0x10ffff || reserved ? 0 : length;
}

static const char *entity(char character)
{
    switch (character) {
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '&':
        return "&amp;";
    case '"':
        return "&quot;";
    case '\'':
        return "&#39;";
    default:
        return NULL;
    }
}

/* Adds the characters from index `first` up to `end`. */
static void add_characters(text *out, const char *string, size_t first, size_t end)
{
    for (size_t i = 0; *string && i < end; i++) {
        const size_t length = character_length(string);
        const char *replacement = length ? entity(*string) : "\uFFFD";
        if (i >= first)
            text_add_bytes(out, replacement ? replacement : string,
                           replacement ? strlen(replacement) : length);
        string += length ? length : 1;
    }
}

void xml_add(text *out, const char *string)
{
    add_characters(out, string, 0, SIZE_MAX);
}

/* The width of the characters from index `first` up to `end`. */
static double width_between(const char *string, size_t first, size_t end, xml_ruler *width_of)
{
    double width = 0;
    for (size_t i = 0; *string && i < end; i++) {
        const size_t length = character_length(string);
        width += i >= first ? width_of(string) : 0;
        string += length ? length : 1;
    }
    return width;
}

double xml_width(const char *string, xml_ruler *width_of)
{
    return width_between(string, 0, SIZE_MAX, width_of);
}

static double one_each(const char *character)
{
    (void)character;
    return 1;
}

void xml_add_shortened(text *out, const char *string, double room, xml_ruler *width_of)
{
    if (xml_width(string, width_of) <= room) {
        xml_add(out, string);
        return;
    }
    const size_t count = (size_t)xml_width(string, one_each);
    for (size_t shown = count; shown > 0; shown--) {
        const size_t tail = count - shown / 3, head = shown - shown / 3 - 1;
        const double kept =
            width_between(string, 0, head, width_of) + width_between(string, tail, count, width_of);
        if (kept + width_of("…") <= room) {
            add_characters(out, string, 0, head);
            text_add(out, "…");
            add_characters(out, string, tail, count);
            return;
        }
    }
}
