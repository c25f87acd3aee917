#include "server/store/ancestry.h"

// The commits at and above `start`. The bound keeps a vast history from stalling an upload.
#define HISTORY(name, start)                                                                       \
    name "(id) AS (SELECT " start " UNION SELECT parent FROM " name                                \
         " CROSS JOIN ancestry"                                                                    \
         " WHERE project = ?1 AND child = " name ".id LIMIT 200000)"

void ancestry_add(struct db *db, int64_t project, struct str commit, const str_vec *parents) {
    for (size_t i = 0; i == 0 || i < parents->count; i++)
        db_run(db, "INSERT OR IGNORE INTO ancestry VALUES (?1, ?2, ?3)", SQL_INT(project),
               SQL_TEXT(commit), SQL_TEXT(parents->count > 0 ? parents->items[i] : STR("")));
}

enum containment ancestry_contains(struct db *db, int64_t project, struct str commit,
                                   struct str ancestor) {
    if (commit.len == 0 || ancestor.len == 0)
        return CONTAINS_UNTOLD;
    if (db_run(db,
               "WITH RECURSIVE " HISTORY("ours", "?2") " SELECT 1 FROM ours WHERE id = ?3 LIMIT 1",
               SQL_INT(project), SQL_TEXT(commit), SQL_TEXT(ancestor)))
        return CONTAINS_YES;
    // Where the known history breaks off, it could go on to the ancestor, unless that point is
    // itself before the ancestor.
    bool has_gap = db_run(
        db,
        "WITH RECURSIVE " HISTORY("ours", "?2") ", " HISTORY("theirs", "?3")
        " SELECT 1 FROM ours WHERE id != '' AND id NOT IN theirs"
        " AND NOT EXISTS (SELECT 1 FROM ancestry WHERE project = ?1 AND child = ours.id) LIMIT 1",
        SQL_INT(project), SQL_TEXT(commit), SQL_TEXT(ancestor));
    return has_gap ? CONTAINS_UNTOLD : CONTAINS_NO;
}
