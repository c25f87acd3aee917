#include "server/store/webhooks.h"

#include "common/digest.h"
#include "server/database/column.h"

bool webhook_find(struct db *db, struct arena *arena, int64_t project, struct webhook *webhook) {
    SCOPED(query_release)
    struct query row = db_query(db,
                                "SELECT url, secret, last_error,"
                                " (SELECT count(*) FROM webhook_delivery WHERE project = ?1)"
                                " FROM webhook WHERE project = ?1",
                                SQL_INT(project));
    if (!query_next(&row))
        return false;
    *webhook = (struct webhook){query_str(&row, 0, arena), query_str(&row, 1, arena),
                                query_str(&row, 2, arena), query_int(&row, 3)};
    return true;
}

void webhook_set(struct db *db, int64_t project, struct str url) {
    if (url.len == 0) {
        db_run(db, "DELETE FROM webhook WHERE project = ?1", SQL_INT(project));
        return;
    }
    struct digest secret = digest_random();
    db_run(db,
           "INSERT INTO webhook (project, url, secret) VALUES (?1, ?2, ?3)"
           " ON CONFLICT DO UPDATE SET url = ?2, secret = ?3, last_error = '' WHERE url != ?2",
           SQL_INT(project), SQL_TEXT(url), SQL_TEXT(digest_str(&secret)));
    db_run(db, "UPDATE webhook_delivery SET attempts = 0, due_at = unixepoch() WHERE project = ?1",
           SQL_INT(project));
}

void webhook_note_outcome(struct db *db, int64_t project, struct str error) {
    db_run(db, "UPDATE webhook SET last_error = ?2 WHERE project = ?1", SQL_INT(project),
           SQL_TEXT(error));
}

void webhook_enqueue(struct db *db, int64_t project, int64_t run) {
    db_run(db,
           "INSERT OR IGNORE INTO webhook_delivery (run, project, due_at)"
           " SELECT ?2, project, unixepoch() FROM webhook WHERE project = ?1",
           SQL_INT(project), SQL_INT(run));
}

void deliveries_due(struct db *db, struct arena *arena, delivery_vec *due) {
    SCOPED(query_release)
    struct query rows =
        db_query(db,
                 "SELECT run, project, attempts, name, url, secret"
                 " FROM webhook_delivery JOIN webhook USING (project)"
                 " JOIN project ON project.id = project WHERE due_at <= unixepoch()"
                 " AND run IN (SELECT min(run) FROM webhook_delivery GROUP BY project)");
    while (query_next(&rows))
        VEC_PUSH(arena, due,
                 (struct delivery){query_int(&rows, 0), query_int(&rows, 1), query_int(&rows, 2),
                                   query_str(&rows, 3, arena), query_str(&rows, 4, arena),
                                   query_str(&rows, 5, arena)});
}

id_vec delivery_races(struct db *db, struct arena *arena, int64_t run, enum status status,
                      bool with_repeats) {
    static const char sql[] =
        "SELECT race FROM hit JOIN run AS this ON this.id = hit.run"
        " WHERE this.id = ?1 AND status <= ?3 AND (?4"
        "  OR NOT EXISTS (SELECT 1 FROM hit AS earlier JOIN run ON run.id = earlier.run"
        "   WHERE earlier.race = hit.race AND earlier.run < ?1 AND earlier.pair = hit.pair"
        "   AND earlier.status <= ?3 AND run.is_baseline AND run.branch = this.branch)"
        "  OR EXISTS (SELECT 1 FROM decision WHERE race = hit.race AND action = 'regressed'"
        "   AND decision.revision = this.revision AND at >= this.created_at))"
        " GROUP BY race HAVING min(status) = ?2 ORDER BY race";
    return query_ids(db_query(db, sql, SQL_INT(run), SQL_INT(status), SQL_INT(STATUS_REGRESSED),
                              SQL_INT(with_repeats)),
                     arena);
}

void delivery_postpone(struct db *db, int64_t run, int64_t delay_s) {
    db_run(db,
           "UPDATE webhook_delivery SET attempts = attempts + 1, due_at = unixepoch() + ?2"
           " WHERE run = ?1",
           SQL_INT(run), SQL_INT(delay_s));
}

void delivery_remove(struct db *db, int64_t run) {
    db_run(db, "DELETE FROM webhook_delivery WHERE run = ?1", SQL_INT(run));
}
