#include "study/results.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/number.h"
#include "device/device_set.h"

enum { SUMMARY_FORMAT = 1, MOST_WARNINGS_SHOWN = 8 };

static const char *status_of(const myo_run *run)
{
    if (run->failure != MYO_OK)
        return run->failure == MYO_DIVERGED ? "diverged" : "failed";
    return run->solver->step == run->solver->time.steps ? "complete" : "interrupted";
}

static double wall_seconds(const myo_run *run)
{
    return run->setup_seconds + run->stepping_seconds + run->checkpoints.seconds;
}

/* Whatever the solver does not account for while stepping went to its files. */
static solver_sections sections_of(const myo_run *run)
{
    solver_sections sections = {0};
    run->kind->sections(run->solver, &sections);
    double output_seconds = run->stepping_seconds;
    for (int i = 0; i < sections.count; i++)
        output_seconds -= sections.list[i].part_of ? 0 : sections.list[i].seconds;
    solver_add_section(&sections, "output", NULL,
                       fmax(output_seconds, 0) + run->checkpoints.seconds);
    solver_add_section(&sections, "setup", NULL, run->setup_seconds);
    return sections;
}

static bool is_part(const solver_section *part, const solver_section *whole)
{
    return part->part_of && strcmp(part->part_of, whole->name) == 0;
}

static bool has_parts(const solver_sections *sections, const solver_section *whole)
{
    for (int i = 0; i < sections->count; i++)
        if (is_part(&sections->list[i], whole))
            return true;
    return false;
}

static void summarise_sections(const myo_run *run, summary_map out)
{
    const solver_sections sections = sections_of(run);
    const solver_section *const end = sections.list + sections.count;
    const summary_map wholes = summary_add_map(out, "section_seconds");
    const summary_map divided = summary_add_map(out, "subsection_seconds");
    for (const solver_section *whole = sections.list; whole < end; whole++) {
        if (!whole->part_of)
            summary_number(wholes, whole->name, whole->seconds);
        if (whole->part_of || !has_parts(&sections, whole))
            continue;
        const summary_map parts = summary_add_map(divided, whole->name);
        for (const solver_section *part = sections.list; part < end; part++)
            if (is_part(part, whole))
                summary_number(parts, part->name, part->seconds);
    }
}

static void report_devices(const myo_run *run, report *page)
{
    const device_set *set = run->devices;
    text names = {0};
    for (const device_worker *each = set->workers; each < set->workers + set->count; each++) {
        text_printf(&names, "%s%s", each > set->workers ? " and " : "", device_worker_label(each));
        if (each->device)
            text_printf(&names, " (%s)", device_facts_of(each->device)->name);
    }
    if (ranks_count(run->ranks) > 1)
        text_printf(&names, " in the first of %d ranks", ranks_count(run->ranks));
    report_paragraph(page, "myoscale %s took %s steps on %s, in %s precision.", myo_version(),
                     number_grouped(run->solver->step).text, text_string(&names),
                     run->solver->precision);
    text_free(&names);
}

static void summarise_run(const myo_run *run, summary_map out)
{
    char hash[17];
    portable_snprintf(hash, sizeof hash, "%016" PRIx64, run->kind->hash(run->solver));
    summary_integer(out, "format", SUMMARY_FORMAT);
    summary_text(out, "version", myo_version());
    summary_text(out, "kind", run->kind->name);
    summary_text(out, "status", status_of(run));
    summary_text(out, "error", run->failure != MYO_OK ? run->cause.message : NULL);
    summary_text(out, "state_hash", hash);
    summary_integer(out, "steps", run->solver->step);
    summary_number(out, "time_ms", run->solver->counts_steps ? NAN : myo_run_time_ms(run));
    summary_integer(out, "threads", run->solver->threads);
    summary_integer(out, "ranks", ranks_count(run->ranks));
    summary_text(out, "device", run->devices ? text_string(&run->devices->label) : "cpu");
    summary_text(out, "isa", isa_name(run->isa));
    summary_text(out, "precision", run->solver->precision);
    summary_number(out, "wall_seconds", wall_seconds(run));
    summarise_sections(run, out);
    const summary_map warnings = summary_add_list(out, "warnings");
    for (int i = 0; myo_run_warning(run, i); i++)
        summary_text(warnings, NULL, myo_run_warning(run, i));
}

static myo_status summarise(const myo_run *run, text *json, myo_error *error)
{
    bool failed;
    const summary_map root = summary_open(&failed);
    summarise_run(run, root);
    const myo_status status = run->kind->summarise(run->solver, run->stepping_seconds, root, error);
    const myo_status written = summary_close(root, json, status == MYO_OK ? error : NULL);
    return status == MYO_OK ? written : status;
}

myo_status results_summary(const myo_run *run, text *json, myo_error *error)
{
    text own = {0};
    void *first = NULL;
    size_t length = 0;
    myo_status status = summarise(run, &own, error);
    if (status == MYO_OK)
        status = ranks_pool(run->ranks, own.bytes, ranks_is_first(run->ranks) ? own.length : 0,
                            &first, &length, error);
    if (status == MYO_OK)
        text_add_bytes(json, first, length);
    free(first);
    text_free(&own);
    return status == MYO_OK ? text_status(json, error) : status;
}

myo_status results_write_summary(const myo_run *run, myo_error *error)
{
    file_path path;
    TRY(file_path_printf(&path, error, "%s/summary.json", folder_path(&run->folder)));
    text json = {0};
    myo_status status = summarise(run, &json, error);
    if (status == MYO_OK && ranks_is_first(run->ranks))
        status = file_write(path.text, json.bytes, json.length, error);
    text_free(&json);
    return ranks_agree(run->ranks, status, error);
}

static void report_notices(const myo_run *run, report *page)
{
    if (run->failure != MYO_OK)
        report_notice(page, REPORT_FAILURE, "Ended early, because %s.", run->cause.message);
    else if (run->solver->step < run->solver->time.steps)
        report_notice(page, REPORT_WARNING, "The run was interrupted at %s %s of %s %s.",
                      number_exact(myo_run_time_ms(run)).text, myo_run_time_unit(run),
                      number_exact(myo_run_duration_ms(run)).text, myo_run_time_unit(run));
    int count = 0;
    for (; myo_run_warning(run, count); count++)
        if (count < MOST_WARNINGS_SHOWN)
            report_notice(page, REPORT_WARNING, "%s", myo_run_warning(run, count));
    if (count > MOST_WARNINGS_SHOWN)
        report_notice(page, REPORT_WARNING,
                      "These are the first %d of %d warnings; summary.json has all.",
                      MOST_WARNINGS_SHOWN, count);
}

/* A section that has parts is shown as its parts. */
static void report_times(const myo_run *run, report *page)
{
    const solver_sections sections = sections_of(run);
    char labels[SOLVER_MAX_SECTIONS][80];
    const char *names[SOLVER_MAX_SECTIONS];
    double seconds[SOLVER_MAX_SECTIONS];
    int count = 0;
    for (const solver_section *each = sections.list; each < sections.list + sections.count;
         each++) {
        if (each->seconds == 0 || (!each->part_of && has_parts(&sections, each)))
            continue;
        portable_snprintf(labels[count], sizeof labels[count], "%s%s%s",
                          each->part_of ? each->part_of : "", each->part_of ? ": " : "",
                          each->name);
        names[count] = labels[count];
        seconds[count++] = each->seconds;
    }
    const report_figure figure = {"time", "Where the time went", NULL, REPORT_HALF};
    report_add_times(page, &figure, names, seconds, count);
}

static void report_run(const myo_run *run, report *page)
{
    const solver *done = run->solver;
    report_fact(page, "Run time", "s", wall_seconds(run) < 100 ? "%.3g" : "%.0f",
                wall_seconds(run));
    report_section(page, "The run");
    char ranks[32] = "";
    if (ranks_count(run->ranks) > 1)
        portable_snprintf(ranks, sizeof ranks, "%d ranks of ", ranks_count(run->ranks));
    if (run->devices)
        report_devices(run, page);
    else
        report_paragraph(
            page, "myoscale %s took %s step%s on %s%d thread%s, with %s kernels in %s precision.",
            myo_version(), number_grouped(done->step).text, done->step == 1 ? "" : "s", ranks,
            done->threads, done->threads > 1 ? "s" : "", isa_name(run->isa), done->precision);
    report_times(run, page);
    report_section(page, "The study");
    report_preformatted(page, run->resolved_study);
}

const char *results_title(const myo_run *run)
{
    if (run->title)
        return run->title;
    const doc_node *title = doc_find(document_root(run->document), "title");
    const char *name = document_name(run->document), *slash = strrchr(name, '/');
    return title ? doc_text(title) : slash ? slash + 1 : name;
}

myo_status results_write_report(const myo_run *run, myo_error *error)
{
    report *page;
    TRY(report_open(results_title(run), run->solver->description, &page, error));
    report_notices(run, page);
    myo_status status = run->kind->report(run->solver, page, error);
    report_run(run, page);
    if (status == MYO_OK && ranks_is_first(run->ranks))
        status = report_write(page, folder_path(&run->folder), error);
    report_close(page);
    return ranks_agree(run->ranks, status, error);
}

bool results_are_complete(const myo_run *run, int64_t steps)
{
    file_path summary, page;
    const char *folder = folder_path(&run->folder), *status = "";
    if (file_path_printf(&summary, NULL, "%s/summary.json", folder) != MYO_OK ||
        file_path_printf(&page, NULL, "%s/report.html", folder) != MYO_OK ||
        access(page.text, F_OK) != 0)
        return false;
    json_t *root = json_load_file(summary.text, 0, NULL);
    json_int_t done = -1;
    const bool is_complete =
        json_unpack(root, "{s:s, s:I}", "status", &status, "steps", &done) == 0 &&
        strcmp(status, "complete") == 0 && done == steps;
    json_decref(root);
    return is_complete;
}
