/* A run before and after its loop: reading and sizing the study, starting, and closing. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/number.h"
#include "device/device_set.h"
#include "ionic/ionic.h"
#include "study/catalogue.h"
#include "study/run.h"
#include "study/study.h"

/* For the report and the threads, whatever the study. */
static const double overhead_memory_bytes = 8e6, overhead_output_bytes = 5e5;

/* For estimates: what Open MPI takes in a rank, and a network like InfiniBand that ranks share. */
static const double mpi_memory_bytes = 15e6, message_seconds = 2e-6, network_bytes_per_second = 1e9;

static myo_status write_resolved_study(myo_run *run, myo_error *error)
{
    text resolved = {0};
    myo_status status = document_write(run->document, &resolved, error);
    if (status == MYO_OK)
        status = text_release(&resolved, &run->resolved_study, error);
    text_free(&resolved);
    return status;
}

static int count_warnings(const myo_run *run)
{
    int count = 0;
    while (myo_run_warning(run, count))
        count++;
    return count;
}

static myo_status check_can_divide(const myo_run *run, myo_error *error)
{
    if (run->ranks && run->foreseen_ranks > 0)
        return FAIL(error, MYO_BAD_INPUT, "an estimate is made by one process; leave out mpirun");
    if (run->kind->estimate || (!run->ranks && run->foreseen_ranks == 0))
        return MYO_OK;
    return DOC_FAIL(doc_find(document_root(run->document), "kind"), error,
                    "is %s, which cannot be divided among ranks%s", run->kind->name,
                    run->ranks ? "; run it without mpirun, or set MYOSCALE_MPI=no for each process "
                                 "to run by itself"
                               : "");
}

static myo_status read_study(myo_run *run, const myo_study *study, myo_error *error)
{
    TRY(study_copy_document(study, &run->document, error));
    /* A resumed study was resolved before. It gains no defaults from a later version, so that it
     * goes on matching the checkpoint. */
    run->is_resumed = study->resumed_folder != NULL;
    if (run->is_resumed) {
        TRY(checkpoint_open(run, study->resumed_folder, error));
        TRY(write_resolved_study(run, error));
    }
    machine use = study->machine;
    if (study->device_names)
        TRY(device_set_open(study->device_names, run->ranks, &run->devices, error));
    use.devices = run->devices;
    const solver_request request = {document_root(run->document),
                                    use,
                                    study->models,
                                    &ionic_file_model,
                                    run->checkpoints.source,
                                    study->foreseen_ranks};
    TRY(catalogue_solver(request.root, &run->kind, error));
    TRY(check_can_divide(run, error));
    TRY(run->kind->open(&request, &run->solver, error));
    if (run->devices && !run->devices->is_accepted)
        return FAIL(error, MYO_UNAVAILABLE, "kind: %s does not run on a device; use --device cpu",
                    run->kind->name);
    TRY(checkpoint_read_keys(run, error));
    run->warnings.of_study = count_warnings(run);
    return run->is_resumed ? MYO_OK : write_resolved_study(run, error);
}

static myo_status check_ranks_match(const myo_run *run, myo_error *error)
{
    uint64_t hash = 0;
    for (const char *at = run->resolved_study; run->ranks && *at; at++)
        hash = hash_bits(hash, (unsigned char)*at);
    uint64_t first_hash = hash;
    TRY(ranks_broadcast(run->ranks, 0, &first_hash, sizeof first_hash, error));
    if (hash == first_hash)
        return MYO_OK;
    return FAIL(error, MYO_BAD_INPUT,
                "rank %d has another study than rank 0; all must read the same file, with the same "
                "settings. Set MYOSCALE_MPI=no for each process to run by itself",
                ranks_index(run->ranks));
}

myo_status myo_run_open_study(const myo_study *study, myo_run **out, myo_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    REQUIRE(study, error);
    myo_run *run = calloc(1, sizeof *run);
    if (!run)
        return ranks_settle(study->machine.ranks, FAIL_NO_MEMORY(error), error);
    run->isa = study->machine.isa;
    run->ranks = study->machine.ranks;
    run->threads = study->machine.threads;
    run->foreseen_ranks = study->foreseen_ranks;
    run->burst_steps = 1;
    run->checkpoints.saved_step = -1;
    myo_status status = read_study(run, study, error);
    if (status == MYO_OK)
        status = check_ranks_match(run, error);
    status = ranks_settle(run->ranks, status, error);
    if (status == MYO_OK)
        *out = run;
    else
        myo_run_close(run);
    return status;
}

myo_status myo_run_open(const char *path, myo_run **out, myo_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    myo_study *study;
    TRY(myo_study_load(path, &study, error));
    const myo_status status = myo_run_open_study(study, out, error);
    myo_study_close(study);
    return status;
}

const char *myo_run_resolved_study(const myo_run *run)
{
    return run ? run->resolved_study : NULL;
}

const char *myo_run_warning(const myo_run *run, int index)
{
    if (!run || index < 0)
        return NULL;
    const run_warnings *said = &run->warnings;
    if (index >= said->carried_count)
        return document_warning(run->document, index - said->carried_count + said->replaced_count);
    const char *warning = said->carried.bytes;
    while (index-- > 0)
        warning += strlen(warning) + 1;
    return warning;
}

const char *myo_run_description(const myo_run *run)
{
    return run ? run->solver->description : NULL;
}

const char *myo_run_findings(const myo_run *run)
{
    return run ? run->solver->found : NULL;
}

static uint64_t whole_bytes(double bytes)
{
    return bytes < 0x1p64 ? (uint64_t)bytes : UINT64_MAX;
}

uint64_t myo_run_memory_bytes(const myo_run *run)
{
    return run ? whole_bytes(run->solver->memory_bytes + overhead_memory_bytes) : 0;
}

uint64_t myo_run_output_bytes(const myo_run *run)
{
    return run ? whole_bytes(run->solver->output_bytes + checkpoint_output_bytes(run) +
                             overhead_output_bytes)
               : 0;
}

myo_status myo_run_estimate(const myo_run *run, myo_estimate *out, myo_error *error)
{
    REQUIRE(run, error);
    REQUIRE(out, error);
    if (run->foreseen_ranks == 0)
        return FAIL(error, MYO_BAD_INPUT, "an estimate needs myo_study_foresee_ranks first");
    solver_load load;
    TRY(run->kind->estimate(run->solver, run->foreseen_ranks, &load, error));
    const double steps = (double)run->solver->time.steps;
    const double mpi_bytes = run->foreseen_ranks > 1 ? mpi_memory_bytes : 0;
    *out = (myo_estimate){
        whole_bytes(load.memory_bytes + overhead_memory_bytes + mpi_bytes),
        whole_bytes(load.sent_bytes), whole_bytes(load.messages),
        steps * load.step_seconds / run->threads,
        steps * (load.messages * message_seconds + load.sent_bytes / network_bytes_per_second)};
    return MYO_OK;
}

const char *myo_run_time_unit(const myo_run *run)
{
    return run ? solver_time_unit(run->solver) : NULL;
}

double myo_run_duration_ms(const myo_run *run)
{
    return run ? timeline_ms(&run->solver->time, run->solver->time.steps) : 0;
}

double myo_run_time_ms(const myo_run *run)
{
    return run ? timeline_ms(&run->solver->time, run->solver->step) : 0;
}

static myo_status check_memory(const myo_run *run, myo_error *error)
{
    const uint64_t available = memory_available_bytes();
    double needed = run->solver->memory_bytes + overhead_memory_bytes;
    TRY(ranks_sum_on_host(run->ranks, &needed, error));
    if (needed <= (double)available)
        return MYO_OK;
    return DOC_FAIL(run->solver->size_key, error,
                    "makes a run that needs %s of memory%s, and %s is available (%s)",
                    number_bytes(needed).text, run->ranks ? " on one host" : "",
                    number_bytes((double)available).text, run->solver->description);
}

static myo_status check_can_start(const myo_run *run, myo_error *error)
{
    if (run->stage != RUN_OPEN)
        return FAIL(error, MYO_BAD_INPUT, "a run can be started only once");
    if (run->foreseen_ranks > 0)
        return FAIL(error, MYO_BAD_INPUT, "the run was opened for an estimate, and cannot start");
    return ranks_settle(run->ranks, check_memory(run, error), error);
}

static void note_started(myo_run *run, double began)
{
    archive_close(run->checkpoints.source);
    run->checkpoints.source = NULL;
    run->stage = RUN_STARTED;
    run->flushed_at = run->reported_at = run->checkpoints.saved_at = clock_seconds();
    run->setup_seconds += run->flushed_at - began;
}

myo_status myo_run_start(myo_run *run, const char *folder, myo_error *error)
{
    REQUIRE(run, error);
    if (run->is_resumed)
        return FAIL(error, MYO_BAD_INPUT, "the run is from a checkpoint; call myo_run_resume");
    const double began = clock_seconds();
    TRY(check_can_start(run, error));
    myo_status status =
        folder ? folder_claim(&run->folder, run->ranks, folder, run->resolved_study, error)
               : MYO_OK;
    TRY(ranks_settle(run->ranks, status, error));
    run->stage = RUN_UNUSABLE;
    archive *from = run->checkpoints.source;
    if (folder)
        status = study_files_find(run->document, &run->checkpoints.files, error);
    if (status == MYO_OK)
        status = from ? run->kind->start_from(run->solver, from, error)
                      : run->kind->start(run->solver, error);
    status = ranks_settle(run->ranks, status, error);
    if (status != MYO_OK) {
        folder_abandon(&run->folder);
        return status;
    }
    if (folder && run->kind->record_to)
        status = run->kind->record_to(run->solver, folder_path(&run->folder), error);
    TRY(ranks_settle(run->ranks, status, error));
    run->warnings.of_start = count_warnings(run) - run->warnings.of_study;
    note_started(run, began);
    return MYO_OK;
}

myo_status myo_run_resume(myo_run *run, myo_error *error)
{
    REQUIRE(run, error);
    if (!run->is_resumed)
        return FAIL(error, MYO_BAD_INPUT, "the run is not from a checkpoint; call myo_run_start");
    const double began = clock_seconds();
    TRY(check_can_start(run, error));
    run->stage = RUN_UNUSABLE;
    myo_status status = study_files_find(run->document, &run->checkpoints.files, error);
    if (status == MYO_OK)
        status = checkpoint_resume(run, error);
    TRY(ranks_settle(run->ranks, status, error));
    note_started(run, began);
    return MYO_OK;
}

void myo_run_close(myo_run *run)
{
    if (!run)
        return;
    if (run->stage == RUN_STARTED)
        (void)ranks_settle(run->ranks, run_flush(run, NULL), NULL);
    if (run->solver)
        run->kind->close(run->solver);
    device_set_close(run->devices);
    folder_release(&run->folder);
    archive_close(run->checkpoints.source);
    free(run->checkpoints.files.list);
    text_free(&run->warnings.carried);
    free(run->title);
    document_free(run->document);
    free(run->resolved_study);
    free(run);
}
