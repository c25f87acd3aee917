// What each command is called, takes and does, and the help that is made of that.
#pragma once

#include "client/session.h"

struct command {
    const char *name, *operands;
    int (*run)(struct session *session); // NULL if racebook-server does the job.
    struct syntax syntax;
    const char *summary;
    const char *details; // Lines for its --help; may be NULL.
};

// NULL if there is no such command.
const struct command *command_find(struct str name);
void command_print_help(const struct command *command);
void commands_print_help(FILE *stream);
