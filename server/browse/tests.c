#include "server/browse/tests.h"

static shown_test_vec read_tests(struct query query, struct arena *arena) {
    SCOPED(query_release) struct query q = query;
    shown_test_vec tests = {0};
    while (query_next(&q))
        VEC_PUSH(arena, &tests,
                 (struct shown_test){.program = query_str(&q, 0, arena),
                                     .name = query_str(&q, 1, arena),
                                     .told_by = query_str(&q, 2, arena),
                                     .seed = query_str(&q, 3, arena),
                                     .command = query_str(&q, 4, arena),
                                     .status = (enum status)query_int(&q, 5),
                                     .was_excused = query_int(&q, 6)});
    return tests;
}

// Beside max() or min(), SQLite takes the other columns from the row that has that value.
shown_test_vec browse_tests(struct db *db, struct arena *arena, int64_t race, size_t limit) {
    shown_test_vec tests = read_tests(
        db_query(db,
                 "SELECT shown.program, shown.name, told_by, seed, command, 0,"
                 " is_excused AND (SELECT used_baseline_file FROM run WHERE id = told.run),"
                 " max(shown.run) AS last"
                 " FROM pair CROSS JOIN pair_test AS shown ON shown.pair = pair.id"
                 " LEFT JOIN run_test AS told ON (told.run, told.number, told.program, told.name)"
                 "  = (shown.run, shown.test, shown.program, shown.name)"
                 " WHERE pair.race = ?1 GROUP BY 1, 2 ORDER BY last DESC, 1, 2 LIMIT ?2",
                 SQL_INT(race), SQL_INT(limit)),
        arena);
    if (tests.count > 0)
        return tests;
    return read_tests(db_query(db,
                               "SELECT program, '', '', '', '', 0, 0 FROM race_program"
                               " WHERE race = ?1 AND program != '' LIMIT ?2",
                               SQL_INT(race), SQL_INT(limit)),
                      arena);
}

shown_test_vec browse_run_tests(struct db *db, struct arena *arena, int64_t run, int64_t race,
                                size_t limit) {
    return read_tests(
        db_query(
            db,
            "SELECT program, name, told_by, seed, command, min(status) AS worst, is_excused"
            " FROM hit INDEXED BY hit_by_race"
            " CROSS JOIN hit_test ON (hit_test.run, hit_test.hit) = (hit.run, hit.number)"
            " CROSS JOIN run_test ON (run_test.run, run_test.number) = (hit.run, hit_test.test)"
            " WHERE hit.race = ?2 AND hit.run = ?1"
            " GROUP BY 1, 2 ORDER BY worst, run_test.number LIMIT ?3",
            SQL_INT(run), SQL_INT(race), SQL_INT(limit)),
        arena);
}
