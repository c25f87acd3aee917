#include "server/browse/commit_runs.h"

int64_t browse_first_showing(struct db *db, int64_t race, int64_t first_run) {
    return db_run(db,
                  "SELECT run.id FROM hit CROSS JOIN run ON run.id = hit.run"
                  " WHERE hit.race = ?1 AND hit.run >= ?2 AND revision != '' AND NOT is_modified"
                  " ORDER BY hit.run LIMIT 1",
                  SQL_INT(race), SQL_INT(first_run));
}

commit_run_vec browse_commit_runs(struct db *db, struct arena *arena, int64_t project,
                                  struct str commit, int64_t race) {
    SCOPED(query_release)
    struct query rows = db_query(
        db,
        "SELECT id, rounds, suite, EXISTS (SELECT 1 FROM hit WHERE race = ?3 AND hit.run = run.id),"
        " is_complete AND (command = ''"
        "  OR NOT EXISTS (SELECT 1 FROM race_program WHERE race = ?3)"
        "  OR EXISTS (SELECT 1 FROM race_program"
        "   WHERE race = ?3 AND instr(programs, json_quote(program))))"
        " FROM run WHERE project = ?1 AND revision = ?2 AND NOT is_modified AND repeat_of IS NULL"
        " ORDER BY +id LIMIT 200",
        SQL_INT(project), SQL_TEXT(commit), SQL_INT(race));
    commit_run_vec runs = {0};
    while (query_next(&rows))
        VEC_PUSH(arena, &runs,
                 (struct commit_run){query_int(&rows, 0), query_int(&rows, 1),
                                     query_str(&rows, 2, arena), query_int(&rows, 3),
                                     query_int(&rows, 4)});
    return runs;
}
