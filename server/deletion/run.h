// Deletes a run, and forgets what only it showed.
//
// What fails the gate before must fail it afterwards. So a fix is never forgotten, and what the run
// showed to have left the baseline does not come back to it.
#pragma once

#include "server/database/db.h"

// A race that was forgotten in whole or in part, although people had decided about that.
struct lost_decision {
    struct str race, title;
    struct str actions; // "accept,note"
};

struct deleted_run {
    int64_t number;
    int64_t forgotten_races;
    VEC(struct lost_decision) lost_decisions;
    str_vec warnings;
};

// Call inside a write transaction, which a dry run rolls back. The result lives in `arena`.
struct deleted_run run_delete(struct db *db, struct arena *arena, int64_t run, int64_t now);
