// Makes the next version of a baseline file from the last one and what the store knows.
#pragma once

#include "server/baseline_file/twins.h"

// The file gains and loses only what is asked for, and the rest stays as it is written.
struct baseline_update {
    struct code *code;         // The checkout as it is now.
    struct baseline_file *old; // May be empty.
    struct twins twins;        // With the store's races of `asked` and `named` among them.
    int64_t now;

    struct map asked;   // The rows of the store's sites that the file is to have.
    id_vec asked_pairs; // Those of its pairs whose sites are asked for, even if undecided.
    struct str reason;  // Of an accept.
    // An ignored site brings its accept along. Otherwise one that the file has dropped would pass
    // again when the ignore ends.
    bool takes_all;
    const struct tree *accepted_tree; // The code that ran; NULL keeps the old file's list.
    str_vec undecided_paths;          // In the stacks of that run's races that still fail.

    struct rules rules; // Those that it is to have.
    struct str dropped_rule_type;
    str_vec dropped_rules;

    struct event event; // What happens to the following. A resolve drops them.
    struct map named;   // The rows of the store's sites.
    str_vec named_ids;  // The file's races.

    // Drops the sites that have left the code and the races of `fixed`, and moves all anchors.
    bool prune;
    struct map fixed; // A set of the old file's races.

    // What the store has seen of one of its sites.
    void *context;
    evidence_vec (*evidence_of)(void *context, const struct site *stored);
    str_vec (*callers_of)(void *context, const struct site *stored);

    size_t added, removed, pruned; // Counts of sites.
    str_vec changed_races; // The ids of those that it accepts or undoes, perhaps more than once.
};

// `*next` lives in the code's arena.
void baseline_file_update(struct baseline_update *update, struct baseline_file *next);
