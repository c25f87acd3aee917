// Derives races again from the stored logs. Ids, decisions and verdicts survive.
#pragma once

#include "server/engine.h"

struct regroup_result {
    int64_t runs;    // Read again.
    int64_t reports; // That now have other sites.
};

// `runs` lists the runs to read again; NULL means all of the project's. Adds to `*result`.
MUST_USE bool regroup(struct engine *engine, int64_t project, const id_vec *runs,
                      struct regroup_result *result, struct error *err);
