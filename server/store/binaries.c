#include "server/store/binaries.h"

#include "common/file.h"
#include "server/symbols/frames.h"

#include <unistd.h>

const char *binary_path(struct arena *arena, const struct store *store, int64_t id) {
    return binary_path_in(arena, store_folder(store), id);
}

bool binaries_sweep(struct store *store, struct error *err) {
    SCOPED(arena_release) struct arena arena = {0};
    const char *path = arena_format(&arena, "%s/binaries", store_folder(store)).ptr;
    str_vec names = {0};
    if (!folder_list(&arena, path, &names, err))
        return false;
    SCOPED(store_return) struct db *db = store_read(store);
    VEC_EACH (name, &names) {
        uint64_t id = 0;
        if (str_to_u64(*name, 10, &id) &&
            !db_run(db, "SELECT 1 FROM binary WHERE id = ?1", SQL_INT(id)) && db_check(db, err))
            unlink(binary_path(&arena, store, (int64_t)id));
    }
    return db_check(db, err);
}

void binaries_of_build(struct db *db, struct arena *arena, int64_t project, struct str build_id,
                       binary_vec *binaries) {
    SCOPED(query_release)
    struct query query = db_query(
        db,
        "SELECT id, size, has_code, detail, problem, failures, used_at FROM binary"
        " WHERE project = ?1 AND build_id = ?2 ORDER BY failures >= ?3, detail DESC, id DESC",
        SQL_INT(project), SQL_TEXT(build_id), SQL_INT(BINARY_MAX_FAILURES));
    while (query_next(&query))
        VEC_PUSH(arena, binaries,
                 (struct binary){
                     .id = query_int(&query, 0),
                     .build_id = build_id,
                     .size = query_int(&query, 1),
                     .has_code = query_int(&query, 2),
                     .detail = (enum detail)query_int(&query, 3),
                     .problem = query_str(&query, 4, arena),
                     .failures = query_int(&query, 5),
                     .used_at = query_int(&query, 6),
                 });
}

struct build build_find(struct db *db, struct arena *arena, int64_t project, struct str build_id) {
    binary_vec best_first = {0};
    binaries_of_build(db, arena, project, build_id, &best_first);
    struct build build = {0};
    VEC_EACH (binary, &best_first) {
        if (!build.debug.id)
            build.debug = *binary;
        if (!build.code.id && binary->has_code)
            build.code = *binary;
    }
    return build;
}

void builds_named(struct db *db, struct arena *arena, int64_t project, struct str stem,
                  str_vec *build_ids) {
    SCOPED(query_release)
    struct query query = db_query(db,
                                  "SELECT DISTINCT build_id FROM binary"
                                  " WHERE project = ?1 AND stem = ?2 ORDER BY id DESC LIMIT 8",
                                  SQL_INT(project), SQL_TEXT(stem));
    while (query_next(&query))
        VEC_PUSH(arena, build_ids, query_str(&query, 0, arena));
}

int64_t build_tree(struct db *db, int64_t project, struct str build_id) {
    return db_run(db,
                  "SELECT tree FROM run WHERE project = ?1 AND tree IS NOT NULL"
                  " AND (instr(programs, json_quote(?2)) OR instr(modules, json_quote(?2)))"
                  " ORDER BY number DESC LIMIT 1",
                  SQL_INT(project), SQL_TEXT(build_id));
}

int64_t build_sources_tree(struct db *db, int64_t project, struct str build_id) {
    return db_run(db, "SELECT tree FROM build_sources WHERE project = ?1 AND build_id = ?2",
                  SQL_INT(project), SQL_TEXT(build_id));
}

void build_set_sources(struct db *db, int64_t project, struct str build_id, int64_t tree) {
    db_run(db, "INSERT OR REPLACE INTO build_sources (project, build_id, tree) VALUES (?1, ?2, ?3)",
           SQL_INT(project), SQL_TEXT(build_id), SQL_INT(tree));
}

int64_t binary_insert(struct db *db, int64_t project, const struct binary *binary) {
    return db_run(db,
                  "INSERT INTO binary (project, build_id, name, stem, size, has_code, detail,"
                  " problem) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) RETURNING id",
                  SQL_INT(project), SQL_TEXT(binary->build_id), SQL_TEXT(binary->name),
                  SQL_TEXT(module_stem(binary->name)), SQL_INT(binary->size),
                  SQL_INT(binary->has_code), SQL_INT(binary->detail), SQL_TEXT(binary->problem));
}

void binary_delete(struct db *db, int64_t id) {
    db_run(db, "DELETE FROM binary WHERE id = ?1", SQL_INT(id));
}

void binary_mark_failed(struct db *db, int64_t id, struct str problem) {
    db_run(db, "UPDATE binary SET failures = failures + 1, problem = ?2 WHERE id = ?1", SQL_INT(id),
           SQL_TEXT(problem));
}

void build_mark_used(struct db *db, int64_t project, struct str build_id) {
    db_run(db, "UPDATE binary SET used_at = unixepoch() WHERE project = ?1 AND build_id = ?2",
           SQL_INT(project), SQL_TEXT(build_id));
}

void build_set_name(struct db *db, int64_t project, struct str build_id, struct str name) {
    db_run(db,
           "UPDATE binary SET name = ?3, stem = ?4"
           " WHERE project = ?1 AND build_id = ?2 AND name = ''",
           SQL_INT(project), SQL_TEXT(build_id), SQL_TEXT(name), SQL_TEXT(module_stem(name)));
}

void runs_awaiting(struct db *db, struct arena *arena, int64_t project, struct str build_id,
                   struct str name, awaiting_run_vec *runs) {
    SCOPED(query_release)
    struct query query =
        db_query(db,
                 "SELECT id, modules FROM run WHERE id IN ("
                 " SELECT run FROM awaited_binary WHERE project = ?1 AND awaits = ?2"
                 " UNION SELECT * FROM (SELECT run FROM awaited_binary"
                 "  WHERE project = ?1 AND awaits = '/' || ?3 ORDER BY run DESC LIMIT 100))"
                 " ORDER BY id",
                 SQL_INT(project), SQL_TEXT(build_id), SQL_TEXT(module_stem(name)));
    while (query_next(&query))
        VEC_PUSH(arena, runs,
                 (struct awaiting_run){query_int(&query, 0), query_str(&query, 1, arena)});
}

bool run_gained_symbols(struct db *db, const struct awaiting_run *run, struct str build_id) {
    return db_run(db,
                  "SELECT modules <> ?2 AND instr(modules, json_quote(?3)) FROM run WHERE id = ?1",
                  SQL_INT(run->id), SQL_TEXT(run->modules), SQL_TEXT(build_id));
}
