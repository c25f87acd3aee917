#include "server/browse/runs.h"

#include "common/map.h"
#include "server/database/column.h"
#include "server/races/state.h"

struct shown_run browse_run(struct db *db, struct arena *arena, int64_t run) {
    SCOPED(query_release)
    struct query q =
        db_query(db,
                 "SELECT project, number, ifnull(repeat_of, id), verdict, suite, branch, revision,"
                 " base, command, job_url, is_baseline, is_modified, is_complete,"
                 " used_baseline_file, exit_status, rounds, report_count, created_at, tree,"
                 " new_count, regressed_count, ignored_count, known_count FROM run WHERE id = ?1",
                 SQL_INT(run));
    if (!query_next(&q))
        return (struct shown_run){0};
    return (struct shown_run){
        .id = run,
        .project = query_int(&q, 0),
        .number = query_int(&q, 1),
        .original = query_int(&q, 2),
        .verdict = query_str(&q, 3, arena),
        .suite = query_str(&q, 4, arena),
        .branch = query_str(&q, 5, arena),
        .commit = query_str(&q, 6, arena),
        .base = query_str(&q, 7, arena),
        .command = query_str(&q, 8, arena),
        .job_url = query_str(&q, 9, arena),
        .is_baseline = query_int(&q, 10),
        .is_modified = query_int(&q, 11),
        .is_complete = query_int(&q, 12),
        .used_baseline_file = query_int(&q, 13),
        .exit_status = query_int(&q, 14),
        .rounds = query_int(&q, 15),
        .report_count = query_int(&q, 16),
        .created_at = query_int(&q, 17),
        .tree = query_int(&q, 18),
        .race_counts = {query_int(&q, 19), query_int(&q, 20), query_int(&q, 21), query_int(&q, 22)},
    };
}

struct str browse_run_column(struct db *db, struct arena *arena, int64_t run,
                             enum run_column column) {
    static const char *const queries[] = {
        [RUN_PROBLEMS] = "SELECT problems FROM run WHERE id = ?1",
        [RUN_WARNINGS] = "SELECT warnings FROM run WHERE id = ?1",
        [RUN_PROGRAMS] = "SELECT programs FROM run WHERE id = ?1",
        [RUN_MODULES] = "SELECT modules FROM run WHERE id = ?1",
        [RUN_REPORTS] = "SELECT reports FROM run WHERE id = ?1",
    };
    struct str text = query_first_str(db_query(db, queries[column], SQL_INT(run)), arena);
    return text.len > 0 ? text : STR("[]");
}

bool browse_run_has_log(struct db *db, int64_t run) {
    return db_run(db, "SELECT 1 FROM log WHERE run = ?1", SQL_INT(run));
}

int64_t browse_run_of_tree(struct db *db, int64_t tree) {
    return db_run(db, "SELECT max(id) FROM run WHERE tree = ?1 AND NOT is_modified", SQL_INT(tree));
}

#define RUNS_WHERE(condition)                                                                      \
    "SELECT id FROM run WHERE project = ?1" condition                                              \
    " AND number < ?4 ORDER BY number DESC LIMIT ?5"

id_vec browse_runs(struct db *db, struct arena *arena, int64_t project, struct run_filter filter) {
    // One text for each index.
    static const char *const queries[2][2] = {
        {RUNS_WHERE(""), RUNS_WHERE(" AND suite = ?3")},
        {RUNS_WHERE(" AND branch = ?2"), RUNS_WHERE(" AND branch = ?2 AND suite = ?3")},
    };
    return query_ids(db_query(db, queries[filter.branch.len > 0][filter.suite.len > 0],
                              SQL_INT(project), SQL_TEXT(filter.branch), SQL_TEXT(filter.suite),
                              SQL_INT(filter.below_number), SQL_INT(filter.limit)),
                     arena);
}

id_vec browse_recent_runs(struct db *db, struct arena *arena, int64_t project, size_t count) {
    return query_ids(db_query(db,
                              "SELECT id FROM (SELECT id FROM run"
                              " WHERE project = ?1 AND repeat_of IS NULL"
                              " ORDER BY number DESC LIMIT ?2) ORDER BY id",
                              SQL_INT(project), SQL_INT(count)),
                     arena);
}

#define HITS_FROM(source)                                                                          \
    "SELECT number, pair, race, site, sample, status, reason, rule, report_count, race_rounds"     \
    " FROM " source " ORDER BY number"

shown_hit_vec browse_run_hits(struct db *db, struct arena *arena, int64_t run, int64_t race) {
    SCOPED(query_release)
    struct query q =
        race ? db_query(db, HITS_FROM("hit INDEXED BY hit_by_race WHERE run = ?1 AND race = ?2"),
                        SQL_INT(run), SQL_INT(race))
             : db_query(db, HITS_FROM("hit WHERE run = ?1"), SQL_INT(run));
    shown_hit_vec hits = {0};
    while (query_next(&q)) {
        struct shown_hit hit = {
            .number = query_int(&q, 0),
            .pair = query_int(&q, 1),
            .race = query_int(&q, 2),
            .site = query_int(&q, 3),
            .sample = query_int(&q, 4),
            .verdict = {(enum status)query_int(&q, 5), (enum reason)query_int(&q, 6),
                        (enum match_method)query_int(&q, 7)},
            .report_count = query_int(&q, 8),
            .race_rounds = query_int(&q, 9),
        };
        VEC_PUSH(arena, &hits, hit);
    }
    return hits;
}

#define FAILED_HITS_FROM(source, condition)                                                        \
    "SELECT hit.race, status, pair.is_accepted, pair.ignored_until, site_state.ignored_until,"     \
    " fix_phase, fix_run, is_waived, state = 'ignored' AND race.ignored_until IS NULL "            \
    "FROM " source                                                                                 \
    " CROSS JOIN race ON race.id = hit.race CROSS JOIN pair ON pair.id = hit.pair"                 \
    " LEFT JOIN site_state ON site_state.site = hit.site AND NOT is_earlier"                       \
    " WHERE run = ?1 AND status IN (?2, ?3)" condition

static bool is_undecided(struct query *q, int64_t run, int64_t now) {
    const struct state pair = {.is_accepted = query_int(q, 2), .ignore.until = query_int(q, 3)};
    const struct state site = {.ignore.until = query_int(q, 4),
                               .fix = {.phase = (enum fix_phase)query_int(q, 5),
                                       .last_run = query_int(q, 6),
                                       .is_waived = query_int(q, 7)}};
    bool is_ignored_by_rule = query_int(q, 8);
    if (query_int(q, 1) == STATUS_NEW)
        return !is_ignored_by_rule && !state_is_decided(&pair, now);
    return !is_ignored_by_rule && state_can_regress(&site, false, now) && run > site.fix.last_run;
}

id_vec browse_undecided(struct db *db, struct arena *arena, int64_t run, int64_t race,
                        int64_t now) {
    SCOPED(query_release)
    struct query q =
        race ? db_query(db, FAILED_HITS_FROM("hit INDEXED BY hit_by_race", " AND hit.race = ?4"),
                        SQL_INT(run), SQL_INT(STATUS_NEW), SQL_INT(STATUS_REGRESSED), SQL_INT(race))
             : db_query(db, FAILED_HITS_FROM("hit", ""), SQL_INT(run), SQL_INT(STATUS_NEW),
                        SQL_INT(STATUS_REGRESSED));
    id_vec races = {0};
    struct map listed = {0};
    while (query_next(&q)) {
        int64_t row = query_int(&q, 0);
        if (is_undecided(&q, run, now) && map_add(arena, &listed, MAP_KEY(row)))
            VEC_PUSH(arena, &races, row);
    }
    return races;
}
