/* From a file as editors save it to text that a YAML parser accepts. */
#ifndef FORMATS_DOCUMENT_SOURCE_H
#define FORMATS_DOCUMENT_SOURCE_H

#include "base/text.h"

/* From UTF-8, UTF-16 or Windows-1252 to UTF-8. False, with `out` empty, if it is none of them. */
bool source_decode(const text *bytes, text *out);

/* Reads a file in UTF-8, UTF-16 or Windows-1252 as UTF-8. The caller frees `out` in any case. */
myo_status source_read(const char *path, text *out, myo_error *error);

/* Replaces no-break and thin spaces by plain ones, and drops those of no width, in place. */
void source_plain_spaces(char *utf8);

/* Copies text with plain spaces, \n for every line end, and spaces for indenting tabs. Tabs stay
 * if other lines are indented with spaces, for then their width is anyone's guess. */
void source_tidy(const char *utf8, text *out);

#endif
