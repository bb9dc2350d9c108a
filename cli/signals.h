/* Stopping a run in good order when a person or a batch system asks. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include "myoscale.h"

/* From now on SIGINT, SIGTERM and SIGHUP interrupt `run`, and a second Ctrl-C ends the process.
 * Pass NULL before closing the run. */
void signals_interrupt(myo_run *run);

#endif
