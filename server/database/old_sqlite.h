// What lets racebook run on SQLite 3.37, although its released migrations use 3.38's unixepoch()
// and ->>. db_open defines the first. No other SQL may be newer than 3.37; scripts/check-sql sees
// to that.
#pragma once

#include "server/database/db.h"

// Runs a migration with json_extract in the place of ->>.
void old_sqlite_run_migration(struct db *db, struct str sql);
// Makes that change to the triggers that an earlier release has stored. Call it before anything
// else reads the schema, outside a transaction.
void old_sqlite_rewrite_triggers(struct db *db);
// The same for a connection that only reads, and so can do without those triggers.
void old_sqlite_skip_triggers(struct db *db);
