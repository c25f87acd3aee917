#include "server/store/excused.h"

#include "server/database/column.h"

// Takes a query of programs and names.
static const struct inside_rule *excuse_of_all(struct query query, const struct rules *rules,
                                               int64_t now) {
    SCOPED(query_release) struct query q = query;
    const struct inside_rule *rule = NULL;
    while (rules->tests.count > 0 && query_next(&q)) {
        rule = rules_excusing(rules, query_bytes(&q, 0), query_bytes(&q, 1));
        if (!rule || rule->until <= now)
            return NULL;
    }
    return rule;
}

bool hit_is_excused(struct db *db, const struct rules *rules, int64_t run, int64_t hit,
                    int64_t now) {
    return excuse_of_all(
        db_query(db,
                 "SELECT program, name FROM hit_test CROSS JOIN run_test"
                 " ON (run_test.run, run_test.number) = (hit_test.run, hit_test.test)"
                 " WHERE hit_test.run = ?1 AND hit = ?2",
                 SQL_INT(run), SQL_INT(hit)),
        rules, now);
}

#define PAIR_TESTS "SELECT program, name FROM pair_test WHERE pair = ?1"

bool pair_is_excused(struct db *db, const struct rules *rules, int64_t pair, int64_t now) {
    return excuse_of_all(db_query(db, PAIR_TESTS, SQL_INT(pair)), rules, now);
}

bool pair_is_excused_on_baseline(struct db *db, const struct rules *rules, int64_t pair,
                                 int64_t now) {
    return excuse_of_all(db_query(db, PAIR_TESTS " AND is_on_baseline", SQL_INT(pair)), rules, now);
}

const struct inside_rule *race_excuse(struct db *db, const struct rules *rules, int64_t race,
                                      int64_t now) {
    // A pair with reports and no test gives a row that no rule excuses.
    return excuse_of_all(db_query(db,
                                  "SELECT program, name FROM pair"
                                  " LEFT JOIN pair_test ON pair_test.pair = pair.id"
                                  " WHERE race = ?1 AND report_count > 0",
                                  SQL_INT(race)),
                         rules, now);
}

#define PROJECT_TESTS                                                                              \
    "SELECT program, pair_test.name, race.id FROM race CROSS JOIN pair ON pair.race = race.id"     \
    " CROSS JOIN pair_test ON pair_test.pair = pair.id WHERE project = ?1"

id_vec races_with_excuse(struct db *db, struct arena *arena, const struct rules *rules,
                         int64_t project, int64_t now) {
    id_vec races = query_ids(db_query(db,
                                      "SELECT id FROM race WHERE project = ?1"
                                      " AND merged_into IS NULL AND rule_reason IS NOT NULL",
                                      SQL_INT(project)),
                             arena);
    SCOPED(query_release) struct query q = db_query(db, PROJECT_TESTS, SQL_INT(project));
    while (rules->tests.count > 0 && query_next(&q)) {
        const struct inside_rule *rule =
            rules_excusing(rules, query_bytes(&q, 0), query_bytes(&q, 1));
        if (rule && rule->until > now)
            VEC_PUSH(arena, &races, query_int(&q, 2));
    }
    return races;
}

bool project_has_test(struct db *db, int64_t project, struct str name) {
    struct inside_rule rule = {.name = name, .until = FOR_EVER};
    const struct rules rules = {.tests = {&rule, 1, 1}};
    SCOPED(query_release) struct query q = db_query(db, PROJECT_TESTS, SQL_INT(project));
    while (query_next(&q))
        if (rules_excusing(&rules, query_bytes(&q, 0), query_bytes(&q, 1)))
            return true;
    return false;
}
