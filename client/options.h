// The command line. Every text borrows from argv or the environment, so `.ptr` is a C string, and
// NULL if the option was not given.
#pragma once

#include "common/command_line.h"

// Options come in groups, and a command takes whole groups.
enum option_group {
    OPTIONS_SERVER = 1 << 0,
    OPTIONS_JSON = 1 << 1,
    OPTIONS_ORIGIN = 1 << 2,
    OPTIONS_PRIVACY = 1 << 3,
    OPTIONS_BINARY = 1 << 4,
    OPTIONS_BASELINE = 1 << 5,
    OPTIONS_EXPORT = 1 << 6,
    OPTIONS_REPEAT = 1 << 7,
    OPTIONS_FRESH = 1 << 8, // And the others for a command that racebook runs.
    OPTIONS_EMPTY = 1 << 9,
    OPTIONS_LIST = 1 << 10,
    OPTIONS_RUN = 1 << 11,
    OPTIONS_PRUNE = 1 << 12,
    OPTIONS_REASON = 1 << 13,
    OPTIONS_INSIDE = 1 << 14,
    OPTIONS_UNTIL = 1 << 15,
    OPTIONS_RESOLVE = 1 << 16,
    OPTIONS_REMOVE = 1 << 17,
    OPTIONS_PORT = 1 << 18,
    OPTIONS_VERBOSE = 1 << 19,
    OPTIONS_MAX_REPEAT = 1 << 20,
    OPTIONS_SOURCES = 1 << 23,
    OPTIONS_SHOW = 1 << 24,
    OPTIONS_OWN_TESTS = 1 << 25, // No option: the command to run may be left out.
};

struct options {
    struct str server, data, project, ca_file;
    struct str suite, branch, commit, base;
    struct str baseline, sarif, junit, codequality, markdown, html;
    struct str repeat, timeout;
    struct str state, kind, sort, limit, cursor;
    struct str run, pair, reason, inside, in_test, until, port;
    str_vec binaries;
    bool json, help, verbose, no_source, no_binaries, fresh, allow_empty, prune, remove;
    bool bisect, sources, no_provoke;
    str_vec operands;
    char **command; // The test command, up to a NULL; NULL if there is none.
};

extern const struct option_spec option_specs[];

struct syntax {
    unsigned groups;
    size_t min_operands, max_operands;
    bool takes_command; // After the operands, or after "--".
};

// `arguments` follow the command's name, up to a NULL. On failure `options->json` is still right.
MUST_USE bool options_parse(struct arena *arena, const struct syntax *syntax, char **arguments,
                            struct options *options, struct error *err);
