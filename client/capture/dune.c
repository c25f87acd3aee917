#include "client/capture/dune.h"

#include "client/capture/paths.h"
#include "common/buffer.h"
#include "common/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#define BUILD_NAME "_build"
// dune's record of the rules that it has run.
#define RULES_FILE ".db"
// racebook's own list of tests' outputs: paths below the build folder, each ended by a NUL.
#define OUTPUTS_FILE ".racebook-outputs"

enum { SEARCH_DEPTH = 2, FORGET_DEPTH = 64, OUTPUTS_MAX_BYTES = 4 << 20 };

static bool is_build_folder(struct str folder) {
    return (path_has(folder, "default") &&
            (str_ends(folder, STR("/" BUILD_NAME)) || path_has(folder, RULES_FILE))) ||
           (path_has(folder, RULES_FILE) && path_has(folder, ".digest-db"));
}

bool dune_locate(struct arena *arena, struct str path, struct dune_file *file) {
    struct str folder = path_parent(path);
    while (folder.len > 0 && !is_build_folder(folder))
        folder = path_parent(folder);
    struct str rest = str_slice(path, folder.len + 1, path.len), sandbox, context;
    if (str_eat(&rest, STR(".sandbox/")))
        str_next(&rest, '/', &sandbox);
    if (folder.len == 0 || !str_next(&rest, '/', &context) || rest.len == 0)
        return false;
    file->folder = arena_copy(arena, folder);
    file->name = arena_copy(arena, rest);
    file->path =
        arena_format(arena, "%s/%.*s/%s", file->folder.ptr, STR_ARG(context), file->name.ptr);
    return true;
}

struct search {
    struct arena *arena;
    str_vec names; // What a build folder may be called, relative to a project's root or absolute.
    str_vec *found;
};

static void look_in(struct search *search, struct str root) {
    VEC_EACH (name, &search->names) {
        SCOPED(buffer_release) struct buffer path = {0};
        if (!str_starts(*name, STR("/")))
            buffer_format(&path, "%.*s/", STR_ARG(root));
        buffer_add(&path, *name);
        if (access(path.ptr, F_OK) != 0)
            continue;
        struct str folder = path_resolve(search->arena, path.ptr);
        if (folder.len > 0 && is_build_folder(folder))
            texts_add_once(search->arena, search->found, folder);
    }
}

// For a script or a makefile that changes folder before it calls dune.
static void look_below(struct search *search, struct buffer *path, int depth) {
    SCOPED(listing_release) DIR *listing = depth > 0 ? opendir(path->ptr) : NULL;
    size_t length = path->len;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (entry->d_name[0] == '.' || entry->d_name[0] == '_' ||
            !listing_is_folder(listing, entry))
            continue;
        buffer_format(path, "/%s", entry->d_name);
        look_in(search, buffer_str(path));
        look_below(search, path, depth - 1);
        buffer_resize(path, length);
    }
}

// Splits as a shell might, since dune's own command line may be inside `sh -c`.
static void add_words(struct arena *arena, struct str argument, str_vec *words) {
    VEC_PUSH(arena, words, argument);
    size_t start = 0;
    for (size_t i = 0; i <= argument.len; i++) {
        if (i < argument.len && !str_contains(STR(" \t\n=;&|()'\""), str_slice(argument, i, i + 1)))
            continue;
        if (i > start && i - start < argument.len)
            VEC_PUSH(arena, words, str_slice(argument, start, i));
        start = i + 1;
    }
}

void dune_find_folders(struct arena *arena, char *const *command, str_vec *folders) {
    struct search search = {.arena = arena, .found = folders};
    VEC_PUSH(arena, &search.names, STR(BUILD_NAME));
    struct str named = str_from(getenv("DUNE_BUILD_DIR"));
    if (named.len > 0)
        VEC_PUSH(arena, &search.names, named);
    str_vec words = {0};
    for (; *command; command++)
        add_words(arena, str_from(*command), &words);
    for (size_t i = 1; i < words.count; i++)
        if (str_equal(words.items[i - 1], STR("--build-dir")) ||
            str_equal(words.items[i - 1], STR("DUNE_BUILD_DIR")))
            VEC_PUSH(arena, &search.names, words.items[i]);

    // Any word may be a project's root: after --root, -C or cd.
    VEC_EACH (word, &words)
        look_in(&search, *word);
    struct str here = path_resolve(arena, ".");
    look_in(&search, here);
    for (struct str above = path_parent(here); above.len > 0; above = path_parent(above))
        if (path_has(above, "dune-project") || path_has(above, "dune-workspace"))
            look_in(&search, above);
    SCOPED(buffer_release) struct buffer path = {0};
    buffer_add(&path, STR("."));
    look_below(&search, &path, SEARCH_DEPTH);
}

// The output that a rule compares with NAME.expected, by dune's naming or the usual ones.
static void remove_compared_output(DIR *listing, struct str stem) {
    static const char *const endings[] = {".output", ".exe.output", ".out", ".actual", ".result"};
    for (size_t i = 0; i < COUNT(endings); i++) {
        SCOPED(buffer_release) struct buffer name = {0};
        buffer_format(&name, "%.*s%s", STR_ARG(stem), endings[i]);
        unlinkat(dirfd(listing), name.ptr, 0);
    }
}

static bool may_hold_results(struct str folder) {
    static const char *const never[] = {".", "..", ".sandbox", ".ppx", ".dune", ".pkg"};
    for (size_t i = 0; i < COUNT(never); i++)
        if (str_equal(folder, str_from(never[i])))
            return false;
    return !str_ends(folder, STR(".objs")) && !str_ends(folder, STR(".eobjs"));
}

// All that is removed here, dune makes again when it is needed. Links are not followed.
static void remove_results(struct buffer *path, int depth) {
    SCOPED(listing_release) DIR *listing = depth > 0 ? opendir(path->ptr) : NULL;
    size_t length = path->len;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        struct str name = str_from(entry->d_name);
        struct error ignored; // The probe shows whether the tests ran.
        buffer_format(path, "/%s", entry->d_name);
        if (str_equal(name, STR(".actions")) || str_equal(name, STR(".aliases")) ||
            str_equal(name, STR("cram.out")) || str_ends(name, STR(".exe.output")) ||
            str_ends(name, STR(".t.corrected")))
            (void)!folder_remove(path->ptr, &ignored);
        else if (listing_is_folder(listing, entry) && may_hold_results(name))
            remove_results(path, depth - 1);
        else if (str_eat_end(&name, STR(".expected")))
            remove_compared_output(listing, name);
        buffer_resize(path, length);
    }
}

void dune_note_output(struct str path) {
    SCOPED(arena_release) struct arena arena = {0};
    struct dune_file output;
    if (!dune_locate(&arena, path, &output) || access(output.path.ptr, F_OK) != 0)
        return;
    const char *list = arena_format(&arena, "%s/" OUTPUTS_FILE, output.folder.ptr).ptr;
    SCOPED(fd_release) int fd = open(list, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    struct str entry = path_below(output.path, output.folder);
    struct error ignored; // The backstop remains.
    (void)!(fd >= 0 && fd_write(fd, (struct str){entry.ptr, entry.len + 1}, list, &ignored));
}

// A test that runs again is noted again.
static void remove_noted_outputs(struct str folder) {
    SCOPED(arena_release) struct arena arena = {0};
    const char *list = arena_format(&arena, "%s/" OUTPUTS_FILE, folder.ptr).ptr;
    struct str entries;
    struct error missing;
    if (!file_read(&arena, list, OUTPUTS_MAX_BYTES, &entries, &missing))
        return;
    for (struct str entry; str_next(&entries, '\0', &entry);) {
        struct str path = arena_format(&arena, "%s/%.*s", folder.ptr, STR_ARG(entry));
        // A build folder may come from a cache, so its list must not lead out of it.
        if (str_equal(path_resolve(&arena, path.ptr), path))
            unlink(path.ptr);
    }
    unlink(list);
}

static void forget_in(struct str folder, bool is_fresh) {
    SCOPED(fd_release) int fd = open(folder.ptr, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    SCOPED(fd_release) int lock = openat(fd, ".lock", O_RDONLY | O_CLOEXEC);
    if (fd < 0 || (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0))
        return;
    if (is_fresh)
        unlinkat(fd, RULES_FILE, 0);
    remove_noted_outputs(folder);
    SCOPED(buffer_release) struct buffer path = {0};
    buffer_add(&path, folder);
    remove_results(&path, FORGET_DEPTH);
}

void dune_forget(const str_vec *folders, bool is_fresh) {
    VEC_EACH (folder, folders)
        if (is_build_folder(*folder))
            forget_in(*folder, is_fresh);
}
