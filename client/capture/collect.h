// Moves what a round left in the capture folder into the run.
#pragma once

#include "client/capture/capture.h"

// Where the run's links to binaries are, each named by its build id.
struct str collect_binaries_folder(struct arena *arena, const struct run *run);

// Adds the programs, logs, problems and warnings, and counts the logs in `round`.
void collect(struct capture *capture, struct str folder, const struct processes *processes,
             struct diagnosis *diagnosis, struct round *round);
