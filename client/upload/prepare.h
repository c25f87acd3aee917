// A run on its way to the server. Everything in it lives in the session's arena; paths are C
// strings.
#pragma once

#include "client/run.h"
#include "client/upload/binary.h"

struct submission {
    // Its folder is below DATA/outbox, and stays until the server has acknowledged the run.
    struct evidence evidence;
    struct snapshot *snapshot;
    struct str baseline, baseline_name; // The name is empty if there is no such file.
    binary_vec named_binaries;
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
