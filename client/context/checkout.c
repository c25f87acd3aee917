#include "client/context/checkout.h"

#include "client/capture/paths.h"
#include "client/context/git.h"
#include "common/path.h"

static struct git_job settings_start(const char *folder) {
    return git_start(
        folder, GIT_ARGS("config", "--null", "--get-regexp", "^(remote\\..*\\.url|user\\.name)$"));
}

static void settings_finish(struct arena *arena, struct git_job job, struct checkout *checkout) {
    struct str output, value, key;
    git_finish(arena, job, &output);
    bool has_origin = false;
    while (str_next(&output, '\0', &value) && str_next(&value, '\n', &key)) {
        if (str_equal(key, STR("user.name"))) {
            checkout->user = value;
            continue;
        }
        bool is_origin = str_equal(key, STR("remote.origin.url"));
        if (!has_origin && (is_origin || checkout->remote.len == 0))
            checkout->remote = value;
        has_origin |= is_origin;
    }
}

struct str checkout_remote(struct arena *arena, const char *folder) {
    struct checkout checkout = {0};
    settings_finish(arena, settings_start(folder), &checkout);
    return checkout.remote;
}

#define LIST_REFERENCES(...)                                                                       \
    GIT_ARGS("for-each-ref", "--format=%(objectname) %(refname) %(symref)", __VA_ARGS__)

static reference_vec references_finish(struct arena *arena, struct git_job job) {
    reference_vec references = {0};
    struct str output, target, commit, name;
    git_finish(arena, job, &output);
    while (str_next(&output, '\n', &target) && str_next(&target, ' ', &commit) &&
           str_next(&target, ' ', &name))
        VEC_PUSH(arena, &references,
                 (struct reference){arena_copy(arena, name), arena_copy(arena, commit),
                                    arena_copy(arena, target)});
    return references;
}

static struct str find_default_branch(const reference_vec *references) {
    struct str found = STR("");
    VEC_EACH (reference, references) {
        struct str name = reference->name, target = reference->target;
        if (str_eat(&name, STR("refs/remotes/origin/")) && str_equal(name, STR("HEAD")) &&
            str_eat(&target, STR("refs/remotes/origin/")))
            return target;
        str_eat(&name, STR("refs/heads/"));
        if (str_equal(name, STR("main")) || (str_equal(name, STR("master")) && found.len == 0))
            found = name;
    }
    return found;
}

struct reference checkout_find_branch(struct arena *arena, const struct checkout *checkout,
                                      struct str branch) {
    reference_vec references = checkout->usual_branches;
    if (!str_equal(branch, STR("main")) && !str_equal(branch, STR("master"))) {
        struct str local = arena_format(arena, "refs/heads/%.*s", STR_ARG(branch));
        struct str remotes = arena_format(arena, "refs/remotes/*/%.*s", STR_ARG(branch));
        references = references_finish(
            arena, git_start(checkout->root.ptr, LIST_REFERENCES(local.ptr, remotes.ptr)));
    }
    struct reference found = {0};
    VEC_EACH (reference, &references) {
        struct str name = reference->name, remote = {0};
        if (!str_eat(&name, STR("refs/heads/")) && str_eat(&name, STR("refs/remotes/")))
            str_next(&name, '/', &remote);
        if (str_equal(name, branch) &&
            (!str_starts(found.name, STR("refs/remotes/")) || str_equal(remote, STR("origin"))))
            found = *reference;
    }
    return found;
}

static struct str nearest_repository(struct arena *arena, struct str folder) {
    while (folder.len > 0 && !path_has(folder, ".git"))
        folder = path_parent(folder);
    return arena_copy(arena, folder);
}

// Git's answer is read from its end, since the root's path comes first and may hold line breaks.
static struct str take_last_line(struct arena *arena, struct str *text) {
    str_eat_end(text, STR("\n"));
    struct str line = str_after_last(*text, '\n');
    text->len -= line.len;
    return arena_copy(arena, line);
}

struct checkout checkout_read(struct arena *arena, struct str folder) {
    struct git_job head = git_start(folder.ptr, GIT_ARGS("rev-parse", "--show-toplevel", "HEAD",
                                                         "--symbolic-full-name", "HEAD"));
    struct git_job settings = settings_start(folder.ptr);
    struct git_job branches =
        git_start(folder.ptr,
                  LIST_REFERENCES("refs/remotes/origin/HEAD", "refs/remotes/*/main",
                                  "refs/remotes/*/master", "refs/heads/main", "refs/heads/master"));

    struct checkout checkout = {0};
    struct str output, branch = {0};
    bool has_commit = git_finish(arena, head, &output);
    settings_finish(arena, settings, &checkout);
    checkout.usual_branches = references_finish(arena, branches);
    checkout.default_branch = find_default_branch(&checkout.usual_branches);
    if (has_commit) {
        branch = take_last_line(arena, &output);
        checkout.head = take_last_line(arena, &output);
    } else {
        str_eat_end(&output, STR("\nHEAD\n")); // It repeats a name that it cannot resolve.
    }
    str_eat_end(&output, STR("\n"));
    checkout.root = arena_copy(arena, output);
    if (!str_starts(checkout.root, STR("/")))
        return (struct checkout){.unreadable = nearest_repository(arena, folder)};

    if (!has_commit &&
        git_run(arena, folder.ptr, GIT_ARGS("symbolic-ref", "--quiet", "HEAD"), &output))
        branch = take_last_line(arena, &output);
    if (str_eat(&branch, STR("refs/heads/")))
        checkout.branch = branch;
    return checkout;
}

bool checkout_contains(struct arena *arena, const struct checkout *checkout, struct str reference,
                       struct str commit) {
    struct str output;
    return git_run(arena, checkout->root.ptr,
                   GIT_ARGS("merge-base", "--is-ancestor", commit.ptr, reference.ptr), &output);
}
