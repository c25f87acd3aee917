// One run, from its first log to the server's answer. Capturing or `racebook upload` fills it, or
// the outbox reads it back. All but its envelope lives in the session's arena; paths are C strings.
#pragma once

#include "client/dump.h"
#include "common/http_client.h"
#include "common/json.h"
#include "common/tree_text.h"

enum { NO_PROGRAM = -1 };

struct run_log {
    struct str path;
    struct str name; // For messages.
    int program;     // An index into the programs, or NO_PROGRAM.
    uint32_t round;  // From 1.
};

struct run_module {
    struct str path;     // As the process saw it.
    struct str build_id; // Lower-case hex.
    struct str file;     // Where it can be read now; empty if nowhere.
};

struct run_program {
    struct str name;
    VEC(struct run_module) modules;    // The executable first.
    bool was_provoked, was_left_alone; // In any of its processes.
};

struct binary {
    struct str file; // Where it can be read.
    struct str name, build_id;
};
typedef VEC(struct binary) binary_vec;

struct run {
    // Private and absolute, below DATA/outbox, where it stays until the server has the run. Logs
    // and links to binaries belong anywhere below it.
    struct str folder;
    bool is_kept; // It was read back from the outbox, and its folder is complete.

    // The code that it is of.
    const struct snapshot *snapshot; // Of the checkout whose sources may be sent.
    bool has_tree;
    struct str tree;             // For a kept run, not the snapshot's.
    struct split_tree sent_tree; // The same, as a conversation offers it.
    struct str baseline_name;    // Empty if there is no baseline file.
    struct http_piece baseline;  // Always as bytes if the run has a folder.

    // What the tests did. Of a kept run only the logs are set, and its envelope tells the rest.
    VEC(struct run_log) logs;
    VEC(struct run_program) programs;
    VEC(struct dump) dumps;
    binary_vec named_binaries; // By --binary.
    str_vec problems;          // Why the run proves nothing.
    str_vec warnings;
    char **command; // Up to a NULL. NULL for logs that existed already.
    int exit_status;
    uint32_t rounds; // In which the command has run.

    // What client/upload/envelope.h makes of all that, for the server.
    json_t *envelope;       // Without its "parts".
    binary_vec binaries;    // The only ones that a server can have.
    struct str upload_path; // "uploads/ID", once the server has answered.
};

// A guard for SCOPED.
static inline void run_release(struct run *run) {
    json_release(&run->envelope);
}
