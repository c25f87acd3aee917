// Retention: applies the folder's policy and gives the space back to the file system.
//
// Races, sites, decisions, runs and their counts are never removed. Nor is each pair's sample, or
// the trees and sources that show it, follow a site or judge the next run.
#pragma once

#include "server/database/store.h"

struct pruned {
    int64_t logs, binaries, samples, contents;
};

// Adds to `*pruned`. It is cheap when there is nothing to do, and takes the writer in short turns.
MUST_USE bool prune(struct store *store, struct pruned *pruned, struct error *err);
