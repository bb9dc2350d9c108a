/* The myoscale command: finds the subcommand, and gives help. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/nearest.h"
#include "commands.h"
#include "console.h"
#include "signals.h"

#define MACHINE_FLAGS                                                                              \
    (FLAG_BIT(FLAG_THREADS) | FLAG_BIT(FLAG_ISA) | FLAG_BIT(FLAG_DEVICE) | FLAG_BIT(FLAG_QUIET))

typedef struct {
    syntax syntax;
    int (*perform)(const arguments *given);
    const char *summary, *details;
} command;

static const command commands[] = {
    {{"run", "FILE", true, FLAG_BIT(FLAG_SET) | FLAG_BIT(FLAG_OUT) | MACHINE_FLAGS},
     command_run,
     "run a study, and write its results and report",
     "FILE is a study, or a cell model, which then runs with its defaults: a built-in name, a\n"
     "CellML file or a Myokit .mmt file. It may also be the file of a Markov chain.\n"
     "Ctrl-C stops the run, and keeps the results so far and a checkpoint for `resume`."},
    {{"check", "FILE", true,
      FLAG_BIT(FLAG_SET) | FLAG_BIT(FLAG_RANKS) | FLAG_BIT(FLAG_THREADS) | FLAG_BIT(FLAG_QUIET)},
     command_check,
     "check a study; print it with its defaults, and its memory and output size",
     "Nothing is run, and no results are written. What it prints is itself a study.\n"
     "With --ranks it estimates what each rank needs, with one thread unless --threads is given."},
    {{"resume", "DIR", true, FLAG_BIT(FLAG_SET) | MACHINE_FLAGS},
     command_resume,
     "go on with a run from its last checkpoint",
     "DIR is the results folder of an earlier run, whose files are continued.\n"
     "Only the duration can be set. A run that is complete is left as it is."},
    {{"example", "NAME"},
     command_example,
     "list the examples, or print one's study file",
     "To start from one: myoscale example slab > slab.yaml"},
    {{"models", "MODEL"},
     command_models,
     "list the cell models, or one's parameters, currents and states",
     "MODEL is a built-in name, a CellML file or a Myokit .mmt file.\n"
     "A study changes parameters under cell.set and scales currents under cell.scale."},
    {{"bench", "NAME", false, FLAG_BIT(FLAG_THREADS) | FLAG_BIT(FLAG_DEVICE) | FLAG_BIT(FLAG_JSON),
      true},
     command_bench,
     "measure the speed of this machine",
     "NAME is dyad (one full cell), dyad-tissue (a thousand), sheet (Luo-Rudy cells), slab (ten\n"
     "Tusscher cells), heart, mixed, sparks, markov, fdtd or gemm (the matrix product); without\n"
     "one, all. Under mpirun it is scaling or sparks.\n"
     "Unless told otherwise, dyad-tissue uses all threads for its first row, and the others one.\n"
     "With --device, the four kinds of tissue are measured there, against its memory's bandwidth."},
    {{"info"},
     command_info,
     "print the version, and what this machine offers",
     "It names the instruction sets, best first, and the threads, memory, devices and MPI."},
};

static int print_help(void)
{
    printf("myoscale simulates heart cells and tissue, from the ion channel up.\n\n"
           "Usage: myoscale COMMAND ...\n\n");
    for (int i = 0; i < COUNT_OF(commands); i++)
        printf("  %-8s %s\n", commands[i].syntax.name, commands[i].summary);
    printf("\n`myoscale COMMAND --help` says more, and `myoscale --version` prints the version.\n"
           "To begin: myoscale example slab > slab.yaml && myoscale run slab.yaml\n");
    return EXIT_DONE;
}

static int print_command_help(const command *chosen)
{
    printf("myoscale %s: %s\n\nUsage: ", chosen->syntax.name, chosen->summary);
    syntax_print_usage(&chosen->syntax);
    printf("\n\n%s\n%s", chosen->details, chosen->syntax.flags ? "\n" : "");
    syntax_print_flags(&chosen->syntax);
    return EXIT_DONE;
}

static int perform(const command *chosen, int count, char **words, myo_ranks *ranks)
{
    if (arguments_ask_for_help(count, words))
        return print_command_help(chosen);
    arguments given;
    myo_error error;
    const myo_status status = arguments_parse(&chosen->syntax, count, words, &given, &error);
    given.ranks = ranks;
    const int outcome = status == MYO_OK ? chosen->perform(&given) : conclude(status, &error);
    arguments_free(&given);
    return outcome;
}

static int perform_named(const char *name, int count, char **words, myo_ranks *ranks)
{
    nearest search = {name};
    for (int i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i].syntax.name) == 0)
            return perform(&commands[i], count, words, ranks);
        nearest_offer(&search, commands[i].syntax.name);
    }
    nearest_offer(&search, "--help");
    nearest_offer(&search, "--version");
    if (strstr(name, ".yaml") || strstr(name, ".yml"))
        say("error: %s is not a command; to run it: myoscale run %s", name, name);
    else
        say("error: %s is not a command%s", name,
            nearest_match(search) ? nearest_hint(search).text : "; see `myoscale --help`");
    return EXIT_BAD_INPUT;
}

static int dispatch(int count, char **words, myo_ranks *ranks)
{
    if (count <= 0) {
        say("error: a command is needed, such as `myoscale run FILE`; see `myoscale --help`");
        return EXIT_BAD_INPUT;
    }
    if (arguments_ask_for_help(1, words) || strcmp(words[0], "help") == 0)
        return count > 1 ? perform_named(words[1], 1, (char *[]){"--help", NULL}, ranks)
                         : print_help();
    if (strcmp(words[0], "--version") == 0) {
        printf("myoscale %s\n", myo_version());
        return EXIT_DONE;
    }
    return perform_named(words[0], count - 1, words + 1, ranks);
}

int main(int argc, char **argv)
{
    signals_accept_checkpoint_requests();
    myo_ranks *ranks;
    myo_error error;
    const myo_status joined = myo_ranks_join(&ranks, &error);
    if (joined != MYO_OK)
        return conclude(joined, &error);
    if (myo_ranks_index(ranks) > 0)
        console_fall_silent();
    int outcome = dispatch(argc - 1, argv + 1, ranks);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        say("error: cannot write to standard output: %s", strerror(errno));
        outcome = outcome == EXIT_DONE ? EXIT_FAILED : outcome;
    }
    myo_ranks_leave(ranks);
    return outcome;
}
