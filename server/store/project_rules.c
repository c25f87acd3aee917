#include "server/store/project_rules.h"

#include "server/database/column.h"

static struct rules load(struct db *db, struct arena *arena, int64_t project, bool with_filed) {
    struct rules rules = {0};
    SCOPED(query_release)
    struct query q =
        db_query(db,
                 "SELECT type = 'skip', name, reason, until, type = 'in_test' FROM project_rule"
                 " WHERE project = ?1 AND (?2 OR NOT is_filed)",
                 SQL_INT(project), SQL_INT(with_filed));
    while (query_next(&q)) {
        struct str name = query_str(&q, 1, arena);
        inside_rule_vec *ignoring = query_int(&q, 4) ? &rules.tests : &rules.insides;
        if (query_int(&q, 0))
            VEC_PUSH(arena, &rules.skips, name);
        else
            VEC_PUSH(arena, ignoring,
                     (struct inside_rule){name, query_str(&q, 2, arena), query_int(&q, 3)});
    }
    return rules;
}

struct rules project_rules_load(struct db *db, struct arena *arena, int64_t project) {
    return load(db, arena, project, true);
}

struct rules project_rules_for_file(struct db *db, struct arena *arena, int64_t project,
                                    bool is_new_file) {
    struct rules rules = load(db, arena, project, is_new_file);
    db_run(db, "UPDATE project_rule SET is_filed = 1 WHERE project = ?1", SQL_INT(project));
    return rules;
}

static void mirror_rule(struct db *db, int64_t project, const struct project_rule *rule) {
    db_run(db,
           "INSERT INTO project_rule (project, type, name, reason, actor, at, until, is_filed)"
           " VALUES (?1, ?2, ?3, ?4, 'the baseline file', unixepoch(), ?5, 1) ON CONFLICT DO UPDATE"
           " SET reason = iif(type = 'skip', reason, ?4), until = ?5, is_filed = 1 WHERE is_filed",
           SQL_INT(project), SQL_TEXT(rule->type), SQL_TEXT(rule->name), SQL_TEXT(rule->reason),
           SQL_INT(rule->until));
}

void project_rules_mirror(struct db *db, int64_t project, const struct rules *rules) {
    // 2 marks those that the file has not confirmed yet.
    db_run(db, "UPDATE project_rule SET is_filed = 2 WHERE project = ?1 AND is_filed",
           SQL_INT(project));
    VEC_EACH (skip, &rules->skips)
        mirror_rule(db, project, &(struct project_rule){STR("skip"), *skip, .until = FOR_EVER});
    VEC_EACH (rule, &rules->insides)
        mirror_rule(
            db, project,
            &(struct project_rule){STR("inside"), rule->name, rule->reason, .until = rule->until});
    VEC_EACH (rule, &rules->tests)
        mirror_rule(
            db, project,
            &(struct project_rule){STR("in_test"), rule->name, rule->reason, .until = rule->until});
    db_run(db, "DELETE FROM project_rule WHERE project = ?1 AND is_filed = 2", SQL_INT(project));
}

void project_rule_put(struct db *db, int64_t project, const struct project_rule *rule) {
    db_run(db,
           "INSERT OR REPLACE INTO project_rule VALUES (?1, ?2, ?3, ?4, ?5, unixepoch(), ?6, 0)",
           SQL_INT(project), SQL_TEXT(rule->type), SQL_TEXT(rule->name), SQL_TEXT(rule->reason),
           SQL_TEXT(rule->actor), SQL_INT(rule->until));
}

bool project_rule_remove(struct db *db, int64_t project, struct str type, struct str name) {
    db_run(db, "DELETE FROM project_rule WHERE project = ?1 AND type = ?2 AND name = ?3",
           SQL_INT(project), SQL_TEXT(type), SQL_TEXT(name));
    return db_changes(db) > 0;
}

id_vec project_rules_expire(struct db *db, struct arena *arena, int64_t now) {
    return query_ids(
        db_query(db, "DELETE FROM project_rule WHERE until <= ?1 RETURNING project", SQL_INT(now)),
        arena);
}

const struct inside_rule *project_rule_over_race(struct db *db, const struct rules *rules,
                                                 int64_t race, int64_t now) {
    const struct inside_rule *rule = NULL;
    SCOPED(query_release)
    struct query q = db_query(db,
                              "SELECT first, second FROM pair"
                              " JOIN pair_inside ON pair_inside.pair = pair.id WHERE race = ?1",
                              SQL_INT(race));
    while (query_next(&q)) {
        rule = rules_ignoring(rules, query_bytes(&q, 0), query_bytes(&q, 1), now);
        if (!rule)
            break;
    }
    return rule;
}

id_vec project_races_inside(struct db *db, struct arena *arena, int64_t project) {
    return query_ids(db_query(db,
                              "SELECT DISTINCT race.id FROM race JOIN pair ON pair.race = race.id"
                              " JOIN pair_inside ON pair_inside.pair = pair.id"
                              " WHERE project = ?1 AND first != ''",
                              SQL_INT(project)),
                     arena);
}

void pair_note_inside(struct db *db, int64_t pair, struct str first, struct str second) {
    db_run(db, "INSERT OR IGNORE INTO pair_inside VALUES (?1, ?2, ?3)", SQL_INT(pair),
           SQL_TEXT(first), SQL_TEXT(second));
}
