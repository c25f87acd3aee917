// What the runs of commits say of one race. Runs of a modified checkout are of no commit.
#pragma once

#include "server/database/db.h"

struct commit_run {
    int64_t id, rounds;
    struct str suite;
    bool has_shown;
    bool could_show; // It is complete, and ran one of the race's programs where both are known.
};

typedef VEC(struct commit_run) commit_run_vec;

// The row of the first run of a commit that showed the race, from the row `first_run` on; or 0.
int64_t browse_first_showing(struct db *db, int64_t race, int64_t first_run);
// The oldest first, without repeats.
commit_run_vec browse_commit_runs(struct db *db, struct arena *arena, int64_t project,
                                  struct str commit, int64_t race);
