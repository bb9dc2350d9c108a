#include "device/texts.h"

#include <string.h>

typedef struct inclusion {
    const device_text *file;
    const struct inclusion *outer;
} inclusion;

/* NULL if it is not embedded, or is being expanded already. */
static const device_text *named_in(const char *name, const inclusion *within)
{
    const size_t length = strcspn(name, "\">\n");
    const device_text *file = device_texts;
    while (file->path && (strlen(file->path) != length || memcmp(file->path, name, length) != 0))
        file++;
    for (; within; within = within->outer)
        if (within->file == file)
            return NULL;
    return file->path ? file : NULL;
}

static void expand(const char *source, const inclusion *within, text *out)
{
    static const char directive[] = "#include ";
    while (*source) {
        const size_t length = strcspn(source, "\n");
        if (strncmp(source, directive, sizeof directive - 1) != 0) {
            text_add_bytes(out, source, length);
            text_add(out, "\n");
        } else {
            const inclusion inner = {named_in(source + sizeof directive, within), within};
            if (inner.file)
                expand(inner.file->content, &inner, out);
        }
        source += length + (source[length] == '\n');
    }
}

void device_texts_expand(const char *source, text *out)
{
    expand("#include \"lane/lane_gpu.h\"\n", NULL, out);
    expand(source, NULL, out);
}
