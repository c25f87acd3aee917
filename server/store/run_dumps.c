#include "server/store/run_dumps.h"

#include "server/database/column.h"

void run_dumps_put(struct db *db, int64_t run, struct str dumps) {
    db_run(db,
           "INSERT OR REPLACE INTO run_dumps (run, dumps) SELECT run, ?2 FROM log WHERE run = ?1",
           SQL_INT(run), SQL_TEXT(dumps));
}

struct str run_dumps_get(struct db *db, struct arena *arena, int64_t run) {
    return query_first_str(db_query(db, "SELECT dumps FROM run_dumps WHERE run = ?1", SQL_INT(run)),
                           arena);
}

id_vec runs_with_dumps_of(struct db *db, struct arena *arena, int64_t project,
                          struct str build_id) {
    return query_ids(db_query(db,
                              "SELECT id FROM run_dumps CROSS JOIN run ON run.id = run_dumps.run"
                              " WHERE project = ?1 AND instr(programs, json_quote(?2))"
                              " ORDER BY run_dumps.run DESC LIMIT 100",
                              SQL_INT(project), SQL_TEXT(build_id)),
                     arena);
}
