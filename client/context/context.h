// Where a run happens: from the options, then the CI's variables, then git. A text that could not
// be told is empty. All of it lives in the session's arena, and `.ptr` is a C string.
#pragma once

#include "client/options.h"

struct context {
    struct str root; // The checkout's, absolute; empty outside one.
    struct str data; // The data folder, absolute. It may not exist yet.
    struct str project, suite, branch, commit, base;
    struct str job_url, repository_url;
    bool is_pull_request, is_merge_queue;
};
