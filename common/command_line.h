// Both programs' options, read by getopt_long from a table that also gives their help. Only one
// command line can be read at a time, as getopt_long's state is global.
#pragma once

#include "common/arena.h"
#include "common/error.h"

// A table ends with a NULL name. A command takes the options of some groups, and --help.
struct option_spec {
    const char *name;  // Without the dashes.
    const char *value; // What help calls its value; NULL for a switch.
    unsigned group;
    size_t offset; // Of where the program keeps it.
    const char *help;
};

enum word_kind { WORD_END, WORD_OPERAND, WORD_OPTION, WORD_HELP, WORD_UNKNOWN, WORD_MISTAKE };

struct command_line {
    // Of the last word.
    const struct option_spec *spec;
    struct str text; // An operand, an option's value, or an unknown option's name.
    char **rest;     // An operand and all that follows it.
    bool is_past_options;

    const struct option_spec *specs;
    void *longs;
    char **words;
    int count;
};

// `words` end with NULL, and the one before the first is there too.
struct command_line command_line_open(struct arena *arena, const struct option_spec *specs,
                                      unsigned groups, char **words);
// Fills `err` for WORD_MISTAKE. Reading can go on after one.
enum word_kind command_line_next(struct command_line *line, struct error *err);
// The completions and the man pages are made from these lines.
void option_specs_print(const struct option_spec *specs, unsigned groups, int help_column);
