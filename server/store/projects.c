#include "server/store/projects.h"

int64_t project_find(struct db *db, struct str name) {
    return db_run(db, "SELECT id FROM project WHERE name = ?1", SQL_TEXT(name));
}

int64_t project_ensure(struct db *db, struct str name) {
    int64_t id = project_find(db, name);
    if (id)
        return id;
    db_run(db, "INSERT INTO project (name) VALUES (?1)", SQL_TEXT(name));
    return db_last_id(db);
}
