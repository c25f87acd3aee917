// Who last changed a line, from git. It is for the terminal alone, and is never sent.
#pragma once

#include "client/context/context.h"
#include "common/map.h"

enum branch_part { BRANCH_UNTOLD, BRANCH_CHANGED_IT, BRANCH_LEFT_IT };

struct blame {
    struct str commit; // Empty if the line is not committed yet.
    struct str author, subject;
    int64_t time;
    struct str text;
    enum branch_part branch; // Untold on the baseline branch.
};

// Set the first two, and zero the rest.
struct blamer {
    struct arena *arena;
    const struct context *context;
    struct map lines; // To struct blame.
    int64_t spent_ms;
    bool has_facts, is_shallow;
    struct str fork; // The last commit that the branch shares with the baseline; may be empty.
};

struct blame_place {
    struct str path;
    int64_t line;
};

typedef VEC(struct blame_place) blame_place_vec;

// Asks ahead about lines of the working tree, which takes far fewer calls of git than one by one.
void blame_prepare(struct blamer *blamer, const blame_place_vec *places);
// In `commit`, or in the working tree if that is empty. NULL if git cannot tell, as at the end of a
// shallow history, and once it has taken a few seconds in all.
const struct blame *blame_line(struct blamer *blamer, struct str commit, struct str path,
                               int64_t line);
