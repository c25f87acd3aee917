#include "client/capture/dune_results.h"

#include "client/capture/dune.h"
#include "client/capture/paths.h"
#include "common/buffer.h"
#include "common/file.h"
#include "common/path.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

// racebook's own list of tests' outputs: paths below the build folder, each ended by a NUL.
#define NOTES_FILE ".racebook-outputs"
#define DUNE_2_ACTIONS ".aliases"

enum { DEPTH_MAX = 64, NOTES_MAX_BYTES = 4 << 20 };

struct walk {
    struct arena *arena;
    struct buffer path;
    str_vec results;
    bool has_kept_output; // In DUNE_ACTIONS.
};

static void add_result(struct walk *walk, struct str path) {
    VEC_PUSH(walk->arena, &walk->results, arena_copy(walk->arena, path));
}

// An action of an alias leaves an empty file, which up to dune 3.24 is called ALIAS-DIGEST. The
// other files there hold the output of tools such as ocamldep, which need not run again.
static void visit_action(struct walk *walk, struct str name) {
    struct stat status;
    if (str_contains(name, STR("-")) || lstat(walk->path.ptr, &status) != 0 || status.st_size == 0)
        add_result(walk, buffer_str(&walk->path));
    else
        walk->has_kept_output = true;
}

static bool is_test_output(struct str path) {
    return str_ends(path, STR("/cram.out")) || str_ends(path, STR(".exe.output"));
}

static void visit_target(struct walk *walk, struct str name) {
    // The output that a rule compares with NAME.expected, by dune's naming or the usual ones.
    static const char *const endings[] = {".output", ".out", ".actual", ".result"};
    struct str path = buffer_str(&walk->path);
    if (is_test_output(path) || str_ends(name, STR(".t.corrected")))
        add_result(walk, path);
    if (!str_eat_end(&path, STR(".expected")))
        return;
    for (size_t i = 0; i < COUNT(endings); i++) {
        SCOPED(buffer_release) struct buffer output = {0};
        buffer_format(&output, "%.*s%s", STR_ARG(path), endings[i]);
        if (access(output.ptr, F_OK) == 0)
            add_result(walk, buffer_str(&output));
    }
}

static bool may_hold_results(struct str folder) {
    static const char *const never[] = {".",     "..",   ".sandbox",  ".ppx",
                                        ".dune", ".pkg", ".dev-tool", DUNE_ACTIONS};
    for (size_t i = 0; i < COUNT(never); i++)
        if (str_equal(folder, str_from(never[i])))
            return false;
    return !str_ends(folder, STR(".objs")) && !str_ends(folder, STR(".eobjs"));
}

static void walk_below(struct walk *walk, void (*visit)(struct walk *, struct str), int depth) {
    SCOPED(dir_release) DIR *dir = depth > 0 ? opendir(walk->path.ptr) : NULL;
    size_t length = walk->path.len;
    for (const struct dirent *entry; dir && (entry = readdir(dir));) {
        struct str name = str_from(entry->d_name);
        buffer_format(&walk->path, "/%s", entry->d_name);
        if (!dir_entry_is_folder(dir, entry))
            visit(walk, name);
        else if (str_equal(name, STR(DUNE_2_ACTIONS)))
            walk_below(walk, visit_action, depth - 1);
        else if (may_hold_results(name))
            walk_below(walk, visit, depth - 1);
        buffer_resize(&walk->path, length);
    }
}

static bool is_direct(struct arena *arena, struct str path) {
    return str_equal(path_resolve(arena, path.ptr), path);
}

static const char *notes_path(struct arena *arena, struct str folder) {
    return arena_format(arena, "%s/" NOTES_FILE, folder.ptr).ptr;
}

static void add_noted(struct walk *walk, struct str folder) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct str notes;
    struct error missing;
    if (!file_read(&scratch, notes_path(&scratch, folder), NOTES_MAX_BYTES, &notes, &missing))
        return;
    for (struct str note; str_next(&notes, '\0', &note);) {
        struct str path = arena_format(&scratch, "%s/%.*s", folder.ptr, STR_ARG(note));
        // A build folder may come from a cache, so its notes must not lead out of it.
        if (is_direct(&scratch, path))
            add_result(walk, path);
    }
}

// Returns whether the list has every file of DUNE_ACTIONS.
static bool add_actions(struct walk *walk, struct str actions) {
    buffer_resize(&walk->path, 0);
    buffer_add(&walk->path, actions);
    walk->has_kept_output = false;
    if (is_direct(walk->arena, actions))
        walk_below(walk, visit_action, DEPTH_MAX);
    return !walk->has_kept_output;
}

static str_vec list_results(struct arena *arena, struct str folder, bool may_name_folder) {
    struct walk walk = {.arena = arena};
    buffer_add(&walk.path, folder);
    walk_below(&walk, visit_target, DEPTH_MAX);
    add_noted(&walk, folder);
    size_t count = walk.results.count;
    struct str actions = arena_format(arena, "%s/" DUNE_ACTIONS, folder.ptr);
    // The folder's name also covers a result that dune has a record of, and whose file is gone.
    if (add_actions(&walk, actions) && may_name_folder) {
        walk.results.count = count;
        add_result(&walk, actions);
    }
    buffer_release(&walk.path);
    return walk.results;
}

str_vec dune_results_list(struct arena *arena, struct str folder) {
    return list_results(arena, folder, true);
}

static bool is_older(const char *path, struct timespec time) {
    struct stat status;
    return lstat(path, &status) == 0 &&
           (status.st_mtim.tv_sec != time.tv_sec ? status.st_mtim.tv_sec < time.tv_sec
                                                 : status.st_mtim.tv_nsec < time.tv_nsec);
}

bool dune_results_were_reused(struct str folder, struct timespec start) {
    SCOPED(arena_release) struct arena arena = {0};
    if (is_older(arena_format(&arena, "%s/" DUNE_RECORDS, folder.ptr).ptr, start))
        return false;
    str_vec results = list_results(&arena, folder, false);
    // The others may be copies of source files.
    VEC_EACH (path, &results)
        if ((is_test_output(*path) || str_contains(*path, STR("/" DUNE_ACTIONS "/")) ||
             str_contains(*path, STR("/" DUNE_2_ACTIONS "/"))) &&
            is_older(path->ptr, start))
            return true;
    return false;
}

void dune_results_note(struct str path) {
    SCOPED(arena_release) struct arena arena = {0};
    struct dune_file output;
    if (!dune_locate(&arena, path, &output) || access(output.path.ptr, F_OK) != 0)
        return;
    const char *notes = notes_path(&arena, output.folder);
    SCOPED(fd_release) int fd = open(notes, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    struct str note = path_below(output.path, output.folder);
    struct error ignored; // command_history_check notices a racy test that does not run again.
    (void)!(fd >= 0 && fd_write(fd, (struct str){note.ptr, note.len + 1}, notes, &ignored));
}

void dune_results_drop_notes(struct str folder) {
    SCOPED(arena_release) struct arena arena = {0};
    unlink(notes_path(&arena, folder));
}
