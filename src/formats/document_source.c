#include "formats/document_source.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "formats/document_tree.h"

static myo_status read_bytes(const char *path, text *out, myo_error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(error, MYO_BAD_INPUT, "%.400s: cannot read: %s", path, strerror(errno));
    char block[4096];
    for (size_t length = sizeof block;
         length == sizeof block && out->length <= DOC_MAX_BYTES && !out->failed;) {
        length = fread(block, 1, sizeof block, file);
        text_add_bytes(out, block, length);
    }
    const int cause = ferror(file) ? errno : 0;
    (void)fclose(file);
    if (cause == EISDIR)
        return FAIL(error, MYO_BAD_INPUT, "%.400s: is a folder, not a study file", path);
    if (cause)
        return FAIL(error, MYO_BAD_INPUT, "%.400s: cannot read: %s", path, strerror(cause));
    if (out->length > DOC_MAX_BYTES)
        return FAIL(error, MYO_BAD_INPUT, "%.400s: is larger than %s, the limit for a study", path,
                    number_bytes(DOC_MAX_BYTES).text);
    return text_status(out, error);
}

/* Returns false, leaving `out` empty, if the bytes are not in that encoding. */
static bool decode(const text *bytes, const char *encoding, text *out)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    char *next = bytes->bytes;
    bool valid = true;
    for (size_t left = bytes->length; valid && left > 0;) {
        char block[4096], *end = block;
        size_t room = sizeof block;
        valid = iconv(converter, &next, &left, &end, &room) != (size_t)-1 || errno == E2BIG;
        text_add_bytes(out, block, (size_t)(end - block));
    }
    (void)iconv_close(converter);
    if (!valid)
        text_free(out);
    return valid;
}

/* UTF-16 shows in its byte order mark, or in the zero half of a first ASCII letter. */
static const char *likely_encoding(const text *bytes)
{
    const char *head = text_string(bytes);
    if (bytes->length < 2)
        return "UTF-8";
    if (memcmp(head, "\xff\xfe", 2) == 0 || (head[0] && !head[1]))
        return "UTF-16LE";
    if (memcmp(head, "\xfe\xff", 2) == 0 || (!head[0] && head[1]))
        return "UTF-16BE";
    return "UTF-8";
}

bool source_decode(const text *bytes, text *out)
{
    return decode(bytes, likely_encoding(bytes), out) || decode(bytes, "WINDOWS-1252", out);
}

myo_status source_read(const char *path, text *out, myo_error *error)
{
    text bytes = {0};
    const myo_status status = read_bytes(path, &bytes, error);
    const bool decoded = status == MYO_OK && source_decode(&bytes, out);
    text_free(&bytes);
    TRY(status);
    TRY(text_status(out, error));
    if (!decoded || strlen(text_string(out)) != out->length)
        return FAIL(error, MYO_BAD_INPUT, "%.400s: is not text; a study is a YAML file", path);
    return MYO_OK;
}

void source_plain_spaces(char *utf8)
{
    static const struct {
        const char *character;
        bool has_width;
    } spaces[] = {{"\u00a0", true}, {"\u2007", true},  {"\u2009", true},
                  {"\u202f", true}, {"\u200b", false}, {"\ufeff", false}};
    char *to = utf8;
    for (const char *from = utf8; *from;) {
        int found = (unsigned char)*from < 0x80 ? COUNT_OF(spaces) : 0;
        while (found < COUNT_OF(spaces) &&
               strncmp(from, spaces[found].character, strlen(spaces[found].character)) != 0)
            found++;
        if (found == COUNT_OF(spaces)) {
            *to++ = *from++;
            continue;
        }
        from += strlen(spaces[found].character);
        if (spaces[found].has_width)
            *to++ = ' ';
    }
    *to = '\0';
}

static const char *next_line(const char *line)
{
    line += strcspn(line, "\r\n");
    line += *line == '\r';
    return line + (*line == '\n');
}

static bool has_content(const char *line)
{
    return !strchr("#\r\n", line[strspn(line, " \t")]);
}

static bool indents_with_spaces(const char *utf8)
{
    for (const char *line = utf8; *line; line = next_line(line))
        if (*line == ' ' && has_content(line))
            return true;
    return false;
}

void source_tidy(const char *utf8, text *out)
{
    text plain = {0};
    text_add(&plain, utf8);
    out->failed |= plain.failed;
    if (plain.bytes)
        source_plain_spaces(plain.bytes);
    const bool keep_tabs = indents_with_spaces(text_string(&plain));
    for (const char *line = text_string(&plain); *line; line = next_line(line)) {
        /* Two spaces a tab, so that one more tab lines up with the text after "- ". */
        if (!keep_tabs || !has_content(line))
            for (; *line == '\t' || *line == ' '; line++)
                text_add(out, *line == '\t' ? "  " : " ");
        /* The fence of a Markdown code block often comes along when a study is copied. */
        if (strncmp(line, "```", 3) != 0)
            text_add_bytes(out, line, strcspn(line, "\r\n"));
        text_add(out, "\n");
    }
    text_free(&plain);
}
