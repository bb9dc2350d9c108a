/* A folder that lasts for one test, and reading files back from it. */
#ifndef TESTS_SCRATCH_H
#define TESTS_SCRATCH_H

#include <ftw.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "support/testing.h"

typedef struct {
    file_path folder;
    text content; /* of the file read last */
} scratch;

/* The test's *state is a scratch. */
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_make, scratch_remove)

static inline int scratch_make(void **state)
{
    static scratch place;
    const char *parent = getenv("TMPDIR");
    *state = &place;
    return file_path_printf(&place.folder, NULL, "%s/myoscale-XXXXXX", parent ? parent : "/tmp") ||
           !mkdtemp(place.folder.text);
}

static inline int scratch_remove_entry(const char *path, const struct stat *info, int type,
                                       struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    return remove(path);
}

static inline int scratch_remove(void **state)
{
    scratch *place = *state;
    text_free(&place->content);
    return nftw(place->folder.text, scratch_remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static inline file_path scratch_path(const scratch *place, const char *name)
{
    file_path path;
    assert_int_equal(file_path_printf(&path, NULL, "%s/%s", place->folder.text, name), MYO_OK);
    return path;
}

/* The content lasts until the next call. NULL if there is no such file. */
static inline const char *scratch_read(scratch *place, const char *name)
{
    text_free(&place->content);
    FILE *stream = fopen(scratch_path(place, name).text, "rb");
    if (!stream)
        return NULL;
    char block[4096];
    while (!feof(stream) && !ferror(stream))
        text_add_bytes(&place->content, block, fread(block, 1, sizeof block, stream));
    assert_int_equal(fclose(stream), 0);
    return text_string(&place->content);
}

static inline int count_parts(const char *whole, const char *part)
{
    int count = 0;
    for (const char *at = whole; at && (at = strstr(at, part)); at += strlen(part))
        count++;
    return count;
}

#endif
