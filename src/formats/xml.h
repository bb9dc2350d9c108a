/* Text inside XML and HTML. */
#ifndef FORMATS_XML_H
#define FORMATS_XML_H

#include <stddef.h>

#include "base/text.h"

/* Adds a string so that it stays text in an element or a quoted attribute. What XML cannot hold
 * (control characters, bytes that are not UTF-8) becomes the replacement character. */
void xml_add(text *out, const char *string);

/* The same, but a string of more than `limit` characters has an ellipsis for its middle:
 * names often differ only at the end. */
void xml_add_shortened(text *out, const char *string, size_t limit);

/* How many characters xml_add would show. */
size_t xml_characters(const char *string);

#endif
