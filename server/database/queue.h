// Inserts that wait, so that one statement takes many rows. That costs far less than one each.
//
// A connection writes its queued rows before any other query, so they are as good as stored.
// Rows of different statements may pass each other, so queue all parents before any child.
#pragma once

#include "server/database/db.h"

// `sql` is constant text that reads its rows from the table `queue`, in whose columns c1, c2...
// the values stand, 32 at most. They are copied. Call inside a write transaction.
#define db_queue(db, sql, ...) db_queue_with(db, sql, SQL_VALUES(__VA_ARGS__))

void db_queue_with(struct db *db, const char *sql, const struct value *values);
