/* Loading CellML files, each once, and entering the names that they define. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "model/cellml.h"

static myo_status load(cellml_reader *reader, const char *path, const struct stat *info, int depth,
                       cellml_file **out);

static bool is_url(const char *href)
{
    const size_t word = strcspn(href, ":/");
    return href[word] == ':' || strncmp(href, "//", 2) == 0;
}

/* Undoes escapes such as %20, in place. */
static void unescape(char *href)
{
    char *to = href;
    for (const char *from = href; *from; to++) {
        const bool is_escape = *from == '%' && strspn(from + 1, "0123456789abcdefABCDEF") >= 2 &&
                               strncmp(from, "%00", 3) != 0;
        *to = *from;
        if (is_escape)
            *to = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
        from += is_escape ? 3 : 1;
    }
    *to = '\0';
}

static myo_status find_import(const xml_element *import, file_path *path, struct stat *info,
                              myo_error *error)
{
    const char *href, *importer = import->place.file, *slash = strrchr(importer, '/');
    TRY(xml_require(import, "href", &href, error));
    if (is_url(href))
        return MODEL_FAIL(import->place, error,
                          "cannot import '%.200s': only local files are read; "
                          "save it beside this one and give its name",
                          href);
    const int folder = slash && *href != '/' ? (int)(slash - importer) + 1 : 0;
    if (file_path_printf(path, NULL, "%.*s%s", folder, importer, href) != MYO_OK)
        return MODEL_FAIL(import->place, error, "cannot import '%.200s': the path is too long",
                          href);
    unescape(path->text + folder);
    if (stat(path->text, info) != 0)
        return MODEL_FAIL(import->place, error, "cannot import '%.200s': %s", href,
                          strerror(errno));
    if (!S_ISREG(info->st_mode))
        return MODEL_FAIL(import->place, error, "cannot import '%.200s': it is not a file", href);
    return MYO_OK;
}

/* The file if it is loaded, and else its path, which the model keeps. Not inlined, so that a chain
 * of imports does not stack a file_path for each. */
__attribute__((noinline)) static myo_status locate(cellml_reader *reader, const xml_element *import,
                                                   struct stat *info, const char **kept,
                                                   cellml_file **file)
{
    file_path path;
    TRY(find_import(import, &path, info, reader->error));
    *file = reader->files;
    while (*file && ((*file)->device != info->st_dev || (*file)->inode != info->st_ino))
        *file = (*file)->next;
    if (*file)
        return MYO_OK;
    *kept = model_keep(reader->model, path.text, strlen(path.text));
    return *kept ? MYO_OK : FAIL_NO_MEMORY(reader->error);
}

static myo_status load_import(cellml_reader *reader, const xml_element *import, int depth)
{
    struct stat info;
    const char *path = NULL, *href = xml_attribute(import, "href");
    cellml_file *source;
    TRY(locate(reader, import, &info, &path, &source));
    if (source && source->is_loading)
        return MODEL_FAIL(import->place, reader->error,
                          "cannot import '%.200s': the imports form a cycle", href);
    if (!source) {
        if (depth >= MODEL_MAX_DEPTH || reader->file_count >= CELLML_MAX_FILES ||
            reader->loaded_bytes + (size_t)info.st_size > MODEL_MAX_FILE_BYTES)
            return MODEL_FAIL(import->place, reader->error,
                              "cannot import '%.200s': a model may have %s files, of %d MiB in "
                              "all, imported %d deep",
                              href, number_grouped(CELLML_MAX_FILES).text,
                              MODEL_MAX_FILE_BYTES >> 20, MODEL_MAX_DEPTH);
        TRY(load(reader, path, &info, depth + 1, &source));
    }
    return cellml_enter(reader, import, NAME_SOURCE, "", source);
}

static myo_status enter_units(cellml_reader *reader, const xml_element *scope,
                              const xml_element *units)
{
    const char *name;
    TRY(xml_require(units, "name", &name, reader->error));
    return cellml_enter(reader, scope, NAME_UNITS, name, units);
}

static myo_status enter_component(cellml_reader *reader, const cellml_file *file,
                                  const xml_element *component)
{
    const char *name;
    TRY(cellml_name_of(component, &name, reader->error));
    const xml_element *other = cellml_find(reader, file, NAME_COMPONENT, name);
    if (other)
        return MODEL_FAIL(component->place, reader->error,
                          "component %s is defined twice, first on line %d", name,
                          other->place.line);
    FOR_CHILDREN (child, component) {
        if (cellml_is(child, "units"))
            TRY(enter_units(reader, component, child));
    }
    return cellml_enter(reader, file, NAME_COMPONENT, name, component);
}

static myo_status enter_import(cellml_reader *reader, const cellml_file *file,
                               const xml_element *import, int depth)
{
    TRY(load_import(reader, import, depth));
    FOR_CHILDREN (child, import) {
        if (cellml_is(child, "units"))
            TRY(enter_units(reader, file->tree.root, child));
        else if (cellml_is(child, "component"))
            TRY(enter_component(reader, file, child));
        else if (cellml_is_own(child))
            return XML_UNSUPPORTED(child, reader->error);
    }
    return MYO_OK;
}

static myo_status enter_parents(cellml_reader *reader, const cellml_file *file,
                                const xml_element *group)
{
    FOR_CHILDREN (child, group) {
        if (!cellml_is(child, "component_ref") || !child->first)
            continue;
        const char *name;
        TRY(xml_require(child, "component", &name, reader->error));
        TRY(cellml_enter(reader, file, NAME_PARENT, name, child));
        TRY(enter_parents(reader, file, child));
    }
    return MYO_OK;
}

static bool is_encapsulation(const xml_element *element)
{
    FOR_CHILDREN (child, element) {
        if (xml_states(child, "relationship", "encapsulation"))
            return cellml_is(element, "group");
    }
    return cellml_is(element, "encapsulation");
}

static myo_status enter_names(cellml_reader *reader, const cellml_file *file, int depth)
{
    const xml_element *root = file->tree.root;
    if (!cellml_is(root, "model"))
        return MODEL_FAIL(root->place, reader->error,
                          "<%.60s> is not a <model> in the namespace of CellML 1.0, 1.1 or 2.0",
                          root->name);
    FOR_CHILDREN (child, root) {
        if (cellml_is(child, "units"))
            TRY(enter_units(reader, root, child));
        else if (cellml_is(child, "component"))
            TRY(enter_component(reader, file, child));
        else if (cellml_is(child, "import"))
            TRY(enter_import(reader, file, child, depth));
        else if (is_encapsulation(child))
            TRY(enter_parents(reader, file, child));
        else if (child->space == SPACE_MATHML ||
                 (cellml_is_own(child) && !xml_is(child, "group") && !xml_is(child, "connection") &&
                  !xml_is(child, "documentation")))
            return XML_UNSUPPORTED(child, reader->error);
    }
    return cellml_enter_annotations(reader, file);
}

static myo_status load(cellml_reader *reader, const char *path, const struct stat *info, int depth,
                       cellml_file **out)
{
    cellml_file *file = *out = cellml_allocate(reader, sizeof *file);
    if (!file)
        return FAIL_NO_MEMORY(reader->error);
    *file = (cellml_file){path, .device = info->st_dev, .inode = info->st_ino, .is_loading = true,
                          .next = reader->files};
    reader->files = file;
    reader->file_count++;

    char *bytes;
    TRY(model_read_bytes(path, &bytes, &file->length, reader->error));
    reader->loaded_bytes += file->length;
    const myo_status status = xml_tree_parse(bytes, file->length, path, &file->tree, reader->error);
    free(bytes);
    TRY(status);
    TRY(enter_names(reader, file, depth));
    file->is_loading = false;
    return MYO_OK;
}

myo_status cellml_load(cellml_reader *reader, const char *path, const cellml_file **out)
{
    struct stat info;
    if (stat(path, &info) != 0)
        info = (struct stat){0}; /* reading it will say why */
    cellml_file *file;
    TRY(load(reader, path, &info, 1, &file));
    *out = file;
    return MYO_OK;
}
