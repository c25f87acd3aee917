#include "server/maintenance/retention.h"

#include "server/database/column.h"
#include "server/maintenance/usage.h"

#include <time.h>

enum {
    DAY_S = 24 * 60 * 60,
    HEADROOM_DIVISOR = 10, // Going a tenth below the size keeps sweeps rare.
};

struct retention retention_get(struct db *db) {
    return (struct retention){db_run(db, "SELECT keep_days FROM retention"),
                              db_run(db, "SELECT max_bytes FROM retention")};
}

void retention_set(struct db *db, struct retention policy) {
    db_run(db, "UPDATE retention SET keep_days = ?1, max_bytes = ?2, is_sweep_due = 1",
           SQL_INT(policy.keep_days), SQL_INT(policy.max_bytes));
}

bool retention_choose(struct db *db, struct arena *arena, expendable_vec *items) {
    struct retention policy = retention_get(db);
    int64_t now = time(NULL);
    // Whole days, so that age causes one sweep a day.
    int64_t today = now / DAY_S;
    int64_t cutoff =
        policy.keep_days > 0 && policy.keep_days < today ? (today - policy.keep_days) * DAY_S : 0;
    int64_t excess = policy.max_bytes > 0 ? usage_total_bytes(db) - policy.max_bytes : 0;
    if (excess > 0)
        excess += policy.max_bytes / HEADROOM_DIVISOR;
    SCOPED(query_release) struct query rows = {0};
    if (cutoff > 0 || excess > 0)
        rows = db_query(db,
                        "SELECT 0, id, created_at AS at, 0 FROM log JOIN run ON run.id = log.run"
                        " UNION ALL SELECT 1, id, used_at, size FROM binary WHERE used_at < ?1"
                        " ORDER BY at, id",
                        SQL_INT(now - RETENTION_GRACE_S));
    while (query_next(&rows) && (query_int(&rows, 2) < cutoff || excess > 0)) {
        struct expendable item = {query_int(&rows, 0), query_int(&rows, 1), query_int(&rows, 3)};
        if (!item.is_binary)
            item.bytes = db_run(db, "SELECT sum(length(packed)) FROM log_piece WHERE run = ?1",
                                SQL_INT(item.id));
        excess -= item.bytes;
        VEC_PUSH(arena, items, item);
    }
    return items->count > 0 || db_run(db, "SELECT is_sweep_due FROM retention");
}

bool retention_remove_log(struct db *db, int64_t run) {
    db_run(db, "UPDATE retention SET is_sweep_due = 1");
    db_run(db, "DELETE FROM log WHERE run = ?1", SQL_INT(run));
    return db_changes(db) > 0;
}

bool retention_remove_binary(struct db *db, int64_t binary) {
    db_run(db, "DELETE FROM binary WHERE id = ?1 AND used_at < unixepoch() - ?2", SQL_INT(binary),
           SQL_INT(RETENTION_GRACE_S));
    return db_changes(db) > 0;
}

int64_t retention_remove_samples(struct db *db) {
    db_run(
        db,
        "WITH shown (id) AS (SELECT sample FROM pair WHERE sample IS NOT NULL"
        " UNION SELECT hit.sample FROM run JOIN log ON log.run = coalesce(repeat_of, run.id)"
        "  JOIN hit ON hit.run = run.id WHERE hit.sample IS NOT NULL)"
        " DELETE FROM sample WHERE id NOT IN shown"
        " AND id NOT IN (SELECT model FROM shown JOIN sample USING (id) WHERE model IS NOT NULL)");
    return db_changes(db);
}

int64_t retention_room_for_runs(struct db *db) {
    int64_t max_bytes = retention_get(db).max_bytes;
    return max_bytes > 0 ? max_bytes / 2 + db_run(db, "SELECT sum(length(packed)) FROM log_piece")
                         : INT64_MAX;
}

bool retention_is_over(struct db *db) {
    int64_t max_bytes = retention_get(db).max_bytes;
    return max_bytes > 0 && usage_total_bytes(db) > max_bytes;
}

bool retention_shrink(struct store *store, struct error *err) {
    for (int64_t before = INT64_MAX;;) {
        SCOPED(store_return) struct db *db = store_write(store);
        db_run(db, "PRAGMA incremental_vacuum(1024)");
        int64_t left = db_run(db, "PRAGMA freelist_count");
        // Pages that others free meanwhile must not keep this going for ever.
        bool is_done = left == 0 || left >= before;
        before = left;
        if (is_done)
            db_run(db, "UPDATE retention SET is_sweep_due = 0");
        if (!store_commit(db, err))
            return false;
        if (is_done) {
            // The file shrinks at a checkpoint. If a reader is in the way, a later one does it.
            db_run(db, "PRAGMA wal_checkpoint(TRUNCATE)");
            return db_check(db, err);
        }
    }
}
