#include "server/database/db.h"

#include "server/database/connection.h"

#include <stdlib.h>
#include <time.h>

// Queries that nest may have the same text, so one text can have several of these.
struct statement {
    sqlite3_stmt *prepared;
    bool is_in_use;
    struct statement *next;
};

static void fail_with(struct db *db, int code) {
    if (db->has_failed)
        return;
    db->has_failed = true;
    int primary = code & 0xff;
    const char *cause = db->handle ? sqlite3_errmsg(db->handle) : sqlite3_errstr(code);
    bool is_io = primary == SQLITE_IOERR || primary == SQLITE_CANTOPEN;
    // SQLite does not keep errno for every failed write.
    bool is_write = code == SQLITE_IOERR_WRITE || code == SQLITE_IOERR_FSYNC ||
                    code == SQLITE_IOERR_TRUNCATE || code == SQLITE_IOERR_SHMSIZE;
    if (primary == SQLITE_BUSY || primary == SQLITE_PROTOCOL)
        error_fill(&db->failure, ERR_BUSY, "the database is locked by another program");
    else if (primary == SQLITE_FULL || primary == SQLITE_READONLY || is_write ||
             (is_io && errno_is_storage(sqlite3_system_errno(db->handle))))
        error_fill(&db->failure, ERR_STORAGE,
                   "the database cannot be written, as its disk is full or read-only (%s)", cause);
    else
        error_fill(&db->failure, ERR_SYSTEM, "database error: %s", cause);
}

// Counting allocations takes one mutex for all connections.
__attribute__((constructor)) static void db_start(void) {
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static void unixepoch(sqlite3_context *result, UNUSED int count, UNUSED sqlite3_value **arguments) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    sqlite3_result_int64(result, now.tv_sec);
}

// SQLite has it only from 3.38 on. This one takes no arguments.
static void define_unixepoch(struct db *db) {
    // As it is called deterministic, a statement asks for the time once and not for each row.
    // Should this fail, so does each statement that names the function.
    sqlite3_create_function(db->handle, "unixepoch", 0,
                            SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, NULL, unixepoch,
                            NULL, NULL);
}

struct db *db_open(const char *path, int flags) {
    struct db *db = allocated(calloc(1, sizeof(*db)));
    int code = sqlite3_open_v2(path, &db->handle,
                               flags | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_EXRESCODE, NULL);
    if (code != SQLITE_OK) {
        fail_with(db, code);
        return db;
    }
    sqlite3_busy_timeout(db->handle, BUSY_WAIT_MS);
    // Otherwise a misspelled "column" would be taken for a text.
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_DQS_DDL, 0, NULL);
    define_unixepoch(db);
    return db;
}

void db_release(struct db **db) {
    if (!*db)
        return;
    MAP_EACH (entry, &(*db)->statements) {
        for (struct statement *each = entry->value; each; each = each->next)
            sqlite3_finalize(each->prepared);
    }
    sqlite3_close((*db)->handle);
    arena_release(&(*db)->arena);
    free(*db);
    *db = NULL;
}

void db_script(struct db *db, const char *sql) {
    int code = db->has_failed ? SQLITE_OK : sqlite3_exec(db->handle, sql, NULL, NULL, NULL);
    if (code != SQLITE_OK)
        fail_with(db, code);
}

void db_reset(struct db *db) {
    db->has_failed = false;
    // Some failures, such as a full disk, have rolled back already.
    if (db->handle && !sqlite3_get_autocommit(db->handle))
        db_run(db, "ROLLBACK");
    db->has_failed = false;
}

static struct statement *take_statement(struct db *db, const char *sql) {
    struct map_entry *entry = map_entry(&db->arena, &db->statements, MAP_KEY(sql));
    struct statement *statement = entry->value;
    while (statement && statement->is_in_use)
        statement = statement->next;
    if (!statement) {
        sqlite3_stmt *prepared = NULL;
        int code =
            sqlite3_prepare_v3(db->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, &prepared, NULL);
        if (code != SQLITE_OK) {
            fail_with(db, code);
            return NULL;
        }
        statement = ARENA_NEW(&db->arena, struct statement, 1);
        *statement = (struct statement){.prepared = prepared, .next = entry->value};
        entry->value = statement;
    }
    statement->is_in_use = true;
    return statement;
}

static int bind_value(sqlite3_stmt *prepared, int index, const struct value *value) {
    // SQLite would take a NULL pointer for SQL's NULL.
    const char *bytes = value->bytes.ptr ? value->bytes.ptr : "";
    switch (value->type) {
    case VALUE_INT:
        return sqlite3_bind_int64(prepared, index, value->number);
    case VALUE_TEXT:
        return sqlite3_bind_text64(prepared, index, bytes, value->bytes.len, SQLITE_STATIC,
                                   SQLITE_UTF8);
    case VALUE_BLOB:
        return sqlite3_bind_blob64(prepared, index, bytes, value->bytes.len, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(prepared, index);
    }
}

struct query db_query_with(struct db *db, const char *sql, const struct value *values) {
    struct query query = {db, db->has_failed ? NULL : take_statement(db, sql)};
    for (int i = 0; query.statement && values[i].type != VALUE_END; i++) {
        int code = bind_value(query.statement->prepared, i + 1, &values[i]);
        if (code != SQLITE_OK) {
            fail_with(db, code);
            query_release(&query);
        }
    }
    return query;
}

int64_t db_run_with(struct db *db, const char *sql, const struct value *values) {
    SCOPED(query_release) struct query query = db_query_with(db, sql, values);
    int64_t first = query_next(&query) ? query_int(&query, 0) : 0;
    while (query_next(&query))
        continue;
    return db->has_failed ? 0 : first;
}

int64_t db_last_id(struct db *db) {
    return db->has_failed ? 0 : sqlite3_last_insert_rowid(db->handle);
}

int64_t db_changes(struct db *db) {
    return db->has_failed ? 0 : sqlite3_changes64(db->handle);
}

void db_fail(struct db *db, const struct error *err) {
    if (!db->has_failed)
        db->failure = *err;
    db->has_failed = true;
}

void db_fail_damaged(struct db *db) {
    db_fail(db,
            &(struct error){ERR_SYSTEM, "a stored text is damaged; run `racebook-server check`"});
}

bool db_check(struct db *db, struct error *err) {
    if (db->has_failed)
        *err = db->failure;
    return !db->has_failed;
}

bool query_next(struct query *query) {
    if (query->statement && !query->db->has_failed) {
        int code = sqlite3_step(query->statement->prepared);
        if (code == SQLITE_ROW)
            return true;
        if (code != SQLITE_DONE)
            fail_with(query->db, code);
    }
    // Another step would start the statement over.
    query_release(query);
    return false;
}

int64_t query_int(struct query *query, int column) {
    return query->statement ? sqlite3_column_int64(query->statement->prepared, column) : 0;
}

struct str query_bytes(struct query *query, int column) {
    if (!query->statement)
        return STR("");
    sqlite3_stmt *prepared = query->statement->prepared;
    const char *bytes = sqlite3_column_blob(prepared, column);
    return bytes ? (struct str){bytes, (size_t)sqlite3_column_bytes(prepared, column)} : STR("");
}

struct str query_str(struct query *query, int column, struct arena *arena) {
    return arena_copy(arena, query_bytes(query, column));
}

void query_release(struct query *query) {
    if (!query->statement)
        return;
    // A write that returns rows can still fail here, if it was not stepped to its end.
    int code = sqlite3_reset(query->statement->prepared);
    if (code != SQLITE_OK)
        fail_with(query->db, code);
    sqlite3_clear_bindings(query->statement->prepared);
    query->statement->is_in_use = false;
    query->statement = NULL;
}
