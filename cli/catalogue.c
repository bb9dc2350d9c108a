/* The commands that say what this build holds: example, models and info. */
#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "base/transport.h"
#include "commands.h"
#include "console.h"

typedef const char *by_index(int index);

static int print_list(by_index *name, by_index *summary)
{
    size_t width = 0;
    for (int i = 0; name(i); i++)
        if (strlen(name(i)) > width)
            width = strlen(name(i));
    for (int i = 0; name(i); i++)
        printf("%-*s  %s\n", (int)width, name(i), summary(i));
    return EXIT_DONE;
}

int command_example(const arguments *given)
{
    if (!given->operand)
        return print_list(myo_example_name, myo_example_summary);
    const char *yaml;
    myo_error error;
    const myo_status status = myo_example_study(given->operand, &yaml, &error);
    if (status == MYO_OK)
        printf("%s", yaml);
    return conclude(status, &error);
}

int command_models(const arguments *given)
{
    if (!given->operand)
        return print_list(myo_model_name, myo_model_summary);
    char *markdown = NULL;
    myo_error error;
    const myo_status status = myo_model_describe(given->operand, &markdown, &error);
    if (status == MYO_OK)
        printf("%s", markdown);
    myo_free(markdown);
    return conclude(status, &error);
}

int command_info(const arguments *given)
{
    (void)given;
    printf("version: %s\ninstruction sets:", myo_version());
    for (int i = 0; myo_isa_name(i); i++)
        printf("%s %s", i ? "," : "", myo_isa_name(i));
    printf("\nthreads: %d\nmemory available: %s\ndevices: cpu\n", myo_default_threads(),
           number_bytes((double)myo_available_memory_bytes()).text);
    char *devices;
    myo_error error;
    const myo_status status = myo_devices_describe(&devices, &error);
    if (status != MYO_OK)
        return conclude(status, &error);
    /* A second ": " in a line would keep this from being YAML. */
    for (char *line = devices, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        for (char *at = strstr(line, ": "); at && (at = strstr(at + 1, ": "));)
            *at = ',';
        printf("%s\n", line);
    }
    myo_free(devices);
    const transport *mpi;
    myo_error reason;
    char name[TRANSPORT_NAME_SIZE];
    const bool has_mpi = transport_load(&mpi, &reason) == MYO_OK;
    if (has_mpi)
        mpi->name(name);
    printf("MPI: %s%s\n", has_mpi ? "" : "none; ", has_mpi ? name : reason.message);
    return EXIT_DONE;
}
