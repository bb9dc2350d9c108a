/* The commands that take a study: run, check and resume. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/number.h"
#include "commands.h"
#include "console.h"
#include "progress.h"
#include "signals.h"
#include "study/checkpoint.h"
#include "study/run.h"

#define DEFAULT_PARENT "results"

static myo_status apply_setting(myo_study *study, const char *setting, myo_error *error)
{
    const size_t equals = strcspn(setting, "=");
    size_t length = equals;
    while (length > 0 && setting[length - 1] == ' ')
        length--;
    char *key = strndup(setting, length);
    const myo_status status =
        key ? myo_study_set(study, key, setting + equals + 1, error) : FAIL_NO_MEMORY(error);
    free(key);
    return status;
}

static myo_status apply_flags(myo_study *study, const arguments *given, myo_error *error)
{
    TRY(myo_study_use_ranks(study, given->ranks, error));
    for (int i = 0; i < given->setting_count; i++)
        TRY(apply_setting(study, given->settings[i], error));
    int threads, foreseen_ranks;
    TRY(arguments_threads(given, &threads, error));
    TRY(arguments_ranks(given, &foreseen_ranks, error));
    if (threads > 0 || foreseen_ranks > 0)
        TRY(myo_study_use_threads(study, threads > 0 ? threads : 1, error));
    if (foreseen_ranks > 0)
        TRY(myo_study_foresee_ranks(study, foreseen_ranks, error));
    if (given->values[FLAG_ISA])
        TRY(myo_study_use_isa(study, given->values[FLAG_ISA], error));
    if (given->values[FLAG_DEVICE])
        TRY(myo_study_use_device(study, given->values[FLAG_DEVICE], error));
    return MYO_OK;
}

static void say_findings(const myo_run *run)
{
    const char *lines = myo_run_findings(run);
    say("The %s:", run->solver->found_in ? run->solver->found_in : "cell model");
    while (*lines) {
        const size_t length = strcspn(lines, "\n");
        say("  %.*s", (int)length, lines);
        lines += length + (lines[length] == '\n');
    }
}

/* Gives those after the first `said`, and returns how many there are. */
static int say_warnings(const myo_run *run, int said)
{
    for (; myo_run_warning(run, said); said++)
        say("warning: %s", myo_run_warning(run, said));
    return said;
}

/* Checks the study, as the flags change it. */
static myo_status open_run(const arguments *given, bool resumes, myo_run **run, myo_error *error)
{
    myo_study *study;
    myo_status status =
        (resumes ? myo_study_load_checkpoint : myo_study_load)(given->operand, &study, error);
    if (status == MYO_OK)
        status = apply_flags(study, given, error);
    status = myo_ranks_agree(given->ranks, status, error);
    if (status == MYO_OK)
        status = myo_run_open_study(study, run, error);
    myo_study_close(study);
    if (status != MYO_OK || resumes)
        return status;
    if (myo_run_findings(*run) && !given->values[FLAG_QUIET])
        say_findings(*run);
    return MYO_OK;
}

static myo_status check_for_here(myo_run *run, const arguments *given, myo_error *error)
{
    const int said = say_warnings(run, 0);
    const uint64_t needed = myo_run_memory_bytes(run), available = myo_available_memory_bytes();
    if (needed <= available && checkpoint_try_start(run, error) != MYO_OK)
        return MYO_BAD_INPUT;
    (void)say_warnings(run, said);
    if (needed > available)
        say("warning: %s needs %s of memory, and this machine has %s available; `run` would "
            "refuse it here",
            given->operand, number_bytes((double)needed).text,
            number_bytes((double)available).text);
    printf("%s\n# size: %s\n# memory: %s\n# output: %s\n", myo_run_resolved_study(run),
           myo_run_description(run), number_bytes((double)needed).text,
           number_bytes((double)myo_run_output_bytes(run)).text);
    return MYO_OK;
}

static myo_status check_for_ranks(const myo_run *run, const arguments *given, myo_error *error)
{
    myo_estimate need;
    int ranks, threads;
    TRY(arguments_ranks(given, &ranks, error));
    TRY(arguments_threads(given, &threads, error));
    TRY(myo_run_estimate(run, &need, error));
    (void)say_warnings(run, 0);
    printf("%s\n# size: %s\n# output: %s\n", myo_run_resolved_study(run), myo_run_description(run),
           number_bytes((double)myo_run_output_bytes(run)).text);
    printf("# estimates for the busiest of %s rank%s of %d thread%s, on cores like this one:\n",
           number_grouped(ranks).text, ranks > 1 ? "s" : "", threads > 0 ? threads : 1,
           threads > 1 ? "s" : "");
    printf("#   memory: %s\n#   computing: %s\n", number_bytes((double)need.memory_bytes).text,
           time_for_people(need.computing_s).text);
    if (need.messages > 0)
        printf(
            "#   sent in each step: %s in %s message%s\n"
            "#   communicating: %s, at 2 us a message and 1 GB/s, which overlaps the computing\n",
            number_bytes((double)need.sent_bytes).text, number_grouped((int64_t)need.messages).text,
            need.messages > 1 ? "s" : "", time_for_people(need.communicating_s).text);
    return MYO_OK;
}

int command_check(const arguments *given)
{
    myo_run *run = NULL;
    myo_error error;
    myo_status status = open_run(given, false, &run, &error);
    if (status == MYO_OK)
        status = given->values[FLAG_RANKS] ? check_for_ranks(run, given, &error)
                                           : check_for_here(run, given, &error);
    myo_run_close(run);
    return conclude(status, &error);
}

/* Makes the first of results/NAME, results/NAME-2, ... that does not exist. Making it is the
 * test, so runs that start together get a folder each. */
static myo_status make_fresh_folder(const char *study_path, file_path *folder, myo_error *error)
{
    const char *slash = strrchr(study_path, '/');
    const char *name = slash ? slash + 1 : study_path;
    name += strspn(name, ".");
    const char *dot = strrchr(name, '.');
    const int length = dot ? (int)(dot - name) : (int)strlen(name);
    TRY(file_make_folder(DEFAULT_PARENT, error));
    TRY(file_path_printf(folder, error, DEFAULT_PARENT "/%.*s", length, name));
    for (int number = 2; mkdir(folder->text, 0777) != 0; number++) {
        if (errno != EEXIST)
            return FAIL(error, MYO_IO, "%s: cannot make the folder: %s", folder->text,
                        strerror(errno));
        TRY(file_path_printf(folder, error, DEFAULT_PARENT "/%.*s-%d", length, name, number));
    }
    return MYO_OK;
}

static myo_status name_folder(const char *named, file_path *folder, myo_error *error)
{
    size_t length = strlen(named);
    while (length > 1 && named[length - 1] == '/')
        length--;
    return file_path_printf(folder, error, "%.*s", (int)length, named);
}

static myo_status start(myo_run *run, const arguments *given, file_path *folder, myo_error *error)
{
    const char *named = given->values[FLAG_OUT];
    if (named) {
        TRY(name_folder(named, folder, error));
        return myo_run_start(run, folder->text, error);
    }
    const bool had_parent = access(DEFAULT_PARENT, F_OK) == 0;
    const bool is_first = ranks_is_first(given->ranks);
    myo_status status = is_first ? make_fresh_folder(given->operand, folder, error) : MYO_OK;
    TRY(myo_ranks_agree(given->ranks, status, error));
    TRY(ranks_broadcast(given->ranks, 0, folder, sizeof *folder, error));
    status = myo_run_start(run, folder->text, error);
    if (status != MYO_OK && is_first && rmdir(folder->text) == 0 && !had_parent)
        (void)rmdir(DEFAULT_PARENT);
    return status;
}

static myo_status advance_in_view(myo_run *run, myo_error *error)
{
    progress meter = progress_begin(myo_run_time_ms(run));
    myo_run_on_progress(run, progress_show, &meter);
    const myo_status status = myo_run_advance(run, INFINITY, error);
    myo_run_on_progress(run, NULL, NULL);
    progress_end(&meter);
    return status;
}

/* Takes a run that has started to its end. `said` of its warnings have been given. */
static int simulate(myo_run *run, const char *folder, bool quiet, int said, double began_s)
{
    myo_error error;
    const myo_status advanced =
        quiet ? myo_run_advance(run, INFINITY, &error) : advance_in_view(run, &error);
    (void)conclude(advanced, &error);
    const myo_status finished = myo_run_finish(run, &error);
    if (conclude(finished, &error) == EXIT_DONE)
        (void)say_warnings(run, said);
    if (advanced == MYO_OK && finished == MYO_OK) {
        if (!quiet)
            say("Done in %s. Report: %s/report.html",
                time_for_people(clock_seconds() - began_s).text, folder);
        return EXIT_DONE;
    }
    if (myo_run_checkpoint_ms(run) >= 0 && advanced != MYO_DIVERGED)
        say("To go on from the checkpoint at %g %s: myoscale resume %s", myo_run_checkpoint_ms(run),
            myo_run_time_unit(run), folder);
    if (finished == MYO_OK)
        say("The results up to %g %s are kept. Report: %s/report.html", myo_run_time_ms(run),
            myo_run_time_unit(run), folder);
    return EXIT_FAILED;
}

static bool is_quiet(const arguments *given)
{
    return given->values[FLAG_QUIET] || !ranks_is_first(given->ranks);
}

static int run_afresh(myo_run *run, const arguments *given)
{
    const bool quiet = is_quiet(given);
    const double began_s = clock_seconds();
    file_path folder;
    myo_error error;
    int said = say_warnings(run, 0);
    /* Whatever stops a run from starting, its memory or its folder, is the user's to change. */
    if (start(run, given, &folder, &error) != MYO_OK)
        return conclude(MYO_BAD_INPUT, &error);
    said = say_warnings(run, said);
    if (!quiet)
        say("Running %s: %s", given->operand, myo_run_description(run));
    return simulate(run, folder.text, quiet, said, began_s);
}

static int run_on(myo_run *run, const arguments *given)
{
    const bool quiet = is_quiet(given);
    const double began_s = clock_seconds();
    file_path folder;
    myo_error error;
    myo_status status = name_folder(given->operand, &folder, &error);
    if (status == MYO_OK)
        status = myo_run_resume(run, &error);
    if (status != MYO_OK)
        return conclude(status, &error);
    if (myo_run_was_complete(run) && run->solver->counts_steps) {
        say("%s is already complete; nothing was changed", folder.text);
        return EXIT_DONE;
    }
    if (myo_run_was_complete(run)) {
        say("%s is already complete, at %g ms; nothing was changed. To go further, add --set "
            "duration=TIME",
            folder.text, myo_run_time_ms(run));
        return EXIT_DONE;
    }
    if (!quiet)
        say("Resuming %s at %g %s: %s", folder.text, myo_run_time_ms(run), myo_run_time_unit(run),
            myo_run_description(run));
    return simulate(run, folder.text, quiet, 0, began_s);
}

static int perform_run(const arguments *given, bool resumes)
{
    myo_run *run;
    myo_error error;
    const myo_status status = open_run(given, resumes, &run, &error);
    if (status != MYO_OK)
        return conclude(status, &error);
    signals_interrupt(run);
    const int outcome = resumes ? run_on(run, given) : run_afresh(run, given);
    signals_interrupt(NULL);
    myo_run_close(run);
    return outcome;
}

int command_run(const arguments *given)
{
    return perform_run(given, false);
}

int command_resume(const arguments *given)
{
    return perform_run(given, true);
}
