// A log read against its checkout: the step that uploading, previewing and regrouping share.
#pragma once

#include "server/judge/group.h"
#include "server/upload/envelope.h"

struct analysis {
    struct arena *arena;
    const struct log *log;
    struct code code;
    const struct attribution *attributions;
    struct findings findings;
};

// Finds the log's observed sites, in the code's arena. `programs` are needed only for rules about
// tests.
void analysis_make(struct analysis *analysis, const struct log *log, struct code code,
                   const struct rules *rules, const program_vec *programs);
