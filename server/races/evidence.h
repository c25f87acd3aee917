// What it takes to tell from later runs that a race is fixed, without the runs that showed it.
#pragma once

#include "server/races/graph.h"

// Of one suite.
struct evidence {
    struct str suite;
    int64_t hits, rounds;
    bool is_provoked; // Then only rounds that are provoked too can miss it.
    str_vec programs;
    // The files in its stacks, as they were when it showed. The hashes may be cut short.
    version_vec files;
};

typedef VEC(struct evidence) evidence_vec;
