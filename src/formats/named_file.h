/* Files that a study names. */
#ifndef FORMATS_NAMED_FILE_H
#define FORMATS_NAMED_FILE_H

#include "base/file.h"
#include "formats/document.h"

/* The path in a key, which counts from the study's folder. The file need not exist. */
myo_status named_file_path(doc_node *key, file_path *out, myo_error *error);

/* Writes that path into the key as an absolute one, so that the study reruns from anywhere. */
myo_status named_file_pin(doc_node *key, const char *path, myo_error *error);

/* Both, for a file that must exist. */
myo_status named_file_find(doc_node *key, file_path *out, myo_error *error);

#endif
