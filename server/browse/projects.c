#include "server/browse/projects.h"

#include "server/database/column.h"

enum { LABELS_MAX = 300 };

id_vec browse_projects(struct db *db, struct arena *arena) {
    return query_ids(db_query(db, "SELECT id FROM project ORDER BY name"), arena);
}

struct shown_project browse_project(struct db *db, struct arena *arena, int64_t project) {
    SCOPED(query_release)
    struct query q = db_query(db, "SELECT name, base, repository_url FROM project WHERE id = ?1",
                              SQL_INT(project));
    if (!query_next(&q))
        return (struct shown_project){0};
    return (struct shown_project){project, query_str(&q, 0, arena), query_str(&q, 1, arena),
                                  query_str(&q, 2, arena)};
}

str_vec browse_kinds(struct db *db, struct arena *arena, int64_t project) {
    return query_strs(db_query(db,
                               "SELECT kind FROM race WHERE project = ?1 AND merged_into IS NULL"
                               " GROUP BY kind ORDER BY count(*) DESC",
                               SQL_INT(project)),
                      arena);
}

str_vec browse_branches(struct db *db, struct arena *arena, int64_t project) {
    return query_strs(db_query(db,
                               "SELECT branch FROM series WHERE project = ?1 AND branch != ''"
                               " GROUP BY branch ORDER BY max(is_baseline) DESC, max(id) DESC"
                               " LIMIT ?2",
                               SQL_INT(project), SQL_INT(LABELS_MAX)),
                      arena);
}

str_vec browse_suites(struct db *db, struct arena *arena, int64_t project) {
    return query_strs(db_query(db,
                               "SELECT DISTINCT suite FROM series"
                               " WHERE project = ?1 AND suite != '' ORDER BY suite LIMIT ?2",
                               SQL_INT(project), SQL_INT(LABELS_MAX)),
                      arena);
}

shown_rule_vec browse_rules(struct db *db, struct arena *arena, int64_t project) {
    SCOPED(query_release)
    struct query q = db_query(db,
                              "SELECT type, name, reason, actor, at, until FROM project_rule"
                              " WHERE project = ?1 ORDER BY type, name",
                              SQL_INT(project));
    shown_rule_vec rules = {0};
    while (query_next(&q))
        VEC_PUSH(arena, &rules,
                 (struct shown_rule){query_str(&q, 0, arena), query_str(&q, 1, arena),
                                     query_str(&q, 2, arena), query_str(&q, 3, arena),
                                     query_int(&q, 4), query_int(&q, 5)});
    return rules;
}

bool browse_has_accepted(struct db *db, int64_t project) {
    return db_run(db,
                  "SELECT 1 FROM site INDEXED BY site_accepted"
                  " WHERE project = ?1 AND is_accepted LIMIT 1",
                  SQL_INT(project));
}
