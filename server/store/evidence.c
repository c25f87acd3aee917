#include "server/store/evidence.h"

#include "server/database/column.h"

enum { COUNTED_RUNS_MAX = 1000 };

evidence_vec race_evidence(struct db *db, struct arena *arena, int64_t race) {
    str_vec programs = query_strs(
        db_query(db, "SELECT program FROM race_program WHERE race = ?1 AND program != ''",
                 SQL_INT(race)),
        arena);
    evidence_vec all = {0};
    // Once its code has changed, the rate is the one from before: misses must not lower it.
    SCOPED(query_release)
    struct query q =
        db_query(db,
                 "SELECT suite, sum(hits), sum(series.rounds - race_series.rounds_before"
                 "  - iif(changed_commit IS NULL, 0, misses)), max(provoked_hits)"
                 " FROM race_series JOIN series ON series.id = race_series.series WHERE race = ?1"
                 " GROUP BY suite",
                 SQL_INT(race));
    while (query_next(&q))
        VEC_PUSH(arena, &all,
                 (struct evidence){.suite = query_str(&q, 0, arena),
                                   .hits = query_int(&q, 1),
                                   .rounds = query_int(&q, 2) > 0 ? query_int(&q, 2) : 0,
                                   .is_provoked = query_int(&q, 3) > 0,
                                   .programs = programs});
    return all;
}

counted_run_vec runs_counted(struct db *db, struct arena *arena, int64_t project,
                             struct str branch) {
    counted_run_vec runs = {0};
    SCOPED(query_release)
    struct query q = db_query(db,
                              "SELECT id, tree, counted_rounds, suite, unprovoked != '' FROM run"
                              " WHERE project = ?1 AND branch = ?2 ORDER BY number DESC LIMIT ?3",
                              SQL_INT(project), SQL_TEXT(branch), SQL_INT(COUNTED_RUNS_MAX));
    while (query_next(&q))
        VEC_PUSH(arena, &runs,
                 (struct counted_run){query_int(&q, 0), query_int(&q, 1), query_int(&q, 2),
                                      query_str(&q, 3, arena), query_int(&q, 4)});
    return runs;
}

bool run_shows_race(struct db *db, int64_t run, int64_t race) {
    return db_run(db, "SELECT 1 FROM hit WHERE race = ?2 AND run = ?1 LIMIT 1", SQL_INT(run),
                  SQL_INT(race));
}

bool run_ran_program(struct db *db, int64_t run, struct str program) {
    return db_run(db,
                  "SELECT programs = '[]' OR ?2 IN (SELECT json_extract(value, '$.name')"
                  " FROM json_each(programs)) FROM run WHERE id = ?1",
                  SQL_INT(run), SQL_TEXT(program));
}

bool run_left_alone(struct db *db, int64_t run, struct str program) {
    return db_run(db,
                  "SELECT ?2 IN (SELECT value FROM json_each(unprovoked)) FROM run"
                  " WHERE id = ?1 AND unprovoked != ''",
                  SQL_INT(run), SQL_TEXT(program));
}
