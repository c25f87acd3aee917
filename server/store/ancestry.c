#include "server/store/ancestry.h"

#include "server/database/column.h"

void ancestry_add(struct db *db, int64_t project, struct str commit, const str_vec *parents) {
    for (size_t i = 0; i == 0 || i < parents->count; i++)
        db_run(db, "INSERT OR IGNORE INTO ancestry VALUES (?1, ?2, ?3)", SQL_INT(project),
               SQL_TEXT(commit), SQL_TEXT(parents->count > 0 ? parents->items[i] : STR("")));
}

str_vec ancestry_parents(struct db *db, struct arena *arena, int64_t project, struct str commit) {
    return query_strs(db_query(db, "SELECT parent FROM ancestry WHERE project = ?1 AND child = ?2",
                               SQL_INT(project), SQL_TEXT(commit)),
                      arena);
}

str_vec commits_starting(struct db *db, struct arena *arena, int64_t project, struct str start) {
    return query_strs(
        db_query(db,
                 "SELECT child FROM ancestry WHERE project = ?1"
                 " AND child >= ?2 AND child < ?2 || char(127)"
                 " UNION SELECT revision FROM run INDEXED BY run_by_revision WHERE project = ?1"
                 " AND revision >= ?2 AND revision < ?2 || char(127) ORDER BY 1 LIMIT 2",
                 SQL_INT(project), SQL_TEXT(start)),
        arena);
}
