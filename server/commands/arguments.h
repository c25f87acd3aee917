// The server's command line. Every text borrows from argv, and is NULL if it was not given.
#pragma once

#include "common/arena.h"
#include "common/error.h"

enum option {
    OPTION_DATA,
    OPTION_LISTEN,
    OPTION_PUBLIC_URL,
    OPTION_TIMEOUT,
    OPTION_UNTIL_IDLE,
    OPTION_PROJECT,
    OPTION_ALL_PROJECTS,
    OPTION_SCOPE,
    OPTION_NAME,
    OPTION_PERSON_HEADER,
    OPTION_PUBLIC,
    OPTION_PRIVATE,
    OPTION_WEBHOOK,
    OPTION_NO_WEBHOOK,
    OPTION_KEEP_DAYS,
    OPTION_MAX_SIZE,
    OPTION_YES,
    OPTION_JSON,
    OPTION_HELP,
    OPTION_COUNT,
};

struct arguments {
    struct arena *arena;
    // A switch that was given is "". The values of a repeated --scope are joined by commas.
    const char *values[OPTION_COUNT];
    str_vec projects; // Each --project.
    const char *operand;
};

// Both masks have the bit `1 << option` for each option.
struct grammar {
    unsigned required, optional;
    const char *operand; // What help calls it; NULL if there is none.
};

// `words` end with NULL. With --help, nothing is required.
MUST_USE bool arguments_parse(struct grammar grammar, char **words, struct arguments *arguments,
                              struct error *err);
// Prints what follows a command's name in its usage line, and then the table of its options.
void grammar_print_usage(struct grammar grammar);
void grammar_print_options(struct grammar grammar);
