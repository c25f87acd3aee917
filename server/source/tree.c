#include "server/source/tree.h"

#include "common/file_kind.h"
#include "common/limits.h"
#include "server/source/path.h"

#include <stdio.h>

// What a tree's arena may hold before a walk stops keeping the parts that it reads.
enum { KEPT_MAX_BYTES = 8 << 20 };

// A file of unknown kind goes by its whole name, so that `queue.def` is not taken for a module.
static struct str stem_key(struct str name, char scratch[TREE_STEM_MAX_BYTES]) {
    if (file_kind_of(name) == FILE_SOURCE)
        return tree_stem(name, scratch);
    int len = snprintf(scratch, TREE_STEM_MAX_BYTES, "/%.*s", STR_ARG(name));
    return (struct str){scratch, len < TREE_STEM_MAX_BYTES ? (size_t)len : TREE_STEM_MAX_BYTES - 1};
}

void tree_add(struct arena *arena, struct tree *tree, struct tree_file file) {
    struct map_entry *entry = map_entry(arena, &tree->listed, file.path);
    if (entry->value)
        return;
    struct tree_file *added = entry->value = ARENA_NEW(arena, struct tree_file, 1);
    char scratch[TREE_STEM_MAX_BYTES];
    entry = map_entry(arena, &tree->stems, stem_key(str_after_last(file.path, '/'), scratch));
    *added = file;
    added->namesake = entry->value;
    entry->value = added;
}

static bool read_file(struct tree *tree, struct str fields, struct error *err) {
    struct tree_line file;
    if (!tree_line_read(fields, &file))
        return error_set(err, ERR_INVALID, "it is not `file HASH LINES PATH`");
    if (tree->prefix.len > 0) {
        struct digest key = tree_key(str_after_last(file.path, '/'));
        if (!str_starts(digest_str(&key), tree->prefix))
            return error_set(err, ERR_INVALID, "the file's key is %s", key.hex);
    }
    tree_add(tree->arena, tree, (struct tree_file){file.path, file.hash, file.line_count, NULL});
    return true;
}

static bool read_part_line(struct tree *tree, struct str fields, struct error *err) {
    struct tree_part part = {0};
    if (!str_next(&fields, ' ', &part.prefix) || !str_next(&fields, ' ', &part.hash) ||
        !digest_is_valid(part.hash) || !str_to_u64(fields, 10, &part.bytes))
        return error_set(err, ERR_INVALID, "it is not `part PREFIX HASH BYTES`");
    size_t depth = tree->prefix.len;
    size_t slot = part.prefix.len == depth + 1 ? tree_slot(part.prefix.ptr[depth]) : TREE_SLOTS;
    if (!tree->parts)
        tree->parts = ARENA_NEW(tree->arena, struct tree_part, TREE_SLOTS);
    if (slot == TREE_SLOTS || depth == TREE_PREFIX_MAX_LEN || tree->parts[slot].hash.len > 0 ||
        !str_starts(part.prefix, tree->prefix) || str_equal(tree->prefix, STR("-")))
        return error_set(err, ERR_INVALID, "its prefix does not belong here");
    part.bytes = part.bytes > TREE_MAX_BYTES ? TREE_MAX_BYTES + 1 : part.bytes;
    tree->parts[slot] = part;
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

static bool read_line(struct tree *tree, struct str line, struct error *err) {
    struct str name;
    if (str_eat(&line, STR("file ")))
        return read_file(tree, line, err);
    if (str_eat(&line, STR("part ")))
        return read_part_line(tree, line, err);
    if (str_eat(&line, STR("library ")) && str_next(&line, ' ', &name))
        add_library(tree->arena, tree, line, name);
    else if (str_eat(&line, STR("unwrapped ")))
        add_library(tree->arena, tree, line, STR(""));
    else if (str_eat(&line, STR("vendored ")))
        map_add(tree->arena, &tree->vendored, line);
    else if (str_eat(&line, STR("root ")))
        tree->root = line;
    return true;
}

// `*bytes` is what a `part` line must say of this text.
static bool read_lines(struct tree *tree, struct str text, uint64_t *bytes, struct error *err) {
    *bytes = text.len;
    struct str line;
    for (size_t number = 1; str_next(&text, '\n', &line); number++) {
        if (!read_line(tree, line, err))
            return error_wrap(err, "line %zu of the tree", number);
    }
    if (!tree->parts)
        return true;
    *bytes = 0;
    for (size_t slot = 0; slot < TREE_SLOTS; slot++)
        *bytes += tree->parts[slot].bytes;
    const struct map *maps[] = {&tree->listed, &tree->libraries, &tree->vendored};
    for (size_t i = 0; i < COUNT(maps); i++) {
        if (maps[i]->entries.count > 0)
            return error_set(err, ERR_INVALID, "a tree has either parts or entries of its own");
    }
    return true;
}

bool tree_parse(struct arena *arena, struct str text, struct tree *tree, struct error *err) {
    *tree = (struct tree){.arena = arena};
    uint64_t bytes = 0;
    return read_lines(tree, text, &bytes, err) &&
           (bytes <= TREE_MAX_BYTES ||
            error_set(err, ERR_TOO_LARGE, "the limit for a tree with all its parts is %d MiB",
                      TREE_MAX_BYTES >> 20));
}

static bool read_part(const struct tree_part *part, struct tree *tree, struct error *err) {
    struct str text;
    uint64_t bytes = 0;
    if (!tree->reader || !tree->reader->read(tree->reader, tree->arena, part->hash, &text))
        return error_set(err, ERR_NOT_FOUND, "the server does not have it");
    return read_lines(tree, text, &bytes, err) &&
           (bytes == part->bytes ||
            error_set(err, ERR_INVALID, "its entries have %llu bytes", (unsigned long long)bytes));
}

static const struct tree no_files = {0};

const struct tree *tree_read_part(const struct tree *tree, size_t slot, struct arena *scratch,
                                  struct error *err) {
    struct tree_part *part = &tree->parts[slot];
    if (part->tree || part->hash.len == 0)
        return part->tree ? part->tree : &no_files;
    struct arena *arena =
        scratch && tree->arena->total_bytes > KEPT_MAX_BYTES ? scratch : tree->arena;
    struct tree *read = ARENA_NEW(arena, struct tree, 1);
    *read = (struct tree){.prefix = part->prefix, .arena = arena, .reader = tree->reader};
    if (!read_part(part, read, err)) {
        error_prefix(err, "part %.*s of the list of files", STR_ARG(part->prefix));
        return NULL;
    }
    if (arena == tree->arena)
        part->tree = read;
    return read;
}

const struct tree *tree_part(const struct tree *tree, size_t slot, struct arena *scratch) {
    struct error err;
    const struct tree *part = tree_read_part(tree, slot, scratch, &err);
    if (!part && tree->reader)
        tree->reader->fail(tree->reader, &err);
    return part ? part : &no_files;
}

const struct tree *tree_folders(const struct tree *tree) {
    return tree->parts ? tree_part(tree, TREE_FOLDERS_SLOT, NULL) : tree;
}

// The part that lists the files of this name.
static const struct tree *listing_of(const struct tree *tree, struct str name) {
    if (!tree || !tree->parts)
        return tree ? tree : &no_files;
    struct digest key = tree_key(name);
    while (tree->parts)
        tree = tree_part(tree, tree_slot(key.hex[tree->prefix.len]), NULL);
    return tree;
}

struct str tree_text_with_root(struct arena *arena, struct str text, struct str root) {
    if (text.len == 0 || str_contains(root, STR("\n")) ||
        !path_is_installed(arena_format(arena, "%.*s/", STR_ARG(root))))
        return text;
    return arena_format(arena, "%.*s\nroot %.*s\n", STR_ARG(text), STR_ARG(root));
}

const struct tree_file *tree_find(const struct tree *tree, struct str path) {
    return map_get(&listing_of(tree, str_after_last(path, '/'))->listed, path);
}

static const struct tree_file *find_name(const struct tree *tree, struct str name) {
    char scratch[TREE_STEM_MAX_BYTES];
    return map_get(&listing_of(tree, name)->stems, stem_key(name, scratch));
}

const struct tree_file *tree_find_stem(const struct tree *tree, struct str stem) {
    char scratch[TREE_STEM_MAX_BYTES];
    return str_contains(stem, STR("."))
               ? find_name(tree, stem)
               : map_get(&listing_of(tree, stem)->stems, tree_stem(stem, scratch));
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
    for (const struct tree_file *file = find_name(tree, str_after_last(compiled, '/')); file;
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
    return tree && nearest(&tree_folders(tree)->vendored, path);
}

const str_vec *tree_libraries(const struct tree *tree, struct str path) {
    return tree ? nearest(&tree_folders(tree)->libraries, path) : NULL;
}

bool tree_has_same(const struct tree *tree, const struct tree_file *file) {
    const struct tree_file *other = tree_find(tree, file->path);
    return other && str_equal(other->hash, file->hash);
}
