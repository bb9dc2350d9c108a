/* From a name or a path to a model as it was read. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "formats/keys.h"
#include "formats/named_file.h"
#include "ionic/ionic.h"
#include "ionic/loaded.h"
#include "ionic/saving.h"
#include "model/embedded.h"
#include "model/readers.h"

typedef enum { FORMAT_UNKNOWN, FORMAT_CELLML, FORMAT_MMT } model_format;

/* Only a plain file is opened, as a pipe could not be read again. */
static model_format format_by_content(const char *path)
{
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return FORMAT_UNKNOWN;
    char head[16384];
    head[fread(head, 1, sizeof head - 1, file)] = '\0';
    (void)fclose(file);
    const char *at = head;
    (void)unit_skip(&at, "\xef\xbb\xbf");
    for (at += strspn(at, " \t\r\n"); *at == '#'; at += strspn(at, " \t\r\n"))
        at += strcspn(at, "\r\n");
    if (unit_skip(&at, "[[model]]"))
        return FORMAT_MMT;
    return at[0] == '<' && at[1] != '<' ? FORMAT_CELLML : FORMAT_UNKNOWN;
}

static model_format format_of(const char *path)
{
    const char *ending = strrchr(path, '.');
    return ending && strcasecmp(ending, ".cellml") == 0 ? FORMAT_CELLML
           : ending && strcasecmp(ending, ".mmt") == 0  ? FORMAT_MMT
                                                        : format_by_content(path);
}

bool ionic_is_model_file(const char *path)
{
    return format_of(path) != FORMAT_UNKNOWN;
}

static const embedded_model *built_in_named(const char *name)
{
    for (int i = 0; i < embedded_model_count; i++)
        if (strcmp(name, embedded_models[i].name) == 0)
            return &embedded_models[i];
    return NULL;
}

static const char *after_folder(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* A name stays on its line of a comment or a heading, and cannot steer a terminal. */
static const char *keep_as_one_line(ode_model *model, const char *words)
{
    char *line = strdup(words);
    for (char *at = line; at && *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = ' ';
    const char *kept = line ? model_keep(model, line, strlen(line)) : NULL;
    free(line);
    return kept;
}

static myo_status read_file(const char *path, loaded_model *out, myo_error *error)
{
    const model_format format = format_of(path);
    if (format == FORMAT_UNKNOWN)
        return FAIL(error, MYO_BAD_INPUT,
                    "%.300s:1: this is neither a CellML file nor a Myokit .mmt file", path);
    TRY((format == FORMAT_CELLML ? cellml_read : mmt_read)(path, &out->model, error));
    TRY(ionic_digest_text(&out->model, &out->text_digest, error));
    out->head.name = keep_as_one_line(&out->model, after_folder(path));
    out->head.summary =
        out->model.title ? keep_as_one_line(&out->model, out->model.title) : out->head.name;
    return out->head.name && out->head.summary ? MYO_OK : FAIL_NO_MEMORY(error);
}

myo_status loaded_read(const char *name_or_path, loaded_model *out, myo_error *error)
{
    const embedded_model *built_in = built_in_named(name_or_path);
    if (!built_in)
        return read_file(name_or_path, out, error);
    out->is_built_in = true;
    out->head.name = built_in->name;
    out->head.summary = built_in->summary;
    return mmt_parse(built_in->source, built_in->name, &out->model, error);
}

myo_status loaded_read_named(doc_node *key, loaded_model *out, myo_error *error)
{
    const char *name;
    TRY(key_read_value(key, &(key_spec){.type = KEY_TEXT}, &name, error));
    if (built_in_named(name))
        return loaded_read(name, out, error);
    file_path path;
    TRY(named_file_find(key, &path, error));
    return read_file(path.text, out, error);
}
