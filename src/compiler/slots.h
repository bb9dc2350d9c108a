/* The slots of a routine's exchange. The fitted functions follow the results. */
#ifndef COMPILER_SLOTS_H
#define COMPILER_SLOTS_H

enum { SLOT_VOLTAGE, SLOT_STIMULUS, SLOT_ROW, SLOT_PART, SLOT_RESULTS };

#endif
