/* Joining and leaving an MPI job, and a rank's place in it. */
#include <dlfcn.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/ranks_state.h"

/* What Open MPI, MPICH and its kin, and Slurm's PMI and PMIx tell a process. */
static bool was_launched(void)
{
    static const char *const signs[] = {"OMPI_COMM_WORLD_SIZE", "PMI_RANK", "PMIX_RANK"};
    for (int i = 0; i < COUNT_OF(signs); i++)
        if (getenv(signs[i]))
            return true;
    return false;
}

/* As the launcher gives it; 0 if it does not. */
static long launched_count(void)
{
    static const char *const counts[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                         "SLURM_STEP_NUM_TASKS"};
    for (int i = 0; i < COUNT_OF(counts); i++) {
        const char *count = getenv(counts[i]);
        if (count)
            return strtol(count, NULL, 10);
    }
    return 0;
}

/* For jobs whose every process runs a study of its own. */
static bool is_told_to_stay_alone(void)
{
    const char *choice = getenv("MYOSCALE_MPI");
    return choice && strcmp(choice, "no") == 0;
}

static bool program_has_started_mpi(void)
{
    int (*is_initialised)(int *);
    *(void **)&is_initialised = dlsym(RTLD_DEFAULT, "MPI_Initialized");
    int answer = 0;
    return is_initialised && is_initialised(&answer) == 0 && answer;
}

/* Each processor counts for as much as is left when all that may use it do. */
static myo_status share_processors(myo_ranks *self, myo_error *error)
{
    cpu_set_t mine, *all = calloc((size_t)self->place.host_count, sizeof mine);
    const myo_status status = ranks_settle(self, all ? MYO_OK : FAIL_NO_MEMORY(error), error);
    if (status != MYO_OK) {
        free(all);
        return status;
    }
    if (sched_getaffinity(0, sizeof mine, &mine) != 0)
        CPU_ZERO(&mine);
    self->mpi->share_on_host(self->job, &mine, sizeof mine, all);
    double usable = 0;
    for (int processor = 0; all && processor < CPU_SETSIZE; processor++) {
        int users = 0;
        for (int rank = 0; rank < self->place.host_count; rank++)
            users += CPU_ISSET(processor, &all[rank]) != 0;
        usable += CPU_ISSET(processor, &mine) ? 1.0 / users : 0;
    }
    free(all);
    self->processor_share = usable > 0 ? usable / CPU_COUNT(&mine) : 1.0 / self->place.host_count;
    self->is_crowded = usable > 0 && usable < 0.999;
    return MYO_OK;
}

static myo_status open_job(myo_ranks *self, myo_error *error)
{
    myo_error reason;
    if (transport_load(&self->mpi, &reason) != MYO_OK)
        return FAIL(error, MYO_UNAVAILABLE,
                    "myoscale was started as one of several MPI ranks, but %.350s. Install MPI and "
                    "build again, or run it alone",
                    reason.message);
    if (!(self->job = self->mpi->open(&self->place)))
        return FAIL(error, MYO_UNAVAILABLE, "MPI cannot be started; a process can do so only once");
    if (self->place.count == 1 && launched_count() > 1)
        return FAIL(error, MYO_UNAVAILABLE,
                    "%ld ranks were started, but they do not know of each other; use the launcher "
                    "of the MPI that myoscale was built with, which `myoscale info` names",
                    launched_count());
    return share_processors(self, error);
}

myo_status myo_ranks_join(myo_ranks **out, myo_error *error)
{
    if (!out)
        return FAIL(error, MYO_BAD_INPUT, "myo_ranks_join: out is NULL");
    *out = NULL;
    if (is_told_to_stay_alone() ||
        (!program_has_started_mpi() && (!was_launched() || launched_count() == 1)))
        return MYO_OK;
    myo_ranks *self = calloc(1, sizeof *self);
    if (!self)
        return FAIL_NO_MEMORY(error);
    const myo_status status = open_job(self, error);
    if (status == MYO_OK && self->place.count > 1)
        *out = self;
    else
        myo_ranks_leave(self);
    return status;
}

void myo_ranks_leave(myo_ranks *ranks)
{
    if (ranks && ranks->job)
        ranks->mpi->close(ranks->job);
    free(ranks);
}

int ranks_count(const myo_ranks *self)
{
    return self ? self->place.count : 1;
}

int ranks_index(const myo_ranks *self)
{
    return self ? self->place.index : 0;
}

int ranks_host_count(const myo_ranks *self)
{
    return self ? self->place.host_count : 1;
}

int ranks_host_index(const myo_ranks *self)
{
    return self ? self->place.host_index : 0;
}

double ranks_processor_share(const myo_ranks *self)
{
    return self ? self->processor_share : 1;
}

int myo_ranks_count(const myo_ranks *ranks)
{
    return ranks_count(ranks);
}

int myo_ranks_index(const myo_ranks *ranks)
{
    return ranks_index(ranks);
}

myo_status myo_ranks_agree(myo_ranks *ranks, myo_status mine, myo_error *error)
{
    return ranks_settle(ranks, mine, error);
}
