#include "client/context/blame.h"

#include "client/context/git.h"
#include "common/clock.h"

#include <inttypes.h>

enum { BUDGET_MS = 3000 };

static struct str find_fork(const struct blamer *blamer) {
    struct arena *arena = blamer->arena;
    const struct context *context = blamer->context;
    if (context->base.len == 0 || str_equal(context->branch, context->base))
        return STR("");
    // A CI job may have made a local branch of the baseline's name.
    static const char *const folders[] = {"refs/remotes/origin", "refs/heads"};
    for (size_t i = 0; i < COUNT(folders); i++) {
        struct str base = arena_format(arena, "%s/%.*s", folders[i], STR_ARG(context->base)), fork;
        if (git_run(arena, context->root.ptr, GIT_ARGS("merge-base", "HEAD", base.ptr), &fork))
            return arena_copy(arena, str_trim(fork));
    }
    return STR("");
}

static void read_facts(struct blamer *blamer) {
    struct str answer;
    blamer->has_facts = true;
    blamer->fork = find_fork(blamer);
    blamer->is_shallow = !git_run(blamer->arena, blamer->context->root.ptr,
                                  GIT_ARGS("rev-parse", "--is-shallow-repository"), &answer) ||
                         !str_equal(str_trim(answer), STR("false"));
}

static enum branch_part find_branch_part(const struct blamer *blamer, struct str commit) {
    struct str range = arena_format(blamer->arena, "%.*s..%.*s", STR_ARG(blamer->fork),
                                    STR_ARG(commit)),
               own;
    if (blamer->fork.len == 0 || !git_run(blamer->arena, blamer->context->root.ptr,
                                          GIT_ARGS("rev-list", "-1", range.ptr), &own))
        return BRANCH_UNTOLD;
    return own.len > 0 ? BRANCH_CHANGED_IT : BRANCH_LEFT_IT;
}

static struct blame *read_blame(struct blamer *blamer, struct str output) {
    struct blame *blame = ARENA_NEW(blamer->arena, struct blame, 1);
    bool is_boundary = false;
    uint64_t time = 0;
    str_next(&output, ' ', &blame->commit);
    for (struct str line; str_next(&output, '\n', &line);) {
        is_boundary |= str_equal(line, STR("boundary"));
        if (str_eat(&line, STR("author ")))
            blame->author = line;
        else if (str_eat(&line, STR("summary ")))
            blame->subject = line;
        else if (str_eat(&line, STR("author-time ")) && str_to_u64(line, 10, &time))
            blame->time = (int64_t)time;
        else if (str_eat(&line, STR("\t")))
            blame->text = line;
    }
    if (str_starts(blame->commit, STR("0000000000000000")))
        blame->commit = STR("");
    else if (is_boundary && blamer->is_shallow)
        return NULL; // All that is older is laid to that commit.
    else
        blame->branch = find_branch_part(blamer, blame->commit);
    return blame;
}

static struct blame *ask_git(struct blamer *blamer, struct str commit, struct str path,
                             int64_t line) {
    struct arena *arena = blamer->arena;
    const char *range = arena_format(arena, "-L%" PRId64 ",%" PRId64, line, line).ptr;
    const char *file = arena_copy(arena, path).ptr;
    // A partial clone would fetch the file's history, and a setting could hide the boundary.
    const char *arguments[] = {"-c",    "protocol.allow=never",
                               "-c",    "blame.showRoot=false",
                               "blame", "--porcelain",
                               range,   "--no-textconv",
                               "--",    file,
                               NULL,    NULL};
    if (commit.len > 0) {
        const char **end = arguments + COUNT(arguments) - 4;
        end[0] = arena_copy(arena, commit).ptr;
        end[1] = "--";
        end[2] = file;
    }
    struct str output;
    if (!git_run(arena, blamer->context->root.ptr, arguments, &output) || output.len == 0)
        return NULL;
    if (!blamer->has_facts)
        read_facts(blamer);
    return read_blame(blamer, output);
}

const struct blame *blame_line(struct blamer *blamer, struct str commit, struct str path,
                               int64_t line) {
    // The commit and the path are a server's words.
    if (blamer->context->root.len == 0 || line <= 0 || path.len == 0 || path.ptr[0] == '/' ||
        !str_is_hex(commit))
        return NULL;
    struct str key =
        arena_format(blamer->arena, "%.*s %" PRId64 " %.*s", STR_ARG(commit), line, STR_ARG(path));
    if (blamer->spent_ms < BUDGET_MS && map_add(blamer->arena, &blamer->lines, key)) {
        int64_t began_ms = monotonic_ms();
        struct blame *blame = ask_git(blamer, commit, path, line);
        map_entry(blamer->arena, &blamer->lines, key)->value = blame;
        blamer->spent_ms += monotonic_ms() - began_ms;
    }
    return map_get(&blamer->lines, key);
}
