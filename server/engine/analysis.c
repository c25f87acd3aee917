#include "server/engine/analysis.h"

#include "server/store/content.h"

struct reader {
    struct db *db;
    int64_t project;
};

static bool read_tree(void *context, struct arena *arena, int64_t id, struct str *bytes) {
    const struct reader *reader = context;
    return content_get(reader->db, arena, id, bytes);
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
    *reader = (struct reader){db, project};
    return (struct code){.arena = arena,
                         .tree = tree,
                         .tree_id = tree_id,
                         .context = reader,
                         .read_source = read_source,
                         .has_source = has_source,
                         .read_tree = read_tree};
}

struct code code_open_stored(struct arena *arena, struct db *db, int64_t project, int64_t tree_id) {
    struct code code = code_open(arena, db, project, NULL, 0);
    code.tree = code_tree(&code, tree_id);
    code.tree_id = code.tree ? tree_id : 0;
    return code;
}

struct analysis analysis_make(const struct log *log, struct code code, const str_vec *skips) {
    struct analysis analysis = {.arena = code.arena, .log = log, .code = code};
    analysis.origins = origins_find(code.arena, log, code.tree, skips);
    analysis.findings = findings_make(code.arena, log, analysis.origins);
    places_complete(&analysis.code, &analysis.findings);
    return analysis;
}
