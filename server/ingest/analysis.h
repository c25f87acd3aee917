// A log read against its checkout: the step that uploading, previewing and regrouping share.
#pragma once

#include "server/judge/group.h"

struct analysis {
    struct arena *arena;
    const struct log *log;
    struct code code;
    const struct attribution *attributions;
    struct findings findings;
};

// Finds the log's observed sites, which needs no database. `skips` names the helpers to look
// through.
struct analysis analysis_make(struct arena *arena, const struct log *log, const struct tree *tree,
                              const str_vec *skips);
// Completes them from the sources. `code` is of the same tree.
void analysis_add_code(struct analysis *analysis, struct code code);
