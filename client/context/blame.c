#include "client/context/blame.h"

#include "client/context/git.h"
#include "common/clock.h"

#include <inttypes.h>

enum { BUDGET_MS = 3000, LINES_AT_ONCE = 6, JOBS_AT_ONCE = 4 };

// Stands for a line that git cannot tell about, so that it is asked once.
static const struct blame untold;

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

// Takes one line's part of the output. Its header is "COMMIT OLD_LINE LINE ...".
static struct blame *read_blame(struct blamer *blamer, struct str *output, uint64_t *number) {
    struct blame *blame = ARENA_NEW(blamer->arena, struct blame, 1);
    bool is_boundary = false;
    uint64_t time = 0;
    struct str header = {0}, old_line = {0}, word = {0};
    str_next(output, '\n', &header);
    str_next(&header, ' ', &blame->commit);
    str_next(&header, ' ', &old_line);
    if (!str_next(&header, ' ', &word) || !str_to_u64(word, 10, number))
        *number = 0;
    for (struct str line; !blame->text.ptr && str_next(output, '\n', &line);) {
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

static struct str key_of(struct arena *arena, struct str commit, struct str path, int64_t line) {
    return arena_format(arena, "%.*s %" PRId64 " %.*s", STR_ARG(commit), line, STR_ARG(path));
}

// Some lines of one file.
struct question {
    struct str commit, path;
    int64_t lines[LINES_AT_ONCE];
    size_t count;
    struct git_job job;
};

static void ask_git(struct blamer *blamer, struct question *question) {
    struct arena *arena = blamer->arena;
    // A partial clone would fetch the file's history, and a setting could hide the boundary.
    static const char *const start[] = {
        "-c",    "protocol.allow=never", "-c",           "blame.showRoot=false",
        "blame", "--line-porcelain",     "--no-textconv"};
    VEC(const char *) arguments = {0};
    for (size_t i = 0; i < COUNT(start); i++)
        VEC_PUSH(arena, &arguments, start[i]);
    for (size_t i = 0; i < question->count; i++)
        VEC_PUSH(arena, &arguments,
                 arena_format(arena, "-L%" PRId64 ",+1", question->lines[i]).ptr);
    if (question->commit.len > 0)
        VEC_PUSH(arena, &arguments, arena_copy(arena, question->commit).ptr);
    VEC_PUSH(arena, &arguments, "--");
    VEC_PUSH(arena, &arguments, arena_copy(arena, question->path).ptr);
    VEC_PUSH(arena, &arguments, NULL);
    question->job = git_start(blamer->context->root.ptr, arguments.items);
}

static void take_answer(struct blamer *blamer, const struct question *question) {
    struct str output;
    if (!git_finish(blamer->arena, question->job, &output))
        return;
    if (output.len > 0 && !blamer->has_facts)
        read_facts(blamer);
    while (output.len > 0) {
        uint64_t line = 0;
        struct blame *blame = read_blame(blamer, &output, &line);
        struct str key = key_of(blamer->arena, question->commit, question->path, (int64_t)line);
        map_entry(blamer->arena, &blamer->lines, key)->value = blame ? blame : (void *)&untold;
    }
}

// The commit and the path are a server's words.
static bool can_ask(const struct blamer *blamer, struct str commit, struct str path, int64_t line) {
    return blamer->context->root.len > 0 && line > 0 && path.len > 0 && path.ptr[0] != '/' &&
           str_is_hex(commit);
}

void blame_prepare(struct blamer *blamer, const blame_place_vec *places) {
    VEC(struct question *) questions = {0};
    struct map by_path = {0};
    VEC_EACH (place, places) {
        if (!can_ask(blamer, STR(""), place->path, place->line))
            continue;
        struct map_entry *entry = map_entry(blamer->arena, &by_path, place->path);
        struct question *question = entry->value;
        if (!question || question->count == LINES_AT_ONCE) {
            question = entry->value = ARENA_NEW(blamer->arena, struct question, 1);
            question->path = entry->key;
            VEC_PUSH(blamer->arena, &questions, question);
        }
        question->lines[question->count++] = place->line;
    }
    int64_t began_ms = monotonic_ms();
    for (size_t asked = 0, taken = 0;; take_answer(blamer, questions.items[taken++])) {
        while (asked < questions.count && asked - taken < JOBS_AT_ONCE &&
               monotonic_ms() - began_ms < BUDGET_MS)
            ask_git(blamer, questions.items[asked++]);
        if (taken == asked)
            break;
    }
    blamer->spent_ms += monotonic_ms() - began_ms;
}

const struct blame *blame_line(struct blamer *blamer, struct str commit, struct str path,
                               int64_t line) {
    if (!can_ask(blamer, commit, path, line))
        return NULL;
    struct str key = key_of(blamer->arena, commit, path, line);
    if (blamer->spent_ms < BUDGET_MS && map_add(blamer->arena, &blamer->lines, key)) {
        int64_t began_ms = monotonic_ms();
        struct question question = {.commit = commit, .path = path, .lines = {line}, .count = 1};
        map_entry(blamer->arena, &blamer->lines, key)->value = (void *)&untold;
        ask_git(blamer, &question);
        take_answer(blamer, &question);
        blamer->spent_ms += monotonic_ms() - began_ms;
    }
    const struct blame *blame = map_get(&blamer->lines, key);
    return blame == &untold ? NULL : blame;
}
