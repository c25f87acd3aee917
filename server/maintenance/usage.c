#include "server/maintenance/usage.h"

int64_t usage_database_bytes(struct db *db) {
    return (db_run(db, "PRAGMA page_count") - db_run(db, "PRAGMA freelist_count")) *
           db_run(db, "PRAGMA page_size");
}

static int64_t binary_bytes(struct db *db) {
    return db_run(db, "SELECT sum(size) FROM binary");
}

struct usage usage_measure(struct db *db) {
    return (struct usage){
        .projects = db_run(db, "SELECT count(*) FROM project"),
        .runs = db_run(db, "SELECT count(*) FROM run"),
        .open_races =
            db_run(db, "SELECT count(*) FROM race WHERE state = 'open' AND merged_into IS NULL"),
        .pending_deliveries = db_run(db, "SELECT count(*) FROM webhook_delivery"),
        .database_bytes = usage_database_bytes(db),
        .binary_bytes = binary_bytes(db),
    };
}

int64_t usage_total_bytes(struct db *db) {
    return usage_database_bytes(db) + binary_bytes(db);
}
