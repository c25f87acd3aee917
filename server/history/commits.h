// The order of commits, from the parents that runs have told. Time never orders them.
// Each commit is read from the store once, so many questions cost one walk of the history.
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
    VEC(struct commit *) queue;
    uint64_t walk; // The number of the last one.
};

// Whether `ancestor` is `commit` or in its history. A shallow clone can leave that untold.
enum containment commits_contain(struct commits *commits, struct str commit, struct str ancestor);
// Whether all of the history of `commit` is told, but for what lies before `other`.
bool commits_are_told_since(struct commits *commits, struct str commit, struct str other);
