// The start of a run, before it has logs.
#pragma once

#include "client/run.h"
#include "client/session.h"

// Call before the command runs: makes the folder, takes the tree, and checks the baseline file, the
// binaries that were named and the files to export. A failure is STATUS_USAGE.
MUST_USE bool run_open(struct session *session, struct run *run, struct error *err);
// Removes the folder of a run that is not to be submitted.
void run_discard(const struct run *run);

// The file that --baseline names, else the checkout's racebook.baseline if there is one, else
// empty.
struct str baseline_path(struct session *session);
