// Links to a run's commit and source lines on GitHub or GitLab.
#pragma once

#include "common/json.h"
#include "server/browse/runs.h"

// It borrows from the texts that it was found in. A zeroed one has no links.
struct forge {
    struct str repository_url, commit;
    const char *infix; // GitLab puts "/-" between the repository and its pages.
    bool has_lines;    // The run's files were the commit's.
};

struct forge forge_find(struct str repository_url, const struct shown_run *run);
// Each of these gives JSON's null where there is no link.
json_t *forge_commit_url(const struct forge *forge);
json_t *forge_source_url(const struct forge *forge, struct str path, uint32_t line);
// `url` if it is an http or https address with no password in it, which is safe to link to.
json_t *json_web_url(struct str url);
