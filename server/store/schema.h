// The database's format: the files schema/NNN_*.sql, applied in order.
#pragma once

#include "server/store/db.h"

// False if the database is another program's or a newer racebook's. It writes nothing.
MUST_USE bool schema_accepts(struct db *db, struct error *err);
// Brings an accepted database up to date in one transaction.
MUST_USE bool schema_migrate(struct db *db, struct error *err);
