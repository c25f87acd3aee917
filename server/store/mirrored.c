#include "server/store/mirrored.h"

#include "server/database/column.h"
#include "server/store/seen_in.h"

id_vec races_mirrored(struct db *db, struct arena *arena, int64_t project) {
    return query_ids(db_query(db,
                              "SELECT DISTINCT race FROM site WHERE project = ?1 AND is_mirrored",
                              SQL_INT(project)),
                     arena);
}

bool site_is_mirrored(struct db *db, int64_t site) {
    return db_run(db, "SELECT is_mirrored FROM site WHERE id = ?1", SQL_INT(site));
}

void site_set_mirrored(struct db *db, int64_t site, bool is_mirrored) {
    db_run(db, "UPDATE site SET is_mirrored = ?2 WHERE id = ?1 AND is_mirrored != ?2",
           SQL_INT(site), SQL_INT(is_mirrored));
}

void race_take_evidence(struct db *db, int64_t project, int64_t race,
                        const struct evidence *evidence) {
    VEC_EACH (program, &evidence->programs)
        race_note_program(db, race, *program);
    VEC_EACH (file, &evidence->files)
        race_note_file(db, project, race, file->path);
    db_run(db,
           "UPDATE race SET filed_hits = ?2, filed_rounds = ?3, is_filed_provoked = ?4"
           " WHERE id = ?1 AND (filed_rounds = 0"
           " OR (?2 + 1) * (filed_rounds + 2) < (filed_hits + 1) * (?3 + 2))",
           SQL_INT(race), SQL_INT(evidence->hits), SQL_INT(evidence->rounds),
           SQL_INT(evidence->is_provoked));
}

void race_rename(struct db *db, int64_t race, struct str name) {
    SCOPED(arena_release) struct arena scratch = {0};
    str_vec old =
        query_strs(db_query(db, "SELECT name FROM race WHERE id = ?1", SQL_INT(race)), &scratch);
    if (old.count == 0)
        return;
    const struct value *values = SQL_VALUES(SQL_INT(race), SQL_TEXT(name), SQL_TEXT(old.items[0]));
    int64_t holder = db_run(db, "SELECT id FROM race WHERE merged_into = ?1 AND name = ?2",
                            SQL_INT(race), SQL_TEXT(name));
    db_run(db, "UPDATE race SET name = '' WHERE id = ?1", SQL_INT(race));
    if (holder)
        db_run(db, "UPDATE race SET name = ?2 WHERE id = ?1", SQL_INT(holder),
               SQL_TEXT(old.items[0]));
    else
        db_run_with(db,
                    "INSERT INTO race (project, name, merged_into, kind)"
                    " SELECT project, ?3, id, kind FROM race WHERE id = ?1",
                    values);
    db_run(db, "UPDATE race SET name = ?2 WHERE id = ?1", SQL_INT(race), SQL_TEXT(name));
}

void race_delete_unseen(struct db *db, int64_t race) {
    static const char *const deletions[] = {
        "DELETE FROM pair WHERE race = ?1",      "DELETE FROM site WHERE race = ?1",
        "DELETE FROM race_file WHERE race = ?1", "DELETE FROM race_program WHERE race = ?1",
        "DELETE FROM race_text WHERE race = ?1", "DELETE FROM race WHERE id = ?1",
    };
    bool is_seen = db_run(db,
                          "SELECT 1 FROM race WHERE merged_into = ?1"
                          " OR (id = ?1 AND (first_run IS NOT NULL OR report_count > 0))"
                          " UNION SELECT 1 FROM decision WHERE race = ?1",
                          SQL_INT(race));
    for (size_t i = 0; i < COUNT(deletions) && !is_seen; i++)
        db_run(db, deletions[i], SQL_INT(race));
}
