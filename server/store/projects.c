#include "server/store/projects.h"

#include "server/database/column.h"

int64_t project_find(struct db *db, struct str name) {
    return db_run(db, "SELECT id FROM project WHERE name = ?1", SQL_TEXT(name));
}

int64_t project_ensure(struct db *db, struct str name) {
    int64_t id = project_find(db, name);
    if (id)
        return id;
    db_run(
        db,
        "INSERT INTO project (id, name)"
        " SELECT max(project, (SELECT ifnull(max(id), 0) FROM project)) + 1, ?1 FROM last_deleted",
        SQL_TEXT(name));
    return db_last_id(db);
}

void project_rename(struct db *db, int64_t project, struct str name) {
    db_run(db, "UPDATE project SET name = ?2 WHERE id = ?1", SQL_INT(project), SQL_TEXT(name));
}

struct str project_base(struct db *db, struct arena *arena, int64_t project) {
    return query_first_str(db_query(db, "SELECT base FROM project WHERE id = ?1", SQL_INT(project)),
                           arena);
}

void project_note(struct db *db, int64_t project, struct str base, struct str repository_url) {
    db_run(db, "UPDATE project SET base = ?2 WHERE id = ?1 AND base = '' AND ?2 != ''",
           SQL_INT(project), SQL_TEXT(base));
    db_run(
        db,
        "UPDATE project SET repository_url = ?2 WHERE id = ?1 AND ?2 NOT IN ('', repository_url)",
        SQL_INT(project), SQL_TEXT(repository_url));
}

void project_note_accepted(struct db *db, int64_t project, int64_t tree) {
    db_run(db, "UPDATE project SET accepted_tree = ifnull(?2, accepted_tree) WHERE id = ?1",
           SQL_INT(project), SQL_ID(tree));
}
