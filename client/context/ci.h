// What a CI system's variables say about the job. A text that they do not give is empty.
#pragma once

#include "common/arena.h"

struct ci {
    struct str repository; // Its address, perhaps with credentials.
    struct str job, job_url;
    struct str branch; // A tag is "tags/NAME".
    struct str commit;
    struct str base; // The target of a pull request or a queue, else the default branch.
    struct str vouched_ancestor; // Of `commit`, which a shallow clone may not show.
    struct str previous_commit;  // Where the branch stood before the push.
    bool is_pull_request, is_merge_queue;
};

// Knows GitHub Actions, GitLab CI, Buildkite, CircleCI and Jenkins. `environment` is "NAME=VALUE"
// texts up to a NULL. The result borrows from it and from `arena`.
struct ci ci_read(struct arena *arena, char *const environment[]);
