// A run's dumps, as JSON. They are kept with its log.
#pragma once

#include "server/database/db.h"

// Replaces any that the run had. Does nothing if it has no log.
void run_dumps_put(struct db *db, int64_t run, struct str dumps);
// Empty if there are none.
struct str run_dumps_get(struct db *db, struct arena *arena, int64_t run);
// The last hundred runs that have dumps, and a program that loaded this build.
id_vec runs_with_dumps_of(struct db *db, struct arena *arena, int64_t project, struct str build_id);
