#include "server/store/answers.h"

#include "common/buffer.h"
#include "common/json.h"
#include "server/database/column.h"

enum { KEPT_S = 24 * 60 * 60 };

bool answer_find(struct db *db, struct arena *arena, int64_t project, struct str request,
                 id_vec *races, str_vec *warnings) {
    if (!db_run(db, "SELECT 1 FROM triage_answer WHERE request = ?1", SQL_TEXT(request)))
        return false;
    // The row of a race that was deleted since may be another project's now.
    *races = query_ids(db_query(db,
                                "SELECT race.id FROM triage_answer, json_each(races)"
                                " CROSS JOIN race ON race.id = value"
                                " WHERE request = ?1 AND project = ?2",
                                SQL_TEXT(request), SQL_INT(project)),
                       arena);
    *warnings = query_strs(
        db_query(db, "SELECT value FROM triage_answer, json_each(warnings) WHERE request = ?1",
                 SQL_TEXT(request)),
        arena);
    return true;
}

void answer_keep(struct db *db, struct str request, int64_t now, id_vec races, str_vec warnings) {
    SCOPED(json_release) json_t *rows = json_array();
    VEC_EACH (race, &races)
        json_array_append_new(rows, json_integer(*race));
    SCOPED(json_release) json_t *texts = json_texts(warnings);
    SCOPED(buffer_release) struct buffer rows_json = {0};
    SCOPED(buffer_release) struct buffer texts_json = {0};
    json_write(&rows_json, rows);
    json_write(&texts_json, texts);
    db_run(db, "DELETE FROM triage_answer WHERE at < ?1", SQL_INT(now - KEPT_S));
    db_run(db, "INSERT INTO triage_answer VALUES (?1, ?2, ?3, ?4)", SQL_TEXT(request), SQL_INT(now),
           SQL_TEXT(buffer_str(&rows_json)), SQL_TEXT(buffer_str(&texts_json)));
}
