#include "server/database/schema.h"

#include "common/buffer.h"
#include "common/embedded.h"
#include "server/database/connection.h"
#include "server/database/old_sqlite.h"

#include <inttypes.h>
#include <stdlib.h>

enum { APPLICATION_ID = 0x52414345 }; // "RACE"

extern const struct embedded_file schema_files[]; // In the order of their names.

static int64_t version_of(const struct embedded_file *file) {
    return strtol(file->name, NULL, 10);
}

static int64_t latest_version(void) {
    int64_t latest = 0;
    for (const struct embedded_file *file = schema_files; file->name; file++)
        latest = version_of(file);
    return latest;
}

bool schema_accepts(struct db *db, struct error *err) {
    int64_t application = db_run(db, "PRAGMA application_id");
    int64_t version = db_run(db, "PRAGMA user_version");
    bool is_blank =
        application == 0 && version == 0 && db_run(db, "SELECT count(*) FROM sqlite_schema") == 0;
    if (!db_check(db, err))
        return false;
    if (application != APPLICATION_ID && !is_blank)
        return error_set(err, ERR_SYSTEM, "it is not a racebook database");
    if (version > latest_version())
        return error_set(err, ERR_SYSTEM,
                         "it was written by a newer racebook (format %" PRId64
                         "; this one reads up to %" PRId64 "), so upgrade racebook",
                         version, latest_version());
    return true;
}

void schema_stamp(struct db *db) {
    SCOPED(buffer_release) struct buffer stamp = {0};
    buffer_format(&stamp, "PRAGMA application_id = %d; PRAGMA user_version = %" PRId64,
                  APPLICATION_ID, latest_version());
    db_script(db, stamp.ptr);
}

struct db *schema_open_to_read(const char *folder) {
    SCOPED(buffer_release) struct buffer path = {0};
    buffer_format(&path, "%s/racebook.db", folder);
    struct db *db = db_open(path.ptr, SQLITE_OPEN_READONLY);
    struct error err;
    if (!schema_accepts(db, &err)) {
        error_prefix(&err, "opening %s", path.ptr);
        db_reset(db);
        db_fail(db, &err);
    }
    old_sqlite_skip_triggers(db);
    return db;
}

bool schema_migrate(struct db *db, struct error *err) {
    int64_t version = db_run(db, "PRAGMA user_version");
    if (version > 0 && version < latest_version())
        old_sqlite_rewrite_triggers(db);
    // These pragmas only act outside a transaction, and the first only before there are tables.
    // A database without tables has nothing to lose, so it is spared the syncs.
    if (version == 0)
        db_script(db, "PRAGMA synchronous = OFF; PRAGMA auto_vacuum = INCREMENTAL");
    db_script(db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
    if (version == latest_version())
        return db_check(db, err);
    db_script(db, "BEGIN IMMEDIATE");
    for (const struct embedded_file *file = schema_files; file->name; file++) {
        if (version_of(file) <= version)
            continue;
        old_sqlite_run_migration(db, embedded_str(file));
        if (!db_check(db, err))
            return error_wrap(err, "applying %s", file->name);
    }
    schema_stamp(db);
    db_script(db, "COMMIT");
    return db_check(db, err);
}
