#include "client/context/project.h"

#include "client/context/git.h"
#include "client/context/label.h"
#include "client/context/remote.h"
#include "common/data_folder.h"
#include "common/file.h"
#include "common/limits.h"

#include <unistd.h>

enum { MAX_CLONE_HOPS = 4 };

// A clone of a clone belongs to the repository at the end of the chain.
static struct remote first_origin(struct arena *arena, struct str address, struct str folder) {
    struct remote remote = remote_parse(arena, address);
    for (int hop = 0; hop < MAX_CLONE_HOPS && remote.folder.len > 0; hop++) {
        folder = remote.folder.ptr[0] == '/'
                     ? remote.folder
                     : arena_format(arena, "%s/%s", folder.ptr, remote.folder.ptr);
        address = checkout_remote(arena, folder.ptr);
        if (address.len == 0)
            break;
        remote = remote_parse(arena, address);
    }
    return remote;
}

// Data inside the checkout has one project. Data elsewhere may have many, and those that are named
// after a folder are told apart by their first commit.
static struct str file_path(struct arena *arena, const struct options *options,
                            const struct context *context) {
    if (options->data.len == 0)
        return arena_format(arena, "%s/state/project", context->data.ptr);
    struct str roots;
    if (context->root.len == 0 || context->repository_url.len > 0 ||
        !git_run(arena, context->root.ptr,
                 GIT_ARGS("rev-list", "--first-parent", "--max-parents=0", "HEAD"), &roots))
        return STR("");
    return arena_format(arena, "%s/state/project-%.*s", context->data.ptr,
                        STR_ARG(str_trim(roots)));
}

void project_identify(struct arena *arena, const struct options *options,
                      const struct checkout *checkout, struct str ci_repository,
                      struct context *context) {
    struct remote remote =
        first_origin(arena, ci_repository.len ? ci_repository : checkout->remote, context->home);
    context->repository_url = remote.web_url;
    context->project = options->project;
    if (context->project.len > 0)
        return;

    if (options->server.len == 0)
        context->project_memo = file_path(arena, options, context);
    struct error err;
    if (context->project_memo.len > 0 &&
        file_read(arena, context->project_memo.ptr, LABEL_MAX_BYTES, &context->project, &err) &&
        context->project.len > 0)
        return;
    context->project = label_from_name(
        arena, remote.project.len ? remote.project : str_after_last(context->home, '/'));
    if (context->project.len == 0)
        context->project = STR("default");
}

bool project_remember(const struct context *context, struct error *err) {
    const char *path = context->project_memo.ptr;
    return context->project_memo.len == 0 || access(path, F_OK) == 0 ||
           (data_folder_create_state(context->data.ptr, err) &&
            file_replace(path, context->project, 0600, err));
}
