/* Building summary.json. A failed allocation is remembered, so that a writer checks once. */
#ifndef SOLVER_SUMMARY_H
#define SOLVER_SUMMARY_H

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"

/* A map or a list in the summary. Whatever is added to a list has NULL for its key. */
typedef struct {
    struct json_t *json;
    bool *failed;
} summary_map;

/* `failed` must last until summary_close. */
summary_map summary_open(bool *failed);

/* Writes the JSON and frees the summary. */
myo_status summary_close(summary_map root, text *out, myo_error *error);

summary_map summary_add_map(summary_map parent, const char *key);
summary_map summary_add_list(summary_map parent, const char *key);

/* A number that is not finite becomes null. */
void summary_number(summary_map parent, const char *key, double value);
void summary_integer(summary_map parent, const char *key, int64_t value);
void summary_boolean(summary_map parent, const char *key, bool value);

/* NULL becomes null. In text that is not UTF-8, such as some paths, '?' stands for odd bytes. */
void summary_text(summary_map parent, const char *key, const char *value);

#endif
