/* Text inside XML and HTML. */
#ifndef FORMATS_XML_H
#define FORMATS_XML_H

#include "base/text.h"

/* Adds a string so that it stays text in an element or a quoted attribute. What XML cannot hold
 * (control characters, bytes that are not UTF-8) becomes the replacement character. */
void xml_add(text *out, const char *string);

/* The width of the character that begins there, in any unit. */
typedef double xml_ruler(const char *character);

/* The width of what xml_add would show. */
double xml_width(const char *string, xml_ruler *width_of);

/* As xml_add, but a label that is wider than `room` has an ellipsis for its middle: names often
 * differ only at the end. */
void xml_add_shortened(text *out, const char *string, double room, xml_ruler *width_of);

#endif
