#include "server/store/races.h"

#include "common/buffer.h"
#include "server/database/column.h"
#include "server/races/verdict.h"
#include "server/store/series.h"

int64_t race_find(struct db *db, int64_t project, struct str name) {
    return db_run(db, "SELECT id FROM race WHERE project = ?1 AND name = ?2", SQL_INT(project),
                  SQL_TEXT(name));
}

int64_t race_current(struct db *db, int64_t race) {
    return db_run(db, "SELECT ifnull(merged_into, id) FROM race WHERE id = ?1", SQL_INT(race));
}

static void run_all(struct db *db, const char *const *statements, size_t count, int64_t first,
                    int64_t second) {
    for (size_t i = 0; i < count; i++)
        db_run(db, statements[i], SQL_INT(first), SQL_INT(second));
}

void race_absorb(struct db *db, int64_t survivor, int64_t merged) {
    static const char *const statements[] = {
        "UPDATE race SET is_quiet = 0,"
        " is_known = is_known OR (SELECT is_known FROM race WHERE id = ?2) WHERE id = ?1",
        "UPDATE race SET merged_into = ?1, ignored_until = NULL,"
        " merged_after = (SELECT ifnull(max(id), 0) FROM decision)"
        " WHERE id = ?2 OR merged_into = ?2",
        "UPDATE site SET race = ?1 WHERE race = ?2",
        "UPDATE pair SET race = ?1 WHERE race = ?2",
        "UPDATE hit SET race = ?1 WHERE race = ?2",
        "UPDATE OR REPLACE race_file SET race = ?1 WHERE race = ?2",
        "UPDATE OR REPLACE race_program SET race = ?1 WHERE race = ?2",
        "DELETE FROM race_series WHERE race IN (?1, ?2)",
        "UPDATE race_text SET text = '' WHERE race = ?2 AND ?1",
    };
    run_all(db, statements, COUNT(statements), survivor, merged);
}

void race_recount(struct db *db, int64_t race) {
    static const char *const statements[] = {
        "UPDATE race SET (report_count, first_run, last_run) = ("
        " SELECT ifnull(sum(hit.report_count) FILTER (WHERE repeat_of IS NULL), 0),"
        "  ifnull(min(run), race.first_run),"
        "  ifnull(max(run) FILTER (WHERE repeat_of IS NULL), race.last_run)"
        " FROM hit JOIN run ON run.id = hit.run WHERE race = ?1) WHERE id = ?1",
        "UPDATE pair SET report_count = counted.reports FROM ("
        " SELECT pair, sum(hit.report_count) AS reports FROM hit JOIN run ON run.id = hit.run"
        " WHERE race = ?1 AND repeat_of IS NULL GROUP BY pair) AS counted"
        " WHERE pair.id = counted.pair",
        "DELETE FROM race_series WHERE race = ?1 AND series NOT IN"
        " (SELECT series FROM hit JOIN run ON run.id = hit.run WHERE race = ?1)",
        "INSERT INTO race_series (race, series, hits, rounds_before, last_run, provoked_hits)"
        " SELECT ?1, series, sum(min(shown.rounds, counted_rounds)), min(rounds_before), max(run),"
        " sum(min(shown.rounds, counted_rounds) * " MAY_HAVE_PROVOKED("?1", "unprovoked") ")"
        " FROM (SELECT run, max(race_rounds) AS rounds FROM hit WHERE race = ?1 GROUP BY run)"
        " AS shown JOIN run ON run.id = shown.run WHERE repeat_of IS NULL GROUP BY series"
        " ON CONFLICT DO UPDATE SET hits = excluded.hits, rounds_before = excluded.rounds_before,"
        " last_run = excluded.last_run, provoked_hits = excluded.provoked_hits",
    };
    for (size_t i = 0; i < COUNT(statements); i++)
        db_run(db, statements[i], SQL_INT(race));
}

#define COPY_DECISIONS                                                                             \
    "INSERT INTO decision (race, action, actor, at, until, revision, note, copy_of)"               \
    " SELECT ?2, action, actor, at, until, revision, note, ifnull(copy_of, id) FROM decision"

static void copy_places(struct db *db, int64_t race, int64_t heir) {
    static const char *const statements[] = {
        "INSERT OR IGNORE INTO race_file SELECT ?2, project, path FROM race_file WHERE race = ?1",
        "INSERT OR IGNORE INTO race_program SELECT ?2, program FROM race_program WHERE race = ?1",
    };
    run_all(db, statements, COUNT(statements), race, heir);
}

void race_copy_history(struct db *db, int64_t race, int64_t heir) {
    static const char *const statements[] = {
        "UPDATE race SET is_known = is_known OR (SELECT is_known FROM race WHERE id = ?1)"
        " WHERE id = ?2",
        COPY_DECISIONS
        " WHERE race IN (SELECT ?1 UNION SELECT id FROM race WHERE merged_into = ?1)",
    };
    run_all(db, statements, COUNT(statements), race, heir);
    copy_places(db, race, heir);
}

void race_unmerge(struct db *db, int64_t race, const id_vec *parts) {
    int64_t heir = parts->items[0];
    db_run(db,
           COPY_DECISIONS " WHERE race = ?1 AND id > (SELECT merged_after FROM race WHERE id = ?2)",
           SQL_INT(race), SQL_INT(heir));
    VEC_EACH (part, parts)
        db_run(db, "UPDATE race SET merged_into = nullif(?2, id) WHERE id = ?1", SQL_INT(*part),
               SQL_INT(heir));
    copy_places(db, race, heir);
}

void race_gather_hits(struct db *db, int64_t race, int64_t from) {
    db_run(db,
           "UPDATE hit SET race = ?1"
           " WHERE race = ?2 AND pair IN (SELECT id FROM pair WHERE race = ?1)",
           SQL_INT(race), SQL_INT(from));
}

void race_record(struct db *db, int64_t race, const struct decision *decision) {
    db_run(db,
           "INSERT INTO decision (race, action, actor, at, until, revision, note)"
           " VALUES (?1, ?2, ?3, ?7, ?4, ?5, ?6)",
           SQL_INT(race), SQL_TEXT(str_from(decision->action)), SQL_TEXT(decision->actor),
           SQL_ID(decision->until), SQL_TEXT(decision->commit), SQL_TEXT(decision->note),
           SQL_INT(decision->at));
}

int64_t race_project(struct db *db, int64_t race) {
    return db_run(db, "SELECT project FROM race WHERE id = ?1", SQL_INT(race));
}

id_vec race_pairs_failed_in_code_of(struct db *db, struct arena *arena, int64_t race, int64_t run) {
    return query_ids(db_query(db,
                              "SELECT DISTINCT pair FROM hit CROSS JOIN run ON run.id = hit.run"
                              " CROSS JOIN run AS ours ON ours.id = ?2"
                              " WHERE race = ?1 AND status = ?3 AND run.tree IS ours.tree"
                              " AND (run.tree OR run.revision = ours.revision) AND run.id <= ?2",
                              SQL_INT(race), SQL_INT(run), SQL_INT(STATUS_NEW)),
                     arena);
}

bool pair_has_failed(struct db *db, int64_t race, int64_t pair) {
    return db_run(db, "SELECT 1 FROM hit WHERE race = ?1 AND pair = ?2 AND status = ?3 LIMIT 1",
                  SQL_INT(race), SQL_INT(pair), SQL_INT(STATUS_NEW));
}

int64_t race_last_tree(struct db *db, int64_t race) {
    return db_run(db, "SELECT tree FROM run WHERE id = (SELECT max(run) FROM hit WHERE race = ?1)",
                  SQL_INT(race));
}

id_vec races_expired(struct db *db, struct arena *arena, int64_t now) {
    return query_ids(db_query(db, "SELECT id FROM race WHERE ignored_until <= ?1", SQL_INT(now)),
                     arena);
}

id_vec races_decided(struct db *db, struct arena *arena, int64_t project) {
    return query_ids(db_query(db,
                              "SELECT race FROM site WHERE project = ?1 AND is_accepted"
                              " UNION SELECT id FROM race WHERE project = ?1"
                              " AND ignored_until IS NOT NULL",
                              SQL_INT(project)),
                     arena);
}

str_vec races_undecided_files(struct db *db, struct arena *arena, int64_t run) {
    return query_strs(db_query(db,
                               "SELECT DISTINCT path FROM hit JOIN pair ON pair.id = hit.pair"
                               " JOIN race_file ON race_file.race = hit.race WHERE run IN"
                               " (SELECT id FROM run WHERE (project, tree) = (SELECT project, tree "
                               "FROM run WHERE id = ?1))"
                               " AND status = ?2 AND NOT is_accepted AND ignored_until = 0",
                               SQL_INT(run), SQL_INT(STATUS_NEW)),
                      arena);
}

int64_t race_of_site(struct db *db, int64_t project, int64_t site) {
    return db_run(db, "SELECT race FROM site WHERE id = ?2 AND project = ?1", SQL_INT(project),
                  SQL_INT(site));
}

void races_drop_unused(struct db *db, const id_vec *races) {
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(buffer_release) struct buffer unpaired = {0};
    VEC_EACH (race, races) {
        db_run(db,
               "DELETE FROM pair WHERE race = ?1 AND report_count > 0"
               " AND id NOT IN (SELECT pair FROM hit WHERE race = ?1)",
               SQL_INT(*race));
        id_vec sites = query_ids(
            db_query(
                db,
                "SELECT id FROM site WHERE race = ?1"
                " AND id NOT IN (SELECT value FROM pair, json_each(sites) WHERE pair.race = ?1)",
                SQL_INT(*race)),
            &arena);
        VEC_EACH (site, &sites)
            buffer_format(&unpaired, "%c%lld", unpaired.len == 0 ? '[' : ',', (long long)*site);
    }
    // Another race's pair may hold them still. No index tells, so all are looked for at once.
    if (unpaired.len > 0)
        db_run(db,
               "DELETE FROM site WHERE id IN (SELECT value FROM json_each(?1 || ']')"
               " EXCEPT SELECT value FROM pair, json_each(sites))",
               SQL_TEXT(buffer_str(&unpaired)));
}

bool race_is_in_logs(struct db *db, int64_t race) {
    return db_run(db, "SELECT 1 FROM hit JOIN log USING (run) WHERE race = ?1 LIMIT 1",
                  SQL_INT(race));
}
