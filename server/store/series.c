#include "server/store/series.h"

#include "server/database/column.h"
#include "server/database/queue.h"
#include "server/races/absence.h"

// A suite that has not run for this long is retired, and no longer holds a fix back.
enum { RETIRED_AFTER_SECONDS = 30 * 24 * 60 * 60 };

struct series series_ensure(struct db *db, int64_t project, struct str suite, struct str branch,
                            bool is_baseline) {
    const struct value *key =
        SQL_VALUES(SQL_INT(project), SQL_TEXT(suite), SQL_TEXT(branch), SQL_INT(is_baseline));
    db_run_with(db,
                "INSERT OR IGNORE INTO series (project, suite, branch, is_baseline) VALUES (?1, "
                "?2, ?3, ?4)",
                key);
    SCOPED(query_release)
    struct query q =
        db_query_with(db,
                      "SELECT id, rounds, rounds_before_tip, tip_run FROM series"
                      " WHERE project = ?1 AND suite = ?2 AND branch = ?3 AND is_baseline = ?4",
                      key);
    if (!query_next(&q))
        return (struct series){0};
    return (struct series){query_int(&q, 0), query_int(&q, 1), query_int(&q, 2), query_int(&q, 3)};
}

void series_save(struct db *db, const struct series *series) {
    db_run(db, "UPDATE series SET rounds = ?2, rounds_before_tip = ?3, tip_run = ?4 WHERE id = ?1",
           SQL_INT(series->id), SQL_INT(series->rounds), SQL_INT(series->rounds_before_tip),
           SQL_ID(series->tip_run));
}

bool series_has_commit(struct db *db, int64_t project, int64_t series, struct str commit) {
    return db_run(db,
                  "SELECT 1 FROM run INDEXED BY run_by_revision WHERE is_baseline AND project = ?1"
                  " AND revision = ?3 AND series = ?2 LIMIT 1",
                  SQL_INT(project), SQL_INT(series), SQL_TEXT(commit));
}

void series_add_hit(struct db *db, int64_t series, int64_t race, int64_t run, int64_t rounds,
                    int64_t rounds_before) {
    db_queue(db,
             "INSERT INTO race_series (race, series, hits, rounds_before, last_run)"
             " SELECT c1, c2, c3, c4, c5 FROM queue WHERE true"
             " ON CONFLICT DO UPDATE SET hits = hits + excluded.hits, last_run = excluded.last_run",
             SQL_INT(race), SQL_INT(series), SQL_INT(rounds), SQL_INT(rounds_before), SQL_INT(run));
}

void series_note_change(struct db *db, int64_t project, const struct series *series,
                        struct str path, struct str commit) {
    SCOPED(query_release)
    struct query q = db_query(
        db,
        "SELECT race.id, hits, rounds_before FROM race_file"
        " CROSS JOIN race_series ON race_series.race = race_file.race AND series = ?3"
        " CROSS JOIN race ON race.id = race_file.race"
        " WHERE race_file.project = ?1 AND path = ?2 AND changed_at IS NULL AND state = 'open'",
        SQL_INT(project), SQL_TEXT(path), SQL_INT(series->id));
    while (query_next(&q)) {
        // The rate is the one from before the change: later misses must not lower it.
        int64_t needed = absence_misses_needed(query_int(&q, 1), series->rounds - query_int(&q, 2));
        db_run(db,
               "UPDATE race_series SET changed_at = ?3, misses = 0, misses_needed = ?4"
               " WHERE race = ?1 AND series = ?2",
               SQL_INT(query_int(&q, 0)), SQL_INT(series->id), SQL_TEXT(commit), SQL_INT(needed));
    }
}

str_vec race_changes(struct db *db, struct arena *arena, int64_t race) {
    return query_strs(db_query(db,
                               "SELECT changed_at FROM race_series"
                               " WHERE race = ?1 AND changed_at IS NOT NULL",
                               SQL_INT(race)),
                      arena);
}

void race_forget_change(struct db *db, int64_t race, struct str commit) {
    db_run(
        db,
        "UPDATE race_series SET changed_at = NULL, misses = 0 WHERE race = ?1 AND changed_at = ?2",
        SQL_INT(race), SQL_TEXT(commit));
    db_run(db, "UPDATE race SET is_quiet = 0 WHERE id = ?1 AND is_quiet", SQL_INT(race));
}

id_vec series_add_misses(struct db *db, struct arena *arena, int64_t series, int64_t rounds,
                         struct str programs) {
    db_run(db,
           "UPDATE race_series INDEXED BY race_series_changed SET misses = misses + ?2"
           " WHERE series = ?1 AND changed_at IS NOT NULL AND (?3 = '[]'"
           " OR NOT EXISTS (SELECT 1 FROM race_program WHERE race = race_series.race)"
           " OR EXISTS (SELECT 1 FROM race_program WHERE race = race_series.race"
           "  AND program IN (SELECT json_extract(value, '$.name') FROM json_each(?3))))",
           SQL_INT(series), SQL_INT(rounds), SQL_TEXT(programs));
    db_run(db,
           "UPDATE race SET is_quiet = 1 WHERE state = 'open' AND NOT is_quiet AND id IN"
           " (SELECT race FROM race_series INDEXED BY race_series_changed"
           "  WHERE series = ?1 AND changed_at IS NOT NULL AND misses > 0)",
           SQL_INT(series));
    return query_ids(
        db_query(
            db,
            "SELECT race FROM race_series AS ours INDEXED BY race_series_changed"
            " JOIN race ON race.id = ours.race WHERE series = ?1 AND changed_at IS NOT NULL"
            " AND misses >= misses_needed AND state = 'open' AND NOT EXISTS ("
            "  SELECT 1 FROM race_series AS theirs JOIN series ON series.id = theirs.series"
            "  JOIN run ON run.id = tip_run WHERE theirs.race = ours.race"
            "  AND series.is_baseline AND series.branch = (SELECT branch FROM series WHERE id = ?1)"
            "  AND run.created_at > unixepoch() - ?2"
            "  AND (theirs.changed_at IS NULL OR theirs.misses < theirs.misses_needed))",
            SQL_INT(series), SQL_INT(RETIRED_AFTER_SECONDS)),
        arena);
}

#define PROJECT_PAIRS "SELECT pair.id FROM race JOIN pair ON pair.race = race.id WHERE project = ?1"

str_vec branch_showing_commits(struct db *db, struct arena *arena, int64_t project,
                               struct str branch) {
    return query_strs(db_query(db,
                               "SELECT DISTINCT revision FROM pair_shown"
                               " WHERE branch = ?2 AND pair IN (" PROJECT_PAIRS ")",
                               SQL_INT(project), SQL_TEXT(branch)),
                      arena);
}

void branch_forget_commit(struct db *db, int64_t project, struct str branch, struct str commit) {
    db_run(db,
           "DELETE FROM pair_shown WHERE branch = ?2 AND revision = ?3"
           " AND pair IN (" PROJECT_PAIRS ")",
           SQL_INT(project), SQL_TEXT(branch), SQL_TEXT(commit));
}
