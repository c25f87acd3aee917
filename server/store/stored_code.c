#include "server/store/stored_code.h"

#include "common/limits.h"
#include "server/store/content.h"

struct reader {
    struct db *db;
    int64_t project;
    size_t source_bytes;
};

static bool read_tree(void *context, struct arena *arena, int64_t id, struct str *bytes) {
    const struct reader *reader = context;
    return content_get(reader->db, arena, id, bytes);
}

static bool read_source(void *context, struct arena *arena, struct str hash, struct str *bytes) {
    struct reader *reader = context;
    if (!content_get(reader->db, arena, content_find(reader->db, reader->project, hash), bytes))
        return false;
    reader->source_bytes += bytes->len;
    if (reader->source_bytes <= RUN_MAX_SOURCE_BYTES)
        return true;
    // Going on without the file would weaken the gate unseen.
    struct error err;
    error_fill(&err, ERR_TOO_LARGE,
               "the source files that hold this run's sites pass the limit of %d MiB",
               RUN_MAX_SOURCE_BYTES >> 20);
    db_fail(reader->db, &err);
    return false;
}

static bool has_source(void *context, struct str hash) {
    const struct reader *reader = context;
    return content_find(reader->db, reader->project, hash);
}

struct code code_open(struct arena *arena, struct db *db, int64_t project, const struct tree *tree,
                      int64_t tree_id) {
    struct reader *reader = ARENA_NEW(arena, struct reader, 1);
    *reader = (struct reader){db, project, 0};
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
}

struct code code_open_stored(struct arena *arena, struct db *db, int64_t project, int64_t tree_id) {
    struct code code = code_open(arena, db, project, NULL, 0);
    code.tree = code_tree(&code, tree_id);
    code.tree_id = code.tree ? tree_id : 0;
    return code;
}
