#include "client/capture/dune.h"

#include "client/capture/paths.h"
#include "common/buffer.h"
#include "common/file.h"
#include "common/path.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SEARCH_DEPTH = 2, FORMAT_MAX_BYTES = 128 };

struct str dune_records_format(struct arena *arena, struct str folder) {
    const char *path = arena_format(arena, "%.*s/" DUNE_RECORDS, STR_ARG(folder)).ptr;
    SCOPED(fd_release) int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    char bytes[FORMAT_MAX_BYTES];
    ssize_t count = fd < 0 ? 0 : read(fd, bytes, sizeof bytes);
    struct str start = {bytes, count > 0 ? (size_t)count : 0}, format;
    return str_eat(&start, STR("DUNE-")) && str_next(&start, ':', &format)
               ? arena_copy(arena, format)
               : STR("");
}

// dune writes its records when it exits, so a first build has only its lock to show.
bool dune_is_build_folder(struct str folder) {
    SCOPED(arena_release) struct arena arena = {0};
    if (str_ends(folder, STR("/" DUNE_BUILD_NAME)) &&
        (path_has(folder, "default") || path_has(folder, DUNE_LOCK)))
        return true;
    if (path_has(folder, DUNE_LOCK) &&
        (path_has(folder, ".filesystem-clock") || path_has(folder, DUNE_ACTIONS)))
        return true;
    return path_has(folder, DUNE_RECORDS) && dune_records_format(&arena, folder).len > 0;
}

bool dune_locate(struct arena *arena, struct str path, struct dune_file *file) {
    struct str folder = path_parent(path);
    while (folder.len > 0 && !dune_is_build_folder(folder))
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

static bool is_called(const char *word, struct str name) {
    return word && str_equal(str_after_last(str_from(word), '/'), name);
}

static size_t count_launcher_words(char *const *words) {
    size_t count = 1;
    if (is_called(words[0], STR("setarch"))) {
        // Only the first argument may be an architecture.
        count += words[1] && words[1][0] != '-';
        while (words[count] && words[count][0] == '-')
            count++;
        return count;
    }
    if (!is_called(words[0], STR("opam")) || !is_called(words[1], STR("exec")))
        return 0;
    for (count = 2; words[count] && words[count][0] == '-'; count++) {
        if (strcmp(words[count], "--") == 0)
            return count + 1;
        bool has_value = !strcmp(words[count], "--switch") || !strcmp(words[count], "--root");
        count += has_value && words[count + 1];
    }
    return count;
}

struct dune_command dune_command_read(char *const *words) {
    size_t start = 0;
    for (size_t count; (count = count_launcher_words(words + start)) > 0;)
        start += count;
    return (struct dune_command){words, start, is_called(words[start], STR("dune"))};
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
        if (folder.len > 0 && dune_is_build_folder(folder))
            texts_add_once(search->arena, search->found, folder);
    }
}

// For a script or a makefile that changes folder before it calls dune.
static void look_below(struct search *search, struct buffer *path, int depth) {
    SCOPED(dir_release) DIR *dir = depth > 0 ? opendir(path->ptr) : NULL;
    size_t length = path->len;
    for (const struct dirent *entry; dir && (entry = readdir(dir));) {
        if (entry->d_name[0] == '.' || entry->d_name[0] == '_' || !dir_entry_is_folder(dir, entry))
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
    VEC_PUSH(arena, &search.names, STR(DUNE_BUILD_NAME));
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
    if (dune_command_read(command).is_dune && texts_contain(&words, STR("--root")))
        return;
    struct str here = path_resolve(arena, ".");
    look_in(&search, here);
    for (struct str above = path_parent(here); above.len > 0; above = path_parent(above))
        if (path_has(above, "dune-project") || path_has(above, "dune-workspace"))
            look_in(&search, above);
    SCOPED(buffer_release) struct buffer path = {0};
    buffer_add(&path, STR("."));
    look_below(&search, &path, SEARCH_DEPTH);
}
