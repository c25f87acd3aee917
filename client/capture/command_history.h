// What the last run of a command teaches the next: which programs failed the gate, in case a build
// tool skips them, and which of dune's build folders it uses.
#pragma once

#include "client/capture/capture.h"

struct failed_program {
    struct program_name program;
    struct str version; // Its build id, or else its size and time.
};

struct command_history {
    VEC(struct failed_program) failed;
};

// Reads what command_history_text gave, and tells the capture of the folders. Other text is no
// history.
struct command_history command_history_parse(struct capture *capture, struct str text);
// Adds a problem for each failed program that is unchanged and did not run, and drops the others.
void command_history_check(struct command_history *history, struct capture *capture);
// Adds the programs that failed this run. Without a verdict `failed_names` is NULL, and any with a
// report may have.
void command_history_add_outcome(struct command_history *history, const struct capture *capture,
                                 const str_vec *failed_names);
// Empty if there is nothing to remember.
struct str command_history_text(const struct command_history *history,
                                const struct capture *capture);
