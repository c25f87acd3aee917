#include "client/context/context.h"

#include "client/context/ci.h"
#include "client/context/git.h"
#include "client/context/label.h"
#include "client/context/project.h"
#include "client/context/remote.h"
#include "common/limits.h"
#include "common/text.h"

#include <limits.h>
#include <unistd.h>

struct sources {
    const struct options *options;
    struct checkout checkout;
    struct ci ci;
};

static struct str first_of(struct str first, struct str second) {
    return first.len ? first : second;
}

static struct str branch_name(struct str name) {
    str_eat(&name, STR("refs/heads/"));
    return name;
}

static struct str base_name(struct str name) {
    str_eat(&name, STR("refs/remotes/"));
    str_eat(&name, STR("origin/"));
    return branch_name(name);
}

// The checkout knows better than the CI what is being tested: a job may check out anything.
static void settle_commit(struct arena *arena, const struct sources *from,
                          struct context *context) {
    struct str named = from->options->commit;
    context->commit = first_of(from->checkout.head, from->ci.commit);
    context->has_commit = from->checkout.head.len > 0;
    if (named.len > 0 && !str_equal(named, context->commit)) {
        struct str full =
            context->root.len ? git_resolve(arena, context->root.ptr, named) : STR("");
        context->commit = first_of(full, named);
        context->has_commit = full.len > 0;
    }
    if (str_equal(context->commit, from->ci.commit)) {
        context->vouched_ancestor = from->ci.vouched_ancestor;
        context->previous_commit = from->ci.previous_commit;
    }
}

// A CI job may have made a local branch of the baseline's name, so there origin's has the last
// word.
static bool is_on_baseline(struct arena *arena, const struct sources *from,
                           const struct context *context) {
    struct str remote = arena_format(arena, "refs/remotes/origin/%.*s", STR_ARG(context->base));
    struct str local = arena_format(arena, "refs/heads/%.*s", STR_ARG(context->base));
    if (checkout_contains(arena, &from->checkout, remote, context->commit))
        return true;
    if (from->ci.branch.len > 0 && git_resolve(arena, context->root.ptr, remote).len > 0)
        return false;
    return checkout_contains(arena, &from->checkout, local, context->commit);
}

// A baseline run makes its races known to every other branch. So a commit that is not the one that
// the branch was named for counts as the baseline's only if git agrees.
static void settle_branch(struct arena *arena, const struct sources *from,
                          struct context *context) {
    const struct ci *ci = &from->ci;
    context->is_pull_request = ci->is_pull_request;
    context->is_merge_queue = ci->is_merge_queue;
    context->branch = branch_name(from->options->branch);
    context->is_branch_named = context->branch.len > 0 || ci->branch.len > 0;
    if (context->branch.len > 0)
        return;
    context->branch = first_of(ci->branch, from->checkout.branch);
    if (!context->has_commit || ci->is_pull_request || ci->is_merge_queue ||
        (context->branch.len > 0 && !str_equal(context->branch, context->base)))
        return;
    struct str named_for = first_of(ci->branch.len ? ci->commit : STR(""), from->checkout.head);
    if (context->branch.len > 0 && str_equal(context->commit, named_for))
        return;

    struct str local = from->checkout.branch;
    if (local.len > 0 && !str_equal(local, context->base)) {
        context->branch = local;
    } else if (is_on_baseline(arena, from, context)) {
        context->branch = context->base;
    } else {
        context->branch = STR("");
        context->is_pull_request = true;
    }
}

static void settle_folders(struct arena *arena, const struct sources *from, struct str working,
                           struct context *context) {
    struct str data = from->options->data;
    context->root = from->checkout.root;
    context->home = first_of(context->root, working);
    if (data.len == 0)
        context->data = arena_format(arena, "%s/.racebook", context->home.ptr);
    else
        context->data =
            data.ptr[0] == '/' ? data : arena_format(arena, "%s/%s", working.ptr, data.ptr);
    if (from->checkout.unreadable.len > 0)
        VEC_PUSH(arena, &context->warnings,
                 arena_format(arena,
                              "git could not read the checkout %s, so its commit and sources are "
                              "unknown; `git status` says why",
                              from->checkout.unreadable.ptr));
}

bool context_read(struct arena *arena, const struct options *options, char *const environment[],
                  struct context *context, struct error *err) {
    char path[PATH_MAX];
    if (!getcwd(path, sizeof(path)))
        return error_errno(err, "finding the working folder");
    struct str working = arena_copy(arena, str_from(path));
    struct sources from = {options, checkout_read(arena, working), ci_read(arena, environment)};

    struct str base =
        first_of(base_name(options->base), first_of(from.ci.base, from.checkout.default_branch));
    *context = (struct context){
        .suite = arena_copy(
            arena, first_of(options->suite,
                            label_from_name(arena, text_cut(from.ci.job, LABEL_MAX_BYTES)))),
        .base = arena_copy(arena, base),
        .job_url = url_without_credentials(arena, from.ci.job_url),
        .head = from.checkout.head,
        .user = from.checkout.user,
    };
    settle_folders(arena, &from, working, context);
    project_identify(arena, options, &from.checkout, from.ci.repository, context);
    settle_commit(arena, &from, context);
    settle_branch(arena, &from, context);
    if (options->branch.len == 0)
        context->branch = label_from_name(arena, context->branch);
    if (options->base.len == 0)
        context->base = label_from_name(arena, context->base);
    if (context->has_commit && context->base.len > 0 && str_equal(context->branch, context->base))
        context->base_reference = checkout_find_branch(arena, &from.checkout, context->base);
    if (str_equal(context->project, STR(".")) || str_equal(context->project, STR("..")))
        return error_set(err, ERR_INVALID, "a project cannot be called %s; set it with --project",
                         context->project.ptr);
    return label_check_option("project", context->project, err) &&
           label_check_option("suite", context->suite, err) &&
           label_check_option("branch", context->branch, err) &&
           label_check_option("commit", context->commit, err) &&
           label_check_option("base", context->base, err);
}
