// How much a data folder holds.
#pragma once

#include "server/database/db.h"

struct usage {
    int64_t projects, runs, open_races, pending_deliveries;
    int64_t database_bytes, binary_bytes;
};

struct usage usage_measure(struct db *db);
// The database's pages that are in use, and the binaries.
int64_t usage_total_bytes(struct db *db);
int64_t usage_database_bytes(struct db *db);
