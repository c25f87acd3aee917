// The files into which lost sites may have moved. Trying each site in each would cost the square of
// a moved folder's size, so a site first tries those that share a name or contents with its file.
#pragma once

#include "server/races/graph.h"
#include "server/source/code.h"

// Zeroed but for the first two.
struct move_targets {
    struct code *code;
    str_vec paths;                                // In the code's tree.
    struct map by_ending, by_hash, by_definition; // Each to a str_vec of paths.
    bool has_files, has_definitions;              // Whether those have been filled.
    size_t tries;
};

// Those that may be the location's file under another path, the likeliest first. Reads no source.
str_vec move_targets_of_file(struct move_targets *targets, const struct location *location);
// Those, and the ones that define the site's function. All of them, if there are few.
str_vec move_targets_likely(struct move_targets *targets, const struct site *site);
// Whether one more site, which is not intact in any of its likely targets, may try them all.
bool move_targets_may_try_all(struct move_targets *targets);
