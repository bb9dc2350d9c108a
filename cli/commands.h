/* The commands. Each returns the exit status. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "arguments.h"

int command_run(const arguments *given);
int command_check(const arguments *given);
int command_resume(const arguments *given);
int command_example(const arguments *given);
int command_models(const arguments *given);
int command_bench(const arguments *given);
int command_info(const arguments *given);

#endif
