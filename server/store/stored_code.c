#include "server/store/stored_code.h"

#include "server/store/content.h"
#include "server/store/trees.h"

struct reader {
    struct db *db;
    int64_t project;
    VEC(const struct tree *) trees;
};

static const struct tree *read_tree(void *context, struct arena *arena, int64_t id) {
    struct reader *reader = context;
    const struct tree *tree = tree_load(reader->db, arena, reader->project, id);
    VEC_PUSH(arena, &reader->trees, tree);
    return tree;
}

static bool read_source(void *context, struct arena *arena, struct str hash, struct str *bytes) {
    const struct reader *reader = context;
    return content_get(reader->db, arena, content_find(reader->db, reader->project, hash), bytes);
}

static bool has_source(void *context, struct str hash) {
    const struct reader *reader = context;
    return content_find(reader->db, reader->project, hash);
}

struct code code_open(struct arena *arena, struct db *db, int64_t project, const struct tree *tree,
                      int64_t tree_id) {
    struct reader *reader = ARENA_NEW(arena, struct reader, 1);
    *reader = (struct reader){.db = db, .project = project};
    VEC_PUSH(arena, &reader->trees, tree);
    tree_read_through(tree, db, project);
    return (struct code){.arena = arena,
                         .tree = tree,
                         .tree_id = tree_id,
                         .context = reader,
                         .read_source = read_source,
                         .has_source = has_source,
                         .read_tree = read_tree};
}

void code_reopen(struct code *code, struct db *db, int64_t project, int64_t tree_id) {
    struct reader *reader = code->context;
    reader->db = db;
    reader->project = project;
    code->tree_id = tree_id;
    VEC_EACH (tree, &reader->trees)
        tree_read_through(*tree, db, project);
}

struct code code_open_stored(struct arena *arena, struct db *db, int64_t project, int64_t tree_id) {
    struct code code = code_open(arena, db, project, NULL, 0);
    code.tree = code_tree(&code, tree_id);
    code.tree_id = code.tree ? tree_id : 0;
    return code;
}
