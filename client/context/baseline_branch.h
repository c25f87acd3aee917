// What the checkout knows of the baseline branch, for a run that seems to be of it.
#pragma once

#include "client/context/context.h"

struct baseline_branch {
    bool lacks_commit;          // The remote's baseline does not have the run's commit.
    struct str previous_commit; // Where the branch stood before it came to that commit, or empty.
};

// Zeroed for a run of another branch, or of a pull request.
struct baseline_branch baseline_branch_read(struct arena *arena, const struct context *context);
