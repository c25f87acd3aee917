#include "server/store/seen_in.h"

#include "server/database/column.h"

void race_note_file(struct db *db, int64_t project, int64_t race, struct str path) {
    db_run(db, "INSERT OR IGNORE INTO race_file VALUES (?1, ?2, ?3)", SQL_INT(race),
           SQL_INT(project), SQL_TEXT(path));
}

str_vec race_files(struct db *db, struct arena *arena, int64_t race) {
    return query_strs(db_query(db, "SELECT path FROM race_file WHERE race = ?1", SQL_INT(race)),
                      arena);
}

bool race_file_is_stored(struct db *db, int64_t project, struct str path) {
    return db_run(db, "SELECT 1 FROM race_file WHERE project = ?1 AND path = ?2 LIMIT 1",
                  SQL_INT(project), SQL_TEXT(path));
}

void race_note_program(struct db *db, int64_t race, struct str program) {
    db_run(db, "INSERT OR IGNORE INTO race_program VALUES (?1, ?2)", SQL_INT(race),
           SQL_TEXT(program));
}

void site_note_caller(struct db *db, int64_t site, struct str caller) {
    db_run(db, "INSERT OR IGNORE INTO site_caller VALUES (?1, ?2)", SQL_INT(site),
           SQL_TEXT(caller));
}

str_vec site_callers(struct db *db, struct arena *arena, int64_t site) {
    return query_strs(
        db_query(db, "SELECT function FROM site_caller WHERE site = ?1", SQL_INT(site)), arena);
}

bool site_lacks_caller(struct db *db, int64_t site, struct str caller) {
    return db_run(db, "SELECT NOT max(function = ?2) FROM site_caller WHERE site = ?1",
                  SQL_INT(site), SQL_TEXT(caller));
}
