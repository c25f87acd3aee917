#include "server/source/tree_changes.h"

struct walk {
    struct arena *arena;
    str_vec *paths;
    bool wants_changed; // Else only the paths that the other tree lacks.
};

bool tree_shares_part(const struct tree *tree, const struct tree *other, size_t slot) {
    return other && other->parts && str_equal(tree->parts[slot].hash, other->parts[slot].hash) &&
           tree->parts[slot].bytes == other->parts[slot].bytes;
}

// `other` is the other tree's part at the same place, or the one above it that is not split.
static void add_paths(const struct walk *walk, const struct tree *tree, const struct tree *other) {
    MAP_EACH (entry, &tree->listed) {
        if (walk->wants_changed ? !tree_has_same(other, entry->value)
                                : !tree_find(other, entry->key))
            VEC_PUSH(walk->arena, walk->paths, arena_copy(walk->arena, entry->key));
    }
    for (size_t slot = 0; tree->parts && slot < TREE_FOLDERS_SLOT; slot++) {
        SCOPED(arena_release) struct arena scratch = {0};
        if (!tree_shares_part(tree, other, slot))
            add_paths(walk, tree_part(tree, slot, &scratch),
                      other && other->parts ? tree_part(other, slot, &scratch) : other);
    }
}

str_vec tree_paths_not_in(struct arena *arena, const struct tree *tree, const struct tree *other) {
    str_vec paths = {0};
    if (tree)
        add_paths(&(struct walk){arena, &paths, true}, tree, other);
    return paths;
}

void tree_changes(struct arena *arena, const struct tree *a, const struct tree *b, str_vec *paths) {
    add_paths(&(struct walk){arena, paths, true}, a, b);
    add_paths(&(struct walk){arena, paths, false}, b, a);
}
