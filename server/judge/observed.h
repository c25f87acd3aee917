// The sites of a run's stacks, before they are matched to stored ones.
#pragma once

#include "server/judge/true_access.h"
#include "server/races/graph.h"

typedef VEC(struct observed_site *) observed_vec;

struct observed_site {
    struct location location;
    struct str symbol;         // With its stamp: tells functions of one name apart within a build.
    struct str bare;           // The function's name in the source; empty for a closure.
    struct str inlined_module; // Whose code hides the line: "buffer".
    const struct tree_file *file;
    const struct access *access; // In that file, if its data can be told.
    // What it would be without the binary, where that differs: as older releases stored it.
    observed_vec reported;
    struct str key;
    size_t index; // In findings.observed_sites, or with `is_reported` in findings.reported_sites.
    bool is_collision;
    bool is_reported;
    bool is_allocation; // Reported for an access that the collector made.
};

// What one stack of one report shows.
struct observation {
    uint32_t section;
    size_t frame; // In the section's stack.
    struct observed_site *observed;
    struct true_access access;
    struct str expression, data;
    bool is_inlined; // The site is in another function than the frame's.
    bool is_collectors;
    bool is_spawner; // The stack has none of the project's code, and the site is in another.
};

struct site_frame {
    const struct stack *stack;
    size_t position;
};

struct observer {
    struct code *code;
    const struct log *log;
    const struct attribution *attributions;
    const str_vec *skips;
    bool has_columns;              // Some frame has.
    struct map observed, reported; // By key.
};

// All that it makes lives in the code's arena.
struct observer observer_open(const struct log *log, const struct attribution *attributions,
                              struct code *code, const str_vec *skips);
// `hint` is as in struct access_query.
struct observation observe(struct observer *observer, const struct report *report,
                           const struct section *section, struct site_frame frame, struct str hint);
// The one observed site that is like this one.
struct observed_site *observed_intern(struct observer *observer, struct observed_site observed);
// Gives them sorted, with their indexes.
void observer_finish(struct observer *observer, observed_vec *observed, observed_vec *reported);
