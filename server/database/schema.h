// The database's format: the files schema/NNN_*.sql, applied in order.
#pragma once

#include "server/database/db.h"

// False if the database is another program's or a newer racebook's. It writes nothing.
MUST_USE bool schema_accepts(struct db *db, struct error *err);
// Brings an accepted database up to date in one transaction.
MUST_USE bool schema_migrate(struct db *db, struct error *err);
// Marks the database as racebook's, in today's format. That always writes a page.
void schema_stamp(struct db *db);

// A data folder's database, for a program other than its server. Never NULL: a failure is the
// connection's. Guard it with SCOPED(db_release).
struct db *schema_open_to_read(const char *folder);
