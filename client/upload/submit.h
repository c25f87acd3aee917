// From a run to an exit status: the upload, and what is printed and kept when it works or fails.
#pragma once

#include "client/run.h"
#include "client/session.h"

struct outcome {
    int status; // To exit with.
    bool has_verdict;
    str_vec failed_programs; // The names of those that have shown a race that fails.
};

// Uploads the run, prints the result or the error, and writes the exports. Then it removes the
// folder, or keeps it and says how to upload it later. The run is left with an envelope to release.
struct outcome run_submit(struct session *session, struct run *run);
