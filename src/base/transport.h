/* What ranks.h needs of MPI. It is a module of its own, loaded only when a launcher started the
 * process, so that the library starts quickly and runs where there is no MPI. */
#ifndef BASE_TRANSPORT_H
#define BASE_TRANSPORT_H

#include "base/ranks.h"

#define TRANSPORT_FILE "libmyoscale_mpi.so"
#define TRANSPORT_SYMBOL "myoscale_transport_1"

enum { TRANSPORT_MOST_BYTES = 1 << 30, TRANSPORT_NAME_SIZE = 96 };

typedef struct transport_job transport_job;

typedef struct {
    int index, count, host_index, host_count;
} transport_place;

typedef struct {
    /* Names the MPI library, without starting it. */
    void (*name)(char out[TRANSPORT_NAME_SIZE]);

    /* Starts MPI unless the program has. NULL on failure. */
    transport_job *(*open)(transport_place *place);
    void (*close)(transport_job *job);

    /* Waits for the ranks of this host, and gives each the bytes of all. */
    void (*share_on_host)(transport_job *job, const void *mine, int size, void *all);

    /* Each of these only begins its work. The values to combine have 8 bytes. */
    void (*combine)(transport_job *job, ranks_operation operation, bool are_reals, void *values,
                    int count);
    void (*broadcast)(transport_job *job, int from, void *bytes, int size);
    void (*share)(transport_job *job, const void *mine, int size, void *all);
    void (*send)(transport_job *job, int to, const void *bytes, int size);
    void (*receive)(transport_job *job, int from, void *bytes, int size);

    /* Whether all that was begun is done. */
    bool (*is_done)(transport_job *job);
} transport;

/* MYO_UNAVAILABLE, with the reason, if the module or its MPI library is missing. It stays loaded.
 */
myo_status transport_load(const transport **out, myo_error *error);

#endif
