#include "server/store/series.h"

#include "server/database/column.h"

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
                    int64_t rounds_before, struct str unprovoked) {
    static const char sql[] =
        "INSERT INTO race_series (race, series, hits, rounds_before, last_run, provoked_hits)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?3 * " MAY_HAVE_PROVOKED("?1", "?6") ")"
        " ON CONFLICT DO UPDATE SET hits = hits + excluded.hits, last_run = excluded.last_run,"
        " provoked_hits = provoked_hits + excluded.provoked_hits";
    db_run(db, sql, SQL_INT(race), SQL_INT(series), SQL_INT(rounds), SQL_INT(rounds_before),
           SQL_INT(run), SQL_TEXT(unprovoked));
}

bool race_was_provoked(struct db *db, int64_t race, struct str unprovoked) {
    return unprovoked.len > 0 && !db_run(db,
                                         "SELECT 1 FROM json_each(?2) CROSS JOIN race_program"
                                         " ON race = ?1 AND program = value LIMIT 1",
                                         SQL_INT(race), SQL_TEXT(unprovoked));
}

#define SELECT_ABSENCES                                                                            \
    "SELECT race_series.race, race_series.series, hits, series.rounds - "                          \
    "race_series.rounds_before,"                                                                   \
    " changed_commit IS NOT NULL, changed_commit, change_weight, misses, misses_needed,"           \
    " (SELECT created_at FROM run WHERE id = tip_run), provoked_hits FROM "
#define ITS_SERIES " CROSS JOIN series ON series.id = race_series.series"

static absence_vec read_absences(struct query query, struct arena *arena) {
    SCOPED(query_release) struct query q = query;
    absence_vec absences = {0};
    while (query_next(&q))
        VEC_PUSH(arena, &absences,
                 (struct absence){query_int(&q, 0), query_int(&q, 1), query_int(&q, 2),
                                  query_int(&q, 3), query_int(&q, 4), query_str(&q, 5, arena),
                                  (enum change_weight)query_int(&q, 6), query_int(&q, 7),
                                  query_int(&q, 8), query_int(&q, 9), query_int(&q, 10)});
    return absences;
}

absence_vec absences_by_path(struct db *db, struct arena *arena, int64_t project, int64_t series,
                             struct str path) {
    return read_absences(
        db_query(db,
                 SELECT_ABSENCES
                 "race_file CROSS JOIN race_series"
                 " ON race_series.race = race_file.race AND race_series.series = ?3" ITS_SERIES
                 " WHERE race_file.project = ?1 AND path = ?2",
                 SQL_INT(project), SQL_TEXT(path), SQL_INT(series)),
        arena);
}

absence_vec absences_counted(struct db *db, struct arena *arena, int64_t series,
                             struct str programs) {
    return read_absences(
        db_query(db,
                 SELECT_ABSENCES
                 "race_series INDEXED BY race_series_changed" ITS_SERIES
                 " WHERE race_series.series = ?1 AND changed_commit IS NOT NULL AND (?2 = '[]'"
                 " OR NOT EXISTS (SELECT 1 FROM race_program WHERE race = race_series.race)"
                 " OR EXISTS (SELECT 1 FROM race_program WHERE race = race_series.race AND program"
                 "  IN (SELECT json_extract(value, '$.name') FROM json_each(?2))))",
                 SQL_INT(series), SQL_TEXT(programs)),
        arena);
}

absence_vec absences_of_race(struct db *db, struct arena *arena, int64_t race, struct str branch) {
    return read_absences(db_query(db,
                                  SELECT_ABSENCES
                                  "race_series" ITS_SERIES
                                  " WHERE race = ?1 AND is_baseline AND branch = ?2",
                                  SQL_INT(race), SQL_TEXT(branch)),
                         arena);
}

void absence_save(struct db *db, const struct absence *absence) {
    db_run(db,
           "UPDATE race_series SET changed_commit = iif(?3, ?4, NULL), change_weight = ?5,"
           " misses = ?6, misses_needed = ?7 WHERE race = ?1 AND series = ?2",
           SQL_INT(absence->race), SQL_INT(absence->series), SQL_INT(absence->is_counted),
           SQL_TEXT(absence->commit), SQL_INT(absence->weight), SQL_INT(absence->misses),
           SQL_INT(absence->misses_needed));
}

void race_forget_absences(struct db *db, int64_t race) {
    db_run(db, "UPDATE race_series SET changed_commit = NULL, misses = 0 WHERE race = ?1",
           SQL_INT(race));
}
