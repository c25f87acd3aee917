#include "server/browse/races.h"

#include "server/database/column.h"
#include "server/races/graph.h"
#include "server/races/verdict.h"

id_vec browse_races_named(struct db *db, struct arena *arena, int64_t project, struct str name) {
    id_vec exact = query_ids(
        db_query(db, "SELECT ifnull(merged_into, id) FROM race WHERE project = ?1 AND name = ?2",
                 SQL_INT(project), SQL_TEXT(name)),
        arena);
    if (exact.count > 0)
        return exact;
    return query_ids(db_query(db,
                              "SELECT DISTINCT ifnull(merged_into, id) FROM race"
                              " WHERE project = ?1 AND name > ?2 AND name < ?2 || char(127)"
                              " LIMIT 2",
                              SQL_INT(project), SQL_TEXT(name)),
                     arena);
}

struct shown_race browse_race(struct db *db, struct arena *arena, int64_t race) {
    SCOPED(query_release)
    struct query q =
        db_query(db,
                 "SELECT id, name, kind, title, state, ignore_reason,"
                 " fixed_commit, is_accepted, is_quiet, is_regressed, ignored_until, report_count,"
                 " first_run, last_run"
                 " FROM race WHERE id = (SELECT ifnull(merged_into, id) FROM race WHERE id = ?1)",
                 SQL_INT(race));
    if (!query_next(&q))
        return (struct shown_race){0};
    return (struct shown_race){
        .id = query_int(&q, 0),
        .name = query_str(&q, 1, arena),
        .kind = query_str(&q, 2, arena),
        .title = query_str(&q, 3, arena),
        .state = query_str(&q, 4, arena),
        .ignore_reason = query_str(&q, 5, arena),
        .fixed_commit = query_str(&q, 6, arena),
        .is_accepted = query_int(&q, 7),
        .is_quiet = query_int(&q, 8),
        .is_regressed = query_int(&q, 9),
        .ignored_until = query_int(&q, 10),
        .report_count = query_int(&q, 11),
        .first_run = query_int(&q, 12),
        .last_run = query_int(&q, 13),
    };
}

static struct shown_site site_read(struct query *q, struct arena *arena) {
    const struct location location = {.callee = query_bytes(q, 13),
                                      .library = query_bytes(q, 2),
                                      .path = query_bytes(q, 3),
                                      .line = (uint32_t)query_int(q, 5),
                                      .precision = (enum precision)query_int(q, 8),
                                      .column = (uint32_t)query_int(q, 10)};
    return (struct shown_site){
        .id = query_int(q, 0),
        .function = query_str(q, 1, arena),
        .library = query_str(q, 2, arena),
        .path = query_str(q, 3, arena),
        .file_hash = query_str(q, 4, arena),
        .line = (uint32_t)query_int(q, 5),
        .is_accepted = query_int(q, 6),
        .is_split = query_int(q, 7),
        .is_vague = query_int(q, 8),
        .tree = query_int(q, 9),
        .column = location.column,
        .expression = query_str(q, 11, arena),
        .data = query_str(q, 12, arena),
        .is_approximate = location_is_approximate(&location),
    };
}

shown_site_vec browse_sites(struct db *db, struct arena *arena, int64_t race) {
    SCOPED(query_release)
    struct query q = db_query(db,
                              "SELECT id, function, library, path, file_hash, line, is_accepted, "
                              "is_split, is_vague, tree,"
                              " first_column, expression, data, callee"
                              " FROM site WHERE race = ?1 ORDER BY id",
                              SQL_INT(race));
    shown_site_vec sites = {0};
    while (query_next(&q))
        VEC_PUSH(arena, &sites, site_read(&q, arena));
    return sites;
}

#define SELECT_PAIRS "SELECT id, sample, report_count, sites, is_accepted, ignored_until FROM pair"

static struct shown_pair pair_read(struct query *q, struct arena *arena) {
    return (struct shown_pair){
        .id = query_int(q, 0),
        .sample = query_int(q, 1),
        .report_count = query_int(q, 2),
        .sites = query_ids(
            db_query(q->db, "SELECT value FROM json_each(?1)", SQL_TEXT(query_bytes(q, 3))), arena),
        .is_accepted = query_int(q, 4),
        .ignored_until = query_int(q, 5),
    };
}

shown_pair_vec browse_pairs(struct db *db, struct arena *arena, int64_t race) {
    SCOPED(query_release)
    struct query q = db_query(
        db, SELECT_PAIRS " WHERE race = ?1 AND report_count > 0 ORDER BY report_count DESC, id",
        SQL_INT(race));
    shown_pair_vec pairs = {0};
    while (query_next(&q))
        VEC_PUSH(arena, &pairs, pair_read(&q, arena));
    return pairs;
}

struct shown_pair browse_pair(struct db *db, struct arena *arena, int64_t pair) {
    SCOPED(query_release)
    struct query q = db_query(db, SELECT_PAIRS " WHERE id = ?1", SQL_INT(pair));
    return query_next(&q) ? pair_read(&q, arena) : (struct shown_pair){0};
}

#define RATES_FROM(source, condition)                                                              \
    "SELECT suite, branch, hits, rounds - rounds_before, provoked_hits FROM " source               \
    " WHERE race = ?1 AND series.id = race_series.series AND rounds > rounds_before"               \
    " AND " condition " ORDER BY last_run DESC LIMIT ?2"

shown_rate_vec browse_rates(struct db *db, struct arena *arena, int64_t race, size_t limit) {
    // A race may have shown on thousands of branches, and neither of these reads them all.
    static const char *const queries[] = {
        RATES_FROM("series INDEXED BY series_of_baseline CROSS JOIN race_series",
                   "is_baseline AND project = (SELECT project FROM race WHERE id = ?1)"),
        RATES_FROM("race_series INDEXED BY race_series_by_run CROSS JOIN series",
                   "NOT is_baseline"),
    };
    shown_rate_vec rates = {0};
    for (size_t i = 0; i < COUNT(queries); i++) {
        SCOPED(query_release)
        struct query q = db_query(db, queries[i], SQL_INT(race), SQL_INT(limit - rates.count));
        while (query_next(&q))
            VEC_PUSH(arena, &rates,
                     (struct shown_rate){query_str(&q, 0, arena), query_str(&q, 1, arena),
                                         query_int(&q, 2), query_int(&q, 3), query_int(&q, 4)});
    }
    if (rates.count > 0)
        return rates;
    SCOPED(query_release)
    struct query filed =
        db_query(db,
                 "SELECT filed_hits, filed_rounds, filed_hits * is_filed_provoked FROM race"
                 " WHERE id = ?1 AND filed_rounds > 0",
                 SQL_INT(race));
    if (query_next(&filed))
        VEC_PUSH(arena, &rates,
                 (struct shown_rate){.hits = query_int(&filed, 0),
                                     .rounds = query_int(&filed, 1),
                                     .provoked_hits = query_int(&filed, 2)});
    return rates;
}

run_share_vec browse_shares(struct db *db, struct arena *arena, int64_t race, int64_t first_run,
                            size_t limit) {
    SCOPED(query_release)
    struct query q = db_query(db,
                              "SELECT run, sum(report_count) FROM hit INDEXED BY hit_by_race"
                              " WHERE race = ?1 AND run >= ?2"
                              " GROUP BY run ORDER BY run DESC LIMIT ?3",
                              SQL_INT(race), SQL_INT(first_run), SQL_INT(limit));
    run_share_vec shares = {0};
    while (query_next(&q))
        VEC_PUSH(arena, &shares, (struct run_share){query_int(&q, 0), query_int(&q, 1)});
    return shares;
}

// The run and the decision were written together, but times are in whole seconds.
static int64_t regressing_run(struct db *db, int64_t race, const struct shown_decision *decision) {
    return db_run(db,
                  "SELECT run.id FROM hit INDEXED BY hit_by_race JOIN run ON run.id = hit.run"
                  " WHERE race = ?1 AND revision = ?2 AND created_at <= ?3"
                  " ORDER BY created_at DESC, is_baseline DESC, status = ?4 DESC, run.id LIMIT 1",
                  SQL_INT(race), SQL_TEXT(decision->commit), SQL_INT(decision->at),
                  SQL_INT(STATUS_REGRESSED));
}

shown_decision_vec browse_history(struct db *db, struct arena *arena, int64_t race) {
    SCOPED(query_release)
    struct query q =
        db_query(db,
                 "SELECT action, actor, revision, note, at, until FROM decision"
                 " WHERE race IN (SELECT ?1 UNION SELECT id FROM race WHERE merged_into = ?1)"
                 " GROUP BY ifnull(copy_of, id) ORDER BY ifnull(copy_of, id)",
                 SQL_INT(race));
    shown_decision_vec history = {0};
    while (query_next(&q))
        VEC_PUSH(arena, &history,
                 (struct shown_decision){query_str(&q, 0, arena), query_str(&q, 1, arena),
                                         query_str(&q, 2, arena), query_str(&q, 3, arena),
                                         query_int(&q, 4), query_int(&q, 5), 0});
    VEC_EACH (decision, &history) {
        if (str_equal(decision->action, STR("regressed")))
            decision->run = regressing_run(db, race, decision);
    }
    return history;
}

str_vec browse_programs(struct db *db, struct arena *arena, int64_t race) {
    return query_strs(db_query(db,
                               "SELECT program FROM race_program WHERE race = ?1 AND program != ''",
                               SQL_INT(race)),
                      arena);
}

str_vec browse_merged(struct db *db, struct arena *arena, int64_t race) {
    return query_strs(
        db_query(db, "SELECT name FROM race WHERE merged_into = ?1 ORDER BY id", SQL_INT(race)),
        arena);
}
