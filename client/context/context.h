// Where a run happens: from the options, then the CI's variables, then git. A text that could not
// be told is empty. All of it lives in the session's arena, and `.ptr` is a C string if not empty.
#pragma once

#include "client/context/checkout.h"
#include "client/options.h"

struct context {
    struct str root; // The checkout's, absolute; empty outside one.
    struct str home; // The root, or outside a checkout the working folder.
    struct str data; // The data folder, absolute. It may not exist yet.
    struct str project, suite, branch, commit, base;
    struct str job_url, repository_url;
    bool is_pull_request, is_merge_queue;

    struct str head;             // The commit that is checked out.
    bool has_commit;             // The repository holds `commit`, so its history can be read.
    struct str vouched_ancestor; // Of `commit`, by the CI's word.
    struct str previous_commit;  // Where the branch stood before it came to `commit`, by the same.
    bool is_branch_named;        // By CI or --branch, not only by the checkout.
    struct str project_memo;     // The file in which local data keeps the project's name.
    struct str user;
    struct reference base_reference; // Zeroed unless `branch` is `base`.
    str_vec warnings;
};

// `environment` is "NAME=VALUE" texts up to a NULL.
MUST_USE bool context_read(struct arena *arena, const struct options *options,
                           char *const environment[], struct context *context, struct error *err);
