// Makes the next version of a baseline file from the last one and what the store knows.
#pragma once

#include "server/baseline_file/format.h"
#include "server/judge/follow.h"

// The file gains and loses only what is asked for.
struct baseline_update {
    struct code *code;         // The checkout as it is now.
    struct baseline_file *old; // May be empty.
    struct race_graph *known;  // The store's, with the races of `asked` and `undone` loaded.
    bool prune;
    int64_t now;

    struct map asked;                 // The rows of the store's sites that the file is to have.
    struct rules rules;               // Those that it is to have.
    const struct tree *accepted_tree; // The code that ran; NULL keeps the old file's list.
    str_vec undecided_paths;          // In the stacks of that run's races that still fail.

    enum event_type undoing; // What happens to the following.
    struct map undone;       // The rows of the store's sites.
    str_vec undone_names;    // The file's races.

    size_t added, removed, pruned; // Counts of sites.
    str_vec changed_races; // The ids of those that it accepts or undoes, perhaps more than once.
};

// `*next` lives in the code's arena.
void baseline_file_update(struct baseline_update *update, struct baseline_file *next);
