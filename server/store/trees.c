#include "server/store/trees.h"

#include "server/store/content.h"

struct stored_parts {
    struct tree_reader reader; // First, so that each points at the other.
    const struct map *unstored;
    struct db *db;
    int64_t project;
};

static bool read_part(struct tree_reader *reader, struct arena *arena, struct str hash,
                      struct str *text) {
    const struct stored_parts *parts = (struct stored_parts *)reader;
    const struct str *unstored = parts->unstored ? map_get(parts->unstored, hash) : NULL;
    if (unstored)
        *text = *unstored;
    return unstored ||
           content_get(parts->db, arena, content_find(parts->db, parts->project, hash), text);
}

static void fail(struct tree_reader *reader, const struct error *err) {
    db_fail(((struct stored_parts *)reader)->db, err);
}

void tree_add_reader(struct tree *tree, const struct map *unstored) {
    struct stored_parts *parts = ARENA_NEW(tree->arena, struct stored_parts, 1);
    *parts = (struct stored_parts){.reader = {read_part, fail}, .unstored = unstored};
    tree->reader = &parts->reader;
}

void tree_read_through(const struct tree *tree, struct db *db, int64_t project) {
    struct stored_parts *parts = tree ? (struct stored_parts *)tree->reader : NULL;
    if (parts) {
        parts->db = db;
        parts->project = project;
    }
}

const struct tree *tree_load(struct db *db, struct arena *arena, int64_t project, int64_t id) {
    struct str text;
    if (id == 0 || !content_get(db, arena, id, &text))
        return NULL;
    struct tree *tree = ARENA_NEW(arena, struct tree, 1);
    struct error err;
    if (!tree_parse(arena, text, tree, &err)) {
        err.kind = ERR_SYSTEM;
        error_prefix(&err, "reading a stored tree");
        db_fail(db, &err);
        return NULL;
    }
    tree_add_reader(tree, NULL);
    tree_read_through(tree, db, project);
    return tree;
}
