#include "client/context/snapshot.h"

#include "client/capture/paths.h"
#include "client/context/digest_cache.h"
#include "client/context/dune.h"
#include "client/context/git.h"
#include "client/context/source.h"
#include "common/file_kind.h"
#include "common/limits.h"
#include "common/path.h"
#include "common/tree_text.h"

#define ANCESTORS_LIMIT "--max-count=200"
#define SUBMODULE_MODE "160000"

static const char *const dependency_folders[] = {"_opam", "duniverse"};

struct lister {
    struct arena *arena, *scratch;
    const char *root;
    struct snapshot *snapshot;
    struct digest_cache digests;
    struct map folders;
    str_vec dune_files, lines;
};

static void add_vendored(struct lister *lister, struct str folder) {
    VEC_PUSH(lister->scratch, &lister->lines,
             arena_format(lister->scratch, "vendored %.*s", STR_ARG(folder)));
}

static struct str parent_of(struct str path) {
    return path_parent(path).len > 0 ? path_parent(path) : STR(".");
}

static void add_folders_above(struct lister *lister, struct str path) {
    for (path = parent_of(path);
         !str_equal(path, STR(".")) && map_add(lister->scratch, &lister->folders, path);
         path = parent_of(path))
        for (size_t i = 0; i < COUNT(dependency_folders); i++)
            if (str_equal(str_after_last(path, '/'), str_from(dependency_folders[i])))
                add_vendored(lister, path);
}

// What the tests leave behind must not change the tree, so an untracked file needs a known ending.
static void add_source(struct lister *lister, struct str path, bool is_tracked) {
    enum file_kind kind = file_kind_of(path);
    bool is_unknown = kind == FILE_UNKNOWN;
    struct source_facts facts;
    if (kind == FILE_NOT_SOURCE || (is_unknown && !is_tracked) ||
        !digest_cache_get(&lister->digests, path, is_unknown, &facts) ||
        (is_unknown && !facts.is_code))
        return;
    VEC_PUSH(lister->scratch, &lister->lines,
             arena_format(lister->scratch, "file %s %u %.*s", facts.digest.hex, facts.line_count,
                          STR_ARG(path)));
    lister->snapshot->is_modified |= !is_tracked;
    if (!is_tracked)
        map_add(lister->arena, &lister->snapshot->untracked, path);
}

// An entry is "? PATH" for an untracked file, else "TAG MODE OBJECT STAGE\tPATH".
static void add_entry(struct lister *lister, struct str entry) {
    struct str path = entry, details = {0};
    bool is_tracked = !str_eat(&path, STR("? "));
    if (is_tracked)
        str_next(&path, '\t', &details);
    if (str_contains(path, STR("\n")))
        return;
    // Of an untracked repository inside this one, git lists only the folder.
    bool is_repository = str_eat_end(&path, STR("/")) ||
                         str_starts(str_slice(details, 2, details.len), STR(SUBMODULE_MODE));
    struct str name = str_after_last(path, '/');
    add_folders_above(lister, path);
    if (is_repository)
        add_vendored(lister, path);
    else if (str_equal(name, STR("dune")) || str_equal(name, STR("dune.inc")))
        VEC_PUSH(lister->scratch, &lister->dune_files, path);
    else
        add_source(lister, path, is_tracked);
}

static void add_dependencies(struct lister *lister) {
    SCOPED(buffer_release) struct buffer text = {0};
    VEC_EACH (path, &lister->dune_files)
        if (source_read(lister->root, *path, SOURCE_MAX_BYTES, &text))
            dune_add_lines(lister->scratch, buffer_str(&text), parent_of(*path), &lister->folders,
                           &lister->lines);
    for (size_t i = 0; i < COUNT(dependency_folders); i++)
        if (path_has(str_from(lister->root), dependency_folders[i]))
            add_vendored(lister, str_from(dependency_folders[i]));
}

// Files sort by path, not by digest, so that an edit changes one line in place.
static struct str sort_key(struct str line) {
    struct str skipped;
    if (str_eat(&line, STR("file ")))
        for (int field = 0; field < 2; field++)
            str_next(&line, ' ', &skipped);
    return line;
}

static int compare_lines(const void *left, const void *right) {
    struct str a = *(const struct str *)left, b = *(const struct str *)right;
    return a.ptr[0] != b.ptr[0] ? a.ptr[0] - b.ptr[0] : str_compare(sort_key(a), sort_key(b));
}

static void join_lines(struct lister *lister) {
    struct snapshot *snapshot = lister->snapshot;
    size_t room = 0, len = 0;
    VEC_EACH (line, &lister->lines)
        room += line->len + 1;
    snapshot->has_tree = room <= TREE_MAX_BYTES;
    if (!snapshot->has_tree) {
        VEC_PUSH(lister->arena, &snapshot->warnings,
                 arena_format(lister->arena,
                              "the list of source files is over the limit of %d MiB, so sites are "
                              "told apart by their functions alone",
                              TREE_MAX_BYTES >> 20));
        return;
    }
    char *text = arena_alloc(lister->arena, room + 1, 1);
    VEC_SORT(&lister->lines, compare_lines);
    VEC_EACH (line, &lister->lines) {
        if (line > lister->lines.items && str_equal(line[0], line[-1]))
            continue;
        memcpy(text + len, line->ptr, line->len);
        len += line->len;
        text[len++] = '\n';
    }
    snapshot->tree = (struct str){text, len};
}

// Build folders hold copies of sources, and not every project ignores them.
static struct git_job files_start(const char *root) {
    return git_start(root,
                     GIT_ARGS("ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard",
                              "--exclude=_build", "--exclude=_opam", "--exclude=CMakeFiles"));
}

static void files_finish(struct lister *lister, struct git_job job, const char *data) {
    SCOPED(arena_release) struct arena listed = {0};
    struct str listing, entry;
    if (!git_finish(&listed, job, &listing)) {
        lister->snapshot->is_modified = true;
        VEC_PUSH(lister->arena, &lister->snapshot->warnings,
                 STR("git could not list the checkout's files; `git status` says why"));
        return;
    }
    lister->digests = digest_cache_open(lister->root, data);
    while (str_next(&listing, '\0', &entry))
        add_entry(lister, entry);
    digest_cache_close(&lister->digests);
    add_dependencies(lister);
    arena_release(&listed);
    join_lines(lister);
}

// The raw header keeps the parents that a shallow clone hides from every other listing.
static struct git_job history_start(const char *root, const char *commit) {
    return git_start(root, GIT_ARGS("--no-replace-objects", "rev-list", "--header", ANCESTORS_LIMIT,
                                    commit, "--"));
}

static void history_finish(struct lister *lister, struct git_job job, struct str vouched) {
    struct arena *arena = lister->arena;
    struct snapshot *snapshot = lister->snapshot;
    struct str listing, record, line;
    git_finish(lister->scratch, job, &listing);
    bool needs_vouched = vouched.len > 0;
    while (str_next(&listing, '\0', &record)) {
        str_vec family = {0};
        while (str_next(&record, '\n', &line) && line.len > 0) {
            if (family.count > 0 && !str_eat(&line, STR("parent ")))
                continue;
            VEC_PUSH(arena, &family, arena_copy(arena, line));
            needs_vouched &= !str_equal(line, vouched);
        }
        if (family.count > 0)
            VEC_PUSH(arena, &snapshot->ancestors, family);
    }
    if (needs_vouched && snapshot->ancestors.count > 0)
        VEC_PUSH(arena, &snapshot->ancestors.items[0], vouched);
}

struct snapshot *snapshot_take(struct arena *arena, const struct context *context) {
    struct snapshot *snapshot = ARENA_NEW(arena, struct snapshot, 1);
    if (context->root.len == 0)
        return snapshot;
    const char *root = context->root.ptr;
    const char *commit = context->has_commit ? context->commit.ptr : "HEAD";
    struct git_job files = files_start(root), history = {0};
    struct git_job difference =
        git_start(root, GIT_ARGS("diff", "--quiet", "--no-ext-diff",
                                 "--ignore-submodules=untracked", commit, "--"));
    if (context->has_commit)
        history = history_start(root, commit);
    snapshot->baseline_branch = baseline_branch_read(arena, context);

    SCOPED(arena_release) struct arena scratch = {0};
    struct lister lister = {
        .arena = arena, .scratch = &scratch, .root = root, .snapshot = snapshot};
    files_finish(&lister, files, context->data.ptr);
    if (context->has_commit)
        history_finish(&lister, history, context->vouched_ancestor);
    struct str output;
    bool differs = !git_finish(&scratch, difference, &output);
    snapshot->is_modified |= differs;
    if (differs && context->has_commit && !str_equal(context->commit, context->head))
        VEC_PUSH(arena, &snapshot->warnings,
                 arena_format(arena,
                              "the checkout's files are not those of commit %.12s, so lines may "
                              "be wrong and the run counts as modified",
                              commit));
    return snapshot;
}

void snapshot_find_files(const struct snapshot *snapshot, const struct map *wanted) {
    struct str text = snapshot->tree, line;
    while (wanted->entries.count > 0 && str_next(&text, '\n', &line)) {
        struct tree_line file;
        if (!str_eat(&line, STR("file ")) || !tree_line_read(line, &file))
            continue;
        struct tree_line *found = map_get(wanted, file.hash);
        if (found && (found->path.len == 0 || !map_get(&snapshot->untracked, file.path)))
            *found = file;
    }
}
