/* A file read once from start to end, through any layers of compression and encoding. */
#ifndef FORMATS_INPUT_H
#define FORMATS_INPUT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/file.h"

enum { INPUT_WINDOW = 1 << 16 };

typedef enum {
    INPUT_FILE,
    INPUT_GZIP,
    INPUT_ZLIB_BLOCKS,
    INPUT_BASE64, /* up to a '<' */
    INPUT_HEX,
    INPUT_UTF16 /* what is not ASCII becomes '?' */
} input_coding;

typedef struct input_layer input_layer;

/* The first failure is kept, with its message, and the input then seems to have ended. So a reader
 * may blame an early end on truncation: a deeper cause wins. */
typedef struct {
    file_path path;
    myo_error *error;
    myo_status status;
    int64_t line; /* for messages; 0 where lines mean nothing */
    input_layer *top;
} input;

/* Opens a regular file, and undoes gzip if it is there. Needs input_close also after a failure. */
myo_status input_open(input *in, const char *path, myo_error *error);

/* The same for bare data, which may begin like gzip by chance. */
myo_status input_open_verbatim(input *in, const char *path, myo_error *error);
void input_close(input *in);

/* Decodes what follows, until input_pop. `extent` is the number of blocks for INPUT_ZLIB_BLOCKS,
 * and the most characters to take for INPUT_BASE64. */
myo_status input_push(input *in, input_coding coding, uint64_t extent);
void input_pop(input *in);

/* Shows what comes next: at least `wanted` bytes, up to INPUT_WINDOW, unless the input ends. */
size_t input_peek(input *in, size_t wanted, const uint8_t **bytes);

/* These return false if the input ends first. */
bool input_skip(input *in, uint64_t count);
bool input_take(input *in, const char *expected);

uint64_t input_position(const input *in);

/* No more than this can be left. It is exact for a file without layers. */
double input_most_bytes(const input *in);

/* Writes "PATH:LINE: " and the message, unless an earlier failure has. It is a macro so that static
 * analysis sees that it never yields MYO_OK. */
#define INPUT_FAIL(in, ...)                                                                        \
    (input_blame(in, MYO_BAD_INPUT, __VA_ARGS__), (in)->status ? (in)->status : MYO_BAD_INPUT)
void input_blame(input *in, myo_status status, const char *format, ...) PRINTF_LIKE(3, 4);

/* Zeroed memory for what the file holds, or NULL, as a failure of `in`, if there is too little. */
void *input_allocate(input *in, int64_t count, size_t item_bytes);

/* Makes a block of input_allocate, or NULL, hold `count` items, the new ones unset. On failure it
 * returns NULL, and the block stays. */
void *input_enlarge(input *in, void *block, int64_t count, size_t item_bytes);

/* The length of `path` without `ending` and any ".gz" after it, in either case; -1 if it ends
 * otherwise. */
int input_stem_length(const char *path, const char *ending);

/* Finds the file with that stem and ending, in either case and perhaps gzipped. If there is none,
 * `out` is its plainest name. */
bool input_find_sibling(const char *path, int stem_length, const char *ending, file_path *out);

#endif
