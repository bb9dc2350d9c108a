#include "formats/nrrd_header.h"

#include <inttypes.h>
#include <string.h>

#include "base/bounds.h"
#include "base/nearest.h"

enum { MOST_HEADER_BYTES = 1 << 24 };

static const char *const field_names[NRRD_FIELDS + 1] = {
    "type",      "dimension",        "sizes",        "encoding",    "endian",
    "kinds",     "spacings",         "axis mins",    "centerings",  "units",
    "space",     "space directions", "space origin", "space units", "measurement frame",
    "data file", "line skip",        "byte skip"};

static const char unused_fields[] = "content|number|block size|min|max|old min|old max|thicknesses|"
                                    "axis maxs|labels|sample units|space dimension";

static int lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool nrrd_is_one_of(const char *word, const char *choices)
{
    for (const char *at = word;; at++, choices++) {
        at += strspn(at, " \t-_");
        choices += strspn(choices, " -_");
        if (*choices == '|' || *choices == '\0') {
            if (*at == '\0')
                return true;
        } else if (lower_case(*at) == lower_case(*choices)) {
            continue;
        }
        const char *bar = strchr(choices, '|');
        return bar && nrrd_is_one_of(word, bar + 1);
    }
}

static char *trim(char *string)
{
    string += strspn(string, " \t");
    size_t length = strlen(string);
    while (length > 0 && strchr(" \t", string[length - 1]))
        string[--length] = '\0';
    return string;
}

static myo_status keep_field(nrrd_header *self, char *line, bool cut)
{
    input *in = self->in;
    char *colon = strchr(line, ':');
    if (!colon)
        return INPUT_FAIL(in, "'%s' is not 'field: value'; a blank line must end the header",
                          input_quote(line).text);
    const bool is_pair = strstr(line, ":=") != NULL; /* of a key and a value, for other programs */
    if (colon[1] == '=')
        return MYO_OK;
    *colon = '\0';
    const char *name = nrrd_is_one_of(line, "centers") ? field_names[NRRD_CENTERINGS] : line;
    int field = 0;
    while (field < NRRD_FIELDS && !nrrd_is_one_of(name, field_names[field]))
        field++;
    if (field == NRRD_FIELDS && (is_pair || nrrd_is_one_of(line, unused_fields)))
        return MYO_OK;
    /* A mistyped spacing must not go unseen. */
    if (field == NRRD_FIELDS)
        return INPUT_FAIL(in, "'%s' is not a field of NRRD%s", input_quote(line).text,
                          nearest_hint(nearest_among(line, field_names)).text);
    if (cut)
        return INPUT_FAIL(in, "the line is longer than %d bytes", INPUT_LINE_SIZE - 1);
    if (self->lines[field])
        return INPUT_FAIL(in, "'%s' is already on line %" PRId64, field_names[field],
                          self->lines[field]);
    self->lines[field] = in->line;
    char *value = trim(colon + 1);
    memcpy(self->values[field], value, strlen(value) + 1);
    if (field == NRRD_DATA_FILE && (strcmp(value, "LIST") == 0 || strncmp(value, "LIST ", 5) == 0))
        return INPUT_FAIL(in, "the data are in a list of files; save them in one");
    return MYO_OK;
}

static const char *missing_field(const nrrd_header *self)
{
    for (int field = 0; field <= NRRD_ENCODING; field++)
        if (!self->lines[field])
            return field_names[field];
    return NULL;
}

/* Whether a field comes next, rather than data: someone has left a blank line in the header. */
static bool field_follows(input *in)
{
    const uint8_t *next;
    const size_t length = input_peek(in, 256, &next);
    char start[256] = "";
    memcpy(start, next, lesser_unsigned(length, sizeof start - 1));
    char *name = start + strspn(start, " \t\r\n"), *colon = strchr(name, ':');
    if (!colon)
        return false;
    *colon = '\0';
    for (int field = 0; field < NRRD_FIELDS; field++)
        if (nrrd_is_one_of(name, field_names[field]))
            return true;
    return false;
}

myo_status nrrd_read_header(nrrd_header *self)
{
    input *in = self->in;
    char buffer[INPUT_LINE_SIZE];
    bool cut, begun = false;
    while (input_line(in, buffer, &cut)) {
        char *line = trim(buffer);
        if (input_position(in) > MOST_HEADER_BYTES)
            return INPUT_FAIL(in, "the header is longer than %d MiB", MOST_HEADER_BYTES >> 20);
        if (*line == '\0') {
            if (begun && !field_follows(in))
                break;
        } else if (!begun) {
            if (strncmp(line, "NRRD000", 7) != 0 || line[7] < '1' || line[7] > '5' || line[8])
                return INPUT_FAIL(in,
                                  "'%s' is not a version that can be read, NRRD0001 to NRRD0005",
                                  input_quote(line).text);
            begun = true;
        } else if (*line != '#') {
            TRY(keep_field(self, line, cut));
        }
    }
    if (missing_field(self))
        return INPUT_FAIL(in, "the header ends here without the field '%s'", missing_field(self));
    return in->status;
}

const char *nrrd_value(nrrd_header *self, nrrd_field field)
{
    self->in->line = self->lines[field];
    return self->lines[field] ? self->values[field] : NULL;
}

myo_status nrrd_split(nrrd_header *self, nrrd_field field, nrrd_list *out)
{
    *out = (nrrd_list){0};
    for (const char *at = nrrd_value(self, field); at && *at; at += strspn(at, " \t")) {
        const char *closer = *at == '(' ? ")" : *at == '"' ? "\"" : NULL;
        at += closer != NULL;
        const size_t length = strcspn(at, closer ? closer : " \t");
        if (closer && at[length] == '\0')
            return INPUT_FAIL(self->in, "'%s' lacks a closing %s", field_names[field], closer);
        if (out->count == NRRD_MOST_AXES || length >= sizeof *out->items)
            return INPUT_FAIL(self->in, "'%s' has more than %d items, or one that is too long",
                              field_names[field], NRRD_MOST_AXES);
        memcpy(out->items[out->count++], at, length);
        at += length + (closer != NULL);
    }
    return MYO_OK;
}
