#include "server/browse/races.h"
#include "server/database/connection.h"
#include "tests/unit/check.h"
#include "tests/unit/store.h"

static int count_step(void *steps) {
    ++*(size_t *)steps;
    return 0;
}

// The baseline is series 1, and the branch of series 2 has shown the race last.
static size_t steps_for_rates(struct store *store, int branches) {
    SCOPED(store_return) struct db *db = store_write(store);
    db_script(db,
              "INSERT INTO project (id, name) VALUES (1, 'p');"
              "INSERT INTO race (id, project, name, kind) VALUES (1, 1, 'r', 'data race')");
    db_run(db,
           "WITH RECURSIVE up (n) AS (SELECT 1 UNION SELECT n + 1 FROM up WHERE n < ?1)"
           " INSERT INTO series (id, project, suite, branch, is_baseline, rounds)"
           " SELECT n, 1, '', n, n = 1, 1 FROM up",
           SQL_INT(branches));
    db_run(db,
           "INSERT INTO race_series (race, series, hits, rounds_before, last_run)"
           " SELECT 1, id, 1, 0, iif(id = 2, 1000000, id) FROM series");
    SCOPED(arena_release) struct arena arena = {0};
    size_t steps = 0;
    browse_rates(db, &arena, 1, 3); // Compiling the queries takes steps too.
    sqlite3_progress_handler(db->handle, 1, count_step, &steps);
    shown_rate_vec rates = browse_rates(db, &arena, 1, 3);
    sqlite3_progress_handler(db->handle, 0, NULL, NULL);
    CHECK(rates.count == 3, "%zu rates", rates.count);
    CHECK_STR(rates.items[0].branch, "1", "the baseline");
    CHECK_STR(rates.items[1].branch, "2", "the last to show it");
    CHECK_STR(rates.items[2].branch, arena_format(&arena, "%d", branches).ptr, "the one before");
    return steps;
}

static void test_rates_take_no_more_work_after_many_branches(void **state) {
    size_t few = steps_for_rates(*state, 30), many = steps_for_rates(*state, 3000);
    CHECK(few > 0 && many <= few + few / 2, "%zu steps, then %zu", few, many);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rates_take_no_more_work_after_many_branches),
    };
    return cmocka_run_group_tests(tests, open_store, remove_store);
}
