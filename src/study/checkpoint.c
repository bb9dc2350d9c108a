#include "study/checkpoint.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/number.h"
#include "formats/named_file.h"
#include "study/results.h"

typedef struct {
    double every_ms, wall_every_s;
} interval_keys;

static const key_spec interval_specs[] = {
    {"every", KEY_NUMBER, offsetof(interval_keys, every_ms), "ms", .range = KEY_POSITIVE,
     .optional = true, .help = "The simulated time between checkpoints."},
    {"wall_every", KEY_NUMBER, offsetof(interval_keys, wall_every_s), "s", .range = KEY_POSITIVE,
     .optional = true,
     .help = "The longest time by the clock without a checkpoint, such as `30 min`."},
};
static const key_table interval_table = KEY_TABLE(interval_specs);

void checkpoint_describe_keys(text *out)
{
    solver_describe_keys("checkpoint", interval_table, out);
}

static myo_status read_intervals(checkpoints *plan, doc_node *key, const solver *stepped,
                                 myo_error *error)
{
    const key_spec switch_spec = {.type = KEY_BOOLEAN};
    if (doc_type_of(key) != DOC_MAP)
        return key_read_value(key, &switch_spec, &plan->are_wanted, NULL) == MYO_OK
                   ? MYO_OK
                   : DOC_FAIL(key, error, "must be true, false or a map such as {every: 100 ms}");
    if (stepped->counts_steps)
        TRY(solver_refuse_key(key, "every",
                              "has no meaning for this kind, whose steps are not times; use "
                              "wall_every, such as 10 min",
                              error));
    interval_keys given = {0};
    TRY(keys_read(key, interval_table, &given, error));
    plan->are_wanted = true;
    plan->every_seconds = given.wall_every_s;
    if (given.every_ms == 0)
        return MYO_OK;
    return timeline_steps(&stepped->time, doc_find(key, "every"), given.every_ms, TIME_INTERVAL,
                          &plan->every, error);
}

static myo_status warn_if_unfinished(archive *from, doc_node *key, myo_error *error)
{
    double time_ms = 0, duration_ms = 0;
    ARCHIVE_VALUE(from, "time_ms", time_ms);
    archive_enter(from, "run");
    ARCHIVE_VALUE(from, "duration_ms", duration_ms);
    archive_leave(from);
    if (time_ms < duration_ms)
        doc_warn(key, "is the state at %s ms of a run that has not reached its end at %s ms",
                 number_exact(time_ms).text, number_exact(duration_ms).text);
    return archive_status(from, error);
}

/* It stays open, so the run starts from what was checked, even if its writer goes on. */
static myo_status open_start(myo_run *run, doc_node *key, myo_error *error)
{
    checkpoints *plan = &run->checkpoints;
    file_path named, path;
    TRY(named_file_path(key, &named, error));
    struct stat found;
    const bool is_folder = stat(named.text, &found) == 0 && S_ISDIR(found.st_mode);
    TRY(file_path_printf(&path, error, "%s%s", named.text, is_folder ? "/" CHECKPOINT_NAME : ""));
    myo_error cause;
    if (archive_open(run->ranks, path.text, &plan->source, &cause) != MYO_OK)
        return DOC_FAIL(key, error, "needs a checkpoint, but %s", cause.message);
    if (!run->solver->counts_steps)
        TRY(warn_if_unfinished(plan->source, key, error));
    return named_file_pin(key, path.text, error);
}

myo_status checkpoint_read_keys(myo_run *run, myo_error *error)
{
    const doc_node *root = document_root(run->document);
    TRY(read_intervals(&run->checkpoints, doc_find(root, "checkpoint"), run->solver, error));
    doc_node *start = doc_find(root, "start_from");
    return start && !run->is_resumed ? open_start(run, start, error) : MYO_OK;
}

myo_status checkpoint_try_start(myo_run *run, myo_error *error)
{
    return run->checkpoints.source ? myo_run_start(run, NULL, error) : MYO_OK;
}

double checkpoint_output_bytes(const myo_run *run)
{
    const checkpoints *plan = &run->checkpoints;
    /* The old one stays until the new one is whole. */
    const int count = plan->every > 0 || plan->every_seconds > 0 ? 2 : plan->are_wanted;
    return count * run->solver->checkpoint_bytes;
}

bool checkpoint_is_due(const myo_run *run)
{
    const checkpoints *plan = &run->checkpoints;
    return timeline_is_due(run->solver->step, plan->every) ||
           (plan->every_seconds > 0 && clock_seconds() - plan->saved_at >= plan->every_seconds);
}

/* ---- What the run loop keeps ---- */

static void transfer_times(myo_run *run, archive *file)
{
    ARCHIVE_VALUE(file, "setup_seconds", run->setup_seconds);
    ARCHIVE_VALUE(file, "stepping_seconds", run->stepping_seconds);
    ARCHIVE_VALUE(file, "checkpoint_seconds", run->checkpoints.seconds);
}

/* Each ends with a newline. */
static myo_status save_warnings(const myo_run *run, archive *to, const char *name, int first,
                                int end, myo_error *error)
{
    text lines = {0};
    for (int i = first; i < end; i++) {
        for (const char *at = myo_run_warning(run, i); *at; at++)
            text_add_bytes(&lines, *at == '\n' ? " " : at, 1);
        text_add(&lines, "\n");
    }
    (void)archive_text(to, name, text_string(&lines));
    const myo_status status = text_status(&lines, error);
    text_free(&lines);
    return status;
}

static myo_status save_run(myo_run *run, archive *to, myo_error *error)
{
    double time_ms = myo_run_time_ms(run), duration_ms = myo_run_duration_ms(run);
    (void)archive_text(to, "study", run->resolved_study);
    ARCHIVE_VALUE(to, "time_ms", time_ms);
    study_files_save(&run->checkpoints.files, to);
    archive_enter(to, "run");
    ARCHIVE_VALUE(to, "step", run->solver->step);
    ARCHIVE_VALUE(to, "duration_ms", duration_ms);
    (void)archive_text(to, "title", results_title(run));
    transfer_times(run, to);
    const run_warnings *said = &run->warnings;
    TRY(save_warnings(run, to, "study_warnings", 0, said->of_study, error));
    TRY(save_warnings(run, to, "start_warnings", said->of_study, said->of_study + said->of_start,
                      error));
    archive_leave(to);
    return run->kind->save(run->solver, to, error);
}

/* Waiting for the disk would be much of a brief run, which is as quickly repeated after a crash. */
static bool is_worth_syncing(const myo_run *run)
{
    const double brief_seconds = 1;
    return run->checkpoints.saved_step >= 0 ||
           run->setup_seconds + run->stepping_seconds > brief_seconds;
}

/* A checkpoint is of use only with the records before it, so they go to the disk first. */
static myo_status replace_checkpoint(myo_run *run, myo_error *error)
{
    TRY(run_catch_up(run, error));
    TRY(run_flush(run, error));
    bool syncs = is_worth_syncing(run);
    TRY(ranks_broadcast(run->ranks, 0, &syncs, sizeof syncs, error));
    if (syncs)
        TRY(folder_sync(&run->folder, error));
    file_path path;
    TRY(file_path_printf(&path, error, "%s/" CHECKPOINT_NAME, folder_path(&run->folder)));
    archive *to;
    TRY(archive_create(run->ranks, path.text, myo_version(), &to, error));
    if (!syncs)
        archive_skip_sync(to);
    const myo_status status = save_run(run, to, error);
    if (status == MYO_OK)
        return archive_commit(to, error);
    archive_close(to);
    return status;
}

myo_status checkpoint_write(myo_run *run, myo_error *error)
{
    checkpoints *plan = &run->checkpoints;
    if (plan->saved_step == run->solver->step)
        return MYO_OK;
    const double began = clock_seconds();
    const myo_status status = replace_checkpoint(run, error);
    plan->saved_at = clock_seconds();
    plan->seconds += plan->saved_at - began;
    if (status == MYO_OK)
        plan->saved_step = run->solver->step;
    return status;
}

/* ---- Resuming ---- */

myo_status checkpoint_open(myo_run *run, const char *folder, myo_error *error)
{
    TRY(folder_reclaim(&run->folder, run->ranks, folder, error));
    file_path path;
    TRY(file_path_printf(&path, error, "%s/" CHECKPOINT_NAME, folder));
    if (access(path.text, F_OK) != 0 && errno == ENOENT)
        return FAIL(error, MYO_BAD_INPUT,
                    "%.150s has no checkpoint (" CHECKPOINT_NAME "), so it cannot be resumed. To "
                    "run it again from the start: myoscale run %.150s/study.yaml",
                    folder, folder);
    TRY(archive_open(run->ranks, path.text, &run->checkpoints.source, error));
    return study_check_identity(run->document, run->checkpoints.source, error);
}

static int carry_warnings(run_warnings *said, const char *lines)
{
    int count = 0;
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1, count++) {
        text_add_bytes(&said->carried, lines, (size_t)(end - lines));
        text_add_bytes(&said->carried, "", 1);
    }
    return count;
}

/* Warnings stay as they were first worded, but those about the study depend on its duration. */
static myo_status read_warnings(myo_run *run, archive *from, bool is_as_long, myo_error *error)
{
    run_warnings *said = &run->warnings;
    const int found_again = said->of_study;
    if (is_as_long)
        said->of_study = carry_warnings(said, archive_text(from, "study_warnings", NULL));
    for (int i = 0; !is_as_long && i < found_again; i++) {
        const char *warning = document_warning(run->document, i);
        text_add_bytes(&said->carried, warning, strlen(warning) + 1);
    }
    said->of_start = carry_warnings(said, archive_text(from, "start_warnings", NULL));
    TRY(text_status(&said->carried, error));
    said->carried_count = said->of_study + said->of_start;
    said->replaced_count = found_again;
    return MYO_OK;
}

static myo_status read_run(myo_run *run, archive *from, myo_error *error)
{
    double duration_ms = 0;
    archive_enter(from, "run");
    run->checkpoints.saved_step = archive_between(from, "step", 0, 0, INT64_MAX);
    ARCHIVE_VALUE(from, "duration_ms", duration_ms);
    transfer_times(run, from);
    if (!(run->title = strdup(archive_text(from, "title", NULL))))
        return FAIL_NO_MEMORY(error);
    TRY(read_warnings(run, from, duration_ms == myo_run_duration_ms(run), error));
    archive_leave(from);
    return archive_status(from, error);
}

myo_status checkpoint_resume(myo_run *run, myo_error *error)
{
    archive *from = run->checkpoints.source;
    TRY(read_run(run, from, error));
    const timeline *time = &run->solver->time;
    const int64_t step = run->checkpoints.saved_step;
    const doc_node *duration = doc_find(document_root(run->document), "duration");
    if (step > time->steps && duration)
        return DOC_FAIL(duration, error,
                        "is %s, but the run has already reached %s %s; give a longer one",
                        doc_text(duration), number_exact(timeline_ms(time, step)).text,
                        solver_time_unit(run->solver));
    run->was_complete =
        ranks_is_first(run->ranks) && step == time->steps && results_are_complete(run, step);
    TRY(ranks_broadcast(run->ranks, 0, &run->was_complete, sizeof run->was_complete, error));
    if (run->was_complete) {
        folder_release(&run->folder);
        return run->kind->resume(run->solver, from, NULL, error);
    }
    TRY(folder_check_writable(&run->folder, error));
    TRY(run->kind->resume(run->solver, from, folder_path(&run->folder), error));
    TRY(folder_renew_study(&run->folder, run->resolved_study, error));
    /* These describe a run that has ended. Other drafts of a killed run are written over. */
    folder_remove(&run->folder, "summary.json");
    if (ranks_is_first(run->ranks))
        report_remove(folder_path(&run->folder));
    folder_remove(&run->folder, CHECKPOINT_NAME FILE_DRAFT_ENDING);
    return MYO_OK;
}
