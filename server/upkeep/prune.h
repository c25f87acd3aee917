// Retention: applies the folder's policy and gives the space back to the file system.
//
// Logs and binaries go by age and by size, and then the samples, trees and sources that only they
// needed. Old runs go only by size (maintenance/old_runs.h). maintenance/tables.h lists all tables.
#pragma once

#include "server/database/store.h"

struct pruned {
    int64_t logs, binaries, samples, contents, runs, races;
};

// Adds to `*pruned`. It is cheap when there is nothing to do, and takes the writer in short turns.
MUST_USE bool prune(struct store *store, struct pruned *pruned, struct error *err);
