/* A call centre and an 802.11 station, made up to have the sizes and the row lengths of the four
 * matrices of Bylina and Potiopa (2016). They are not the paper's own models. */
#ifndef MARKOV_STAND_INS_H
#define MARKOV_STAND_INS_H

#include "formats/document.h"
#include "markov/chain.h"

myo_status stand_in_call_centre(doc_node *map, markov_chain *out, myo_error *error);
myo_status stand_in_station(doc_node *map, markov_chain *out, myo_error *error);

#endif
