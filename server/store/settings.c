#include "server/store/settings.h"

#include "server/database/column.h"

bool settings_is_public(struct db *db, int64_t project) {
    return db_run(db, "SELECT 1 FROM public_project WHERE project = ?1", SQL_INT(project));
}

void settings_set_public(struct db *db, int64_t project, bool is_public) {
    if (is_public)
        db_run(db, "INSERT OR IGNORE INTO public_project (project) VALUES (?1)", SQL_INT(project));
    else
        db_run(db, "DELETE FROM public_project WHERE project = ?1", SQL_INT(project));
}

id_vec settings_public_projects(struct db *db, struct arena *arena) {
    return query_ids(db_query(db, "SELECT project FROM public_project"), arena);
}
