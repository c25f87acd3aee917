// A log's reports, reduced to what grouping and the gate look at. Reports with the same stacks are
// one finding, and frames at the same access one observed site. Both are sorted, so that the order
// of the reports has no effect.
#pragma once

#include "server/judge/observed.h"

// One key stack of a finding.
struct side {
    struct observed_site *observed;
    const struct attribution *caller; // The project's next frame outwards, or NULL.
    struct str inside;                // See rules_inside_text; empty unless it is in a dependency.
};

struct finding {
    const struct report *report;          // The first of them.
    VEC(struct side) sides;               // At least one.
    VEC(struct observation) observations; // Of its key stacks, for showing.
    VEC(const struct tree_file *) files;  // The project's, in its key and thread-creation stacks.
    bool is_collision;
    bool is_partial;       // A key stack is lost or cut off.
    bool has_untold_files; // Some of the project's code in those stacks is in no known file.
    int64_t excused_until; // Its tests race on purpose until then; 0 if they never did.
    size_t report_count;
    size_t index; // In findings.all.
};

struct findings {
    observed_vec observed_sites;
    observed_vec reported_sites; // Those in their `reported`.
    VEC(struct finding *) all;
    bool has_inlining; // The build inlines across the project's modules, as dune's release does.
    struct finding **of_report; // By the report's position in the log.
};

// `excused_until` has a time for each report, and may be NULL.
struct findings findings_make(struct arena *arena, const struct log *log,
                              const struct attribution *attributions, struct code *code,
                              const str_vec *skips, const int64_t *excused_until);
