/* Stopping a run in good order when a person or a batch system asks. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include "myoscale.h"

/* From now on SIGUSR1 asks the run, once there is one, for a checkpoint, and ends nothing. */
void signals_accept_checkpoint_requests(void);

/* From now on SIGINT, SIGTERM and SIGHUP interrupt `run`, and a second Ctrl-C ends the process.
 * Pass NULL before closing the run. */
void signals_interrupt(myo_run *run);

#endif
