// The tests that showed a run's hits, and each pair.
#pragma once

#include "common/test.h"
#include "server/database/db.h"

struct hit_test {
    size_t hit; // Its number in the run.
    int64_t pair;
    const struct test *test; // Equal tests are one object.
    bool is_excused;
};

typedef VEC(struct hit_test) hit_test_vec;

// Replaces those of the run, whose hits are stored, and lets a search find its races by them.
void run_put_tests(struct db *db, int64_t run, const hit_test_vec *tests);

// SQL for the end of a race's search text. It starts with a character that the rest does not hold.
#define RACE_TESTS_TEXT(race)                                                                      \
    "ifnull((SELECT char(31) || group_concat(test, char(10)) FROM ("                               \
    " SELECT DISTINCT program || ' ' || name AS test FROM pair"                                    \
    " JOIN pair_test ON pair_test.pair = pair.id WHERE pair.race = " race " LIMIT 500)), '')"
