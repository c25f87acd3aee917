// After the gate has spoken: adds a run's new sites and pairs to the graph, and merges races.
#pragma once

#include "server/judge/gate.h"

struct grouping {
    struct race_graph *graph;
    struct code *code;
    const struct findings *findings;
    struct match *matches;
    struct ruling *rulings;
    bool is_baseline;
};

// Gives every ruling its sites and its pair.
void group_findings(const struct grouping *grouping);

// Moves anchors to this run's code: in a baseline run all that matched, else only those of races
// that nobody knows yet. Call before group_findings.
void group_refresh(const struct grouping *grouping);
// Instead of that, for an old run whose binary has come: moves sites to their accesses within the
// versions of files that they are anchored in.
void group_move_to_accesses(const struct grouping *grouping);
