#include "server/database/old_sqlite.h"

#include "server/database/connection.h"

#define ARROW "'value ->> ''awaits'''"
#define CALL "'json_extract(value, ''$.awaits'')'"

enum { FIRST_VERSION_WITH_ARROW = 3038000 };

void old_sqlite_run_migration(struct db *db, struct str sql) {
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(query_release)
    struct query query = db_query(db, "SELECT replace(?1, " ARROW ", " CALL ")", SQL_TEXT(sql));
    struct str rewritten = query_next(&query) ? query_str(&query, 0, &arena) : STR("");
    query_release(&query);
    db_script(db, rewritten.ptr);
}

// With writable_schema SQLite passes over what it cannot parse. Without it, 3.37 refuses the whole
// database, and even DROP TRIGGER.
void old_sqlite_rewrite_triggers(struct db *db) {
    db_script(db, "PRAGMA writable_schema = ON");
    db_run(db, "UPDATE sqlite_schema SET sql = replace(sql, " ARROW ", " CALL
               ")"
               " WHERE type = 'trigger' AND instr(sql, " ARROW ")");
    db_script(db, "PRAGMA writable_schema = RESET");
}

void old_sqlite_skip_triggers(struct db *db) {
    // This also hides damage to the schema, so it is done only where there is no other way.
    if (sqlite3_libversion_number() >= FIRST_VERSION_WITH_ARROW)
        return;
    db_script(db, "PRAGMA writable_schema = ON");
    if (!db_run(db, "SELECT 1 FROM sqlite_schema WHERE instr(sql, " ARROW ")"))
        db_script(db, "PRAGMA writable_schema = RESET");
}
