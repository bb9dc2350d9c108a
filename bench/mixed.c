/* A beat that crosses ordinary tissue with a patch of dyad cells in it, against the same ordinary
 * cells and the same dyad cells run apart. Each part is about half of the work. */
#include "contest.h"

#define COMMON(nodes)                                                                              \
    "{kind: tissue, duration: 20 ms, probes: {}, record: {tips_every: off},"                       \
    " tissue: {nodes: " nodes ", spacing: 0.2 mm, diffusion: 0.1 mm^2/ms},"                        \
    " stimuli: [{nodes: {x: [0, 4]}, duration: 1 ms}],"
#define ORDINARY "cell: {model: ten-tusscher-2006}"
#define DYADS(size) "cell: {model: dyad, dyads: " size ", start: standard}"

typedef struct {
    const char *workload, *studies[3];
} mixture;

enum { MIXED, ORDINARY_PART, DYAD_PART, OTHER_THREADS, ENTRIES };

static const mixture mixtures[] = {
    {"20 ms of a sheet of 200 x 200 with 20 x 20 cells of 500 dyads",
     {COMMON("[200, 200]") ORDINARY
      ", regions: [{nodes: {x: [0, 19], y: [20, 39]}, " DYADS("[20, 5, 5]") "}]}",
      COMMON("[200, 198]") ORDINARY "}", COMMON("[20, 20]") DYADS("[20, 5, 5]") "}"}},
    {"20 ms of a cable of 4,000 with 20 cells of 1,000 dyads",
     {COMMON("[4000]") ORDINARY ", regions: [{nodes: {x: [0, 19]}, " DYADS("[40, 5, 5]") "}]}",
      COMMON("[3980]") ORDINARY "}", COMMON("[20]") DYADS("[40, 5, 5]") "}"}}};

static myo_status compare(const mixture *one, const contest *all, bench_results *out,
                          myo_error *error)
{
    const contestant *entries = all->entries;
    TRY(contest_hold(all, error));
    TRY(contest_check_same(&entries[MIXED], &entries[OTHER_THREADS], error));
    double mixed, ordinary;
    TRY(contestant_figure(&entries[MIXED], "nodes_activated", &mixed, error));
    TRY(contestant_figure(&entries[ORDINARY_PART], "nodes_activated", &ordinary, error));
    TRY(contest_check_near("the number of activated nodes", mixed, ordinary, 0.2 * ordinary - 1,
                           error));
    contestant apart = entries[ORDINARY_PART];
    apart.seconds += entries[DYAD_PART].seconds;
    contest_add_time_row(bench_mixed.name, one->workload, &entries[MIXED],
                         "its two parts run apart", &apart, out);
    const bool first_is_alone = entries[MIXED].machine.threads == 1;
    contest_add_time_row(bench_mixed.name, one->workload,
                         &entries[first_is_alone ? OTHER_THREADS : MIXED], "one thread",
                         &entries[first_is_alone ? MIXED : OTHER_THREADS], out);
    return MYO_OK;
}

static myo_status measure(int threads, bench_results *out, myo_error *error)
{
    const machine first = {threads > 0 ? threads : 1, isa_best()};
    const machine other = {contest_other_threads(threads), isa_best()};
    for (const mixture *one = mixtures; one < mixtures + COUNT_OF(mixtures); one++) {
        contestant entries[ENTRIES] = {
            [OTHER_THREADS] = {other.threads != first.threads ? one->studies[MIXED] : NULL, other,
                               .whole_runs_per_round = 1}};
        for (int i = 0; i < OTHER_THREADS; i++)
            entries[i] = (contestant){one->studies[i], first, .whole_runs_per_round = 1};
        const contest all = {entries, ENTRIES, .rounds = 5, .window_ms = 20};
        const myo_status status = compare(one, &all, out, error);
        contest_close(&all);
        TRY(status);
    }
    return MYO_OK;
}

const benchmark bench_mixed = {"mixed", measure};
