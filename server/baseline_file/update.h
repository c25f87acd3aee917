// Makes the next version of a baseline file from the last one and what the store knows.
#pragma once

#include "server/baseline_file/format.h"
#include "server/judge/follow.h"

struct baseline_update {
    struct code *code;                // The checkout as it is now.
    struct baseline_file *old;        // May be empty.
    struct race_graph *known;         // The store's accepted and ignored races, open.
    const struct rules *rules;        // The store's.
    const struct tree *accepted_tree; // The code that ran; NULL keeps the old file's list.
    const str_vec *undecided_paths;   // In the stacks of that run's races that still fail.
    bool prune;
    int64_t now;

    size_t added, pruned; // Counts of sites.
};

// `*next` lives in the code's arena.
void baseline_file_update(struct baseline_update *update, struct baseline_file *next);
