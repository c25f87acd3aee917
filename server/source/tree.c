#include "server/source/tree.h"

#include "common/digest.h"
#include "server/source/path.h"

#include <ctype.h>

enum { STEM_MAX_BYTES = 255 };

static struct str stem_key(struct str name, char scratch[STEM_MAX_BYTES]) {
    size_t len = 0;
    for (; len < name.len && len < STEM_MAX_BYTES && name.ptr[len] != '.'; len++)
        scratch[len] = (char)tolower((unsigned char)name.ptr[len]);
    return (struct str){scratch, len};
}

void tree_add(struct arena *arena, struct tree *tree, struct tree_file file) {
    struct map_entry *entry = map_entry(arena, &tree->files, file.path);
    if (entry->value)
        return;
    struct tree_file *added = entry->value = ARENA_NEW(arena, struct tree_file, 1);
    char scratch[STEM_MAX_BYTES];
    entry = map_entry(arena, &tree->stems, stem_key(str_after_last(file.path, '/'), scratch));
    *added = file;
    added->namesake = entry->value;
    entry->value = added;
}

static bool read_file(struct arena *arena, struct tree *tree, struct str line) {
    struct str hash = {0};
    struct str count = {0};
    uint64_t lines = 0;
    if (!str_next(&line, ' ', &hash) || !digest_is_valid(hash) || !str_next(&line, ' ', &count) ||
        !str_to_u64(count, 10, &lines) || lines > UINT32_MAX || line.len == 0)
        return false;
    tree_add(arena, tree, (struct tree_file){line, hash, (uint32_t)lines, NULL});
    return true;
}

static void add_library(struct arena *arena, struct tree *tree, struct str folder,
                        struct str name) {
    struct map_entry *entry = map_entry(arena, &tree->libraries, folder);
    if (!entry->value)
        entry->value = ARENA_NEW(arena, str_vec, 1);
    str_vec *names = entry->value;
    VEC_PUSH(arena, names, name);
}

bool tree_parse(struct arena *arena, struct str text, struct tree *tree, struct error *err) {
    *tree = (struct tree){0};
    struct str line;
    for (size_t number = 1; str_next(&text, '\n', &line); number++) {
        struct str name;
        if (str_eat(&line, STR("file "))) {
            if (!read_file(arena, tree, line))
                return error_set(err, ERR_INVALID,
                                 "line %zu of the tree is not `file HASH LINES PATH`", number);
        } else if (str_eat(&line, STR("library ")) && str_next(&line, ' ', &name)) {
            add_library(arena, tree, line, name);
        } else if (str_eat(&line, STR("unwrapped "))) {
            add_library(arena, tree, line, STR(""));
        } else if (str_eat(&line, STR("vendored "))) {
            map_add(arena, &tree->vendored, line);
        } else if (str_eat(&line, STR("root "))) {
            tree->root = line;
        }
    }
    return true;
}

struct str tree_text_with_root(struct arena *arena, struct str text, struct str root) {
    if (text.len == 0 || str_contains(root, STR("\n")) ||
        !path_is_installed(arena_format(arena, "%.*s/", STR_ARG(root))))
        return text;
    return arena_format(arena, "%.*s\nroot %.*s\n", STR_ARG(text), STR_ARG(root));
}

const struct tree_file *tree_find(const struct tree *tree, struct str path) {
    return tree ? map_get(&tree->files, path) : NULL;
}

const struct tree_file *tree_find_stem(const struct tree *tree, struct str stem) {
    char scratch[STEM_MAX_BYTES];
    return tree ? map_get(&tree->stems, stem_key(stem, scratch)) : NULL;
}

// Takes the last folder or file name off `*path`, looking through "." and "..".
static bool take_last(struct str *path, struct str *name) {
    for (size_t skip = 0; path->len > 0;) {
        *name = str_after_last(*path, '/');
        path->len -= name->len;
        str_eat_end(path, STR("/"));
        if (str_equal(*name, STR("..")))
            skip++;
        else if (name->len > 0 && !str_equal(*name, STR(".")) && skip-- == 0)
            return true;
    }
    return false;
}

// 0 unless one path ends the other. A file that the compiler's path holds whole scores higher.
static size_t likeness(struct str compiled, struct str path) {
    bool is_absolute = str_starts(compiled, STR("/"));
    for (size_t shared = 0;; shared++) {
        struct str ours;
        struct str theirs;
        if (!take_last(&path, &ours))
            return 2 * shared + 1;
        if (!take_last(&compiled, &theirs))
            return is_absolute ? 0 : 2 * shared;
        if (!str_equal(ours, theirs))
            return 0;
    }
}

static const struct tree_file *find_likest(const struct tree *tree, struct str compiled_path) {
    struct str compiled = path_without_build_folder(compiled_path);
    const struct tree_file *best = tree_find(tree, compiled);
    if (best)
        return best;
    size_t best_likeness = 0;
    for (const struct tree_file *file = tree_find_stem(tree, str_after_last(compiled, '/')); file;
         file = file->namesake) {
        size_t score = likeness(compiled, file->path);
        if (score > 0 && score >= best_likeness) {
            best = score > best_likeness ? file : NULL;
            best_likeness = score;
        }
    }
    return best;
}

const struct tree_file *tree_resolve(const struct tree *tree, struct str compiled_path) {
    const struct tree_file *file = find_likest(tree, compiled_path);
    if (file || !path_is_preprocessed(compiled_path))
        return file;
    SCOPED(arena_release) struct arena scratch = {0};
    str_eat_end(&compiled_path, STR("pp.ml"));
    return find_likest(tree, arena_format(&scratch, "%.*sml", STR_ARG(compiled_path)));
}

// The value for the nearest folder at or above the file.
static void *nearest(const struct map *folders, struct str path) {
    struct str name;
    while (folders->entries.count > 0 && take_last(&path, &name)) {
        void *value = map_get(folders, path.len > 0 ? path : STR("."));
        if (value)
            return value;
    }
    return NULL;
}

bool tree_is_vendored(const struct tree *tree, struct str path) {
    return tree && nearest(&tree->vendored, path);
}

const str_vec *tree_libraries(const struct tree *tree, struct str path) {
    return tree ? nearest(&tree->libraries, path) : NULL;
}

bool tree_has_same(const struct tree *tree, const struct tree_file *file) {
    const struct tree_file *other = tree_find(tree, file->path);
    return other && str_equal(other->hash, file->hash);
}

void tree_changes(struct arena *arena, const struct tree *a, const struct tree *b, str_vec *paths) {
    MAP_EACH (entry, &a->files) {
        if (!tree_has_same(b, entry->value))
            VEC_PUSH(arena, paths, entry->key);
    }
    MAP_EACH (entry, &b->files) {
        if (!tree_find(a, entry->key))
            VEC_PUSH(arena, paths, entry->key);
    }
}
