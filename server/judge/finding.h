// A log's reports, reduced to what grouping and the gate look at. Reports with the same stacks are
// one finding, and frames at the same line one observed site. Both are sorted, so that the order of
// the reports has no effect.
#pragma once

#include "server/judge/attribution.h"
#include "server/races/graph.h"

// The frame that is a stack's site, before it is matched to one.
struct observed_site {
    struct location location;
    struct str symbol;         // With its stamp: tells functions of one name apart within a build.
    struct str bare;           // The function's name in the source; empty for a closure.
    struct str inlined_module; // Whose code hides the line: "buffer".
    const struct tree_file *file;
    struct str key;
    size_t index; // In findings.observed_sites.
    bool is_collision;
};

// One key stack of a finding.
struct side {
    struct observed_site *observed;
    const struct attribution *caller; // The project's next frame outwards, or NULL.
    struct str inside;                // See rules_inside_text; empty unless it is in a dependency.
};

struct finding {
    const struct report *report;         // The first of them.
    VEC(struct side) sides;              // At least one.
    VEC(const struct tree_file *) files; // The project's, in its key and thread-creation stacks.
    bool is_collision;
    bool is_partial;       // A key stack is lost or cut off.
    bool has_untold_files; // Some of the project's code in those stacks is in no known file.
    size_t report_count;
    size_t index; // In findings.all.
};

struct findings {
    VEC(struct observed_site *) observed_sites;
    VEC(struct finding *) all;
    bool has_inlining; // The build inlines across the project's modules, as dune's release does.
    struct finding **of_report; // By the report's position in the log.
};

struct findings findings_make(struct arena *arena, const struct log *log,
                              const struct attribution *attributions);
