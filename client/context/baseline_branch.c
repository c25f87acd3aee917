#include "client/context/baseline_branch.h"

#include "client/context/git.h"

struct baseline_branch baseline_branch_read(struct arena *arena, const struct context *context) {
    struct baseline_branch branch = {0};
    if (!context->has_commit || context->is_pull_request || context->is_merge_queue ||
        context->base.len == 0 || !str_equal(context->branch, context->base))
        return branch;
    branch.previous_commit = context->previous_commit;
    struct reference reference = context->base_reference;
    struct str output;
    if (!str_equal(reference.commit, context->commit))
        branch.lacks_commit = str_starts(reference.name, STR("refs/remotes/")) &&
                              !git_run(arena, context->root.ptr,
                                       GIT_ARGS("merge-base", "--is-ancestor", context->commit.ptr,
                                                reference.name.ptr),
                                       &output);
    // A CI job moves its references to whatever commit it is to test, also for a retry.
    else if (context->job_url.len == 0 && branch.previous_commit.len == 0)
        branch.previous_commit = git_resolve(arena, context->root.ptr,
                                             arena_format(arena, "%s@{1}", reference.name.ptr));
    return branch;
}
