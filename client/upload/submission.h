// A run on its way to the server. Everything in it lives in the session's arena; paths are C
// strings.
#pragma once

#include "client/upload/binary.h"

enum { NO_PROGRAM = -1 };

struct submitted_log {
    struct str path;
    struct str name; // For messages; the path's last part if empty.
    int program;     // An index into the programs, or NO_PROGRAM.
    uint32_t round;  // From 1.
};

struct submitted_module {
    struct str path;     // As the process saw it.
    struct str build_id; // Lower-case hex.
    struct str file;     // Where it can be read now; empty if nowhere.
};

struct submitted_program {
    struct str name;
    VEC(struct submitted_module) modules; // The executable first.
};

struct submission {
    // Set by submission_open. The folder is private and absolute, below DATA/outbox. Logs and links
    // to binaries belong anywhere below it: it stays until the server has acknowledged the run.
    struct str folder;
    struct snapshot *snapshot;
    struct str baseline, baseline_name; // The name is empty if there is no such file.
    binary_vec named_binaries;

    VEC(struct submitted_log) logs;
    VEC(struct submitted_program) programs;
    str_vec problems; // Why the run proves nothing.
    str_vec warnings;
    char **command; // Up to a NULL. NULL for logs that existed already.
    int exit_status;
    uint32_t rounds;
};

struct preview {
    int64_t site_count, report_count;
    bool has_race;    // The one that was asked about showed.
    str_vec problems; // Why the logs prove nothing.
};

struct outcome {
    int status; // To exit with.
    bool has_verdict;
    str_vec failed_programs; // The names of those that have shown a race that fails.
};

// Call before the command runs: takes the tree, and checks the baseline file, the binaries that
// were named and the files to export. A failure is STATUS_USAGE.
MUST_USE bool submission_open(struct session *session, struct submission *submission,
                              struct error *err);
// Asks what the logs so far hold. `race` is the id of a stored race, or empty. Stores no run.
MUST_USE bool submission_preview(struct session *session, const struct submission *submission,
                                 struct str race, struct preview *preview, struct error *err);
// Uploads the run, prints the result or the error, and writes the exports. Then it removes the
// folder, or keeps it and says how to upload it later.
struct outcome submission_submit(struct session *session, const struct submission *submission);
// Removes the folder of a run that is not to be submitted.
void submission_discard(const struct submission *submission);
