#include "server/store/fixes.h"

#include "server/database/column.h"

enum { RECENT_RUNS_MAX = 200, RECENT_COMMITS_MAX = 20 };

run_code_vec race_recent_codes(struct db *db, struct arena *arena, int64_t race) {
    id_vec ids = query_ids(
        db_query(db,
                 "SELECT max(id) FROM run WHERE id IN"
                 " (SELECT DISTINCT run FROM hit WHERE race = ?1 ORDER BY run DESC LIMIT ?2)"
                 " GROUP BY revision, is_modified ORDER BY is_modified, 1 DESC LIMIT ?3",
                 SQL_INT(race), SQL_INT(RECENT_RUNS_MAX), SQL_INT(RECENT_COMMITS_MAX)),
        arena);
    run_code_vec runs = {0};
    VEC_EACH (id, &ids)
        VEC_PUSH(arena, &runs, run_code_of(db, arena, *id));
    return runs;
}

#define HITS_AT_COMMIT                                                                             \
    "SELECT 1 FROM run INDEXED BY run_by_revision"                                                 \
    " CROSS JOIN hit INDEXED BY hit_by_race ON hit.run = run.id AND hit.race = ?1"                 \
    " WHERE project = (SELECT project FROM race WHERE id = ?1) AND revision = ?2"                  \
    " AND NOT is_modified"

bool race_showed_at(struct db *db, int64_t race, struct str commit) {
    return db_run(db, HITS_AT_COMMIT " LIMIT 1", SQL_INT(race), SQL_TEXT(commit));
}

bool site_showed_at(struct db *db, int64_t race, int64_t site, struct str commit) {
    return db_run(db,
                  HITS_AT_COMMIT
                  " AND ?3 IN (SELECT value FROM pair, json_each(sites) WHERE pair.id = hit.pair)"
                  " LIMIT 1",
                  SQL_INT(race), SQL_TEXT(commit), SQL_INT(site));
}

id_vec races_with_fix_in(struct db *db, struct arena *arena, int64_t project, struct str path) {
    return query_ids(db_query(db,
                              "SELECT DISTINCT site.race FROM race_file"
                              " CROSS JOIN site ON site.race = race_file.race"
                              " CROSS JOIN site_state ON site_state.site = site.id"
                              " WHERE race_file.project = ?1 AND race_file.path = ?2"
                              " AND fix_phase != 0",
                              SQL_INT(project), SQL_TEXT(path)),
                     arena);
}

id_vec races_with_fix(struct db *db, struct arena *arena, int64_t project, enum fix_phase last) {
    return query_ids(db_query(db,
                              "SELECT DISTINCT race FROM site_state INDEXED BY site_state_fixed"
                              " CROSS JOIN site ON site.id = site_state.site"
                              " WHERE fix_phase != 0 AND fix_phase <= ?2 AND NOT is_earlier"
                              " AND NOT is_waived AND project = ?1",
                              SQL_INT(project), SQL_INT(last)),
                     arena);
}
