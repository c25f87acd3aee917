// The order of commits, from the parents that runs have told. Time never orders them.
// A question reads the history back to where its two commits parted, and each commit only once.
#pragma once

#include "common/map.h"
#include "server/database/db.h"

enum containment { CONTAINS_NO, CONTAINS_YES, CONTAINS_UNTOLD };

// Set the first three, and zero the rest.
struct commits {
    struct db *db;
    struct arena *arena;
    int64_t project;
    struct map by_id;
    struct map answers; // Two commits to their enum containment.
    // Each walk reuses these.
    uint64_t walk; // Its number.
    VEC(struct commit *) ours, theirs, to_mark;
    size_t open_count;
};

// Whether `ancestor` is `commit` or in its history. A shallow clone can leave that untold.
enum containment commits_contain(struct commits *commits, struct str commit, struct str ancestor);
// Whether all of the history of `commit` is told, but for what lies before `other`.
bool commits_are_told_since(struct commits *commits, struct str commit, struct str other);
