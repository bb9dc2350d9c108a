/* The reference of study keys, made from the tables that check them. */
#ifndef STUDY_REFERENCE_H
#define STUDY_REFERENCE_H

#include "base/text.h"

/* Writes a kind's keys as Markdown. A cell model's own keys come from myo_model_describe. */
void study_describe_keys(const char *kind, text *out);

#endif
