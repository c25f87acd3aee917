// The folder's retention policy, and the queries that carry it out (upkeep/prune.h).
#pragma once

#include "server/database/store.h"

// An upload that is under way counts on the binaries and sources that it has just sent, and a
// binary's use is noted only to the hour.
enum { RETENTION_GRACE_S = 2 * 60 * 60 };

// 0 is no limit.
struct retention {
    int64_t keep_days, max_bytes;
};

// A run's log, or a binary.
struct expendable {
    bool is_binary;
    int64_t id, bytes;
};

typedef VEC(struct expendable) expendable_vec;

struct retention retention_get(struct db *db);
// Also makes a sweep due.
void retention_set(struct db *db, struct retention policy);

// Adds what the policy says must go, oldest first. True if there is any, or if a sweep is due for
// another reason, such as an earlier one that did not finish.
bool retention_choose(struct db *db, struct arena *arena, expendable_vec *items);
// Both are false if it has gone already. A binary also stays if it has been used since.
bool retention_remove_log(struct db *db, int64_t run);
bool retention_remove_binary(struct db *db, int64_t binary);
// Removes the samples that neither a pair nor a run with a log shows. Returns their count.
int64_t retention_remove_samples(struct db *db);

// What the database may hold with its present logs before old runs must go, so that they leave half
// of the size to logs and binaries. INT64_MAX if there is no such limit.
int64_t retention_room_for_runs(struct db *db);
// Whether the folder is over its size.
bool retention_is_over(struct db *db);
// Ends a sweep: returns the database's free pages to the file system.
MUST_USE bool retention_shrink(struct store *store, struct error *err);
