#include "server/store/runs.h"

#include "server/database/column.h"

int64_t run_insert(struct db *db, const struct new_run *run) {
    int64_t last_id =
        db_run(db, "SELECT max(run, (SELECT ifnull(max(id), 0) FROM run)) FROM last_deleted");
    int64_t last_number = db_run(db,
                                 "SELECT max(last_deleted_number, (SELECT ifnull(max(number), 0)"
                                 " FROM run WHERE project = ?1)) FROM project WHERE id = ?1",
                                 SQL_INT(run->project));
    db_run(
        db,
        "INSERT INTO run (project, number, key, repeat_of, series, suite, branch, revision, base,"
        " is_baseline, is_pull_request, is_modified, is_complete, used_baseline_file, verdict,"
        " exit_status, rounds, counted_rounds, rounds_before, report_count, created_at, tree,"
        " command, job_url, problems, warnings, programs, modules, unprovoked, id)"
        " VALUES (?1, ?27, ?2, ?3,"
        " ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, unixepoch(),"
        " ?20, ?21, ?22, ?23, '[]', ?24, ?25, ?26, ?28)",
        SQL_INT(run->project), SQL_TEXT(run->key), SQL_ID(run->repeat_of), SQL_INT(run->series),
        SQL_TEXT(run->suite), SQL_TEXT(run->branch), SQL_TEXT(run->commit), SQL_TEXT(run->base),
        SQL_INT(run->is_baseline), SQL_INT(run->is_pull_request), SQL_INT(run->is_modified),
        SQL_INT(run->is_complete), SQL_INT(run->used_baseline_file),
        SQL_TEXT(str_from(run->verdict)), SQL_INT(run->exit_status), SQL_INT(run->rounds),
        SQL_INT(run->counted_rounds), SQL_INT(run->rounds_before), SQL_INT(run->report_count),
        SQL_ID(run->tree), SQL_TEXT(run->command), SQL_TEXT(run->job_url), SQL_TEXT(run->problems),
        SQL_TEXT(run->programs), SQL_TEXT(run->modules), SQL_TEXT(run->unprovoked),
        SQL_INT(last_number + 1), SQL_INT(last_id + 1));
    return db_last_id(db);
}

void run_put_hits(struct db *db, int64_t run, const hit_vec *hits, struct str reports) {
    db_run(db, "DELETE FROM hit WHERE run = ?1", SQL_INT(run));
    for (size_t number = 0; number < hits->count; number++) {
        const struct hit *hit = &hits->items[number];
        db_run(db, "INSERT INTO hit VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
               SQL_INT(run), SQL_INT(number), SQL_INT(hit->pair), SQL_INT(hit->race),
               SQL_INT(hit->verdict.status), SQL_INT(hit->verdict.reason),
               SQL_INT(hit->verdict.method), SQL_INT(hit->site), SQL_INT(hit->report_count),
               SQL_INT(hit->race_rounds), SQL_ID(hit->sample));
    }
    db_run(db,
           "UPDATE run SET reports = ?2, (new_count, regressed_count, ignored_count, known_count) ="
           " (SELECT count(*) FILTER (WHERE worst = ?3), count(*) FILTER (WHERE worst = ?4),"
           "  count(*) FILTER (WHERE worst = ?5), count(*) FILTER (WHERE worst = ?6)"
           "  FROM (SELECT min(status) AS worst FROM hit WHERE run = ?1 GROUP BY +race))"
           " WHERE id = ?1",
           SQL_INT(run), SQL_TEXT(reports), SQL_INT(STATUS_NEW), SQL_INT(STATUS_REGRESSED),
           SQL_INT(STATUS_IGNORED), SQL_INT(STATUS_KNOWN));
}

void run_finish(struct db *db, int64_t run, struct str verdicts_digest, struct str warnings) {
    db_run(db, "UPDATE run SET judgement = ?2, warnings = ?3 WHERE id = ?1", SQL_INT(run),
           SQL_TEXT(verdicts_digest), SQL_TEXT(warnings));
}

bool run_set_modules(struct db *db, int64_t run, struct str modules) {
    db_run(db, "UPDATE run SET modules = ?2 WHERE id = ?1 AND modules != ?2", SQL_INT(run),
           SQL_TEXT(modules));
    return db_changes(db) > 0;
}

int64_t run_by_key(struct db *db, int64_t project, struct str key) {
    return db_run(db,
                  "SELECT min(id) FROM run INDEXED BY run_by_key WHERE project = ?1 AND key = ?2",
                  SQL_INT(project), SQL_TEXT(key));
}

int64_t run_judged_alike(struct db *db, int64_t project, struct str key, struct str verdicts_digest,
                         int64_t except) {
    return db_run(db,
                  "SELECT id FROM run WHERE judgement = ?3 AND id = (SELECT max(id) FROM run"
                  " INDEXED BY run_by_key WHERE project = ?1 AND key = ?2 AND id != ?4)",
                  SQL_INT(project), SQL_TEXT(key), SQL_TEXT(verdicts_digest), SQL_INT(except));
}

int64_t run_last(struct db *db, int64_t project, struct str branch) {
    int64_t run = 0;
    if (branch.len > 0)
        run = db_run(db,
                     "SELECT id FROM run WHERE project = ?1 AND branch = ?2"
                     " ORDER BY number DESC LIMIT 1",
                     SQL_INT(project), SQL_TEXT(branch));
    return run ? run
               : db_run(db, "SELECT id FROM run WHERE project = ?1 ORDER BY number DESC LIMIT 1",
                        SQL_INT(project));
}

int64_t run_by_number(struct db *db, int64_t project, int64_t number) {
    return db_run(db, "SELECT id FROM run WHERE project = ?1 AND number = ?2", SQL_INT(project),
                  SQL_INT(number));
}

int64_t run_tree(struct db *db, int64_t run) {
    return db_run(db, "SELECT tree FROM run WHERE id = ?1", SQL_INT(run));
}

struct str run_seen_baseline(struct db *db, struct arena *arena, int64_t run) {
    return query_first_str(db_query(db,
                                    "SELECT base FROM run WHERE id = ?1 AND revision != ''"
                                    " AND (is_pull_request OR branch NOT IN ('', base))",
                                    SQL_INT(run)),
                           arena);
}

struct run_code run_code_of(struct db *db, struct arena *arena, int64_t run) {
    SCOPED(query_release)
    struct query q = db_query(
        db, "SELECT tree, revision, is_complete, used_baseline_file FROM run WHERE id = ?1",
        SQL_INT(run));
    if (!query_next(&q))
        return (struct run_code){0};
    return (struct run_code){run, query_int(&q, 0), query_str(&q, 1, arena), query_int(&q, 2),
                             query_int(&q, 3)};
}

int64_t run_at_commit(struct db *db, int64_t project, struct str commit) {
    return db_run(db,
                  "SELECT id FROM run INDEXED BY run_by_revision WHERE project = ?1"
                  " AND revision = ?2 AND revision != '' AND NOT is_modified AND tree LIMIT 1",
                  SQL_INT(project), SQL_TEXT(commit));
}

int64_t run_rounds_of_code(struct db *db, int64_t run) {
    return db_run(db,
                  "SELECT max(run.rounds, series.rounds - run.rounds_before) FROM run"
                  " JOIN series ON series.id = run.series WHERE run.id = ?1",
                  SQL_INT(run));
}

id_vec runs_with_logs(struct db *db, struct arena *arena, int64_t project) {
    return query_ids(db_query(db,
                              "SELECT run.id FROM run JOIN log ON log.run = run.id"
                              " WHERE project = ?1 AND report_count > 0 ORDER BY number DESC",
                              SQL_INT(project)),
                     arena);
}

struct stored_run run_load(struct db *db, struct arena *arena, int64_t run) {
    struct stored_run stored = {0};
    SCOPED(query_release)
    struct query q = db_query(
        db, "SELECT tree, base, revision, programs, reports, is_baseline FROM run WHERE id = ?1",
        SQL_INT(run));
    if (query_next(&q))
        stored = (struct stored_run){query_int(&q, 0),
                                     query_str(&q, 1, arena),
                                     query_str(&q, 2, arena),
                                     query_str(&q, 3, arena),
                                     query_str(&q, 4, arena),
                                     query_int(&q, 5),
                                     {0}};
    SCOPED(query_release)
    struct query hits =
        db_query(db,
                 "SELECT pair, race, site, sample, status, reason, rule,"
                 " report_count, race_rounds FROM hit WHERE run = ?1 ORDER BY number",
                 SQL_INT(run));
    while (query_next(&hits)) {
        struct verdict verdict = {(enum status)query_int(&hits, 4),
                                  (enum reason)query_int(&hits, 5),
                                  (enum match_method)query_int(&hits, 6)};
        VEC_PUSH(arena, &stored.hits,
                 (struct hit){query_int(&hits, 0), query_int(&hits, 1), query_int(&hits, 2),
                              query_int(&hits, 3), verdict, (size_t)query_int(&hits, 7),
                              (uint32_t)query_int(&hits, 8)});
    }
    return stored;
}

id_vec run_with_repeats(struct db *db, struct arena *arena, int64_t run) {
    return query_ids(db_query(db,
                              "SELECT id FROM run WHERE (project, key) ="
                              " (SELECT project, key FROM run WHERE id = ?1) ORDER BY id",
                              SQL_INT(run)),
                     arena);
}

int64_t baseline_tree_at(struct db *db, int64_t project, struct str base, struct str commit) {
    return db_run(
        db,
        "SELECT tree FROM run INDEXED BY run_by_revision WHERE is_baseline"
        " AND project = ?1 AND revision = ?3 AND branch = ?2 AND tree IS NOT NULL"
        " UNION ALL SELECT tree FROM deleted_baseline_run WHERE project = ?1 AND revision = ?3"
        " AND branch = ?2 AND tree IS NOT NULL LIMIT 1",
        SQL_INT(project), SQL_TEXT(base), SQL_TEXT(commit));
}

int64_t baseline_last_tree(struct db *db, int64_t project, struct str base, struct run_code tip) {
    int64_t deleted =
        db_run(db,
               "SELECT tree FROM deleted_baseline_run WHERE project = ?1 AND branch = ?2"
               " AND was_tip AND run > ?3 ORDER BY run DESC LIMIT 1",
               SQL_INT(project), SQL_TEXT(base), SQL_INT(tip.run));
    return deleted ? deleted : tip.tree;
}

#define FIRST_RUN_AT(commit)                                                                       \
    "(SELECT min(id) FROM run INDEXED BY run_by_revision WHERE is_baseline AND project = ?1"       \
    " AND branch = ?2 AND revision = " commit ")"

bool baseline_ran_before(struct db *db, int64_t project, struct str base, struct str commit,
                         struct str other) {
    return db_run(db, "SELECT " FIRST_RUN_AT("?3") " < (SELECT min(id) FROM (SELECT " FIRST_RUN_AT("?4") " AS id"
    " UNION ALL SELECT run FROM deleted_baseline_run WHERE project = ?1 AND branch = ?2 AND revision = ?4))", SQL_INT(project),
                  SQL_TEXT(base), SQL_TEXT(commit), SQL_TEXT(other));
}

bool baseline_has_commit(struct db *db, int64_t project, struct str base, struct str commit) {
    return db_run(db, "SELECT " FIRST_RUN_AT("?3"), SQL_INT(project), SQL_TEXT(base),
                  SQL_TEXT(commit));
}

int64_t baseline_tip(struct db *db, int64_t project, struct str base) {
    return db_run(db, "SELECT tip_run FROM baseline WHERE project = ?1 AND branch = ?2",
                  SQL_INT(project), SQL_TEXT(base));
}

void baseline_set_tip(struct db *db, int64_t project, struct str base, int64_t run) {
    db_run(db, "INSERT OR REPLACE INTO baseline VALUES (?1, ?2, ?3)", SQL_INT(project),
           SQL_TEXT(base), SQL_INT(run));
}

int64_t baseline_passed_tree(struct db *db, int64_t project, struct str base) {
    // The larger id is the code that came later, unless a revert has brought old code back.
    return db_run(db,
                  "SELECT max(ifnull((SELECT tree FROM run WHERE project = ?1 AND branch = ?2"
                  "  AND is_baseline AND verdict = 'pass' ORDER BY number DESC LIMIT 1), 0),"
                  " ifnull((SELECT accepted_tree FROM project WHERE id = ?1), 0))",
                  SQL_INT(project), SQL_TEXT(base));
}
