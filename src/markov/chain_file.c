#include "markov/chain_file.h"

#include <string.h>
#include <sys/stat.h>

#include "formats/named_file.h"
#include "markov/readers.h"
#include "solver/solver.h"

typedef struct {
    doc_node *file, *labels, *variables;
    int meaning;
    int64_t base;
} file_keys;

static const char *const meanings[] = {"Q", "Q^T", "-Q", "-Q^T", NULL};

static const key_spec file_table[] = {
    {"file", KEY_ANY, offsetof(file_keys, file),
     .help = "Triplets, Matrix Market, .tra or .drn, perhaps gzipped."},
    {"labels", KEY_ANY, offsetof(file_keys, labels), .optional = true,
     .help = "With `file`: a .lab file, or `false`. Left out, it is the one beside a .tra file, if "
             "there is one."},
    {"variables", KEY_ANY, offsetof(file_keys, variables), .optional = true,
     .help = "Likewise a .sta file."},
    {"matrix", KEY_CHOICE, offsetof(file_keys, meaning), .choices = meanings, .optional = true,
     .help = "With `file`: what it holds. In `Q` a row is the state that a move leaves. Left out, "
             "it is told from the sums."},
    {"base", KEY_INTEGER, offsetof(file_keys, base), NULL, NULL, KEY_BETWEEN,
     "With a file of triplets: the number of its first state. Left out, it is told from the "
     "numbers.",
     0, 1, .optional = true},
};

static bool ends_in(const char *path, const char *ending)
{
    return input_stem_length(path, ending) >= 0;
}

/* PRISM's first line is such as "# Transitions (CTMC)". */
static myo_status read_declared_type(chain_reading *self, bool *is_declared)
{
    const char *line = self->file.rest, *type = strchr(line, '(');
    if (!type || strncasecmp(line + 1 + strspn(line + 1, " "), "Transitions", 11) != 0)
        return MYO_OK;
    *is_declared = self->says_continuous = strncasecmp(type, "(CTMC)", 6) == 0;
    return *is_declared
               ? MYO_OK
               : INPUT_FAIL(
                     &self->file.in,
                     "declares the type %s, and only a continuous-time chain (CTMC) can be solved",
                     input_quote(type).text);
}

static myo_status read_any_format(chain_reading *self, const char *path)
{
    scanner *file = &self->file;
    bool is_declared = false;
    while (scanner_line(file, "/")) {
        const char first = *file->rest;
        const bool is_digit = (first >= '0' && first <= '9') || first == '"';
        if (market_has_banner(file))
            return chain_read_matrix_market(self);
        if (first == '#')
            TRY(read_declared_type(self, &is_declared));
        else if (first == '@')
            return chain_read_drn(self);
        else if (first != '%' && is_digit && !is_declared && !ends_in(path, ".tra"))
            return chain_read_triplets(self);
        else if (first != '%')
            return chain_read_transitions(self);
    }
    return INPUT_FAIL(&file->in, "has no chain in it");
}

static myo_status read_rates(chain_reading *self, const file_keys *keys, doc_node *map,
                             const char *path, myo_error *error)
{
    TRY(scanner_open(&self->file, path, error));
    TRY(read_any_format(self, path));
    if (keys->base >= 0 && !self->may_have_either_base && keys->base != self->base)
        return DOC_FAIL(doc_find(map, "base"), error,
                        "is for triplets; the states of this format count from %d", self->base);
    TRY(chain_interpret(self));
    return flows_build(self->chain->count, &self->moves, &self->chain->flows, error);
}

/* Finds the file that a key names, or that stands beside a .tra file. `out` is empty if none does.
 */
static myo_status find_companion(doc_node *map, const char *name, const char *path,
                                 const char *ending, file_path *out, myo_error *error)
{
    const int stem = input_stem_length(path, ".tra");
    if (!doc_find(map, name) && stem >= 0 && input_find_sibling(path, stem, ending, out)) {
        TRY(doc_default(map, name, "beside", error));
        return named_file_pin(doc_find(map, name), out->text, error);
    }
    *out->text = '\0';
    doc_node *key = doc_find(map, name);
    bool is_wanted = true;
    if (!key ||
        (key_read_value(key, &(key_spec){.type = KEY_BOOLEAN}, &is_wanted, NULL) == MYO_OK &&
         !is_wanted))
        return MYO_OK;
    return named_file_find(key, out, error);
}

static myo_status read_companion(doc_node *map, bool is_labels, const char *path, int base,
                                 markov_chain *out, myo_error *error)
{
    const char *name = is_labels ? "labels" : "variables";
    file_path found;
    TRY(find_companion(map, name, path, is_labels ? ".lab" : ".sta", &found, error));
    if (!*found.text)
        return MYO_OK;
    scanner file;
    myo_status status = scanner_open(&file, found.text, error);
    if (status == MYO_OK)
        status = is_labels ? chain_read_labels(&file, base, out) : chain_read_variables(&file, out);
    scanner_close(&file);
    const char *slash = strrchr(found.text, '/');
    text_printf(&out->found, "%s: from %s\n", name, slash ? slash + 1 : found.text);
    return status;
}

myo_status chain_from_file(doc_node *map, markov_chain *out, myo_error *error)
{
    file_keys keys = {.meaning = MATRIX_UNTOLD, .base = -1};
    file_path path;
    TRY(keys_read(map, (key_table)KEY_TABLE(file_table), &keys, error));
    TRY(named_file_find(keys.file, &path, error));
    chain_reading reading = {
        .key = keys.file, (matrix_meaning)keys.meaning, (int)keys.base, .chain = out};
    const myo_status status = read_rates(&reading, &keys, map, path.text, error);
    scanner_close(&reading.file);
    moves_free(&reading.moves);
    TRY(status);
    TRY(read_companion(map, true, path.text, reading.base, out, error));
    return read_companion(map, false, path.text, reading.base, out, error);
}

/* No study does, as its first line has a key and a colon. */
static bool begins_like_chain(scanner *file)
{
    while (scanner_line(file, "#/")) {
        if (market_has_banner(file) || strncasecmp(file->rest, "@type", 5) == 0)
            return true;
        if (*file->rest == '%')
            continue;
        if (strchr(file->rest, ':'))
            return false;
        const char *word = scanner_word(file), first = word[*word == '"'];
        return (first >= '0' && first <= '9') || strcasecmp(word, "ctmc") == 0 ||
               strcasecmp(word, "STATES") == 0;
    }
    return false;
}

bool chain_is_file(const char *path)
{
    static const char *const endings[] = {".mtx", ".tra", ".drn", ".mtx.xz", ".tra.xz", ".drn.xz"};
    for (int i = 0; i < COUNT_OF(endings); i++)
        if (ends_in(path, endings[i]))
            return true;
    if (ends_in(path, ".yaml") || ends_in(path, ".yml"))
        return false;
    struct stat found;
    if (stat(path, &found) != 0 || !S_ISREG(found.st_mode))
        return false; /* to look into a pipe would empty it */
    scanner file;
    const bool is_chain = scanner_open(&file, path, NULL) == MYO_OK && begins_like_chain(&file);
    scanner_close(&file);
    return is_chain;
}

void chain_file_describe(text *out)
{
    keys_describe((key_table)KEY_TABLE(file_table), "chain.", out);
}
