/* The only code that calls MPI. A fault of the network ends the job, with MPI's own message. */
#include "base/transport.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct transport_job {
    MPI_Comm all, host;
    bool has_started_mpi;
    MPI_Request *begun;
    int begun_count, room;
};

static void name_library(char out[TRANSPORT_NAME_SIZE])
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    (void)snprintf(out, TRANSPORT_NAME_SIZE, "%.*s", (int)strcspn(version, ",\n"), version);
}

static transport_job *open_job(transport_place *place)
{
    int is_started, is_ended, level;
    MPI_Initialized(&is_started);
    MPI_Finalized(&is_ended);
    transport_job *job = is_ended ? NULL : calloc(1, sizeof *job);
    if (!job)
        return NULL;
    job->has_started_mpi = !is_started;
    if (!is_started && MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level) != MPI_SUCCESS) {
        free(job);
        return NULL;
    }
    MPI_Comm_dup(MPI_COMM_WORLD, &job->all);
    MPI_Comm_set_errhandler(job->all, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(job->all, &place->index);
    MPI_Comm_size(job->all, &place->count);
    MPI_Comm_split_type(job->all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &job->host);
    MPI_Comm_rank(job->host, &place->host_index);
    MPI_Comm_size(job->host, &place->host_count);
    return job;
}

static void close_job(transport_job *job)
{
    MPI_Comm_free(&job->host);
    MPI_Comm_free(&job->all);
    if (job->has_started_mpi)
        MPI_Finalize();
    free(job->begun);
    free(job);
}

static void share_on_host(transport_job *job, const void *mine, int size, void *all)
{
    MPI_Allgather(mine, size, MPI_BYTE, all, size, MPI_BYTE, job->host);
}

static MPI_Request *next_request(transport_job *job)
{
    if (job->begun_count == job->room) {
        job->room = 2 * job->room + 16;
        MPI_Request *more = realloc(job->begun, sizeof(MPI_Request) * (size_t)job->room);
        if (more)
            job->begun = more;
        else /* a rank that cannot post a message cannot tell the others either */
            MPI_Comm_call_errhandler(job->all, MPI_ERR_NO_MEM);
    }
    return &job->begun[job->begun_count++];
}

static void begin_combine(transport_job *job, ranks_operation operation, bool are_reals,
                          void *values, int count)
{
    MPI_Op how = operation == RANKS_SUM ? MPI_SUM : operation == RANKS_LEAST ? MPI_MIN : MPI_MAX;
    MPI_Datatype integers = operation == RANKS_SUM ? MPI_UINT64_T : MPI_INT64_T;
    MPI_Iallreduce(MPI_IN_PLACE, values, count, are_reals ? MPI_DOUBLE : integers, how, job->all,
                   next_request(job));
}

static void begin_broadcast(transport_job *job, int from, void *bytes, int size)
{
    MPI_Ibcast(bytes, size, MPI_BYTE, from, job->all, next_request(job));
}

static void begin_share(transport_job *job, const void *mine, int size, void *all)
{
    MPI_Iallgather(mine, size, MPI_BYTE, all, size, MPI_BYTE, job->all, next_request(job));
}

static void begin_send(transport_job *job, int to, const void *bytes, int size)
{
    MPI_Isend(bytes, size, MPI_BYTE, to, 0, job->all, next_request(job));
}

static void begin_receive(transport_job *job, int from, void *bytes, int size)
{
    MPI_Irecv(bytes, size, MPI_BYTE, from, 0, job->all, next_request(job));
}

static bool is_done(transport_job *job)
{
    int done = 1;
    if (job->begun_count > 0)
        MPI_Testall(job->begun_count, job->begun, &done, MPI_STATUSES_IGNORE);
    if (done)
        job->begun_count = 0;
    return done;
}

MYO_API extern const transport myoscale_transport_1;
const transport myoscale_transport_1 = {name_library,  open_job,        close_job,   share_on_host,
                                        begin_combine, begin_broadcast, begin_share, begin_send,
                                        begin_receive, is_done};
