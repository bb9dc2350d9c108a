#include "formats/named_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "formats/keys.h"

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

myo_status named_file_path(doc_node *key, file_path *out, myo_error *error)
{
    const char *name, *study = doc_document_name(key);
    TRY(key_read_value(key, &(key_spec){.type = KEY_TEXT}, &name, error));
    const int length = name[0] == '/' ? 0 : folder_length(study);
    return file_path_printf(out, error, "%.*s%s", length, study,
                            strncmp(name, "./", 2) == 0 ? name + 2 : name);
}

/* A link to the file itself is kept, since the files that it names are relative to it. */
myo_status named_file_pin(doc_node *key, const char *path, myo_error *error)
{
    const int length = folder_length(path);
    file_path whole;
    TRY(file_path_printf(&whole, error, "%.*s.", length, path));
    char *folder = realpath(whole.text, NULL);
    if (!folder)
        return FAIL(error, MYO_BAD_INPUT, "%.300s: cannot find its folder: %s", path,
                    strerror(errno));
    const myo_status status =
        file_path_printf(&whole, error, "%s/%s", folder[1] ? folder : "", path + length);
    free(folder);
    return status == MYO_OK ? doc_replace_text(key, whole.text, error) : status;
}

myo_status named_file_find(doc_node *key, file_path *out, myo_error *error)
{
    TRY(named_file_path(key, out, error));
    struct stat facts;
    if (stat(out->text, &facts) != 0)
        return DOC_FAIL(key, error, "names the file %.200s, which cannot be read: %s", out->text,
                        strerror(errno));
    return named_file_pin(key, out->text, error);
}
