// What a run has to show: its logs, the programs that wrote them, and what speaks against it.
// Paths are C strings.
#pragma once

#include "common/arena.h"

enum { NO_PROGRAM = -1 };

struct evidence_log {
    struct str path;
    struct str name; // For messages; the path's last part if empty.
    int program;     // An index into the programs, or NO_PROGRAM.
    uint32_t round;  // From 1.
};

struct evidence_module {
    struct str path;     // As the process saw it.
    struct str build_id; // Lower-case hex.
    struct str file;     // Where it can be read now; empty if nowhere.
};

struct evidence_program {
    struct str name;
    VEC(struct evidence_module) modules; // The executable first.
};

struct evidence {
    struct str folder; // Private and absolute. Logs and links to binaries belong anywhere below it.
    VEC(struct evidence_log) logs;
    VEC(struct evidence_program) programs;
    str_vec problems; // Why the run proves nothing.
    str_vec warnings;
    char **command; // Up to a NULL. NULL for logs that existed already.
    int exit_status;
    uint32_t rounds; // In which the command has run.
};
