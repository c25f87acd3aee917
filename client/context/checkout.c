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

static struct git_job default_branch_start(const char *folder) {
    return git_start(folder, GIT_ARGS("for-each-ref", "--format=%(refname) %(symref)",
                                      "refs/remotes/origin/HEAD", "refs/remotes/origin/main",
                                      "refs/remotes/origin/master", "refs/heads/main",
                                      "refs/heads/master"));
}

static struct str default_branch_finish(struct arena *arena, struct git_job job) {
    struct str output, target, name, found = STR("");
    git_finish(arena, job, &output);
    while (str_next(&output, '\n', &target) && str_next(&target, ' ', &name)) {
        if (str_eat(&name, STR("refs/remotes/origin/")) && str_equal(name, STR("HEAD")) &&
            str_eat(&target, STR("refs/remotes/origin/")))
            return arena_copy(arena, target);
        str_eat(&name, STR("refs/heads/"));
        if (str_equal(name, STR("main")) || (str_equal(name, STR("master")) && found.len == 0))
            found = arena_copy(arena, name);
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
    struct git_job default_branch = default_branch_start(folder.ptr);

    struct checkout checkout = {0};
    struct str output, branch = {0};
    bool has_commit = git_finish(arena, head, &output);
    settings_finish(arena, settings, &checkout);
    checkout.default_branch = default_branch_finish(arena, default_branch);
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
