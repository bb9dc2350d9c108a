/* The study's `chain`, where it names a file. */
#ifndef MARKOV_CHAIN_FILE_H
#define MARKOV_CHAIN_FILE_H

#include "formats/document.h"
#include "markov/chain.h"

myo_status chain_from_file(doc_node *map, markov_chain *out, myo_error *error);

/* Whether a path is a chain's, and not a study's: by its ending, or else by how it begins. */
bool chain_is_file(const char *path);

/* The keys, as Markdown. */
void chain_file_describe(text *out);

#endif
