// A data folder: its lock, its database and the connections to it. Safe on any thread.
//
// One connection does all writes and checkpoints, as SQLite before 3.51.3 can lose commits when
// two connections share that work.
#pragma once

#include "server/database/db.h"

// Locks the folder, creates or migrates its database and clears its tmp/. Returns NULL and fills
// `err` on failure; a newer or foreign database is left untouched. ERR_CONFLICT means that
// another process has the folder.
struct store *store_open(const char *folder, struct error *err);
// Accepts a pointer to NULL.
void store_release(struct store **store);
// An absolute path.
const char *store_folder(const struct store *store);
// Where a data folder has the file of a row of the binary table.
const char *binary_path_in(struct arena *arena, const char *folder, int64_t id);

// Both begin a transaction and never return NULL: a failure is the connection's (db.h).
// Guard the result with SCOPED(store_return).
struct db *store_read(struct store *store);
// Waits for the one writer. A thread may also hold a reader.
struct db *store_write(struct store *store);
// The same, but foreign keys are neither checked nor followed.
struct db *store_write_unchecked(struct store *store);
// Makes the writes durable, or gives the first failure.
MUST_USE bool store_commit(struct db *db, struct error *err);
// Rolls back what was not committed and gives the connection back. Accepts a pointer to NULL.
void store_return(struct db **db);

// False if the database cannot be read or written. It writes only after a write has failed.
MUST_USE bool store_check_health(struct store *store, struct error *err);
