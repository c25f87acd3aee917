// The inside of a connection, for the files of this folder that open and lend one.
#pragma once

#include "common/map.h"
#include "server/database/db.h"

#include <sqlite3.h>

enum { BUSY_WAIT_MS = 2000 }; // For a lock that another program has.

struct db {
    sqlite3 *handle;
    struct arena arena;
    struct map statements; // From the address of SQL text to a list of struct statement.
    bool has_failed;
    struct error failure;
    struct store *store;  // That lends it, if any.
    struct db *next_idle; // In the store's pool.
};

// Never NULL: a failure is the connection's. `flags` are sqlite3_open_v2's.
struct db *db_open(const char *path, int flags);
// Accepts a pointer to NULL.
void db_release(struct db **db);
// Runs any number of statements, which are not cached.
void db_script(struct db *db, const char *sql);
// Rolls back an open transaction and forgets the failure.
void db_reset(struct db *db);
