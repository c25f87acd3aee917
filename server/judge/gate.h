// The status table: judges each finding by what a graph knew before the run.
#pragma once

#include "server/judge/match.h"
#include "server/races/rules.h"
#include "server/races/verdict.h"

struct gate {
    int64_t now;
    const struct rules *rules;
    bool is_baseline_file; // The graph is one.
    bool sees_baseline;    // What baseline runs have shown is known to this run.
    // The baseline's code, where this run branched off and at its tip. Either may be 0.
    int64_t baseline_trees[2];
    int64_t passed_tree; // The last code that passed on the baseline, or was accepted.

    void *context;
    // Whether the run's code has had the site's fix. Without it, nothing has regressed.
    bool (*has_fix)(void *context, const struct site *site);
    // Whether the baseline still has the code in which it showed the pair. Without it, it has.
    bool (*still_shows)(void *context, const struct pair *pair);
};

struct ruling {
    struct site **sites; // One for each side; NULL where the graph has none.
    struct pair *pair;   // Of a deadlock or the like, if the graph has it. Grouping fills the rest.
    struct verdict verdict;
    size_t deciding; // The side that the verdict names.
    // Whatever the verdict, the site of the side `regressed` is back after its fix.
    bool has_regressed;
    size_t regressed;
};

// One ruling for each finding, by its index.
struct ruling *gate_judge(struct race_graph *graph, struct code *code, const struct gate *gate,
                          const struct findings *findings, const struct match *matches);

// Whether the file is as it was in the code that this run is compared with for `site`.
bool gate_is_unchanged(struct code *code, const struct gate *gate, const struct site *site,
                       const struct tree_file *file);
