#include "server/store/content.h"

#include "common/compression.h"
#include "common/digest.h"

int64_t content_find(struct db *db, int64_t project, struct str hash) {
    return db_run(db, "SELECT id FROM content WHERE project = ?1 AND hash = ?2", SQL_INT(project),
                  SQL_TEXT(hash));
}

int64_t content_put(struct db *db, int64_t project, struct str bytes) {
    struct digest hash = digest_of(bytes);
    int64_t id = content_find(db, project, digest_str(&hash));
    if (id)
        return id;
    SCOPED(compressor_release) struct compressor *compressor = compressor_create();
    SCOPED(buffer_release) struct buffer compressed = {0};
    compressor_add(compressor, bytes, true, &compressed);
    db_run(db, "INSERT INTO content (project, hash, packed) VALUES (?1, ?2, ?3)", SQL_INT(project),
           SQL_TEXT(digest_str(&hash)), SQL_BLOB(buffer_str(&compressed)));
    return db_last_id(db);
}

bool content_get(struct db *db, struct arena *arena, int64_t id, struct str *bytes) {
    SCOPED(query_release)
    struct query query = db_query(db, "SELECT packed FROM content WHERE id = ?1", SQL_INT(id));
    if (!query_next(&query))
        return false;
    if (!decompress_whole(arena, query_bytes(&query, 0), STR(""), bytes)) {
        *bytes = STR("");
        db_fail_damaged(db);
    }
    return true;
}

bool content_exists(struct db *db, int64_t id) {
    return db_run(db, "SELECT 1 FROM content WHERE id = ?1", SQL_INT(id));
}
