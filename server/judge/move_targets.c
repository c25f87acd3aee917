#include "server/judge/move_targets.h"

enum {
    FEW = 32,
    TRIES_MAX = 1 << 20,
    // More targets come only from a checkout that a baseline file does not list, and are unchanged.
    READ_MAX = 50000,
};

static void note(struct arena *arena, struct map *index, struct str key, struct str path) {
    struct map_entry *entry = map_entry(arena, index, key);
    if (!entry->value)
        entry->value = ARENA_NEW(arena, str_vec, 1);
    str_vec *paths = entry->value;
    if (paths->count < FEW && (paths->count == 0 || paths->items[paths->count - 1].ptr != path.ptr))
        VEC_PUSH(arena, paths, path);
}

static void add_all(struct arena *arena, str_vec *paths, const str_vec *more) {
    for (size_t i = 0; more && i < more->count; i++)
        VEC_PUSH(arena, paths, more->items[i]);
}

static void index_files(struct move_targets *targets) {
    struct code *code = targets->code;
    for (size_t i = 0; i < targets->paths.count && i < READ_MAX; i++) {
        struct str path = targets->paths.items[i], folder;
        for (struct str ending = path; ending.len > 0; str_next(&ending, '/', &folder))
            note(code->arena, &targets->by_ending, ending, path);
        const struct tree_file *file = tree_find(code->tree, path);
        if (file)
            note(code->arena, &targets->by_hash, file->hash, path);
    }
    targets->has_files = true;
}

static void index_definitions(struct move_targets *targets) {
    struct code *code = targets->code;
    for (size_t i = 0; i < targets->paths.count && i < READ_MAX; i++) {
        struct str path = targets->paths.items[i];
        const struct source *source = code_source(code, tree_find(code->tree, path));
        for (size_t each = 0; source && each < source->definitions.count; each++)
            note(code->arena, &targets->by_definition, source->definitions.items[each].name, path);
    }
    targets->has_definitions = true;
}

// The files of the old one's name, for the targets that are not indexed.
static void add_namesakes(struct move_targets *targets, struct str name, str_vec *paths) {
    for (const struct tree_file *file = tree_find_stem(targets->code->tree, name);
         file && paths->count < FEW; file = file->namesake) {
        if (str_equal(str_after_last(file->path, '/'), name))
            VEC_PUSH(targets->code->arena, paths, file->path);
    }
}

str_vec move_targets_of_file(struct move_targets *targets, const struct location *location) {
    struct arena *arena = targets->code->arena;
    if (!targets->has_files)
        index_files(targets);
    str_vec paths = {0};
    for (struct str ending = location->path, folder; ending.len > 0 && paths.count == 0;
         str_next(&ending, '/', &folder))
        add_all(arena, &paths, map_get(&targets->by_ending, ending));
    if (targets->paths.count > READ_MAX)
        add_namesakes(targets, str_after_last(location->path, '/'), &paths);
    add_all(arena, &paths, map_get(&targets->by_hash, location->file_hash));
    return paths;
}

str_vec move_targets_likely(struct move_targets *targets, const struct site *site) {
    struct arena *arena = targets->code->arena;
    str_vec paths = move_targets_of_file(targets, &site->location);
    if (targets->paths.count <= FEW) {
        add_all(arena, &paths, &targets->paths);
        return paths;
    }
    if (!targets->has_definitions)
        index_definitions(targets);
    add_all(arena, &paths, map_get(&targets->by_definition, site->anchor.definition));
    return paths;
}

bool move_targets_may_try_all(struct move_targets *targets) {
    targets->tries += targets->paths.count;
    return targets->paths.count > FEW && targets->paths.count <= READ_MAX &&
           targets->tries <= TRIES_MAX;
}
