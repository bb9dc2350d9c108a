#include "study/identity.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/number.h"
#include "formats/named_file.h"

typedef struct {
    char text[256];
} dotted_key;

static dotted_key key_of(const doc_node *node)
{
    const doc_node *parent = doc_parent(node);
    dotted_key out = {""};
    if (!parent)
        return out;
    out = key_of(parent);
    const size_t length = strlen(out.text);
    int index = 0;
    while (doc_at(parent, index) != node)
        index++;
    const bool is_named = doc_type_of(parent) == DOC_MAP;
    portable_snprintf(out.text + length, sizeof out.text - length, "%s%s", length ? "." : "",
                      is_named ? doc_key(node) : number_exact(index).text);
    return out;
}

static bool is_top_key(const doc_node *node, const char *name)
{
    const doc_node *parent = doc_parent(node);
    return parent && !doc_parent(parent) && strcmp(doc_key(node), name) == 0;
}

/* The CRC-32 of a plain file, with its length in the upper half. */
static bool find_checksum(const char *path, uint64_t *checksum)
{
    struct stat found;
    FILE *stream = stat(path, &found) == 0 && S_ISREG(found.st_mode) ? fopen(path, "rbe") : NULL;
    if (!stream)
        return false;
    unsigned char block[1 << 14];
    uLong crc = 0;
    while (!feof(stream) && !ferror(stream))
        crc = crc32(crc, block, (uInt)fread(block, 1, sizeof block, stream));
    const bool was_read = !ferror(stream);
    (void)fclose(stream);
    *checksum = (uint64_t)found.st_size << 32 | crc;
    return was_read;
}

/* A resolved study names its files by absolute paths. */
static myo_status find_files(const doc_node *node, study_files *files, myo_error *error)
{
    for (int i = 0; i < doc_count(node); i++)
        TRY(find_files(doc_at(node, i), files, error));
    const char *path = doc_text(node);
    uint64_t checksum;
    if (!path || *path != '/' || is_top_key(node, "title") || is_top_key(node, "start_from") ||
        !find_checksum(path, &checksum))
        return MYO_OK;
    struct study_file *list = realloc(files->list, (size_t)(files->count + 1) * sizeof *list);
    if (!list)
        return FAIL_NO_MEMORY(error);
    files->list = list;
    list[files->count++] = (struct study_file){node, checksum};
    return MYO_OK;
}

myo_status study_files_find(document *study, study_files *out, myo_error *error)
{
    return find_files(document_root(study), out, error);
}

void study_files_save(const study_files *files, archive *to)
{
    archive_enter(to, "files");
    for (int i = 0; i < files->count; i++)
        ARCHIVE_VALUE(to, key_of(files->list[i].key).text, files->list[i].checksum);
    archive_leave(to);
}

#define OTHER_STUDY "is from a different study than %.150s: "

static void compare_scalars(const doc_node *saved, doc_node *node, archive *from)
{
    const char *name = doc_document_name(node);
    const bool is_same = strcmp(doc_text(saved), doc_text(node)) == 0;
    if (is_same && !strchr(doc_text(saved), '/'))
        return;
    const dotted_key key = key_of(node);
    if (!archive_has(from, key.text)) {
        if (!is_same)
            archive_refuse(from, OTHER_STUDY "%s was %.80s, and is now %.80s", name, key.text,
                           doc_text(saved), doc_text(node));
        return;
    }
    uint64_t expected = 0, found;
    ARCHIVE_VALUE(from, key.text, expected);
    file_path path;
    /* A file that cannot be read is reported with the study's other faults. */
    if (named_file_path(node, &path, NULL) != MYO_OK ||
        (find_checksum(path.text, &found) && found != expected))
        archive_refuse(from, OTHER_STUDY "the contents of %.150s (%s) have changed", name,
                       path.text, key.text);
}

static doc_node *counterpart(const doc_node *of, int index, const doc_node *within)
{
    if (doc_type_of(of) == DOC_MAP)
        return doc_find(within, doc_key(doc_at(of, index)));
    return index < doc_count(within) ? doc_at(within, index) : NULL;
}

static void compare(const doc_node *saved, doc_node *node, archive *from)
{
    const char *name = doc_document_name(node);
    if (doc_type_of(saved) != doc_type_of(node)) {
        archive_refuse(from, OTHER_STUDY "%s has another form", name, key_of(node).text);
        return;
    }
    /* What `start_from` names is not read again, and may have moved. */
    if (doc_type_of(node) == DOC_SCALAR && !is_top_key(node, "duration") &&
        !is_top_key(node, "start_from"))
        compare_scalars(saved, node, from);
    for (int i = 0; i < doc_count(saved); i++) {
        doc_node *other = counterpart(saved, i, node);
        if (other)
            compare(doc_at(saved, i), other, from);
        else
            archive_refuse(from, OTHER_STUDY "only the checkpoint has %s", name,
                           key_of(doc_at(saved, i)).text);
    }
    for (int i = 0; i < doc_count(node); i++)
        if (!counterpart(node, i, saved))
            archive_refuse(from, OTHER_STUDY "the checkpoint lacks %s", name,
                           key_of(doc_at(node, i)).text);
}

myo_status study_check_identity(document *study, archive *from, myo_error *error)
{
    const char *yaml = archive_text(from, "study", NULL);
    TRY(archive_status(from, error));
    document *saved;
    TRY(document_parse(yaml, "the checkpoint's study", &saved, error));
    archive_enter(from, "files");
    compare(document_root(saved), document_root(study), from);
    archive_leave(from);
    document_free(saved);
    return archive_status(from, error);
}
